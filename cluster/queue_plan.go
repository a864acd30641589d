package cluster

// PlanSettings are the keys of a [Queue] for reservations.
type PlanSettings struct {
	Reservable        bool     `doc:"the queue has a plan, in which reservations book room; it can have no children"`
	Sharing           *Sharing `doc:"limits on what one user may book (default: none)"`
	EnforcementWindow *Time    `min:"1ms" doc:"how far ahead reservations are dropped once lost nodes leave the plan overfull (default: 1h)"`
	MoveOnExpiry      *bool    `doc:"a job that outlives its reservation goes on as best effort; false fails it (default: true)"`
	MaxPeriod         *Time    `doc:"the period of every reservation must divide this (default: 1d)"`
}

// Sharing limits what one user may book in a plan.
type Sharing struct {
	Instantaneous float64 `default:"100" min:"0" max:"100" doc:"percent of the plan that one user may hold at once"`
	Average       float64 `default:"100" min:"0" max:"100" doc:"percent of the plan that one user may hold on average over any window"`
	Window        Time    `default:"1d" doc:"the length of time over which the average is taken"`
}
