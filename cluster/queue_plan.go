package cluster

// PlanSettings are the keys of a [Queue] for reservations.
type PlanSettings struct {
	Reservable bool `doc:"the queue has a plan, in which reservations book room"`
}
