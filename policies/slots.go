package policies

import "github.com/planstep/planstep/policies/internal/slots"

func init() {
	RegisterScheduler("slots", "Hadoop 1's capacity scheduler: fixed map and reduce slots, of which a large task takes several", slots.New)
}
