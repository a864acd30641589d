package reclaim

import (
	"slices"

	"github.com/planstep/planstep/sim"
)

// A search finds the victims for one claim. It goes through the lenders in order, and notes each on its node. As soon
// as those of some node can make room for one more container, it picks the ones that are needed for that. So the order
// decides among the nodes too, and containers on nodes that are not cleared are left alone.
type search struct {
	*Reclaimer
	picks picks

	claim      Claim
	need       resources // of one container, but for devices
	devices    bool      // it needs some
	nodes      map[*sim.Node]*nodeState
	spots      []sim.Spot
	firstSteps bool // no container gives a second step yet
	missing    int  // containers that have no node yet
}

// A nodeState is what a search knows of a node.
type nodeState struct {
	*sim.Node
	room     resources        // free, with the picks and without the containers that are placed
	offered  resources        // by the lenders, beyond the picks
	lenders  []*sim.Container // that have something left, in order
	gone     []sim.Victim     // the picks, if devices are needed
	hasSteps bool             // some lender can be suspended in steps
	placed   int
	spot     int // its index, once something is placed
}

func newSearch(rc *Reclaimer) search {
	spared := func(c *sim.Container) int {
		if rc.Spared == nil {
			return 0
		}
		return rc.Spared(c)
	}
	return search{Reclaimer: rc, picks: newPicks(rc.engine, spared), nodes: map[*sim.Node]*nodeState{}}
}

func (s *search) begin(claim Claim, need resources, count int) {
	s.picks.clear()
	clear(s.nodes)
	s.claim, s.need, s.missing, s.spots, s.devices = claim, need, count, s.spots[:0], false
	s.firstSteps = false
	if t := s.engine.DeviceType(); t >= 0 && need[t] > 0 {
		s.need[t], s.devices = 0, true
	}
}

// forNew returns nodes for up to count containers, and for a whole gang at least; or nil.
func (s *search) forNew(claim Claim, count int, pastMaximum bool) []sim.Spot {
	r := claim.Request
	s.begin(claim, r.Need(), count)
	usable := func(n *sim.Node) bool {
		return n.Partition() == claim.Partition && n.Open() && r.FitsEmpty(n) && r.MayUse(n)
	}
	if pastMaximum {
		lowered := s.lowerUse(r.Size().Times(count), usable)
		if !lowered {
			return nil
		}
	}
	if pastMaximum || s.engine.CountFitting(r, 1) > 0 {
		s.fillFreeRoom(usable)
	}
	s.clearNodes(usable)
	if count-s.missing < r.Gang() {
		return nil
	}
	return s.spots
}

// fillFreeRoom uses the room that is free, or comes free by the picks so far.
func (s *search) fillFreeRoom(usable func(*sim.Node) bool) {
	for _, n := range s.claim.Partition.Nodes() {
		if s.missing == 0 {
			return
		}
		if (s.claim.Request.Fits(n) || len(s.picks.all) > 0 && s.nodes[n] != nil) && usable(n) {
			s.fill(s.stateOf(n))
		}
	}
}

// forSuspended reports whether a node can make room for some more of a container that is there.
func (s *search) forSuspended(claim Claim, n *sim.Node, more resources) bool {
	need := more
	for t, enforced := range claim.Request.Need() {
		if enforced == 0 {
			need[t] = 0
		}
	}
	s.begin(claim, need, 1)
	usable := func(other *sim.Node) bool { return other == n }
	lowered := s.lowerUse(more, usable)
	if !lowered {
		return false
	}
	s.fill(s.stateOf(n))
	s.clearNodes(usable)
	return s.missing == 0
}

func (s *search) stateOf(n *sim.Node) *nodeState {
	state := s.nodes[n]
	if state == nil {
		state = &nodeState{Node: n, room: n.Free()}
		s.nodes[n] = state
	}
	return state
}

// lenders yields those of the claim that are in its partition, and whose end would not undo it.
func (s *search) lenders(yield func(*sim.Container) bool) {
	r := s.claim.Request
	for c := range s.claim.InOrder {
		own := c.Request() == r || c.Request() == r.Job().Master()
		if !own && c.Running() && c.Node().Partition() == s.claim.Partition && !yield(c) {
			return
		}
	}
}

// mayPick returns the next pick of a group, and whether its job may lose that.
func (s *search) mayPick(c *sim.Container) (k pick, allowed bool) {
	k, exists := s.picks.next(c)
	return k, exists && (k.loss.IsZero() || s.claim.MayLose(c, k.loss, &s.picks.losses))
}

// lowerUse picks victims below each of the claim's queues whose maximum has no room for some more, those on usable
// nodes first. It reports whether that is enough.
func (s *search) lowerUse(more resources, usable func(*sim.Node) bool) bool {
	for q := s.claim.Request.Job().Queue(); q != nil; q = q.Parent() {
		room, capped := s.rules.BelowMaximum(q, s.claim.Partition)
		if !capped {
			continue
		}
		lack := func() resources { return more.Minus(room).Minus(s.picks.losses.OfQueue(q)).Max(resources{}) }
		s.pickBelow(q, lack, usable)
		s.pickBelow(q, lack, func(*sim.Node) bool { return true })
		if !lack().IsZero() {
			return false
		}
	}
	return true
}

func (s *search) pickBelow(q *sim.Queue, lack func() resources, on func(*sim.Node) bool) {
	for c := range s.lenders {
		if lack().IsZero() {
			return
		}
		for on(c.Node()) && IsBelow(c.Job().Queue(), q) {
			k, allowed := s.mayPick(c)
			if !allowed || k.loss.Min(lack()).IsZero() {
				break
			}
			s.take(s.stateOf(c.Node()), k)
		}
	}
}

// clearNodes goes through the lenders until no container is missing. Under suspension in steps none gives a second
// step while first steps will do.
func (s *search) clearNodes(usable func(*sim.Node) bool) {
	var noted []*nodeState
	s.firstSteps = true
	for c := range s.lenders {
		if s.missing == 0 {
			return
		}
		if !usable(c.Node()) {
			continue
		}
		if _, allowed := s.mayPick(c); allowed {
			n := s.stateOf(c.Node())
			if s.picks.inSteps(c) && !n.hasSteps {
				n.hasSteps, noted = true, append(noted, n)
			}
			n.lenders = append(n.lenders, c)
			n.offered.Add(new(c.Allocation()), c.Count())
			s.fill(n)
		}
	}
	s.firstSteps = false
	for _, n := range noted {
		s.fill(n)
	}
}

// fill places as many of the missing containers on a node as its lenders so far can make room for.
func (s *search) fill(n *nodeState) {
	for s.missing > 0 && s.need.Fits(n.room.Plus(n.offered)) {
		cleared := s.makeRoom(n)
		if !cleared {
			return
		}
		if n.placed == 0 {
			n.spot, s.spots = len(s.spots), append(s.spots, sim.Spot{Node: n.Node})
		}
		n.placed++
		n.room.Add(&s.need, -1)
		s.spots[n.spot].Count++
		s.missing--
	}
}

// makeRoom picks from a node's lenders in order until one more container fits, and then lets off those that it can do
// without. If that fails it picks nothing.
func (s *search) makeRoom(n *nodeState) bool {
	before, first := *n, len(s.picks.all)
	for count := -1; count < len(s.picks.all); {
		count = len(s.picks.all)
		for _, c := range n.lenders {
			s.pickFrom(c, n)
		}
	}
	fits, tried := s.fits(n), slices.Clone(s.picks.all[first:])
	s.picks.keepFirst(first)
	*n = before
	if !fits {
		return false
	}
	for _, k := range s.needed(n, tried) {
		k, _ = s.picks.next(k.container) // its loss may have been counted with one that was let off
		s.take(n, k)
		n.offered.Add(&k.room, -1)
	}
	n.lenders = slices.DeleteFunc(n.lenders, func(c *sim.Container) bool {
		_, hasMore := s.picks.next(c)
		return !hasMore
	})
	return true
}

// pickFrom takes containers of a group for as long as that helps their node, or one step of them.
func (s *search) pickFrom(c *sim.Container, n *nodeState) {
	inSteps := s.picks.inSteps(c)
	for s.helps(c, n) && (!inSteps || !s.firstSteps || s.picks.counts[c] == 0) {
		k, allowed := s.mayPick(c)
		if !allowed {
			return
		}
		s.take(n, k)
		if inSteps {
			return
		}
	}
}

// needed returns some picks that make room on a node, less those that are not needed for it, the latest first.
func (s *search) needed(n *nodeState, tried []pick) []pick {
	for i := len(tried) - 2; i >= 0; i-- {
		without := *n
		for other := range tried {
			if other != i {
				s.free(&without, &tried[other])
			}
		}
		if s.fits(&without) {
			tried = slices.Delete(tried, i, i+1)
		}
	}
	return tried
}

func (s *search) take(n *nodeState, k pick) {
	s.picks.add(k)
	s.free(n, &k)
}

func (s *search) free(n *nodeState, k *pick) {
	n.room.Add(&k.room, 1)
	if s.devices {
		n.gone = append(n.gone, sim.Victim{Container: k.container, Count: 1})
	}
}

// fits reports whether a node has room for one more container.
func (s *search) fits(n *nodeState) bool { return n.room.Holds(&s.need) && !s.lacksDevices(n) }

func (s *search) lacksDevices(n *nodeState) bool {
	return s.devices && s.engine.CountOnDevices(s.claim.Request, n.Node, n.gone) <= n.placed
}

// helps reports whether a container has something that its node lacks.
func (s *search) helps(c *sim.Container, n *nodeState) bool {
	has := c.Allocation()
	for t := range has {
		if has[t] > 0 && n.room[t] < s.need[t] {
			return true
		}
	}
	return s.devices && has[s.engine.DeviceType()] > 0 && s.lacksDevices(n)
}
