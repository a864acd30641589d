package policies

import "github.com/planstep/planstep/policies/internal/capacity"

func init() {
	RegisterScheduler("capacity", "YARN's Capacity Scheduler: the queue that uses least of its guarantee is served first", capacity.New)
	RegisterPreemption("fixpoint", "with capacity: rounds find each queue's ideal share, and take back what is above it", capacity.NewFixpoint)
}
