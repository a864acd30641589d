package traces

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// A machineSet gathers the machines that a file names.
type machineSet struct {
	r     *Reading
	spec  cluster.Spec
	index map[string]int // by name
	nodes int
}

func (r *Reading) newMachineSet() *machineSet {
	return &machineSet{r: r, spec: conf.Defaults[cluster.Spec](), index: map[string]int{}}
}

// asCluster makes the machines the reading's cluster.
func (s *machineSet) asCluster() *machineSet {
	s.r.Cluster = &s.spec
	return s
}

// add takes a group of nodes, or returns why it does not. A count of 0 is one node. A machine may be named again.
func (s *machineSet) add(at fault.Place, group cluster.NodeGroup) (skipped string) {
	if i, known := s.index[group.Name]; known {
		first := &s.spec.Nodes[i]
		if !slices.Equal(first.Size, group.Size) || first.Rack != group.Rack || first.Label != group.Label {
			return "machine listed again with other values"
		}
		return ""
	}
	if strings.EqualFold(group.Name, "total") {
		return "row of totals"
	}
	if !slices.ContainsFunc(group.Size, func(amount cluster.Amount) bool { return amount.Value >= 1 }) {
		return "machine without capacity"
	}
	group.Count = max(group.Count, 1)
	s.nodes += group.Count
	switch {
	case s.nodes > cluster.MaxNodes:
		s.r.fail(fault.At(at, "the file states more than %d nodes; give fewer", cluster.MaxNodes))
	case strings.ContainsAny(group.Label, "|*"):
		s.r.fail(fault.At(at, "a node has one label, and %s holds | or *; rename it", fault.Quote(group.Label)))
	case !utf8.ValidString(group.Name + " " + group.Rack + " " + group.Label):
		s.r.fail(fault.At(at, "a name here is not UTF-8 text; save the file as UTF-8"))
	}
	if group.Name != "" {
		s.index[group.Name] = len(s.spec.Nodes)
	}
	s.spec.Nodes = append(s.spec.Nodes, group)
	return ""
}

// resize gives every machine the size and the slots of the given one.
func (s *machineSet) resize(like cluster.NodeGroup) *machineSet {
	for i := range s.spec.Nodes {
		node := &s.spec.Nodes[i]
		node.Size, node.MapSlots, node.ReduceSlots = like.Size, like.MapSlots, like.ReduceSlots
	}
	return s
}

// pool states a cluster of one node with all the processors, which is how batch logs describe their machine.
func (r *Reading) pool(processors int) {
	r.newMachineSet().asCluster().add(fault.Place{}, cluster.NodeGroup{Size: sizeOf(0, float64(processors), 0)})
}
