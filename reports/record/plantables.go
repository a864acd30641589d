package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/policies/reservation"
)

type reservationTable struct {
	*table.Writer
	id, queue, user, state, reason                  *table.Text
	job, submit, arrival, deadline, period, dropped *table.Int64
	jobs                                            *table.List
	asked, used                                     *resourceColumns
}

type planTable struct {
	*table.Writer
	id, queue  *table.Text
	start, end *table.Int64
	amount     *resourceColumns
}

func declareReservations(w *table.Writer, types cluster.Types) *reservationTable {
	return &reservationTable{
		Writer: w, id: w.Text("id"), job: w.Int64("job"), jobs: w.List("jobs"), queue: w.Text("queue"),
		user: w.Text("user"), state: w.Text("state"), reason: w.Text("reason"),
		submit: w.Int64("submit_ms"), arrival: w.Int64("arrival_ms"), deadline: w.Int64("deadline_ms"),
		period: w.Int64("period_ms"), dropped: w.Int64("dropped_ms"),
		asked: declareResources(w, types, "asked_", "_s"), used: declareResources(w, types, "used_", "_s"),
	}
}

func declarePlan(w *table.Writer, types cluster.Types) *planTable {
	return &planTable{
		Writer: w, id: w.Text("id"), queue: w.Text("queue"), start: w.Int64("start_ms"), end: w.Int64("end_ms"),
		amount: declareResources(w, types, "", ""),
	}
}

func (t *reservationTable) add(r *reservation.Record) {
	job, period := table.Null, cluster.Never
	if r.Job >= 0 {
		job = int64(r.Job)
	}
	if r.Period > 0 {
		period = r.Period
	}
	t.id.Add(r.ID)
	t.job.Add(job)
	t.jobs.Add(r.Jobs)
	t.queue.Add(r.Queue)
	t.user.Add(r.User)
	t.state.Add(string(r.State))
	t.reason.Add(r.Reason)
	t.submit.Add(int64(r.Submit))
	t.arrival.Add(int64(r.Arrival))
	t.deadline.Add(int64(r.Deadline))
	t.period.Add(int64(period))
	t.dropped.Add(int64(r.Dropped))
	t.asked.AddOver(r.AskedMS[:], msPerSecond)
	t.used.AddOver(r.UsedMS[:], msPerSecond)
	t.EndRow()
}

func (t *planTable) add(r *reservation.Record) {
	for i := range r.Plan {
		interval := &r.Plan[i]
		t.id.Add(r.ID)
		t.queue.Add(r.Queue)
		t.start.Add(int64(interval.Start))
		t.end.Add(int64(interval.End))
		t.amount.Add(&interval.Amount)
		t.EndRow()
	}
}
