package capacity

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// queueOrder keeps the children of a share that want something in the order of serving. Those that have changed are put in
// their place when the order is next read.
type queueOrder struct {
	order heartbeat.Ordered[*share]
	moved []*share

	rank             rank // among its siblings
	listed, hasMoved bool
	yields           bool // it has been preempted in this step
}

type rank struct {
	tier, priority int // lower and higher first
	load, fraction float64
}

// before compares all but the fractions.
func (r *rank) before(other *rank) (before, decided bool) {
	switch {
	case r.tier != other.tier:
		return r.tier < other.tier, true
	case r.priority != other.priority:
		return r.priority > other.priority, true
	}
	return r.load < other.load, r.load != other.load
}

// touch notes that a share's use or wants have changed.
func (sh *share) touch() {
	if !sh.hasMoved && sh.parent != nil {
		sh.hasMoved, sh.parent.moved = true, append(sh.parent.moved, sh)
	}
}

// childrenInOrder returns the children that want something.
func (s *Scheduler) childrenInOrder(parent *share) []*share {
	for _, sh := range parent.moved {
		if sh.listed {
			parent.order.Remove(sh)
		}
		if sh.hasMoved, sh.listed = false, sh.wanting > 0; sh.listed {
			sh.rank = s.rankOf(sh)
			parent.order.Insert(sh)
		}
	}
	parent.moved = parent.moved[:0]
	return parent.order.Items()
}

// load returns how much of its guarantee a share uses or, if it has none, of the partition.
func (s *Scheduler) load(sh *share) float64 {
	total := &sh.partition.total
	if sh.fraction == 0 {
		return s.on(total).div(&sh.used, total)
	}
	return s.on(total).div(&sh.used, &sh.least)
}

func (s *Scheduler) rankOf(sh *share) rank {
	r := rank{tier: 4*count(sh.yields) + 2*count(sh.fraction == 0), load: s.load(sh), fraction: sh.fraction}
	if sh.parent.queue.queueOrder == "priority" {
		r.tier, r.priority = r.tier+count(r.load >= 1), sh.queue.Spec().Priority
	}
	return r
}

// yield serves a preempted leaf last in this step, and so the queues above it that are past their guarantees. In Hadoop a victim
// that was its queue's only container may take the room back at once, and lose it again for ever.
func (s *Scheduler) yield(sh *share) {
	for ; !s.Quirks && sh.parent != nil && !sh.yields && !s.fits(&sh.used, &sh.guarantee); sh = sh.parent {
		sh.yields, s.yielding = true, append(s.yielding, sh)
		sh.touch()
	}
}

func (s *Scheduler) endYielding() {
	for _, sh := range s.yielding {
		sh.yields = false
		sh.touch()
		s.changes++
	}
	s.yielding = s.yielding[:0]
}

func servedBefore(a, b *share) bool {
	switch before, decided := a.rank.before(&b.rank); {
	case decided:
		return before
	case a.stated != b.stated:
		return slices.Compare(a.stated[:], b.stated[:]) > 0
	case a.rank.fraction != b.rank.fraction:
		return a.rank.fraction > b.rank.fraction
	}
	return a.queue.number < b.queue.number
}

func (q *queue) jobOrderFunc() func(a, b *app) bool {
	if q.jobOrder == "fifo" {
		return firstCome
	}
	return holdsLess
}

func firstCome(a, b *app) bool {
	return a.priority > b.priority || a.priority == b.priority && a.number < b.number
}

func holdsLess(a, b *app) bool {
	return a.figure < b.figure || a.figure == b.figure && heartbeat.AgeOrder(a.Job, b.Job) < 0
}

// figureIsDue has a job's place in a fair order worked out when the order is next read. As in Hadoop, nothing else moves it.
func (a *app) figureIsDue() {
	if !a.isDue && a.leaf.jobOrder != "fifo" && a.state == admitted {
		a.isDue, a.leaf.due = true, append(a.leaf.due, a)
	}
}

func (s *Scheduler) updateFigures(leaf *queue) {
	for i, a := range leaf.due {
		if leaf.due[i] = nil; a.leaf != leaf || a.state != admitted {
			continue
		}
		a.isDue = false
		if figure := s.figureOf(a); figure != a.figure {
			a.leaveOrder()
			a.figure = figure
			s.joinOrder(a)
		}
	}
	leaf.due = leaf.due[:0]
}

func (s *Scheduler) figureOf(a *app) float64 {
	used := s.magnitude(a.Used())
	if a.leaf.jobOrder != "size-based" || used == 0 {
		return used
	}
	return used / (math.Log1p(s.magnitude(a.Used().Plus(a.Pending()))) / math.Ln2)
}

// magnitude is the memory of some room. Without quirks the dominant calculator looks at the largest share, and gives it as
// that part of the type that the cluster has most of.
func (s *Scheduler) magnitude(room resources) float64 {
	if s.Quirks || !s.dominant {
		return float64(room[cluster.Memory])
	}
	return product(slices.Max(s.total[:]), s.on(&s.total).largestShare(&room))
}

func (s *Scheduler) joinOrder(a *app) {
	a.leaf.admitted.Insert(a)
	s.lineUp(a)
}

func (a *app) leaveOrder() {
	a.leaf.admitted.Remove(a)
	for i := range a.parts {
		a.leaveLine(i)
	}
}

// lineUp puts an admitted job in the line of its kind, in each partition where it has a count.
func (s *Scheduler) lineUp(a *app) {
	if a.state != admitted {
		return
	}
	for i := range a.parts {
		part := &a.parts[i]
		if part.counts == 0 {
			a.leaveLine(i)
		} else if k := s.kindOf(a, &a.leaf.shares[i]); part.line == nil || part.line.kind != k {
			a.leaveLine(i)
			part.line = a.leaf.shares[i].asking.add(a, k)
		}
	}
}

func (a *app) leaveLine(partition int) {
	if part := &a.parts[partition]; part.line != nil {
		a.leaf.shares[partition].asking.remove(a, part.line)
		part.line = nil
	}
}

func (s *Scheduler) kindOf(a *app, sh *share) (k kind) {
	r := a.FirstWaiting()
	if a.holds > 0 || r == nil || requestOf(r).prefers || !sh.serves(r) {
		return k
	}
	if s.limitsUsers(a.leaf) {
		k.user = a.user
	}
	k.shape, k.gang = r.Shape(), r.Gang()
	return k
}
