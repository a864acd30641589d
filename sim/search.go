package sim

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

// refreshIndex shows the index and the placer the nodes that changed. Doing so only before a search costs one update
// for a node that changed many times.
func (e *Engine) refreshIndex() {
	for _, n := range e.dirtyNodes { // in one short loop the processor can wait for all their entries at once
		e.fetched += e.index.freeOn(n.id)[0] + n.free[0] + int64(n.id)
	}
	for _, n := range e.dirtyNodes {
		n.dirty = false
		e.index.set(n)
		if e.cfg.Placer != nil {
			e.cfg.Placer.RoomChanged(n)
		}
	}
	e.dirtyNodes = e.dirtyNodes[:0]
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

// hasRoom reports whether a gang of the shape fits the free room, holds aside.
func (e *Engine) hasRoom(s *shape, gang int) bool {
	if s.roomVersion != e.roomVersion {
		e.restartCount(s)
	}
	if s.byTotals < gang || s.fit >= gang || s.whole {
		return s.fit >= gang
	}
	if e.refreshIndex(); s.gainsAtCeiling == e.index.gains && gang > s.ceiling {
		return false
	}
	return e.countRoom(s, gang) >= gang
}

// countRoom returns how many containers of the shape fit the free room, holds aside. It may stop counting at enough, and goes
// on from there if it is asked for more while the room stays as it is.
func (e *Engine) countRoom(s *shape, enough int) int {
	if s.roomVersion != e.roomVersion {
		e.restartCount(s)
	}
	if s.fit < enough && !s.whole {
		e.countOn(s, enough)
	}
	return s.fit
}

func (e *Engine) restartCount(s *shape) {
	s.roomVersion, s.byTotals, s.fit, s.countedTo = e.roomVersion, 0, 0, nil
	for _, p := range s.partitions {
		s.byTotals += s.countIn(&p.free, -1)
	}
	if s.whole = s.byTotals == 0 || e.isPool(); s.whole { // the totals say it all
		s.fit = s.byTotals
	}
}

func (e *Engine) countOn(s *shape, enough int) {
	for p := e.probeOf(s, Slots{}); s.fit < enough; s.fit += s.countedTo.count(s) {
		if s.countedTo = e.nextRoom(p, s.countedTo); s.countedTo == nil {
			if s.whole = true; s.share == 0 { // a share of a device can come free without the index seeing a gain
				s.ceiling, s.gainsAtCeiling = s.fit, e.index.gains
			}
			return
		}
	}
}

// isPool reports whether the cluster is one open node on which all room is interchangeable.
func (e *Engine) isPool() bool { return len(e.nodes) == 1 && e.deviceType < 0 && e.nodes[0].open }
