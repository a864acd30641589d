package sim

import "math"

// NextNode returns the first node after the given one, or with nil the very first, for which r.RoomOn is positive.
// It uses an index, and so passes over full nodes without visiting them.
func (e *Engine) NextNode(r *Request, after *Node) *Node {
	p := e.probeOf(r.shape, r.slots)
	n := e.nextRoom(p, after)
	for n != nil && (len(n.holds) > 0 || r.Strict() || r.slots != Slots{}) && r.RoomOn(n) == 0 {
		n = e.nextRoom(p, n)
	}
	return n
}

// probeOf brings the index up to date, and returns what searches it for a shape that also takes some slots.
func (e *Engine) probeOf(s *shape, slots Slots) *probe {
	if len(e.dirtyNodes) > 0 {
		e.refreshIndex()
	}
	for _, p := range s.probes {
		if p.slots == slots {
			return p
		}
	}
	p := e.index.newProbe(&s.need, slots, e.nodesOf(s))
	s.probes = append(s.probes, p)
	return p
}

// nodesOf returns the nodes that a shape's label allows, or nil for all.
func (e *Engine) nodesOf(s *shape) *nodeSet {
	if len(s.partitions) == len(e.partitions) {
		return nil
	}
	if e.byLabel[s.label] == nil {
		e.byLabel[s.label] = newNodeSet(len(e.nodes), func(id int) bool { return s.mayUse(e.nodes[id].partition) })
	}
	return e.byLabel[s.label]
}

// nextRoom returns the first node after the given one, or from the start, that holds a probe's need.
func (e *Engine) nextRoom(p *probe, after *Node) *Node {
	var id int
	if after == nil {
		id = e.index.first(p)
	} else {
		id = e.index.next(p, after.id+1)
	}
	if id < 0 {
		return nil
	}
	return e.nodes[id]
}

// countRoom returns how many containers of the shape fit the free room, holds aside. It may stop counting at enough.
func (e *Engine) countRoom(s *shape, enough int) int {
	if s.roomVersion != e.roomVersion || enough > s.searched {
		e.searchRoom(s, enough)
	}
	return s.fit
}

func (e *Engine) searchRoom(s *shape, enough int) {
	if s.roomVersion != e.roomVersion {
		s.roomVersion, s.byTotals, s.fit, s.searched = e.roomVersion, 0, 0, 0
		for _, p := range s.partitions {
			s.byTotals += s.countIn(&p.free, -1)
		}
		if s.byTotals == 0 || e.isPool() { // the totals say it all
			s.fit, s.searched = s.byTotals, math.MaxInt
		}
	}
	if enough > s.searched {
		s.fit, s.searched = 0, math.MaxInt
		p := e.probeOf(s, Slots{})
		for n := e.nextRoom(p, nil); n != nil; n = e.nextRoom(p, n) {
			if s.fit += n.count(s); s.fit >= enough {
				s.searched = s.fit
				break
			}
		}
	}
}

// isPool reports whether the cluster is one open node on which all room is interchangeable.
func (e *Engine) isPool() bool { return len(e.nodes) == 1 && e.deviceType < 0 && e.nodes[0].open }
