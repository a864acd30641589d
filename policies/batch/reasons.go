package batch

import "github.com/planstep/planstep/sim"

var (
	othersTurn  = &sim.Reason{Cause: sim.AnotherJobsTurn, Setting: "scheduler"}
	masterLimit = &sim.Reason{Cause: sim.MasterLimit, Setting: "scheduler.max_master_share"}
)

func (s *scheduler) WaitGroup(r *sim.Request) any {
	switch {
	case !runnable(r.Job()):
		return r.Job().Queue()
	case unadmitted(r):
		return masterLimit
	}
	return nil
}

func (s *scheduler) Limit(r *sim.Request) *sim.Reason {
	switch {
	case !runnable(r.Job()):
		return s.jobLimits.Limit(r.Job())
	case unadmitted(r) && !s.masters.allowsNext(s.masters.groupOf(r)):
		return masterLimit
	}
	return nil
}

// MergedWaitGroup joins the requests that no limit applies to, since Passed answers alike for all.
func (s *scheduler) MergedWaitGroup(r *sim.Request) any {
	if s.WaitGroup(r) != nil {
		return nil
	}
	return s
}

// Passed is for the schedulers that start whatever fits.
func (s *scheduler) Passed(*sim.Request) *sim.Reason { return nil }
