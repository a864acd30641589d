package cluster

// SlotSettings are the keys of a [Queue] for the slots scheduler.
type SlotSettings struct{}
