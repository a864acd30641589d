package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/hostlist"
	"github.com/planstep/planstep/sim"
)

// A nodeTable is the nodes in Slurm's order, which is by name. Sets of nodes are sets of places in that order.
type nodeTable struct {
	nodes  []node
	byName map[string]int
	lines  []*nodeLine // by weight, and then as declared
	types  resourceTypes

	busy       bitset.Set // they hold a job
	shared     bitset.Set // they hold several
	full       bitset.Set // they have no core left
	whole      bitset.Set // they hold a job that shares no node
	clearing   bitset.Set // a job has just been ended on them, and has yet to leave
	down       bitset.Set // or draining
	withOffset bitset.Set // see quirks.go
	raised     bitset.Set // their weight is 1 above their line's; see lookAt

	lastOn []int // a cache: by node, the number of the job that is expected to leave it last; see noteOccupant

	nodeChanges int // the engine's count when down was last brought up to date
}

// A node is a machine with the controller's books of it.
type node struct {
	free, all room
	threads   int64 // CPUs of a core
	rank      int64 // lower is taken first; see rerank
	jobs      int
	offset    int64
	line      *nodeLine
	pools     []*pool
	occupants []occupant // in order
	sim       *sim.Node

	freeGres, allGres []int64 // by [resourceTypes.gres]
}

// A room is an amount of what every job is allocated.
type room struct{ cores, memory, gpus int64 }

func (r *room) add(other room, sign int64) {
	r.cores += sign * other.cores
	r.memory += sign * other.memory
	r.gpus += sign * other.gpus
}

func (r *room) holds(other room) bool {
	return other.cores <= r.cores && other.memory <= r.memory && other.gpus <= r.gpus
}

func (n *node) cpus() int64 { return n.all.cores * n.threads }

func (n *node) realMemory() int64 { return n.all.memory + n.line.MemSpecLimit }

// A nodeLine is the nodes of one NodeName line.
type nodeLine struct {
	NodeOptions
	nodes bitset.Set
}

// resourceTypes relate the cluster's types to Slurm's.
type resourceTypes struct {
	cpuScale, gpuScale int64
	gpu                int      // the index of the type, or -1
	others             []int    // those beside memory, vcores and gpu
	gpuTypes           []string // such as a100
}

// gres returns how many generic resources are counted beside GPUs as such: the other types, and then each type of GPU.
func (t *resourceTypes) gres() int { return len(t.others) + len(t.gpuTypes) }

func (s *Scheduler) newSet() bitset.Set { return bitset.New(len(s.nodes)) }

func (s *Scheduler) buildNodes() error {
	simNodes := slices.Clone(s.engine.Nodes())
	slices.SortStableFunc(simNodes, func(a, b *sim.Node) int { return compareNames(a.Name(), b.Name()) })
	s.nodes, s.byName = make([]node, len(simNodes)), make(map[string]int, len(simNodes))
	for i, n := range simNodes {
		s.nodes[i].sim, s.byName[n.Name()] = n, i
	}
	sets := []*bitset.Set{&s.busy, &s.shared, &s.full, &s.whole, &s.clearing, &s.down, &s.withOffset, &s.raised}
	for _, set := range sets {
		*set = s.newSet()
	}
	s.nodeChanges, s.lastOn = -1, make([]int, len(s.nodes))
	s.findTypes()
	for i, options := range s.options.Nodes {
		if err := s.addLine(options); err != nil {
			return fault.Under(err, "nodes", i)
		}
	}
	rest := &nodeLine{NodeOptions{Threads: 1, Weight: 1}, s.newSet()}
	for i := range s.nodes {
		if s.nodes[i].line == nil {
			rest.nodes.Add(i)
			s.equip(i, rest)
		}
	}
	if rest.nodes.Count() > 0 {
		s.lines = append(s.lines, rest)
	}
	slices.SortStableFunc(s.lines, func(a, b *nodeLine) int { return cmp.Compare(a.Weight, b.Weight) })
	return nil
}

func (s *Scheduler) findTypes() {
	types := s.engine.Cluster().Types
	s.types = resourceTypes{cpuScale: types[cluster.Vcores].Scale(), gpuScale: 1, gpu: types.Index("gpu")}
	for t := cluster.Vcores + 1; t < len(types); t++ {
		if t == s.types.gpu {
			s.types.gpuScale = types[t].Scale()
		} else {
			s.types.others = append(s.types.others, t)
		}
	}
	for _, line := range s.options.Nodes {
		for _, gpus := range line.GPUTypes {
			if !slices.Contains(s.types.gpuTypes, gpus.Type) {
				s.types.gpuTypes = append(s.types.gpuTypes, gpus.Type)
			}
		}
	}
}

func (s *Scheduler) addLine(options NodeOptions) error {
	nodes, err := s.nodesNamed(options.Names)
	if err != nil {
		return fault.Under(err, "names")
	}
	line, typed := &nodeLine{options, nodes}, int64(0)
	for _, gpus := range options.GPUTypes {
		typed += int64(gpus.Count)
	}
	for i := range nodes.All() {
		n := &s.nodes[i]
		if n.line != nil {
			return fault.Key("names", "node %s is described twice; keep one entry", fault.Quote(n.sim.Name()))
		}
		s.equip(i, line)
		if cpus := n.sim.Capacity()[cluster.Vcores] / s.types.cpuScale; cpus != n.cpus() {
			return fault.Key("threads", "node %s has %d vcores, which make no whole cores of %d threads; change either",
				fault.Quote(n.sim.Name()), cpus, n.threads)
		}
		if typed > n.all.gpus {
			return fault.Key("gpu_types", "node %s has %d GPUs, and types for %d; give it more under cluster.nodes",
				fault.Quote(n.sim.Name()), n.all.gpus, typed)
		}
	}
	s.lines = append(s.lines, line)
	return nil
}

// equip gives a node its line and its size.
func (s *Scheduler) equip(i int, line *nodeLine) {
	n, types := &s.nodes[i], &s.types
	capacity := n.sim.Capacity()
	n.line, n.threads = line, int64(line.Threads)
	n.all = room{cores: capacity[cluster.Vcores] / types.cpuScale / n.threads, memory: capacity[cluster.Memory]}
	if types.gpu >= 0 {
		n.all.gpus = capacity[types.gpu] / types.gpuScale
	}
	if types.gres() > 0 {
		n.allGres = make([]int64, types.gres())
		for k, t := range types.others {
			n.allGres[k] = capacity[t]
		}
		for _, gpus := range line.GPUTypes {
			n.allGres[len(types.others)+slices.Index(types.gpuTypes, gpus.Type)] += int64(gpus.Count)
		}
	}
	n.free, n.freeGres = n.all, slices.Clone(n.allGres)
	s.down.Put(i, line.Down)
	s.rerank(i)
}

// nodesNamed returns the nodes of a list of hosts.
func (s *Scheduler) nodesNamed(list string) (bitset.Set, error) {
	nodes := s.newSet()
	if list == "" {
		return nodes, nil
	}
	names, err := hostlist.Expand(list)
	if err != nil {
		return nil, fault.New("%s is no list of hosts (%v); write one such as n[0-15],big1", fault.Quote(list), err)
	}
	for _, name := range names {
		i, known := s.byName[name]
		if !known {
			return nil, fault.New("the cluster has no node %s; its names run from %s to %s", fault.Quote(name),
				fault.Quote(s.nodes[0].sim.Name()), fault.Quote(s.nodes[len(s.nodes)-1].sim.Name()))
		}
		nodes.Add(i)
	}
	return nodes, nil
}

// compareNames orders names with their runs of digits as numbers, so that n9 comes before n10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		x, y := len(a)-len(strings.TrimLeft(a, digits)), len(b)-len(strings.TrimLeft(b, digits))
		if x == 0 || y == 0 {
			x, y = 1, 1
		}
		if order := cmp.Or(x-y, strings.Compare(a[:x], b[:y])); order != 0 {
			return order
		}
		a, b = a[x:], b[y:]
	}
	return len(a) - len(b)
}

// noteNodeStates follows the nodes that have gone down, begun to drain or come up.
func (s *Scheduler) noteNodeStates() {
	if s.nodeChanges == s.engine.NodeChanges() {
		return
	}
	s.nodeChanges = s.engine.NodeChanges()
	for i := range s.nodes {
		n := &s.nodes[i]
		if down := n.line.Down || !n.sim.Open(); down != s.down.Has(i) {
			s.down.Flip(i)
			s.touch(i)
			s.change()
			s.wanted = s.wanted || !down
		}
	}
}
