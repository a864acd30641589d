package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A nodeRoom is what a round has to add to a node's free room.
type nodeRoom struct {
	gained    cluster.Resources // what the victims free, less what is given out
	undecided cluster.Resources // the allocations of the listed containers that have not had their turn
	touched   bool
}

// roomOf returns a node's room, to be changed.
func (s *selection) roomOf(n *sim.Node) *nodeRoom {
	room := &s.nodes[n.ID()]
	if !room.touched {
		room.touched, s.touched = true, append(s.touched, n)
	}
	return room
}

func (s *selection) resetNodes() {
	for _, n := range s.touched {
		s.nodes[n.ID()] = nodeRoom{}
	}
	s.touched = s.touched[:0]
}

// spare returns the room of a node that costs no further container its place. It is below zero where some must go.
func (s *selection) spare(n *sim.Node) cluster.Resources {
	free := n.Free()
	if s.hasShares { // Free tells only of the emptiest device
		typ := s.engine.DeviceType()
		free[typ] = n.Capacity()[typ]
		for c := range n.Containers() {
			if c.Running() {
				free[typ] -= c.Allocation()[typ] * int64(c.Count())
			}
		}
	}
	return free.Plus(s.nodes[n.ID()].gained)
}

// left returns the room of a node that the turns so far have left.
func (s *selection) left(n *sim.Node) cluster.Resources {
	return s.spare(n).Plus(s.nodes[n.ID()].undecided)
}

// mayHold is false if what is left of a node is too little for a container. It is quick, and ignores shared devices.
func (s *selection) mayHold(n *sim.Node, need *cluster.Resources) bool {
	room := &s.nodes[n.ID()]
	for t, amount := range need {
		if amount > 0 && amount > n.Free()[t]+room.gained[t]+room.undecided[t] {
			return s.hasShares && t == s.engine.DeviceType()
		}
	}
	return true
}

func (s *selection) giveOut(r *sim.Request, n *sim.Node, count int) {
	size := r.Size()
	s.roomOf(n).gained.Add(&size, -count)
}
