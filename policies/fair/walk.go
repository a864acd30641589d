package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
)

// walk takes the offer in progress down the waitlists.
func (o *offers) walk() answer {
	if o.root.waitlist.size == 0 {
		return declined
	}
	o.caches.bounds.bookmark = bookmark{passed: matchesNone}
	o.idle = idleRoom(o.runContext)
	above := queueWalk{offers: o, room: anyRoom}
	matters := above.enters(&o.root.entry.Own)
	if !matters {
		return declined
	}
	return o.walkQueue(o.root, anyRoom)
}

// A queueWalk is an offer's way along the waitlist of one queue. It passes over the members whose bounds rule the offer
// out. If all decline, the bounds that it has passed become that of the queue.
type queueWalk struct {
	offers        *offers
	queue         *Queue
	ownRoom, room packedSize // below the queue's maximum, and below those above it too
	result        answer

	passed     demandBound // of the members so far, as far as limits let them have anything
	dependency dependency  // of passed

	// Worked out when first needed, since they take the queue's share.
	shareLevel                   float64
	shareRoom, masterRoom        packedSize // for a master: within the share alone, and within all limits
	hasShareLevel, hasMasterRoom bool
}

// walkQueue makes the offer in a queue, to which the maxima above leave some room.
func (o *offers) walkQueue(q *Queue, room packedSize) answer {
	w := queueWalk{offers: o, queue: q, ownRoom: anyRoom, room: room}
	w.passed = demandBound{container: noSize, grant: noSize, ofFullNode: noSize, load: never}
	if q.maxSetting.isSet() {
		left := q.max.Minus(q.usage)
		w.ownRoom = pack(&left)
		w.room = room.min(w.ownRoom)
	}
	taken := q.waitlist.find(w.enters, w.offerTo)
	if bounds := &o.caches.bounds; !taken {
		bounds.setQueue(q, &w.passed, w.dependency)
	} else if bounds.bookmark.job != nil {
		bounds.bookmark.passed.add(&w.passed)
	}
	return w.result
}

// offerTo makes the offer to one member, unless its bound rules that out, and reports whether it was taken.
func (w *queueWalk) offerTo(e *waitlistEntry) (taken bool) {
	matters := w.enters(&e.Own)
	if !matters {
		return false
	}
	if m := e.Value; m.queue != nil {
		w.result = w.offers.walkQueue(m.queue, w.room)
	} else {
		w.result = w.offerToJob(m.job)
	}
	if w.result == declined {
		within, usesFull := w.judge(&e.Own)
		w.pass(&e.Own, within, usesFull)
	}
	return w.result != declined
}

func (w *queueWalk) offerToJob(j *Job) answer {
	result, bounds := w.offers.ask(j), &w.offers.caches.bounds
	if result == declined && j.boundLoose {
		bounds.renewJob(j)
	} else if result == held && w.offers.kind == ofNode {
		bounds.bookmark.job = j
	}
	return result
}

// enters reports whether the offer could matter to the members within a bound. If not, they count as passed.
func (w *queueWalk) enters(b *demandBound) bool {
	o := w.offers
	if b.resumes && o.suspended {
		return true
	}
	if o.kind == ofNode && b.container.fits(o.free) && b.grant.fits(o.idle) && w.withinLimits(b) {
		return true
	}
	within, usesFull := w.judge(b)
	switch {
	case !within:
	case o.kind == ofNode && usesFull && o.caches.nodes.mayUseFull(b.ofFullNode, o.node.ID()),
		o.kind == ofAnyNode && b.grant.fits(o.idle) && !o.misfits.has(b.container),
		o.kind == ofNothing:
		return true
	}
	w.pass(b, within, usesFull)
	return false
}

// judge reports whether limits may let some member within a bound have something, and whether one may use a full node.
func (w *queueWalk) judge(b *demandBound) (within, usesFull bool) {
	if !w.withinLimits(b) {
		return false, false
	}
	if !b.dependsOnUsage() {
		return true, b.load == always
	}
	if !w.hasShareLevel {
		w.shareLevel, w.hasShareLevel = w.offers.caches.bounds.shareLevel(w.queue), true
		w.dependOn(onShares)
	}
	return true, b.load < w.shareLevel
}

func (w *queueWalk) dependOn(on dependency) { w.dependency = max(w.dependency, on) }

// withinLimits reports whether the maxima and the limit on masters may allow something within a bound. If not, the
// queue's bound comes to depend on whatever could lift that limit.
func (w *queueWalk) withinLimits(b *demandBound) bool {
	if !b.grant.fits(w.room) {
		if b.grant.fits(w.ownRoom) {
			w.dependOn(onOtherQueues)
		}
		return false
	}
	return b.master == packedSize{} || w.withinMasterLimit(b.master)
}

func (w *queueWalk) withinMasterLimit(size packedSize) bool {
	if !w.hasMasterRoom {
		w.findMasterRoom()
	}
	switch {
	case size.fits(w.masterRoom):
		return true
	case size.fits(w.shareRoom):
		w.dependOn(onOtherQueues)
	default:
		w.dependOn(onShares)
	}
	return false
}

func (w *queueWalk) findMasterRoom() {
	limit := w.offers.masters
	var byShare, byAll cluster.Resources
	for t := range limit.calc.types {
		room, ofIdle := limit.roomInShare(w.queue, t, &limit.used)
		byShare[t], byAll[t] = room, min(room, limit.safeRoom(w.queue, t))
		if ofIdle {
			byShare[t] = amounts.Unlimited
		}
	}
	w.shareRoom, w.masterRoom, w.hasMasterRoom = pack(&byShare), pack(&byAll), true
}

// pass adds the bound of members that did not take the offer to that of their queue.
func (w *queueWalk) pass(b *demandBound, within, usesFull bool) {
	passed := &w.passed
	passed.resumes = passed.resumes || b.resumes
	if within {
		passed.container = passed.container.min(b.container)
		passed.grant = passed.grant.min(b.grant)
	}
	if usesFull {
		passed.load = always
		passed.ofFullNode = passed.ofFullNode.min(b.ofFullNode)
	}
}
