package sim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/stream"
)

// nodeLife is why a node is up or not. Outages, drains and failures may overlap, so each is counted.
type nodeLife struct {
	kind    *nodeKind
	present bool // it has joined and not left
	outages int
	drains  int
	draws   uint64
	since   cluster.Time // when it last came up or went down
}

type nodeEvent struct {
	node   *Node
	change nodeChange
}

type nodeChange uint8

const (
	joins nodeChange = iota
	leaves
	drains
	undrains
	goesDown
	returns
	fails
	isRepaired
)

// planLife queues a node's stated changes, and its first drawn failure.
func (f *fleet) planLife(n *Node) {
	group := n.spec.Group
	plan := func(at cluster.Time, change nodeChange) {
		f.events.Push(at, int64(n.id), nodeEvent{n, change})
		f.engine.stall.expect(at)
	}
	plan(group.Join, joins)
	if group.Leave != nil {
		plan(*group.Leave, leaves)
		if group.Drain > 0 {
			plan(max(0, *group.Leave-group.Drain), drains)
		}
	}
	for _, outage := range group.Outages {
		plan(outage.From, goesDown)
		plan(outage.To, returns)
		if outage.Drain > 0 {
			plan(max(0, outage.From-outage.Drain), drains)
			plan(outage.From, undrains)
		}
	}
	if group.MTBF > 0 {
		f.planDrawn(n, group.Join, group.MTBF, fails)
	}
}

// planDrawn plans a change after an exponential time. Each node has a stream of its own, so every policy meets the same
// failures.
func (f *fleet) planDrawn(n *Node, from, mean cluster.Time, change nodeChange) {
	n.life.draws++
	draw := stream.Of(f.engine.cfg.Seed, "failures").At(uint64(n.id)).At(n.life.draws).Uniform()
	at := from + cluster.Time(math.Ceil(-math.Log(draw)*float64(mean)))
	if leave := n.spec.Group.Leave; leave == nil || at < *leave {
		f.events.Push(at, int64(n.id), nodeEvent{n, change})
	}
}

// change applies the changes that are due, node by node in order of declaration.
func (f *fleet) change() {
	e := f.engine
	for f.events.next() == e.now {
		n := f.events.peek().node
		for f.events.next() == e.now && f.events.peek().node == n {
			f.noteChange(n, f.events.Pop().change)
		}
		up := n.life.present && n.life.outages == 0
		f.setOpen(n, up && n.life.drains == 0)
		if up != n.up {
			f.setUp(n, up)
		}
	}
	e.settle()
}

func (f *fleet) noteChange(n *Node, change nodeChange) {
	life := &n.life
	switch change {
	case joins:
		life.present = true
	case leaves:
		life.present = false
		life.kind.counted--
		f.updateLargest()
	case drains:
		life.drains++
	case undrains:
		life.drains--
	case goesDown:
		life.outages++
	case returns:
		life.outages--
	case fails:
		life.outages++
		f.planDrawn(n, f.engine.now, n.spec.Group.MTTR, isRepaired)
	case isRepaired:
		life.outages--
		f.planDrawn(n, f.engine.now, n.spec.Group.MTBF, fails)
	}
}

func (f *fleet) setOpen(n *Node, open bool) {
	e := f.engine
	if open == n.open {
		return
	}
	n.open = open
	sign, free := signOf(open), n.free
	if n.devices != nil {
		free[f.deviceType] = n.devices.total()
	}
	n.partition.free.Add(&free, sign)
	n.life.kind.open += sign
	f.version++
	e.room.touch(n)
	if open {
		e.waits.released = e.now
	} else {
		e.dropHolds(slices.Clone(n.holds))
		e.opportunistic.emptyNodeQueue(n)
	}
}

func (f *fleet) setUp(n *Node, up bool) {
	e := f.engine
	if !up {
		e.listByNode()
		for n.containers.first != nil {
			n.containers.first.cut(Lost, false)
		}
		for n.opportunistic != nil && n.opportunistic.running.first != nil {
			n.opportunistic.running.first.cut(Lost, false)
		}
		n.record()
	}
	sign := signOf(up)
	n.up, n.life.since = up, e.now
	f.total.Add(&n.spec.Capacity, sign)
	n.partition.total.Add(&n.spec.Capacity, sign)
	f.up += sign
	n.rack.up += sign
	e.queues.sharesStale = true
	for _, p := range e.policies {
		if up {
			p.NodeUp(n)
		} else {
			p.NodeDown(n)
		}
	}
	e.restartJobs()
}
