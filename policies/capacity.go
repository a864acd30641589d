package policies

import "github.com/planstep/planstep/policies/internal/capacity"

func init() {
	RegisterScheduler("capacity", "YARN's Capacity Scheduler: the queue that uses least of its guarantee is served first", capacity.New)
}
