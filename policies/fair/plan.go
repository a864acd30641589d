package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// This file follows the plans of the reservation system (Hadoop: FairSchedulerPlanFollower).

// isReservation reports whether a leaf is that of a reservation. A plan's first leaf is for the other jobs.
func isReservation(leaf *Queue) bool {
	return leaf.parent.Spec().Reservable && leaf != leaf.parent.children[0]
}

// PlanCapacity returns a reservable queue's steady share (Hadoop: FairSchedulerPlanFollower.getPlanResources).
func (s *Scheduler) PlanCapacity(reservable *sim.Queue) cluster.Resources {
	s.caches.refresh()
	s.steady.publish()
	return QueueOf(reservable).steady
}

// Dominant is false: Hadoop plans by memory under this scheduler.
func (*Scheduler) Dominant() bool { return false }

// LeafAdded takes in the leaf of a reservation, or a plan's default leaf.
func (s *Scheduler) LeafAdded(leaf *sim.Queue) { s.tree.add(leaf).weight = 0 }

// Entitle makes a leaf's weight its part of the plan's memory, or of the first type that the plan has (Hadoop:
// FairScheduler.setEntitlement).
func (s *Scheduler) Entitle(leaf *sim.Queue, due cluster.Resources) {
	q, capacity := QueueOf(leaf), s.PlanCapacity(leaf.Parent())
	q.weight = 0
	for t := range s.calc.types {
		if capacity[t] > 0 {
			q.weight = float64(float32(due[t]) / float32(capacity[t]))
			break
		}
	}
	s.engine.SetGuarantee(leaf, due)
	s.caches.reweighed(q)
}

// LeafRemoved forgets a reservation's leaf.
func (s *Scheduler) LeafRemoved(leaf *sim.Queue) {
	s.caches.refresh()
	s.tree.remove(QueueOf(leaf))
}
