package capacity

import (
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// This file takes a turn from a job to a proposal. Its functions answer Stop when the turn ends in this leaf, NextGroup
// when any job with the same groupKey would fail as this one has, and otherwise NextItem.

// offerToJob tries the first of a job's requests that is for this partition, if its user's limit and the headroom allow
// (Hadoop: RegularContainerAllocator.assignContainers).
func (t *turn) offerToJob(a *app) heartbeat.Next {
	sh, tree := t.leaf, t.tree
	userIsOver := sh.userLimit.isOver(a.user)
	if userIsOver {
		limit := sh.userLimit.of(a.user)
		if !t.isWithinByLookOn(a, limit) {
			return heartbeat.NextGroup
		}
		t.excess = a.user.parts[sh.partition.id].used.Minus(limit)
	}
	next := heartbeat.NextGroup // as long as only the first request has been looked at
	requests := a.counted()
	for i, left := 0, a.counts; left > 0; i++ {
		r := &requests[i]
		if !r.counted {
			continue
		}
		left--
		if tree.guard.Kept() != nil {
			t.overrideGuardIfOwed(r)
			if tree.guard.Blocks(r.Request) {
				return min(next, afterBlockedByGuard(a, t.askingShare()))
			}
		}
		if tree.LookOn || r.wantsMore() {
			fitsHeadroom := tree.calc.Fits(&r.size, &t.headroom)
			fits := fitsHeadroom || t.fitsByLookOn(r)
			if fits && r.borrows {
				t.countBorrowerOffer(r)
			}
			switch {
			case !fits && (tree.Quirks || t.isWorthBlockingFor(r, 1)): // Hadoop always blocks, for ever if need be
				t.blocks = true
				return heartbeat.Stop
			case tree.lending && t.passesOver(r):
				return next
			case !fits || !t.serves(r):
			case r.Gang() > 1 || tree.engine.HasPlacer():
				return min(next, t.tryAnywhere(r, userIsOver))
			default:
				return min(next, t.tryOnNode(r, fitsHeadroom, userIsOver))
			}
		}
		next = heartbeat.NextItem
	}
	return next
}

// isWithinByLookOn reports whether a job's user would be within a limit without the job's holds
// (Hadoop: AbstractLeafQueue.canAssignToUser).
func (t *turn) isWithinByLookOn(a *app, limit resources) bool {
	p := t.leaf.lookOnIn()
	return t.tree.LookOn && !t.leaf.useScale().Less(limit, a.user.parts[p].used.Minus(a.in(p).reserved))
}

// fitsByLookOn reports whether a request would fit the headroom without its job's holds
// (Hadoop: RegularContainerAllocator.checkHeadroom).
func (t *turn) fitsByLookOn(r *request) bool {
	return t.tree.LookOn && r.app.holds > 0 &&
		t.tree.calc.Fits(&r.size, new(t.headroom.Plus(r.app.in(t.leaf.partition.id).reserved)))
}

// isWorthBlockingFor reports whether waiting could bring n containers of a request the headroom that they lack here.
func (t *turn) isWorthBlockingFor(r *request, n int) bool {
	sh, tree := t.leaf, t.tree
	return sh.serves(r) && tree.calc.Fits(new(r.size.Times(n).Plus(sh.masters.admitted)), &sh.maximum) &&
		tree.working(sh.partition) && tree.engine.CouldFit(r.Request) &&
		(len(r.Partitions()) == 1 || tree.suits(r.Request, sh.partition.Partition))
}

// tryOnNode proposes to grant a request the turn's node or, if it does not fit there yet, to hold the node. A request
// that has all the holds it wants, or is at a limit through holds, can only trade one for the grant
// (Hadoop: RegularContainerAllocator.assignContainer).
func (t *turn) tryOnNode(r *request, fitsHeadroom, userIsOver bool) heartbeat.Next {
	t.failure.triedRequest = true
	locality, accepted := sim.Anywhere, true
	if r.prefers {
		t.failure.dependsOnNode = true
		locality, accepted = t.delays.offer(r, t.node)
	}
	if !accepted {
		return heartbeat.NextGroup
	}

	r.wantedNoMore = !r.wantsMore()
	trades, shortWithinSize := r.wantedNoMore, true
	if !fitsHeadroom || userIsOver {
		short := t.shortfall(r, userIsOver)
		trades = trades || t.tree.LookOn && !t.tree.calc.Fits(&short, &none)
		shortWithinSize = t.tree.calc.Fits(&short, &r.size)
	}
	if trades && (len(r.Holds()) == 0 || !shortWithinSize) {
		return heartbeat.NextGroup
	}
	fits := r.Fits(t.node)
	switch {
	case fits:
	case trades || t.tree.isFull(t.node) || t.holds.isFutile(t.leaf.partition):
		t.failure.lackedRoom.Add(r.Request)
		return heartbeat.NextGroup
	case !r.FitsEmpty(t.node):
		t.failure.lackedSize.Add(r.Request)
		return heartbeat.NextGroup
	}

	t.delays.proposed(r, locality)
	t.resetBorrowerOffers(r)
	t.locality, t.holdsNode = locality, !fits
	t.carryOut(r, trades, userIsOver)
	return heartbeat.Stop
}

// shortfall returns by how much a request is past its queue's limit or its user is past theirs, whichever is more.
func (t *turn) shortfall(r *request, userIsOver bool) resources {
	excess := none
	if userIsOver {
		excess = t.excess
	}
	return t.tree.onCluster().Max(r.size.Minus(t.headroom), excess)
}

// carryOut acts on a proposal, unless it is void (Hadoop: CapacityScheduler.tryCommit).
func (t *turn) carryOut(r *request, trades, userIsOver bool) {
	e := t.tree.engine.Engine
	switch {
	case t.isVoid(r, trades, userIsOver):
		t.result = void
	case t.holdsNode:
		t.result = held
		e.Hold(r.Request, t.node)
	case t.mayRepeat(r):
		t.result = granted
		t.grantSeries(r)
		r.app.fairKeyIsDue()
	default:
		t.result = granted
		if trades {
			e.Drop(t.holds.toTrade(r))
		}
		t.delays.asks.Grant(e, r.Request, t.node, t.locality)
		r.app.fairKeyIsDue()
	}
}

// isVoid reports whether a proposal would take a queue past its maximum, or leave its user over their limit even
// without the hold that it trades (Hadoop: AbstractLeafQueue.accept).
func (t *turn) isVoid(r *request, trades, userIsOver bool) bool {
	sh, u := t.leaf, r.app.user
	if !trades {
		return userIsOver || sh.passesMaximum(&r.size)
	}
	return sh.passesMaximum(&none) ||
		userIsOver && sh.userLimit.isExceededBy(u, new(u.parts[sh.partition.id].used.Minus(r.size)))
}
