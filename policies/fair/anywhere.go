package fair

import "github.com/planstep/planstep/policies/internal/heartbeat"

// anywhere serves what needs no particular node: a gang, and under a placer every request. Hadoop has neither. The
// order and the limits are the same as in a heartbeat, but no node is held. So that smaller requests cannot overtake
// one for ever, the guard keeps all free room for a request that has been next in turn for too long.
type anywhere struct {
	*runContext
	offers   *offers
	assigner *assigner
	masters  *masterLimit
	guard    *heartbeat.Guard
}

// serveKept begins a round. It tries the request that the guard keeps room for, and reports whether the others must
// still stand back.
func (a *anywhere) serveKept() (kept bool) {
	a.guard.Begin()
	r := a.guard.Kept()
	if r == nil {
		return false
	}
	a.masters.noteUsage()
	if j := JobOf(r.Job()); !j.runnable || !a.masters.passes(j) || !a.assigner.isEligible(j, r, nil) {
		a.guard.Forget(r)
		return false
	}
	result := a.assigner.grantAnywhere(r)
	return result == declined
}

// serve ends a round in which no room was kept. Under a placer it grants one container or gang at a time to the first
// job for which the placer finds room.
func (a *anywhere) serve() {
	for result := granted; result == granted && a.engine.HasPlacer(); {
		a.masters.noteUsage()
		result = a.offers.offerAnyNode()
	}
	if a.hasGangs || a.engine.HasPlacer() {
		a.guardNextInTurn()
	}
}

// guardNextInTurn tells the guard of the request that comes first within the limits, if no node can be held for it. One
// that a plan has booked room for need not be patient.
func (a *anywhere) guardNextInTurn() {
	a.masters.noteUsage()
	r := a.offers.nextInTurn()
	if r == nil || r.Gang() == 1 && !a.engine.HasPlacer() {
		return
	}
	leaf := JobOf(r.Job()).leaf
	if isReservation(leaf) && leaf.usage.Plus(r.Size().Times(r.Gang())).Fits(leaf.Guarantee()) {
		a.guard.Owed(r)
	} else {
		a.guard.Missed(r)
	}
	if a.guard.Kept() == r {
		a.engine.Regroup(r.Job()) // see mergedGroupOf
	}
}
