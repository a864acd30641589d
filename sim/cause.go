package sim

// A Cause is what keeps a job waiting. Its value is its name in the tables.
type Cause string

// The causes, in the order in which they are tested. A job's first waiting request is booked to the first that applies.
const (
	ReservationWindow Cause = "reservation_window" // its reservation is not live yet
	NodeQueue         Cause = "node_queue"         // its opportunistic tasks queue on nodes, or for a place in a queue
	NodeSize          Cause = "node_size"          // the nodes that are up could not take it even if they were empty
	LoggedWait        Cause = "logged"             // its log is replayed, and says that it had not started
	NotEligible       Cause = "not_eligible"       // it was submitted with a dependency or a begin time that is not met
	PartitionLimit    Cause = "partition_limit"    // it is beyond a limit of its partition
	ApplicationLimit  Cause = "application_limit"  // too many jobs run already
	MasterLimit       Cause = "master_limit"       // masters use all that they may
	QueueMaximum      Cause = "queue_maximum"      // its queue, or one above, is at its maximum
	UserLimit         Cause = "user_limit"         // its user uses all that they may
	WrongLabel        Cause = "label"              // there is room, but not on the nodes with its label
	ClusterFull       Cause = "cluster_full"       // its nodes have less free in all than one container
	GangTooLarge      Cause = "gang"               // part of its gang would fit, but too little is free for all
	Fragmentation     Cause = "fragmentation"      // enough is free in all, but not on the same nodes
	NotLocal          Cause = "locality"           // it waits for the places that it prefers
	AnotherJobsTurn   Cause = "another_jobs_turn"  // the room is kept for a job that comes first
	Heartbeat         Cause = "heartbeat"          // the nodes with room have had their turn in this step
	PlanStep          Cause = "plan_step"          // it could start, at the next step
)

// Dependency is the cause of a job's wait for other jobs and its think time. That comes before its submission, and so is
// no part of its pending time.
const Dependency Cause = "dependency"

// endsWithRelease reports whether the end of a container, or a node that opens, can lift the cause.
func (c Cause) endsWithRelease() bool {
	return c != ReservationWindow && c != LoggedWait && c != NotEligible && c != NotLocal && c != Heartbeat
}

// A Reason is a cause with the setting behind it. The engine tells reasons apart by their address, so make each once
// and never change it.
type Reason struct {
	Cause   Cause
	Queue   string // the path of the queue whose setting it is, if any
	Setting string // a scenario key
	Value   string // the value in force, where the scenario may not state it
	Word    string // what the real system calls it, such as Priority in Slurm
}

var (
	reservationWindow = Reason{Cause: ReservationWindow, Setting: "reservation.arrival"}
	nodeQueue         = Reason{Cause: NodeQueue, Setting: "opportunistic", Value: "true"}
	nodeSize          = Reason{Cause: NodeSize, Setting: "cluster.nodes"}
	clusterFull       = Reason{Cause: ClusterFull, Setting: "cluster.nodes"}
	gangTooLarge      = Reason{Cause: GangTooLarge, Setting: "gang"}
	fragmentation     = Reason{Cause: Fragmentation, Setting: "placer"}
	strictPlaces      = Reason{Cause: NotLocal, Setting: "relax_locality", Value: "false"}
	schedulersTurn    = Reason{Cause: AnotherJobsTurn, Setting: "scheduler"}
	planStep          = Reason{Cause: PlanStep, Setting: "step"}
)

// Shortage returns the cause for which a gang finds no room, or for which a single container does with gang 1. Of its
// containers, fitting fit on the nodes, and byTotals would if all that is free lay on one. It serves a scheduler that
// counts room in its own way, as in [Slots].
func Shortage(gang, fitting, byTotals int) Cause {
	switch {
	case byTotals == 0:
		return ClusterFull
	case byTotals < gang && fitting > 0:
		return GangTooLarge
	}
	return Fragmentation
}
