package sim

import (
	"iter"

	"github.com/planstep/planstep/cluster"
)

// A Node is a machine during a run.
type Node struct {
	// What every grant and release reads lies in the first two cache lines, and the whole fills four; a test checks
	// both.
	free      cluster.Resources // what one container could have; types that are not enforced stay at capacity
	id        int
	open      bool // up, and not draining
	up        bool
	dirty     bool // the index has not seen its latest room
	partition *Partition
	freeSlots Slots
	holds     []*Hold
	spec      *cluster.Node

	suspended     []*Container
	containers    containerList // guaranteed ones, in order of grant; see listByNode
	spot          int           // its place in the latest result of Place, if it is there
	rack          *Rack
	devices       *deviceSet
	opportunistic *nodeOpportunistic
	engine        *Engine
	life          nodeLife
}

// Engine returns the run that the node is part of.
func (n *Node) Engine() *Engine { return n.engine }

// ID returns the node's place in [Engine.Nodes], which is the order of declaration.
func (n *Node) ID() int { return n.id }

// Name returns the node's name in the tables.
func (n *Node) Name() string { return n.spec.Name }

// Group returns the entry of the scenario that declared the node. Do not change it.
func (n *Node) Group() *cluster.NodeGroup { return n.spec.Group }

// Rack returns the node's rack.
func (n *Node) Rack() *Rack { return n.rack }

// Partition returns the nodes that share this one's label.
func (n *Node) Partition() *Partition { return n.partition }

// Capacity returns what the empty node offers.
func (n *Node) Capacity() cluster.Resources { return n.spec.Capacity }

// Free returns the most that one more container could have. Opportunistic containers do not count, and neither
// do types that the scheduler leaves unenforced.
func (n *Node) Free() cluster.Resources { return n.free }

// Up reports whether the node is part of the cluster now.
func (n *Node) Up() bool { return n.up }

// Open reports whether the node takes containers: it is up and not draining.
func (n *Node) Open() bool { return n.open }

// Containers yields the node's guaranteed containers in order of grant.
func (n *Node) Containers() iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		n.engine.listByNode()
		for c := n.containers.first; c != nil; c = c.links[byNode].next {
			c.splitSeries()
			if !yield(c) {
				return
			}
		}
	}
}

// Holds returns the node's holds, oldest first. The slice is the engine's.
func (n *Node) Holds() []*Hold { return n.holds }

// Suspended returns the containers that are suspended here, oldest suspension first. The slice is the engine's.
func (n *Node) Suspended() []*Container { return n.suspended }

// count returns how many containers of a shape fit the free room.
func (n *Node) count(s *shape) int {
	if !n.open {
		return 0
	}
	if s.share > 0 {
		return min(s.countIn(&n.free, n.devices.typ), n.devices.count(s.share))
	}
	return s.countIn(&n.free, -1)
}
