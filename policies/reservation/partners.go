package reservation

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// A PlanFollower is a [sim.Scheduler] that can honour reservations.
//
// Under it a reservable queue becomes a parent when the run starts, before any node is up. Its first leaf,
// <name>-default, takes the jobs without a reservation and stays; every live reservation has a leaf beside it. The
// reservation system makes and removes these leaves, moves jobs between them, and tells the scheduler, always before a
// step's preemption. Route may answer with a reservable queue, although that has children.
type PlanFollower interface {
	sim.Scheduler
	// PlanCapacity returns what a reservable queue may book with the nodes that are up. It is asked in the step that
	// follows a node change.
	PlanCapacity(reservable *sim.Queue) cluster.Resources
	// Dominant reports whether the scheduler compares resources by their dominant share, and not by memory alone.
	Dominant() bool

	// LeafAdded follows the making of a leaf below a reservable queue. The leaf has no settings but its name. It is
	// entitled to nothing yet, and may borrow up to its parent's maximum.
	LeafAdded(leaf *sim.Queue)
	// Entitle sets what such a leaf is due from now on. Once a step's calls are over, the leaves add up to the plan's
	// capacity; in a type that the scheduler does not compare they may add up to more.
	Entitle(leaf *sim.Queue, amounts cluster.Resources)
	// LeafRemoved precedes the removal of such a leaf, which has no job and is entitled to nothing.
	LeafRemoved(leaf *sim.Queue)
}

// QueueKeys names the settings of a queue that take effect under a [PlanFollower].
func QueueKeys() []string {
	return []string{"reservable", "sharing", "enforcement_window", "move_on_expiry", "max_period"}
}

// A Reclaimer is a [sim.Preemption] that can say how soon it wins back what a queue is entitled to. Reservations that
// are derived from jobs allow for that time.
type Reclaimer interface {
	sim.Preemption
	// ReclaimDelay returns the longest time from a queue's asking for its entitlement to the freeing of that room. If the
	// policy's settings may leave a part of it unclaimed by then, doubt names them and the values that would not.
	ReclaimDelay() (delay cluster.Time, doubt string)
}

// A Keeper is a [sim.Preemption] through which the reservation system can take room back itself.
type Keeper interface {
	// Terms returns how, and false if the policy copies Hadoop, or only observes.
	Terms() (terms Terms, keeps bool)
}

// Terms are what a [Keeper] lends the reservation system.
type Terms struct {
	Reclaimer *reclaim.Reclaimer
	Victims   reclaim.VictimOrder
	Wait      cluster.Time          // for tasks to end by themselves
	Shields   func(*sim.Queue) bool // reports whether nothing may be taken from a leaf
	// Maximum returns the most that a queue may use on labelled nodes. It is nil where labels have no effect.
	Maximum func(*sim.Queue, *sim.Partition) cluster.Resources
}
