package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

type jobTable struct {
	*table.Writer
	job, submit, start, firstTask, end, deadline *table.Int64
	pending, containers, preempted               *table.Int64
	estimated, ideal                             *table.Int64
	id, queue, user, state, reason, heaps        *table.Text
	attempts                                     *table.Int32
	used, preemptedAmount, lost                  *resourceColumns

	figures    *figureColumns
	idle       *resourceColumns   // may be nil
	dependence *dependenceColumns // may be nil
	log        logColumns
}

func declareJobs(w *table.Writer, types cluster.Types, has features, log Log) *jobTable {
	t := &jobTable{
		Writer: w, job: w.Int64("job"), id: w.Text("id"), queue: w.Text("queue"), user: w.Text("user"),
		state: w.Text("state"), reason: w.Text("reason"),
		submit: w.Int64("submit_ms"), start: w.Int64("start_ms"), firstTask: w.Int64("first_task_ms"),
		end: w.Int64("end_ms"), deadline: w.Int64("deadline_ms"), pending: w.Int64("pending_ms"),
		attempts: w.Int32("attempts"), containers: w.Int64("containers"), preempted: w.Int64("preempted"),
		used:            declareResources(w, types, "", "_s"),
		preemptedAmount: declareResources(w, types, "preempted_", ""),
		lost:            declareResources(w, types, "lost_", "_s"),
		heaps:           w.Text("heaps_mb"), estimated: w.Int64("estimated_ms"), ideal: w.Int64("ideal_ms"),
		figures: declareFigures(w, types),
	}
	if has.executors {
		t.idle = declareResources(w, types, "idle_", "_s")
	}
	if has.dependencies {
		t.dependence = declareDependence(w)
	}
	t.log = declareLog(w, log) // last, since attributes must avoid the other names
	return t
}

func (t *jobTable) add(j *sim.JobRecord, stats *jobstats.Job, inSpan bool) {
	t.job.Add(int64(j.Number))
	t.id.Add(j.ID)
	t.queue.Add(j.Queue)
	t.user.Add(j.User)
	t.state.Add(j.State.String())
	t.reason.Add(j.Reason)
	t.submit.Add(int64(j.Submit))
	t.start.Add(int64(j.Start))
	t.firstTask.Add(int64(j.FirstTask))
	t.end.Add(int64(j.End))
	t.deadline.Add(int64(j.Deadline))
	t.pending.Add(int64(stats.Pending))
	t.attempts.Add(j.Attempts)
	t.containers.Add(int64(j.Containers))
	t.preempted.Add(int64(j.Preempted))
	t.used.AddOver(j.UsedMS[:], msPerSecond)
	t.preemptedAmount.Add(&j.PreemptedAllocation)
	lost := j.LostMS
	for i := range lost {
		lost[i] += j.PreemptedMS[i]
	}
	t.lost.AddOver(lost[:], msPerSecond)
	heaps, estimated := "", cluster.Never
	if j.Sizing != nil {
		heaps, estimated = j.Sizing.Heaps, j.Sizing.Estimated
	}
	t.heaps.Add(heaps)
	t.estimated.Add(int64(estimated))
	t.ideal.Add(int64(stats.Ideal))
	t.figures.add(j, stats, inSpan)
	if t.idle != nil {
		t.idle.AddOver(executorTimesOf(j).idle[:], msPerSecond)
	}
	if t.dependence != nil {
		t.dependence.add(j.Dependence)
	}
	t.log.add(j)
	t.EndRow()
}
