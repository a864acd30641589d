package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/treap"
	"github.com/planstep/planstep/sim"
)

// A waitlist holds waiting requests in an order. Requests that need the same room share a lane, so a pass that finds no room
// for one of them passes over all, and costs the number of lanes and not of jobs.
type waitlist struct {
	engine *sim.Engine
	order  *order
	slot   int // which of an entry's places is this list's
	byKey  map[laneKey]*lane
	lanes  []*lane // those with entries
	heads  []head  // a heap, during a scan
}

type laneKey struct {
	shape, gang int
	strict      *sim.Request // which has room of its own
	peers       [2]float64
}

type laneNode = treap.Node[cluster.Time, *entry]

// A lane's summary is its shortest estimate.
type lane struct {
	laneKey
	first   *laneNode
	entries treap.Tree[cluster.Time, *entry]
	index   int
}

// A place is an entry's position in one waitlist.
type place struct {
	lane *lane // nil while it is not listed
	node laneNode
}

// A head is the entry that a lane puts forward.
type head struct {
	key  float64
	node *laneNode
	lane *lane
}

func (h head) before(other head) bool {
	return h.key < other.key || h.key == other.key && h.node.Tie < other.node.Tie
}

func shorter(into, from *cluster.Time) { *into = min(*into, *from) }

// update lists an entry, moves it or takes it out, as its request now stands.
func (w *waitlist) update(e *entry) {
	r, p := e.request, &e.places[w.slot]
	if p.lane != nil && r.Waiting() > 0 && p.lane.gang == r.Gang() {
		return
	}
	if p.lane != nil {
		w.remove(p)
	}
	if r.Waiting() == 0 {
		return
	}
	key := laneKey{shape: r.Shape(), gang: r.Gang()}
	p.node = laneNode{Tie: e.tie, Own: e.estimate, Value: e}
	if r.Strict() {
		key.strict = r
	}
	if w.order.peers != nil {
		key.peers = w.order.peers(r.Job())
	} else {
		p.node.Key = w.order.key(r.Job(), 0)
	}
	if p.lane = w.byKey[key]; p.lane == nil {
		p.lane = &lane{laneKey: key}
		p.lane.entries.Merge, w.byKey[key] = shorter, p.lane
	}
	if p.lane.entries.Empty() {
		p.lane.index, w.lanes = len(w.lanes), append(w.lanes, p.lane)
	}
	p.lane.entries.Insert(&p.node)
	p.lane.first = p.lane.entries.First()
}

func (w *waitlist) remove(p *place) {
	const keptEmpty = 4096 // lanes that may be needed again soon
	l := p.lane
	l.entries.Remove(&p.node)
	if p.lane, l.first = nil, l.entries.First(); l.first != nil {
		return
	}
	last := w.lanes[len(w.lanes)-1]
	w.lanes[l.index], last.index = last, l.index
	w.lanes = w.lanes[:len(w.lanes)-1]
	if l.strict != nil || len(w.byKey) > len(w.lanes)+keptEmpty {
		delete(w.byKey, l.laneKey)
	}
}

// request returns one of the lane's requests, which stands for all in questions of room.
func (l *lane) request() *sim.Request { return l.first.Value.request }

// within returns the lane's first entry whose estimate is at most a limit, or nil.
func (l *lane) within(limit cluster.Time) *laneNode {
	return l.entries.Find(func(shortest *cluster.Time) bool { return *shortest <= limit }, func(n *laneNode) bool { return n.Own <= limit })
}

func (w *waitlist) headOf(l *lane, node *laneNode) head {
	if w.order.peers != nil {
		return head{w.order.key(node.Value.request.Job(), w.engine.Now()), node, l}
	}
	return head{node.Key, node, l}
}

// first returns the entry that comes first, passing over those that the nodes now up could never hold; or nil.
func (w *waitlist) first() *entry {
	var best head
	for _, l := range w.lanes {
		if h := w.headOf(l, l.first); (best.node == nil || h.before(best)) && w.engine.CouldFit(l.request()) {
			best = h
		}
	}
	if best.node == nil {
		return nil
	}
	return best.node.Value
}

// scan serves entries in order. Eligible gives a lane's first entry that could start now, or nil; an entry that it has passed
// over must stay so during the scan. A lane whose entry serve cannot start is left out of the rest.
func (w *waitlist) scan(eligible func(*lane) *laneNode, serve func(*entry) bool) {
	offer := func(l *lane) {
		if l.first != nil {
			if node := eligible(l); node != nil {
				w.push(w.headOf(l, node))
			}
		}
	}
	for _, l := range w.lanes {
		offer(l)
	}
	for len(w.heads) > 0 {
		h := w.pop()
		if eligible(h.lane) != h.node {
			offer(h.lane)
			continue
		}
		e := h.node.Value
		if !serve(e) {
			continue
		}
		offer(h.lane)
		if moved := e.places[w.slot].lane; moved != nil && moved != h.lane && !w.hasHead(moved) { // the rest of its gangs have another size
			offer(moved)
		}
	}
}

func (w *waitlist) hasHead(l *lane) bool {
	for _, h := range w.heads {
		if h.lane == l {
			return true
		}
	}
	return false
}

func (w *waitlist) push(h head) {
	w.heads = append(w.heads, h)
	for i := len(w.heads) - 1; i > 0 && h.before(w.heads[(i-1)/2]); i = (i - 1) / 2 {
		w.heads[i], w.heads[(i-1)/2] = w.heads[(i-1)/2], h
	}
}

func (w *waitlist) pop() head {
	heads, n := w.heads, len(w.heads)-1
	first := heads[0]
	heads[0], w.heads = heads[n], heads[:n]
	for i, child := 0, 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && heads[child+1].before(heads[child]) {
			child++
		}
		if !heads[child].before(heads[i]) {
			break
		}
		heads[i], heads[child] = heads[child], heads[i]
	}
	return first
}
