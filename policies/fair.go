package policies

import "github.com/planstep/planstep/policies/internal/fair"

func init() {
	RegisterScheduler("fair", "YARN's Fair Scheduler: queues, and the jobs in each, share the cluster by weight", fair.New)
	RegisterPreemption("fair-timeout", "with fair: a job that stays below its share for too long takes from those above theirs", fair.NewPreemption)
}
