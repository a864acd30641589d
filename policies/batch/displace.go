package batch

import (
	"cmp"
	"iter"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// candidates yields, in no order, the nodes on which a request may find room.
func (s *selection) candidates(r *sim.Request) iter.Seq[*sim.Node] {
	return func(yield func(*sim.Node) bool) {
		need := r.Need()
		for _, n := range s.touched {
			if s.mayHold(n, &need) && n.Open() && r.MayUse(n) && !yield(n) {
				return
			}
		}
		for n := s.engine.NextNode(r, nil); n != nil; n = s.engine.NextNode(r, n) {
			if !s.nodes[n.ID()].touched && !yield(n) {
				return
			}
		}
	}
}

// withSpareRoom returns the nodes that may have some for a request: by partition, and then in order of declaration.
func (s *selection) withSpareRoom(r *sim.Request) []*sim.Node {
	s.roomy = s.roomy[:0]
	for n := range s.candidates(r) {
		if r.CountIn(s.spare(n)) > 0 {
			s.roomy = append(s.roomy, n)
		}
	}
	rank := func(n *sim.Node) int { return slices.Index(r.Partitions(), n.Partition()) }
	slices.SortFunc(s.roomy, func(a, b *sim.Node) int { return cmp.Or(rank(a)-rank(b), a.ID()-b.ID()) })
	return s.roomy
}

// countLeft returns how many of a request's containers would fit if all that is undecided went. It may stop counting at
// those that wait.
func (s *selection) countLeft(r *sim.Request) (count int) {
	for n := range s.candidates(r) {
		count += s.countOn(r, n, s.left(n), s.containers)
		if count >= r.Waiting() {
			break
		}
	}
	return count
}

// countOn returns how many of a request's containers fit in some room of a node, which is what it has without the
// victims and some other containers.
func (s *selection) countOn(r *sim.Request, n *sim.Node, room cluster.Resources, without []*sim.Container) int {
	count := r.CountIn(room)
	if count == 0 || !s.needsDevices(r) {
		return count
	}
	var gone []sim.Victim
	for _, v := range s.victims {
		if v.Container.Node() == n {
			gone = append(gone, v)
		}
	}
	for _, c := range without {
		if c.Node() == n {
			gone = append(gone, sim.Victim{Container: c, Count: c.Count()})
		}
	}
	return min(count, s.engine.CountOnDevices(r, n, gone))
}

// needsDevices reports whether the totals of a node do not tell if a request fits there.
func (s *selection) needsDevices(r *sim.Request) bool {
	return s.hasShares && r.Need()[s.engine.DeviceType()] > 0
}

// chooseNodes gives out room for count containers, which countLeft has found. Spare room comes first, and then that of
// the containers which come last in the order.
func (s *selection) chooseNodes(r *sim.Request, count int) (spots []sim.Spot) {
	taken := map[*sim.Node]int{}
	take := func(n *sim.Node, room cluster.Resources, without []*sim.Container) bool {
		more := min(count, s.countOn(r, n, room, without)-taken[n])
		if more <= 0 {
			return false
		}
		if taken[n] == 0 {
			spots = append(spots, sim.Spot{Node: n})
		}
		taken[n] += more
		count -= more
		return true
	}
	for _, n := range s.withSpareRoom(r) {
		if count == 0 {
			break
		}
		take(n, s.spare(n), nil)
	}
	freed := map[*sim.Node]cluster.Resources{}
	for i := 0; i < len(s.containers) && count > 0; i++ {
		c, n := s.containers[i], s.containers[i].Node()
		if !n.Open() || !r.MayUse(n) {
			continue
		}
		freed[n] = freed[n].Plus(c.Allocation().Times(c.Count()))
		helps := take(n, s.spare(n).Plus(freed[n]), s.containers[:i+1])
		if helps && s.needsDevices(r) {
			s.evictFromDevices(r, n, taken[n], s.containers[:i+1])
		}
	}
	for i := range spots {
		spots[i].Count = taken[spots[i].Node]
		s.giveOut(r, spots[i].Node, spots[i].Count)
	}
	return spots
}

// evictFromDevices names those of some containers that must go for a node's devices to take count of a request's.
// Its totals might let them stay.
func (s *selection) evictFromDevices(r *sim.Request, n *sim.Node, count int, candidates []*sim.Container) {
	going := slices.DeleteFunc(slices.Clone(candidates), func(c *sim.Container) bool { return c.Node() != n })
	for _, c := range slices.Backward(slices.Clone(going)) {
		others := slices.DeleteFunc(slices.Clone(going), func(other *sim.Container) bool { return other == c })
		if s.countOn(r, n, s.left(n), others) >= count {
			going = others
		} else {
			s.evicted[c] = true
		}
	}
}
