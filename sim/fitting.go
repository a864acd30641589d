package sim

import "github.com/planstep/planstep/cluster"

// HasRoom reports whether the request's next gang, or next container, fits the free room. It takes no notice of holds.
func (e *Engine) HasRoom(r *Request) bool {
	if r.Strict() {
		return e.CountFitting(r, 0) >= r.Gang()
	}
	return e.room.has(r.shape, r.Gang())
}

// CountFitting returns how many of the request's containers fit the free room, holds aside. It may stop counting at
// enough.
func (e *Engine) CountFitting(r *Request, enough int) int {
	if r.Strict() {
		return r.countStrict(func(n *Node) int { return n.count(r.shape) })
	}
	return e.room.countFitting(r.shape, enough)
}

// CouldFit reports whether the request's next gang, or next container, would fit if the open nodes were empty.
func (e *Engine) CouldFit(r *Request) bool {
	if r.Strict() {
		return r.Gang() <= r.countStrict(func(n *Node) int {
			if !n.open {
				return 0
			}
			return e.fleet.countOnEmpty(r.shape, &n.spec.Capacity)
		})
	}
	return e.fleet.countIfEmpty(r.shape).open >= r.Gang()
}

// A fittingCache holds how many containers of a shape fit the free room, as far as they have been counted. Any change
// of the free room invalidates it, but for the ceiling, which stands until some node gains room.
type fittingCache struct {
	version   int // of the free room
	byTotals  int // if all that is free lay on one node
	count     int // on the nodes up to countedTo
	countedTo *Node
	complete  bool // count covers all nodes

	ceiling, gainsAtCeiling int // the latest complete count, and the room index's gains at that time
}

// has reports whether a gang of the shape fits the free room, holds aside.
func (m *freeRoom) has(s *shape, gang int) bool {
	f := &s.fitting
	if f.version != m.version {
		m.restartCount(s)
	}
	if f.byTotals < gang || f.count >= gang || f.complete {
		return f.count >= gang
	}
	m.refresh()
	if f.gainsAtCeiling == m.index.gains && gang > f.ceiling {
		return false
	}
	return m.countFitting(s, gang) >= gang
}

// countFitting returns how many containers of the shape fit the free room, holds aside. It may stop counting at enough,
// and goes on from there if it is asked for more while the room stays as it is.
func (m *freeRoom) countFitting(s *shape, enough int) int {
	f := &s.fitting
	if f.version != m.version {
		m.restartCount(s)
	}
	if f.count < enough && !f.complete {
		m.continueCount(s, enough)
	}
	return f.count
}

func (m *freeRoom) restartCount(s *shape) {
	f := &s.fitting
	f.version, f.byTotals, f.count, f.countedTo = m.version, 0, 0, nil
	for _, p := range s.partitions {
		f.byTotals += s.countIn(&p.free, -1)
	}
	f.complete = f.byTotals == 0 || m.engine.fleet.isPool() // the totals say it all
	if f.complete {
		f.count = f.byTotals
	}
}

func (m *freeRoom) continueCount(s *shape, enough int) {
	f, p := &s.fitting, m.probeOf(s, Slots{})
	for f.count < enough {
		f.countedTo = m.next(p, f.countedTo)
		if f.countedTo == nil {
			f.complete = true
			if s.share == 0 { // a share of a device can come free without the index seeing a gain
				f.ceiling, f.gainsAtCeiling = f.count, m.index.gains
			}
			return
		}
		f.count += f.countedTo.count(s)
	}
}

// An emptyCache holds how many containers of a shape would fit if the nodes were empty. It is invalidated when a node
// opens, closes or leaves for good.
type emptyCache struct {
	version int // of the fleet
	counted int // on the nodes that are up or still to come
	open    int // on those that are open
}

func (f *fleet) countIfEmpty(s *shape) *emptyCache {
	if s.ifEmpty.version != f.version {
		f.recountIfEmpty(s)
	}
	return &s.ifEmpty
}

func (f *fleet) recountIfEmpty(s *shape) {
	s.ifEmpty = emptyCache{version: f.version}
	for _, kind := range f.kinds {
		if s.mayUse(kind.partition) {
			each := f.countOnEmpty(s, &kind.capacity)
			s.ifEmpty.counted += each * kind.counted
			s.ifEmpty.open += each * kind.open
		}
	}
}

// countOnEmpty returns how many containers of the shape an empty node of the given capacity takes.
func (f *fleet) countOnEmpty(s *shape, capacity *cluster.Resources) int {
	if s.share > 0 {
		return min(s.countIn(capacity, f.deviceType), int(capacity[f.deviceType]/wholeDevice*(wholeDevice/s.share)))
	}
	return s.countIn(capacity, -1)
}

// An unheldCache holds how many containers of a shape fit on the nodes that are not held. Any change of the free room
// or of which nodes are held invalidates it.
type unheldCache struct {
	probe         *probe
	version       int
	count, enough int // the count stopped at enough, if it got there
}

func (e internals) CountUnheld(r *Request, enough int) int {
	if r.Strict() {
		return r.countStrict(func(n *Node) int {
			if len(n.holds) > 0 {
				return 0
			}
			return n.count(r.shape)
		})
	}
	cache, version := &r.shape.unheld, e.room.version+e.room.holdChanges
	if cache.probe != nil && cache.version == version && (cache.count < cache.enough || cache.count >= enough) {
		return cache.count
	}
	anyNode := e.room.probeOf(r.shape, Slots{})
	if cache.probe == nil {
		cache.probe = anyNode.within(e.room.unheld)
	}
	cache.version, cache.count, cache.enough = version, 0, enough
	for id := -1; cache.count < enough; cache.count += e.fleet.nodes[id].count(r.shape) {
		id = e.room.index.next(cache.probe, id+1)
		if id < 0 {
			break
		}
	}
	return cache.count
}
