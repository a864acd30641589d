package cluster

// FairSettings are the keys of a [Queue] for the fair scheduler and its preemption.
type FairSettings struct{}
