package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A fleet is the nodes of a run and their totals.
type fleet struct {
	engine     *Engine
	nodes      []*Node
	partitions []*Partition
	racks      map[string]*Rack
	byName     map[string]*Node // made when first needed
	kinds      []*nodeKind
	labels     labelDefaults

	total      cluster.Resources // of the nodes that are up
	up         int
	largest    cluster.Resources // the maximum allocation
	enforced   [cluster.MaxTypes]bool
	deviceType int // the type that is packed by device, or -1

	version int // rises whenever a node opens, closes or leaves for good
	events  eventQueue[nodeEvent]
}

// A nodeKind counts the nodes of one size in one partition.
type nodeKind struct {
	capacity  cluster.Resources
	partition *Partition
	counted   int // up, or still to join or return
	open      int
}

func (f *fleet) build() {
	e := f.engine
	f.deviceType = -1
	for i, t := range e.types {
		f.enforced[i] = e.rules.Enforced == nil || slices.Contains(e.rules.Enforced, t.Name)
		if t.Devices && f.enforced[i] {
			f.deviceType = i
		}
	}
	specs := e.cfg.Cluster.Nodes
	storage := make([]Node, len(specs))
	f.partitions, f.racks = []*Partition{{}}, map[string]*Rack{}
	partitions, kinds := map[string]*Partition{"": f.partitions[0]}, map[nodeKind]*nodeKind{}
	for i := range specs {
		n := &storage[i]
		n.engine, n.id, n.spec, n.free = e, i, &specs[i], specs[i].Capacity
		if f.deviceType >= 0 {
			n.devices = &deviceSet{typ: f.deviceType, whole: n.free[f.deviceType] / wholeDevice}
		}
		f.nodes = append(f.nodes, n)
		f.addToPartition(n, partitions)
		f.addToRack(n)
		f.addToKind(n, kinds)
		f.planLife(n)
	}
	f.readLabelSettings()
	f.updateLargest()
}

func (f *fleet) addToPartition(n *Node, byLabel map[string]*Partition) {
	label := n.spec.Group.Label
	if f.engine.rules.IgnoreLabels && label != "" {
		f.engine.Warn("node %s has the label %q, but this scheduler knows no labels and lets any request run on any node",
			n.Name(), label)
		label = ""
	}
	if byLabel[label] == nil {
		byLabel[label] = &Partition{id: len(f.partitions), label: label}
		f.partitions = append(f.partitions, byLabel[label])
	}
	n.partition = byLabel[label]
	n.partition.nodes = append(n.partition.nodes, n)
}

func (f *fleet) addToRack(n *Node) {
	if f.racks[n.spec.Rack] == nil {
		f.racks[n.spec.Rack] = &Rack{id: len(f.racks), name: n.spec.Rack}
	}
	n.rack = f.racks[n.spec.Rack]
	n.rack.nodes = append(n.rack.nodes, n)
}

func (f *fleet) addToKind(n *Node, kinds map[nodeKind]*nodeKind) {
	key := nodeKind{capacity: n.spec.Capacity, partition: n.partition}
	if kinds[key] == nil {
		kinds[key] = new(key)
		f.kinds = append(f.kinds, kinds[key])
	}
	n.life.kind = kinds[key]
	n.life.kind.counted++
}

// updateLargest lowers the configured maximum allocation to the largest node that is counted, if any is.
func (f *fleet) updateLargest() {
	e := f.engine
	var largest cluster.Resources
	for _, kind := range f.kinds {
		if kind.counted > 0 {
			largest = largest.Max(kind.capacity)
		}
	}
	f.largest = e.cfg.Cluster.Max
	if !largest.IsZero() {
		f.largest = f.largest.Min(largest)
	}
	for i := range e.types {
		if e.rules.Unbounded && !f.enforced[i] {
			f.largest[i] = cluster.MaxAmount
		}
	}
	f.version++
}

func (f *fleet) enforcedNames() []string {
	names := []string{}
	for i, t := range f.engine.types {
		if f.enforced[i] {
			names = append(names, t.Name)
		}
	}
	return names
}

// enforcedPart returns r without the types that need not fit.
func (f *fleet) enforcedPart(r cluster.Resources) cluster.Resources {
	for i := range r {
		if !f.enforced[i] {
			r[i] = 0
		}
	}
	return r
}

func (f *fleet) named(name string) *Node {
	if f.byName == nil {
		f.byName = make(map[string]*Node, len(f.nodes))
		for _, n := range f.nodes {
			f.byName[n.Name()] = n
		}
	}
	return f.byName[name]
}

// isPool reports whether the cluster is one open node on which all room is interchangeable.
func (f *fleet) isPool() bool { return len(f.nodes) == 1 && f.deviceType < 0 && f.nodes[0].open }

// Nodes returns every node, up or not, in order of declaration. The slice is the engine's.
func (e *Engine) Nodes() []*Node { return e.fleet.nodes }

// Partitions returns the unlabelled partition, which may be empty, and then the others in order of declaration.
func (e *Engine) Partitions() []*Partition { return e.fleet.partitions }

// Total returns the capacity of the nodes that are up.
func (e *Engine) Total() cluster.Resources { return e.fleet.total }

// NodesUp returns how many nodes are up.
func (e *Engine) NodesUp() int { return e.fleet.up }
