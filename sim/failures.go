package sim

import (
	"fmt"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/stream"
)

// failureDraw returns the stream of a task's current attempt. It depends only on the seed, the task and how often that
// has failed, so every policy meets the same failures; a task that is preempted or lost takes up the same attempt.
func (r *Request) failureDraw(task int) stream.Key {
	key := r.engine.execution.failureKey.At(uint64(r.job.sequence)).At(uint64(r.index)<<32 | uint64(task))
	return key.At(uint64(r.history[task].failures))
}

// willFail reports whether a task's current attempt fails before its work is done. One without work cannot.
func (r *Request) willFail(task int) bool {
	failures := r.engine.cfg.Execution.TaskFailures
	return failures != nil && r.failureDraw(task).Uniform() < failures.Probability && r.statedDuration(task) > 0
}

// workUntilFailure returns how much of what is left of its duration a task does before it fails. If its checkpoint lies
// past the drawn point, it fails as soon as it works.
func (r *Request) workUntilFailure(task int, left cluster.Time) cluster.Time {
	undone := cluster.Time(r.failureDraw(task).At(0).Uniform() * float64(r.statedDuration(task)))
	return max(1, left-undone)
}

// fail ends a container whose one task has failed, and with it its gang.
func (c *Container) fail() {
	r, task := c.request, int(c.task)
	c.cut(Failed, false)
	r.countFailure(task)
}

// countFailure follows the end of a task that has failed. It runs again unless that was its last attempt (Hadoop:
// TaskImpl.AttemptFailedTransition).
func (r *Request) countFailure(task int) {
	e := r.engine
	past := r.history[task]
	past.failures++
	r.remember(task, past)
	e.stall.noteJobProgress(r.job) // attempts run out, so failures cannot go on for ever
	if past.failures < e.cfg.Execution.TaskFailures.Attempts {
		return
	}
	r.job.cuts().cause = byRule
	r.job.endAttempt(Killed)
	e.retire(r.job, JobFailed, fmt.Sprintf("a task failed %s (execution.task_failures.attempts)",
		human.Counted(past.failures, "time")))
}
