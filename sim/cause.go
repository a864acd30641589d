package sim

// A Cause is what holds a waiting job back. Its value is its name in the tables.
type Cause string

// The causes, in the order in which they are tested. A job's first waiting request is booked to the first that applies.
const (
	ReservationWindow Cause = "reservation_window" // its reservation is not live yet
	NodeQueue         Cause = "node_queue"         // its opportunistic tasks queue on nodes, or for a place in a queue
	NodeSize          Cause = "node_size"          // the nodes that are up could not hold it even if they were empty
	ApplicationLimit  Cause = "application_limit"  // too many jobs run already
	MasterLimit       Cause = "master_limit"       // masters hold all that they may
	QueueMaximum      Cause = "queue_maximum"      // its queue, or one above, is at its maximum
	UserLimit         Cause = "user_limit"         // its user holds all that they may
	Label             Cause = "label"              // there is room, but not on the nodes with its label
	ClusterFull       Cause = "cluster_full"       // the nodes that it may use have less free in all than one container needs
	GangTooLarge      Cause = "gang"               // some of its gang would fit, but the free room is too little for all
	Fragmentation     Cause = "fragmentation"      // enough is free in all, but not on the same nodes
	NotLocal          Cause = "locality"           // it waits for the places that it prefers
	AnotherJobsTurn   Cause = "another_jobs_turn"  // the room is kept for a job that comes first
	Heartbeat         Cause = "heartbeat"          // the nodes with room have had their turn in this step
	PlanStep          Cause = "plan_step"          // it could start, at the next step
)

// A Reason is a cause with the setting behind it. The engine tells reasons apart by their address, so make each once.
type Reason struct {
	Cause   Cause
	Queue   string // the path of the queue whose setting it is, if any
	Setting string // a scenario key
	Value   string // the value in force, where the scenario may not state it
}

var (
	reservationWindow = Reason{Cause: ReservationWindow, Setting: "reservation.arrival"}
	nodeQueue         = Reason{Cause: NodeQueue, Setting: "opportunistic"}
	nodeSize          = Reason{Cause: NodeSize, Setting: "cluster.nodes"}
	labelledNodes     = Reason{Cause: Label, Setting: "label"}
	clusterFull       = Reason{Cause: ClusterFull, Setting: "cluster.nodes"}
	gangTooLarge      = Reason{Cause: GangTooLarge, Setting: "gang"}
	fragmentation     = Reason{Cause: Fragmentation, Setting: "placer"}
	strictPlaces      = Reason{Cause: NotLocal, Setting: "relax_locality"}
	schedulersTurn    = Reason{Cause: AnotherJobsTurn, Setting: "scheduler"}
	planStep          = Reason{Cause: PlanStep, Setting: "step"}
)

// reasonFor judges why a request waits. Its shape and gang are passed in because its class has them at hand.
func (e *Engine) reasonFor(r *Request, s *shape, gang int) *Reason {
	if e.surveyFleet(s); s.open < gang {
		return &nodeSize
	}
	if limit := e.cfg.Scheduler.Limit(r); limit != nil {
		return limit
	}
	if !e.hasRoom(s, gang) {
		return e.lackOfRoom(s, gang)
	}
	if r.Strict() && !e.HasRoom(r) {
		return &strictPlaces
	}
	if passed := e.cfg.Scheduler.Passed(r); passed != nil {
		return passed
	}
	return &planStep
}

func (e *Engine) lackOfRoom(s *shape, gang int) *Reason {
	switch {
	case s.label != "" && e.hasRoom(e.shapeOf(s.size, "*"), gang):
		return &labelledNodes
	case s.byTotals == 0:
		return &clusterFull
	case s.byTotals < gang && e.countRoom(s, 1) > 0:
		return &gangTooLarge
	}
	return &fragmentation
}
