package batch

import (
	"slices"

	"github.com/planstep/planstep/sim"
)

// commit carries the decisions out, and reports whether another round could find more to do.
func (s *selection) commit() (again bool) {
	s.preempt()
	for _, c := range s.resumed {
		for s.engine.CanResume(c) {
			s.engine.Resume(c)
		}
	}
	s.resetNodes()
	for _, each := range s.starts {
		for _, spot := range each.spots {
			s.giveOut(each.request, spot.Node, spot.Count)
		}
	}
	again = len(s.resumed) > 0
	for _, each := range s.starts {
		started := s.grant(each)
		again = again || started
	}
	return again
}

func (s *selection) preempt() {
	var preempted []*sim.Request
	for _, v := range s.victims {
		r := v.Container.Request()
		if len(preempted) == 0 || preempted[len(preempted)-1].Job() != r.Job() {
			s.preemptions++
		}
		preempted = append(preempted, r)
	}
	// Suspension in steps leaves a victim a part of its allocation, and all of that is wanted.
	for victims := s.victims; len(victims) > 0; {
		s.engine.Preempt(victims)
		victims = nil
		for _, r := range slices.Compact(slices.Clone(preempted)) {
			for c := range r.Containers() {
				if allocation := c.Allocation(); !allocation.IsZero() && allocation != r.Size() {
					victims = append(victims, sim.Victim{Container: c})
				}
			}
		}
	}
}

// grant starts tasks in the room that they were given, or where the placer says if that takes nobody else's. It
// reports whether any have started: two that were given shares of one device may not both fit.
func (s *selection) grant(given start) (started bool) {
	r, spots, left := given.request, given.spots, 0
	for _, spot := range spots {
		left += spot.Count
	}
	for r.Waiting() > 0 && r.Gang() <= left {
		count := r.Gang()
		if !r.Tag.(*entry).ganged {
			count = min(left, r.Waiting())
		}
		var own []sim.Spot
		own, spots = cutSpots(spots, count)
		for _, spot := range own {
			s.giveOut(r, spot.Node, -spot.Count)
		}
		left -= count
		lacksRoom := func(spot sim.Spot) bool {
			return min(r.RoomOn(spot.Node), r.CountIn(s.spare(spot.Node))) < spot.Count
		}
		chosen := s.engine.Place(r, count)
		if chosen == nil || slices.ContainsFunc(chosen, lacksRoom) {
			chosen = own
		}
		if slices.ContainsFunc(chosen, lacksRoom) {
			break
		}
		s.engine.Grant(r, chosen...)
		started = true
	}
	return started
}

// cutSpots divides spots after so many containers.
func cutSpots(spots []sim.Spot, count int) (front, rest []sim.Spot) {
	for count > 0 {
		spot := sim.Spot{Node: spots[0].Node, Count: min(count, spots[0].Count)}
		front = append(front, spot)
		count -= spot.Count
		spots[0].Count -= spot.Count
		if spots[0].Count == 0 {
			spots = spots[1:]
		}
	}
	return front, spots
}
