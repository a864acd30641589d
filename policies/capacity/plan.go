package capacity

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/sim"
)

// PlanCapacity returns a reservable queue's guarantee among the unlabelled nodes. Plans are Hadoop's even without
// quirks, so a ratio is rounded as there.
func (s *Scheduler) PlanCapacity(reservable *sim.Queue) (capacity cluster.Resources) {
	s.tree.refresh()
	sh := &queueOf(reservable).shares[0]
	if s.tree.Quirks || sh.goesByAmounts() {
		return sh.guarantee
	}
	for t, total := range sh.partition.total {
		capacity[t] = single.Floor(calc.Product(total, singleFraction(sh)))
	}
	return capacity
}

var single = calc.Precision{Single: true}

func singleFraction(sh *share) float64 {
	if sh.parent == nil || goesByWeight(sh.capacity) {
		return single.Float(sh.fraction)
	}
	return single.Times(single.Over(sh.capacity.Ratio.Value, 100), singleFraction(sh.parent))
}

// Dominant tells the calculator.
func (s *Scheduler) Dominant() bool { return s.tree.calc.Dominant }

// LeafAdded mirrors the leaf of a reservation, with the settings of the queue above (Hadoop: ReservationQueue).
func (s *Scheduler) LeafAdded(leaf *sim.Queue) {
	s.tree.addQueue(leaf, queueOf(leaf.Parent()))
	s.Entitle(leaf, none)
}

// LeafRemoved forgets a leaf.
func (s *Scheduler) LeafRemoved(leaf *sim.Queue) { s.tree.removeLeaf(queueOf(leaf)) }

// Entitle makes some amounts a leaf's guarantee (Hadoop: CapacityScheduler.setEntitlement).
func (s *Scheduler) Entitle(leaf *sim.Queue, amounts cluster.Resources) {
	s.tree.changes++
	q := queueOf(leaf)
	q.entitled = amounts
	for i := range q.shares {
		sh := &q.shares[i]
		sh.guaranteeEntitlement()
		sh.setMaximum()
		sh.guaranteeChanged()
	}
	q.publishGuarantee()
	q.admit()
}

// guaranteeEntitlement leaves the labelled nodes, which no plan covers, to the leaf for jobs without a reservation.
func (sh *share) guaranteeEntitlement() {
	switch {
	case sh.partition.id == 0:
		sh.setGuarantee(sh.queue.entitled)
	case !sh.queue.isReservation():
		sh.setGuarantee(sh.parent.guarantee)
	}
}

// isReservation reports whether a leaf serves one reservation. The first leaf of a plan takes the jobs without any.
func (q *queue) isReservation() bool { return q.planned && q != q.parent.children[0] }

// isOwed reports whether a request's next grant lies within what the plan gives its reservation now.
func (r *request) isOwed() bool {
	q := r.app.leaf
	return q.isReservation() && q.shares[0].used.Plus(r.size.Times(r.Gang())).Fits(q.entitled)
}
