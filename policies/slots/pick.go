package slots

// A result is what came of a pick.
type result uint8

const (
	nobody   result = iota // no other tracker would get anything either
	nothing                // for this tracker
	reserved               // the tracker is kept for a job
	granted
)

// pick offers a tracker to the queues, least used first, until one takes it (Hadoop: TaskSchedulingMgr.assignTasks).
func (p *pool) pick(t *tracker) result {
	p.sort()
	outcome, kept := nobody, p.placing.guard.Kept()
	for i, sh := range p.order.asking.Items() {
		outcome = max(outcome, p.pickIn(sh, t, i == 0))
		if outcome >= reserved {
			break
		}
	}
	if outcome == nothing {
		p.failed.fill(p, kept)
	}
	return outcome
}

// pickIn goes through a queue's jobs in order, and passes over those that are at a limit. The first whose task fits the
// free slots gets them. But if a job before it has a task that would fit once more slots are free, the tracker is
// reserved for that job, and nobody gets anything (Hadoop: TaskSchedulingMgr.getTaskFromQueue).
//
// The stages of a group fare alike, so its first speaks for all, except in who may still reserve.
func (p *pool) pickIn(sh *share, t *tracker, firstQueue bool) (outcome result) {
	var reserver *stage // the first so far that would reserve the tracker
	for i, g := range sh.waiting.Groups() {
		if outcome == nothing && t.slots < g.Key.slots && g.Key.gang == 0 && !sh.queue.limited {
			continue // as below, but spares a look at the stage: wide tasks wait longest, and so gather at the front
		}
		st, leads := g.First(), firstQueue && i == 0
		if reserver != nil && reserver.before(st) {
			break
		}
		if st.account.limit(st.need(), 0) != nil {
			p.placing.forget(st)
			continue
		}
		if st.oversized || p.placing.guard.Blocks(st.Request) {
			continue
		}
		if st.ganged {
			placed := p.placing.place(st, leads)
			if placed {
				return granted
			}
			continue
		}
		outcome = nothing
		switch {
		case t.slots < st.slots || !st.MayUse(t.node):
		case t.free < st.slots:
			next := firstToReserve(g)
			if next != nil && st.FitsEmpty(t.node) && (reserver == nil || next.before(reserver)) {
				reserver = next
			}
		case !g.Key.early && st.Fits(t.node):
			taken := p.offer(st, t, leads)
			if taken {
				return granted
			}
		}
	}
	if reserver != nil {
		p.engine.Hold(reserver.Request, t.node)
		return reserved
	}
	return outcome
}

// firstToReserve returns the first stage with more pending tasks than reserved trackers, or nil (Hadoop:
// TaskSchedulingMgr.hasSufficientReservedTaskTrackers).
func firstToReserve(g *group) *stage {
	for _, st := range g.Items() {
		if st.pending() > len(st.Holds()) {
			return st
		}
	}
	return nil
}

// offer starts a task of a stage on a tracker where one fits, unless the stage waits for a place nearer its input. A
// stage that leads, as the first of the first queue, gets at once what the next picks would give it one by one.
func (p *pool) offer(st *stage, t *tracker, leads bool) (taken bool) {
	if st.prefersPlaces() {
		st.countOffer(t)
		if st.waitsForLocality(t) {
			p.busy = true
			st.setDeclined(true)
			return false
		}
	}
	count := 1
	if leads && !st.offRack(t) && !st.PlacesByTask() { // with places of its own, the next task may be off its racks
		count = picksInARow(st, min(t.free/st.slots, p.allowance(t), st.CountIn(t.node.Free())))
	}
	p.grant(st, t, count)
	return true
}
