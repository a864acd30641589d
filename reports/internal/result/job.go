package result

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// A Job is a row of jobs.arrow. A time that never came is cluster.Never.
type Job struct {
	jobstats.Job
	Key                    int
	Queue, User            string
	Dependency             cluster.Time // for which it waited for other jobs, before Submit
	LoggedStart, LoggedEnd cluster.Time
	Containers, Preempted  int64
	// Used and Lost are resource-seconds, in the order of the run's types. Lost is the part that had to be done again.
	Used, Lost [cluster.MaxTypes]float64
}

// WorstServed orders jobs by their time with a request pending, longest first.
func WorstServed(a, b Job) int { return cmp.Or(cmp.Compare(b.Pending, a.Pending), a.Key-b.Key) }

// EachJob shows the jobs in the order in which they ended. A job is good only during the visit.
func (r *Run) EachJob(visit func(*Job)) error {
	var damage error
	total := int64(r.Metrics["jobs.total"])
	err := r.Read("jobs", func(b *table.Batch) {
		key, id, queue, user := b.Ints("job"), b.Texts("id"), b.Texts("queue"), b.Texts("user")
		state, reason := b.Texts("state"), b.Texts("reason")
		containers, preempted := b.Ints("containers"), b.Ints("preempted")
		submit, start := b.Ints("submit_ms"), b.Ints("start_ms")
		firstTask, end := b.Ints("first_task_ms"), b.Ints("end_ms")
		deadline, pending := b.Ints("deadline_ms"), b.Ints("pending_ms")
		var used, lost [][]float64
		for _, t := range r.Types[:min(len(r.Types), cluster.MaxTypes)] {
			used = append(used, b.Floats(t.Column+"_s"))
			lost = append(lost, b.Floats("lost_"+t.Column+"_s"))
		}
		ideal := optionalTimes(b, "ideal_ms")
		loggedStart, loggedEnd := optionalTimes(b, "logged_start_ms"), optionalTimes(b, "logged_end_ms")
		dependency := make([]int64, b.Len)
		if b.Has("dependency_ms") && b.Has("after_any") { // a trace's attribute may have one of the names
			dependency = b.Ints("dependency_ms")
		}
		var job Job
		for i := range b.Len {
			if key[i] < 0 || key[i] >= total {
				damage = fault.At(fault.Place{File: r.Path("jobs")},
					"job %d is not among the summary's %d; run the scenario again", key[i], total)
				return
			}
			job = Job{
				Job: jobstats.Job{
					ID: id[i], State: state[i], Reason: reason[i], Submit: cluster.Time(submit[i]),
					Start: cluster.Time(start[i]), FirstTask: cluster.Time(firstTask[i]), End: cluster.Time(end[i]),
					Deadline: cluster.Time(deadline[i]), Pending: cluster.Time(pending[i]), Ideal: ideal(i),
				},
				Key: int(key[i]), Queue: queue[i], User: user[i], Containers: containers[i], Preempted: preempted[i],
				Dependency: cluster.Time(dependency[i]), LoggedStart: loggedStart(i), LoggedEnd: loggedEnd(i),
			}
			if job.Ideal == cluster.Never { // the summary of a result without the column divides by this
				job.Ideal = job.End - job.Began()
			}
			for t := range used {
				job.Used[t], job.Lost[t] = used[t][i], lost[t][i]
			}
			visit(&job)
		}
	})
	return cmp.Or(err, damage)
}

// optionalTimes reads a column that not every result has. Without it, each row's time is Never.
func optionalTimes(b *table.Batch, name string) func(row int) cluster.Time {
	if !b.Has(name) {
		return func(int) cluster.Time { return cluster.Never }
	}
	times := b.Ints(name)
	return func(row int) cluster.Time { return cluster.Time(times[row]) }
}

// A Reason is a cause of waiting with the setting behind it.
type Reason struct{ Cause, Queue, Setting, Value, Word string }

// EachWait shows the rows of waits.arrow that make up the jobs' pending time.
func (r *Run) EachWait(visit func(job int, reason Reason, wait cluster.Time)) error {
	return r.Read("waits", func(b *table.Batch) {
		job, wait := b.Ints("job"), b.Ints("wait_ms")
		cause, queue, setting, value := b.Texts("cause"), b.Texts("queue"), b.Texts("setting"), b.Texts("value")
		word := make([]string, b.Len)
		if b.Has("word") { // older results have none
			word = b.Texts("word")
		}
		for i := range b.Len {
			if cause[i] != string(sim.Dependency) {
				visit(int(job[i]), Reason{cause[i], queue[i], setting[i], value[i], word[i]}, cluster.Time(wait[i]))
			}
		}
	})
}

// TakenBack reports whether containers with that outcome were preempted, by whatever action.
func TakenBack(outcome string) bool { return outcome == "preempted" || outcome == "suspended" }

// IsExecutors reports whether a row of stages.arrow is for a job's executors.
func IsExecutors(b *table.Batch, row int) bool {
	return b.Has("cores") && b.Ints("cores")[row] != table.Null
}
