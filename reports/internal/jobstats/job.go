// Package jobstats defines the metrics of a set of jobs. The summary of a run and the groups of a finished result both
// take them from here.
package jobstats

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// slowdownFloor keeps very short jobs from dominating the slowdown.
const slowdownFloor = 10 * cluster.Second

// A Job is what the metrics need to know of a job. A time that never came is cluster.Never.
type Job struct {
	ID, State, Reason                       string
	Submit, Start, FirstTask, End, Deadline cluster.Time
	Pending                                 cluster.Time // for how long it had a request pending
	Ideal                                   cluster.Time // how long it takes if nothing holds it up
}

// Finished reports whether the job ran to its end.
func (j *Job) Finished() bool { return j.State == "finished" }

// Cut reports whether the job finished only because it was cut at its limit.
func (j *Job) Cut() bool { return j.Finished() && sim.IsCut(j.Reason) }

// DoneBy reports whether the job did all its work by a time.
func (j *Job) DoneBy(t cluster.Time) bool { return j.Finished() && !j.Cut() && j.End <= t }

// InTime reports whether the job did all its work by its deadline.
func (j *Job) InTime() bool { return j.DoneBy(j.Deadline) }

// Began returns when the job's wait ended: at its first task, or else with its master or with the job itself.
func (j *Job) Began() cluster.Time {
	if j.FirstTask == cluster.Never && j.Finished() {
		return min(j.Start, j.End)
	}
	return min(j.FirstTask, j.End)
}

// Wait is the metric wait_s of a finished job.
func (j *Job) Wait() cluster.Time { return j.Began() - j.Submit }

// Slowdown is the metric bounded_slowdown of a finished job.
func (j *Job) Slowdown() float64 {
	return max(1, float64(j.End-j.Submit)/float64(max(slowdownFloor, j.Ideal)))
}
