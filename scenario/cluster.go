package scenario

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// ClusterSection is the `cluster` section of a scenario.
type ClusterSection struct {
	cluster.Spec
	File []string    `doc:"a list of machines, or its parts; its nodes follow those stated here"`
	Size ClusterSize `doc:"changes the number or the size of the nodes, wherever they come from"`
}

// ClusterSize is what --nodes and --node-size set.
type ClusterSize struct {
	Nodes int          `min:"1" max:"2000000" doc:"the number of nodes; groups keep their proportions, and a trace's pool of processors is spread over them"`
	Node  cluster.Size `doc:"amounts in place of each node's own"`
}

// ClusterOrigin says where the cluster came from, as in "from the trace".
func (s *Scenario) ClusterOrigin() string { return s.workload.origin }

// Capacity returns what the nodes of a resolved scenario have in all.
func (s *Scenario) Capacity() (total cluster.Resources) {
	for i := range s.Cluster.Nodes {
		total = total.Plus(s.Cluster.Nodes[i].Capacity)
	}
	return total
}

// completeCluster leaves in s.Doc.Cluster.Spec the whole cluster, with nothing more to read or work out.
func (s *Scenario) completeCluster(ctx context.Context) error {
	spec, size := &s.Doc.Cluster.Spec, s.Doc.Cluster.Size
	machines, err := s.loadMachines(ctx)
	if err != nil {
		return err
	}
	origin := "from the scenario"
	if nodes := s.Tree.Find("cluster.nodes"); nodes != nil && len(s.Inputs.SlurmConf) > 0 && s.fromFiles(nodes) {
		origin = "from Slurm's files"
	}
	if machines != nil {
		s.inheritCluster(machines)
		origin = "from the machine list"
		spec.Nodes = slices.Concat(spec.Nodes, machines.Nodes)
	}
	stated := len(spec.Nodes) > 0 || machines != nil
	if trace := s.workload.trace; trace != nil && trace.Cluster != nil {
		s.inheritCluster(trace.Cluster)
		if !stated {
			origin, spec.Nodes = "from the trace", trace.Cluster.Nodes
		}
		if !stated && trace.NodesInferred {
			origin = "the nodes in the log, each as large as its peak use"
		}
	}
	if size.Nodes > 0 || size.Node != nil {
		origin += ", resized by --nodes, --node-size or cluster.size"
		s.workload.resized = stated || len(spec.Nodes) > 0
	}
	switch {
	case len(spec.Nodes) == 0 && !stated:
		origin, err = s.sizeCluster(ctx)
	case !stated && isPool(spec.Nodes):
		origin, err = s.completePool(ctx, origin)
	default:
		spec.Nodes = resize(spec.Nodes, size)
		if isPool(spec.Nodes) {
			s.warnOfPool()
		}
	}
	if err == nil {
		err = s.divideGangs(ctx)
	}
	s.declareFractions()
	s.workload.origin = origin
	s.Doc.Cluster.File = nil
	s.Doc.Cluster.Size = ClusterSize{}
	return err
}

// inheritCluster takes from another spec what the scenario leaves open, but for the nodes.
func (s *Scenario) inheritCluster(other *cluster.Spec) {
	spec := &s.Doc.Cluster.Spec
	for _, t := range other.Resources {
		s.declare(t)
	}
	spec.MinAllocation = other.MinAllocation.With(spec.MinAllocation...)
	spec.MaxAllocation = other.MaxAllocation.With(spec.MaxAllocation...)
	spec.Increment = other.Increment.With(spec.Increment...)
	if spec.SharedLabels == nil {
		spec.SharedLabels = other.SharedLabels
	}
	spec.MasterLabel = cmp.Or(spec.MasterLabel, other.MasterLabel)
	spec.MastersBorrow = spec.MastersBorrow || other.MastersBorrow
	if len(other.Profiles) > 0 {
		profiles := maps.Clone(other.Profiles)
		maps.Copy(profiles, spec.Profiles)
		spec.Profiles = profiles
	}
	if s.Tree.Find("cluster.opportunistic_queue") == nil {
		spec.OpportunisticQueue = other.OpportunisticQueue
	}
}

// declare adds a resource type, unless one of its name is declared.
func (s *Scenario) declare(t cluster.Type) {
	if spec := &s.Doc.Cluster.Spec; cluster.Types(spec.Resources).Index(t.Name) < 0 {
		spec.Resources = append(spec.Resources, t)
	}
}

// declareFractions counts in thousandths each type that is not declared, and of which a job asks for a fraction.
// Hadoop has no fractions, so under its files requests are rounded up.
func (s *Scenario) declareFractions() {
	types, _ := s.Doc.Cluster.Types() // an error shows when the cluster is made
	for _, name := range s.workload.survey.Fractional.Names() {
		if types.Index(name) >= 0 && !s.translated() {
			s.declare(cluster.Type{Name: name, Fractional: true})
		}
	}
}

// resize returns the groups with the wanted number of nodes in all, as evenly as whole nodes allow, and the wanted
// amounts.
func resize(groups []cluster.NodeGroup, size ClusterSize) (resized []cluster.NodeGroup) {
	total := 0
	for _, group := range groups {
		total += min(group.Count, cluster.MaxNodes+1)
		if total > cluster.MaxNodes {
			return groups // to be refused as they are
		}
	}
	wanted, seen, made := cmp.Or(size.Nodes, total), 0, 0
	for _, group := range groups {
		seen += group.Count
		before := group.Count
		group.Count = (2*seen*wanted+total)/(2*total) - made
		group.Size = group.Size.With(size.Node...)
		made += group.Count
		if max(before, group.Count) > 1 && wanted != total {
			group.Name = ""
		}
		if group.Count > 0 {
			resized = append(resized, group)
		}
	}
	return resized
}

// warnOfBounds tells where a bound's own key overrules the profile of its name.
func (s *Scenario) warnOfBounds() {
	spec := s.Doc.Cluster.Spec
	for _, bound := range []struct {
		key, profile string
		size         cluster.Size
	}{{"min_allocation", "minimum", spec.MinAllocation}, {"max_allocation", "maximum", spec.MaxAllocation}} {
		for _, amount := range spec.Profiles[bound.profile] {
			if own, set := bound.size.Get(amount.Type); set && own != amount {
				s.warn("profile %s has %s %v, but cluster.%s has %v, which wins",
					bound.profile, amount.Type, amount, bound.key, own)
			}
		}
	}
}
