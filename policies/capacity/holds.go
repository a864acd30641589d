package capacity

import "github.com/planstep/planstep/sim"

// holds are the rules for nodes that are held for a request.
type holds struct {
	tree   *tree
	steps  *quietStepCache
	failed *failedTurnCache
	delays *delays
}

// serve is the heartbeat of a node that is held. The request gets the room as soon as it fits, whatever the limits
// (Hadoop: CapacityScheduler.allocateFromReservedContainer).
func (hs *holds) serve(h *sim.Hold, p *partition) {
	e, r, n := hs.tree.engine.Engine, requestOf(h.Request()), h.Node()
	if r.Waiting() == 0 || r.Gang() > 1 {
		e.Drop(h)
		return
	}
	r.countMissedOffer(hs.steps)
	switch {
	case r.Fits(n):
		hs.delays.grantHeld(r, n)
	case hs.tree.guard.Blocks(r.Request) || hs.isFutile(p):
		e.Drop(h)
	default:
		hs.renew(r)
	}
}

// toTrade returns the hold that a request gives up for room elsewhere: its oldest, or under quirks the first in
// Hadoop's table.
func (hs *holds) toTrade(r *request) *sim.Hold {
	if tables := hs.tree.tables; tables != nil {
		return tables.FirstHold(r.Request)
	}
	return r.Holds()[0]
}

// isFutile reports whether holding a node could only keep others from it, since no task is at work. Hadoop holds on
// even then, but knows no suspended containers, which would wait for the hold while it waits for them.
func (hs *holds) isFutile(p *partition) bool {
	return (!hs.tree.Quirks || hs.tree.suspended > 0) && !hs.tree.working(p)
}

// renew counts a heartbeat in which a hold stayed unmet (Hadoop: SchedulerApplicationAttempt.addReReservation).
func (hs *holds) renew(r *request) {
	hs.steps.counters.Add(&r.renewals, 1)
	if hs.steps.counters.Gain(&r.renewals) == 1 {
		hs.steps.renewed = append(hs.steps.renewed, r)
	}
	if !hs.tree.LookOn {
		hs.failed.invalidate()
	} else if r.wantedNoMore && r.wantsMore() {
		r.wantedNoMore = false
		hs.failed.invalidateTries()
	}
}

// resetRenewals follows the making or the end of any of a request's holds.
func (hs *holds) resetRenewals(r *request) { hs.steps.counters.Set(&r.renewals, 0) }

// wantsMore reports whether a request may take or hold another node. The longer its holds stay unmet, and the smaller
// it is, the more it may have beyond its count (Hadoop: RegularContainerAllocator.shouldAllocOrReserveNewContainer).
func (r *request) wantsMore() bool {
	holds := len(r.Holds())
	return r.Waiting() > holds || holds > 0 && r.wantsMoreAfter(r.renewals.Value())
}

func (r *request) wantsMoreAfter(renewals int64) bool {
	c, holds := &r.app.leaf.tree.calc, len(r.Holds())
	bonus := c.Floor(c.Times(c.Over(float64(renewals), float64(holds)), r.smallness.of(r)))
	return int64(r.Waiting())+bonus > int64(holds)
}

// smallness is near 1 for a small request, and near 0 for one of the largest size.
func smallness(r *request) float64 {
	t, largest := r.app.leaf.tree, r.app.leaf.MaxAllocation()
	if !t.Quirks {
		largest = largest.Min(t.engine.MaxAllocation())
	}
	c := &t.calc
	return c.Float(1 - min(c.Ratio(&r.size, &largest), c.Ratio(new(largest.Minus(c.Unit)), &largest)))
}
