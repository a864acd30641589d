package batch

import (
	"slices"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// QueueKeys names the one limit that the batch schedulers know.
func (*scheduler) QueueKeys() []string { return []string{"max_running"} }

// newJobLimits returns what counts jobs against max_running, or nil if no queue states it.
func newJobLimits(root *sim.Queue) *heartbeat.Running {
	if !limitsJobs(root) {
		return nil
	}
	return heartbeat.NewRunning(heartbeat.UserLimits{})
}

func limitsJobs(q *sim.Queue) bool {
	return q.Spec().MaxRunning != nil || slices.ContainsFunc(q.Children(), limitsJobs)
}

// nonRunnable is the tag of a job that is past a limit on running jobs. Its requests are in no waitlist.
type nonRunnable struct{}

func runnable(j *sim.Job) bool { return j.Tag == nil }

func (s *scheduler) countJob(j *sim.Job) {
	j.Tag = nil
	runs := s.jobLimits.Enter(j)
	if !runs {
		j.Tag = nonRunnable{}
	}
}

// uncountJob lets the oldest jobs run for which one that has left makes way.
func (s *scheduler) uncountJob(left *sim.Job) {
	if !runnable(left) {
		s.jobLimits.Forget(left, left.Queue())
		return
	}
	s.jobLimits.Count(left, left.Queue(), -1)
	for j := s.jobLimits.Next(); j != nil; j = s.jobLimits.Next() {
		j.Tag = nil
		for _, r := range j.Requests() {
			if r.Waiting() > 0 {
				s.Asked(r, r.Waiting())
			}
		}
		s.engine.Regroup(j)
	}
}
