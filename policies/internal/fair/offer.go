package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// An offer is what goes down the lines.
type offer struct {
	kind      offerKind
	node      *sim.Node // nil unless it is ofNode or toResume
	free      brief     // on the node
	idle      brief     // over all nodes
	suspended bool      // the node has suspended containers

	taker   *sim.Request // who took it; nil after a resumption
	misfits []brief      // ofAnyNode: sizes for which no node had room in this round
}

type offerKind uint8

const (
	ofNode    offerKind = iota // a heartbeat
	toResume                   // a node, for its suspended containers alone
	ofAnyNode                  // whichever node the placer picks
	ofNothing                  // only to learn who is next in turn
)

// An answer is what became of an offer.
type answer uint8

const (
	declined answer = iota
	granted
	reserved
)

// A visit is an offer's way along the line of one queue.
type visit struct {
	s    *Scheduler
	q    *queue
	room brief    // below the maxima of q and those above
	left appetite // of the members that were passed, as far as limits let them

	// Worked out when first needed, since they take the queue's share.
	bar                   float64
	masterRoom            brief
	hasBar, hasMasterRoom bool
}

// offerToRoot offers something to the members in order, depth first, until a job takes it.
func (s *Scheduler) offerToRoot() answer {
	s.refresh()
	idle := s.engine.Partitions()[0].Free()
	s.offer.idle, s.offer.taker = briefOf(&idle), nil
	if s.offer.node != nil {
		free := s.offer.node.Free()
		s.offer.free, s.offer.suspended = briefOf(&free), len(s.offer.node.Suspended()) > 0
	}
	above := visit{s: s, room: brief{unlimited, unlimited, unlimited}}
	if !above.admits(&s.root.own) {
		return declined
	}
	return s.offerToQueue(s.root, &above.room)
}

func (s *Scheduler) offerToQueue(q *queue, room *brief) answer {
	v := visit{s: s, q: q, room: *room, left: sated}
	if q.ceiling.share != nil {
		own := brief{q.max[0] - q.usage[0], q.max[1] - q.usage[1], q.max[2] - q.usage[2]}
		v.room.lower(&own)
	}
	result := v.walk(q.line.top)
	if result == declined {
		q.own, q.own.master = v.left, brief{}
		if !q.taught {
			q.taught, s.taught = true, append(s.taught, q)
		}
	}
	return result
}

// walk makes the offer to the members of a subtree. If all decline, their appetites are known afterwards.
func (v *visit) walk(m *member) answer {
	if m == nil || m.known && !v.admits(&m.below) {
		return declined
	}
	if result := v.walk(m.left); result != declined {
		return result
	}
	if v.admits(&m.own) {
		if result := v.ask(m); result != declined {
			return result
		}
	}
	if result := v.walk(m.right); result != declined {
		return result
	}
	m.sum()
	return declined
}

func (v *visit) ask(m *member) (result answer) {
	if m.queue != nil {
		result = v.s.offerToQueue(m.queue, &v.room)
	} else if result = v.s.offerToJob(m.job); result == declined {
		m.own = v.s.appetiteOf(m.job)
	}
	if result == declined {
		within, cares := v.judge(&m.own)
		v.pass(&m.own, within, cares)
	}
	return result
}

// admits reports whether the offer could matter to members with an appetite. If not, they count as passed.
func (v *visit) admits(a *appetite) bool {
	o := &v.s.offer
	if v.s.plain || a.resumes && o.suspended {
		return true
	}
	if o.kind == ofNode && a.each.fits(&o.free) && a.whole.fits(&o.idle) && v.withinLimits(a) {
		return true // as below, but without asking for a share
	}
	within, cares := v.judge(a)
	switch {
	case !within:
	case o.kind == ofNode && cares && v.s.mayCareFor(&a.caring, o.node),
		o.kind == ofAnyNode && a.whole.fits(&o.idle) && !o.isMisfit(&a.each),
		o.kind == ofNothing:
		return true
	}
	v.pass(a, within, cares)
	return false
}

// judge reports whether limits may let some member with the appetite have something, and whether one may care for a full node.
func (v *visit) judge(a *appetite) (within, cares bool) {
	if !v.withinLimits(a) {
		return false, false
	}
	if a.load == keen || a.load == indifferent {
		return true, a.load == keen
	}
	if !v.hasBar {
		v.bar, v.hasBar = v.s.barOf(v.q), true
	}
	return true, a.load < v.bar
}

func (v *visit) withinLimits(a *appetite) bool {
	if !a.whole.fits(&v.room) {
		return false
	}
	if a.master == (brief{}) {
		return true
	}
	if !v.hasMasterRoom {
		room := v.s.masterRoom(v.q, &v.s.usedBefore)
		v.masterRoom, v.hasMasterRoom = briefOf(&room), true
	}
	return a.master.fits(&v.masterRoom)
}

// pass adds members that did not take the offer to what is known of their queue's appetite.
func (v *visit) pass(a *appetite, within, cares bool) {
	v.left.resumes = v.left.resumes || a.resumes
	if within {
		v.left.each.lower(&a.each)
		v.left.whole.lower(&a.whole)
	}
	if cares {
		v.left.load = keen
		v.left.caring.lower(&a.caring)
	}
}

// mayCareFor reports whether a request of some size could reserve a node, or would count it as passed up.
func (s *Scheduler) mayCareFor(size *brief, n *sim.Node) bool {
	room := s.holdable(n)
	most := briefOf(&room)
	return s.delays() || size.fits(&most)
}

func (o *offer) isMisfit(size *brief) bool {
	for i := range o.misfits {
		if o.misfits[i].fits(size) {
			return true
		}
	}
	return false
}

// noteMisfit remembers that no node has room for a size, and so for any larger one.
func (o *offer) noteMisfit(size *cluster.Resources) {
	b := briefOf(size)
	if *size == (cluster.Resources{b[0], b[1], b[2]}) && !o.isMisfit(&b) {
		o.misfits = append(o.misfits, b)
	}
}
