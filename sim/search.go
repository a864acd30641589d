package sim

import "github.com/planstep/planstep/cluster"

// NextNode returns the first node after the given one, or with nil the very first, for which r.RoomOn is positive.
// It uses an index, and so passes over full nodes without visiting them.
func (e *Engine) NextNode(r *Request, after *Node) *Node {
	p := e.room.probeOf(r.shape, r.slots)
	n := e.room.next(p, after)
	for n != nil && (len(n.holds) > 0 || r.Strict() || r.slots != Slots{}) && r.RoomOn(n) == 0 {
		n = e.room.next(p, n)
	}
	return n
}

// probeOf brings the index up to date, and returns what searches it for a shape that also takes some slots.
func (m *freeRoom) probeOf(s *shape, slots Slots) *probe {
	if len(m.dirty) > 0 {
		m.refresh()
	}
	for _, p := range s.probes {
		if p.slots == slots {
			return p
		}
	}
	p := m.index.newProbe(&s.need, slots, m.nodesOf(s))
	s.probes = append(s.probes, p)
	return p
}

// nodesOf returns the nodes that a shape's label allows, or nil for all.
func (m *freeRoom) nodesOf(s *shape) *nodeSet {
	f := &m.engine.fleet
	if len(s.partitions) == len(f.partitions) {
		return nil
	}
	if m.byLabel[s.label] == nil {
		m.byLabel[s.label] = newNodeSet(len(f.nodes), func(id int) bool { return s.mayUse(f.nodes[id].partition) })
	}
	return m.byLabel[s.label]
}

// next returns the first node after the given one, or from the start, that meets a probe's need.
func (m *freeRoom) next(p *probe, after *Node) *Node {
	var id int
	if after == nil {
		id = m.index.first(p)
	} else {
		id = m.index.next(p, after.id+1)
	}
	if id < 0 {
		return nil
	}
	return m.engine.fleet.nodes[id]
}

// NextWithRoom makes do with the levels that the index has, since the need is no request's and may never come again.
func (e internals) NextWithRoom(need *cluster.Resources, after *Node) *Node {
	e.room.refresh()
	x := &e.room.index
	sets := make([]*nodeSet, 0, cluster.MaxTypes)
	for axis, amount := range need[:x.types] {
		if highest, _ := x.levelAt(axis, amount); highest.nodes != nil {
			sets = append(sets, highest.nodes)
		}
	}
	from := 0
	if after != nil {
		from = after.id + 1
	}
	for id := nextInAll(sets, uint(from)); id >= 0; id = nextInAll(sets, uint(id+1)) {
		if n := e.fleet.nodes[id]; n.free.Count(need) > 0 {
			return n
		}
	}
	return nil
}
