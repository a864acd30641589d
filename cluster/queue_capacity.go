package cluster

// CapacitySettings are the keys of a [Queue] for the capacity scheduler and its preemption. The slots scheduler
// reads the two user limits too.
type CapacitySettings struct {
	MinUserPercent  *float64 `min:"0" max:"100" doc:"the least part of the queue that each active user is due"`
	UserLimitFactor *float64 `min:"-1" doc:"one user may hold this many times the guarantee; -1 is no limit"`
}
