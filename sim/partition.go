package sim

import "github.com/planstep/planstep/cluster"

// A Partition is the nodes with one label, or with none.
type Partition struct {
	id    int
	label string
	nodes []*Node
	total cluster.Resources // of the nodes that are up
	free  cluster.Resources // of the nodes that are open

	working int // guaranteed containers that have an end
	shared  bool
}

// ID returns the partition's place in [Engine.Partitions].
func (p *Partition) ID() int { return p.id }

// Label returns the nodes' label, or nothing.
func (p *Partition) Label() string { return p.label }

// Nodes returns the partition's nodes, up or not, in order. The slice is the engine's.
func (p *Partition) Nodes() []*Node { return p.nodes }

// Total returns the capacity of the nodes that are up.
func (p *Partition) Total() cluster.Resources { return p.total }

// Free returns the free room of the nodes that are open.
func (p *Partition) Free() cluster.Resources { return p.free }

// Working reports whether some guaranteed task here is on its way to an end: it is neither blocked nor wholly
// suspended.
func (p *Partition) Working() bool { return p.working > 0 }

// A Rack is a set of nodes that are close to each other.
type Rack struct {
	id    int
	name  string
	nodes []*Node
	up    int
}

// Name returns the rack's name.
func (r *Rack) Name() string { return r.name }

// NodesUp returns how many of the rack's nodes are up.
func (r *Rack) NodesUp() int { return r.up }
