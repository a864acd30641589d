package slots

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A tracker is a node's slots of one type (Hadoop: TaskTracker and TaskTrackerStatus).
type tracker struct {
	node        *sim.Node
	class       *trackerClass
	slots, free int
	up          bool
	hold        *sim.Hold // its reservation, if any
	heldSlots   int       // that a task of the reservation takes

	lastBeat     cluster.Time
	given        int // tasks in that heartbeat
	afterOffRack int // of those, the first off-rack map and all that followed
}

// reservedFor returns the stage for which the tracker is reserved. There must be one.
func (t *tracker) reservedFor() *stage { return stageOf(t.hold.Request()) }

// countWhenIdle returns how many tasks of a request would fit on the tracker if it were idle.
func (t *tracker) countWhenIdle(r *sim.Request, slots int) int {
	if !r.MayUse(t.node) {
		return 0
	}
	return min(t.slots/slots, r.CountIn(t.node.Capacity()))
}

// trackers are those of one pool, with sums over them. All changes of their slots go through here.
type trackers struct {
	engine      *sim.Engine
	byNode      []tracker
	total       int // slots on the nodes that are up
	redeemable  int // reserved trackers whose slots have come free
	nodeChanges int // counts the nodes that have come or gone
	meter       meter

	classes classCache
	offers  offerCache
	fits    []*fitCache // the first is for tasks of one slot
	lastFit int         // the tracker at which anyFits starts
}

func newTrackers(e *sim.Engine, l *layout, kind int) trackers {
	ts := trackers{engine: e, byNode: make([]tracker, len(e.Nodes())), offers: newOfferCache(len(e.Nodes()))}
	for i, n := range e.Nodes() {
		ts.byNode[i] = tracker{node: n, slots: l.slots[i][kind], free: l.slots[i][kind]}
	}
	ts.classes = newClassCache(ts.byNode)
	ts.fitCacheFor(1)
	return ts
}

func (ts *trackers) of(n *sim.Node) *tracker { return &ts.byNode[n.ID()] }

// fitCacheFor returns the counts for tasks of some slots, which are kept up to date from then on.
func (ts *trackers) fitCacheFor(slots int) *fitCache {
	for _, c := range ts.fits {
		if c.slots == slots {
			return c
		}
	}
	partitions := len(ts.engine.Partitions())
	c := &fitCache{slots, make([]int, partitions), make([]int, partitions)}
	for i := range ts.byNode {
		if t := &ts.byNode[i]; t.up {
			c.count(t, 1)
		}
	}
	ts.fits = append(ts.fits, c)
	return c
}

// count adds a tracker to the sums, or with -1 takes it out. Every change to a tracker lies between the two.
func (ts *trackers) count(t *tracker, sign int) {
	if sign > 0 {
		ts.offers.update(t)
	}
	if !t.up {
		return
	}
	for _, c := range ts.fits {
		c.count(t, sign)
	}
	if t.hold != nil {
		ts.meter.reserved.add(ts.engine.Now(), sign*t.free)
		if t.free >= t.heldSlots {
			ts.redeemable += sign
		}
	}
}

func (ts *trackers) setUp(n *sim.Node, up bool) {
	t := ts.of(n)
	ts.count(t, -1)
	t.up = up
	ts.count(t, 1)
	sign := 1
	if !up {
		sign = -1
	}
	t.class.up += sign
	ts.nodeChanges++
	ts.total += sign * t.slots
	ts.meter.slots.add(ts.engine.Now(), sign*t.slots)
}

func (ts *trackers) setHold(t *tracker, h *sim.Hold) {
	ts.count(t, -1)
	t.hold = h
	if h != nil {
		t.heldSlots = t.reservedFor().slots
	}
	ts.count(t, 1)
}

// occupy takes the slots of some tasks, or with a negative count frees them.
func (ts *trackers) occupy(st *stage, n *sim.Node, count int) {
	t, now := ts.of(n), ts.engine.Now()
	ts.count(t, -1)
	t.free -= count * st.slots
	ts.count(t, 1)
	ts.meter.occupied.add(now, count*st.slots)
	ts.meter.stranded.add(now, count*st.stranded)
}

// countWhenIdle returns how many tasks of a request would fit on the idle trackers: all of them, or only those that are
// up. It may stop counting at a gang.
func (ts *trackers) countWhenIdle(r *sim.Request, slots int, onlyUp bool) (count int) {
	gang := r.Gang()
	if r.Strict() {
		for i := 0; i < len(ts.byNode) && count < gang; i++ {
			if t := &ts.byNode[i]; t.up || !onlyUp {
				count += t.countWhenIdle(r, slots)
			}
		}
		return count
	}
	for i := 0; i < len(ts.classes) && count < gang; i++ {
		if class := ts.classes[i]; onlyUp {
			count += class.up * class.sample.countWhenIdle(r, slots)
		} else {
			count += class.declared * class.sample.countWhenIdle(r, slots)
		}
	}
	return count
}

// wouldFitIfIdle reports whether a stage's next gang would fit on the trackers that are up, if they were idle.
func (ts *trackers) wouldFitIfIdle(st *stage) bool {
	gang := st.Gang()
	if known := &st.idleFit; known.gang != gang || known.nodeChanges != ts.nodeChanges {
		*known = idleFitCache{gang, ts.nodeChanges, ts.countWhenIdle(st.Request, st.slots, true) >= gang}
	}
	return st.idleFit.fits
}

// anyFits reports whether a stage's next gang has its free slots and its other room on the same nodes. It starts where
// it last succeeded, as the full trackers lie together.
func (ts *trackers) anyFits(st *stage) bool {
	count, gang := 0, st.Gang()
	for _, part := range [2][]tracker{ts.byNode[ts.lastFit:], ts.byNode[:ts.lastFit]} {
		for i := range part {
			t := &part[i]
			if t.free < st.slots || !st.Fits(t.node) || !st.MayUse(t.node) {
				continue
			}
			count += min(t.free/st.slots, st.CountIn(t.node.Free()))
			if count >= gang {
				ts.lastFit = t.node.ID()
				return true
			}
		}
	}
	return false
}
