package sim

import "slices"

// NextNode returns the first node after the given one, or with nil the very first, for which r.RoomOn is positive.
// It uses an index, and so passes over full nodes without visiting them.
func (e *Engine) NextNode(r *Request, after *Node) (n *Node) {
	if after == nil {
		n = e.firstRoom(r.shape)
	} else {
		n = e.roomFrom(r.shape, r.slots, after.id+1)
	}
	for n != nil && (len(n.holds) > 0 || r.Strict() || r.slots != Slots{}) && r.RoomOn(n) == 0 {
		n = e.roomFrom(r.shape, r.slots, n.id+1)
	}
	return n
}

// firstRoom returns the first node on which the shape fits. A node that had no room for it has none until it gains some, so a
// search goes on where the last one ended.
func (e *Engine) firstRoom(s *shape) *Node {
	if len(e.dirtyNodes) > 0 {
		e.refreshIndex()
	}
	if e.gains-s.gainsSeen > len(e.gained) {
		s.noneBefore = 0
	}
	for i := s.gainsSeen; i < e.gains && s.noneBefore > 0; i++ {
		if n := e.gained[i%len(e.gained)]; n.id < s.noneBefore && n.free.Holds(&s.need) {
			s.noneBefore = n.id
		}
	}
	first := e.roomFrom(s, Slots{}, s.noneBefore)
	if s.gainsSeen, s.noneBefore = e.gains, len(e.nodes); first != nil {
		s.noneBefore = first.id
	}
	return first
}

// roomFrom returns the first node from an id on that has room for the shape, and some slots free.
func (e *Engine) roomFrom(s *shape, slots Slots, id int) (first *Node) {
	if len(e.dirtyNodes) > 0 {
		e.refreshIndex()
	}
	for _, p := range s.partitions {
		if place := p.index.next(e.placeFrom(p, id), &s.need, slots); place >= 0 && (first == nil || p.nodes[place].id < first.id) {
			first = p.nodes[place]
		}
	}
	return first
}

// placeFrom returns the place in a partition of its first node from an id on.
func (e *Engine) placeFrom(p *Partition, id int) int {
	if len(p.nodes) == len(e.nodes) {
		return id
	}
	if id < len(e.nodes) && e.nodes[id].partition == p {
		return int(e.nodes[id].place)
	}
	place, _ := slices.BinarySearchFunc(p.nodes, id, func(n *Node, id int) int { return n.id - id })
	return place
}
