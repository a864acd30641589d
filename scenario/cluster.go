package scenario

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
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
		err = s.spreadPool(ctx)
	default:
		spec.Nodes = resize(spec.Nodes, size)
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

// isPool reports whether the nodes are a pool of processors: one node with nothing but vcores.
func isPool(groups []cluster.NodeGroup) bool {
	return len(groups) == 1 && groups[0].Count == 1 && len(groups[0].Size) == 1 && groups[0].Size[0].Type == "vcores"
}

// spreadPool turns the pool into the nodes that cluster.size asks for. Without a number of vcores each, they share
// the processors; without a number of nodes, there are enough for all of them.
func (s *Scenario) spreadPool(ctx context.Context) error {
	spec, size := &s.Doc.Cluster.Spec, s.Doc.Cluster.Size
	pool := spec.Nodes[0]
	processors, nodes := int(pool.Size[0].Value), max(size.Nodes, 1)
	group := func(count, vcores int) cluster.NodeGroup {
		g := pool
		g.Count = count
		g.Size = cluster.Size{{Type: "vcores", Value: float64(vcores)}}.With(size.Node...)
		return g
	}
	switch each, _ := size.Node.Get("vcores"); {
	case each.Value > 0:
		enough := int(math.Ceil(float64(processors) / cluster.Type{}.Exact(each)))
		spec.Nodes = []cluster.NodeGroup{group(cmp.Or(size.Nodes, enough), 0)}
	case nodes > processors && size.Nodes > 0:
		return fault.Key("cluster.size.nodes",
			"the trace's %d processors cannot be spread over %d nodes; give fewer, or their size with --node-size",
			processors, nodes)
	case nodes > 1 || size.Node != nil:
		vcores, larger := processors/nodes, processors%nodes
		spec.Nodes = []cluster.NodeGroup{group(nodes-larger, vcores)}
		if larger > 0 {
			spec.Nodes = slices.Insert(spec.Nodes, 0, group(larger, vcores+1))
		}
	}
	s.warnOfPool()
	if _, stated := size.Node.Get("memory"); stated || !s.mayAskMemory() {
		return nil
	}
	return s.addMemory(ctx)
}

// mayAskMemory reports whether any container of the workload could need memory.
func (s *Scenario) mayAskMemory() bool {
	spec, survey := &s.Doc.Cluster.Spec, &s.workload.survey
	least, _ := spec.MinAllocation.Get("memory")
	return least.Value > 0 || len(spec.Profiles) > 0 || survey.Types.Has("memory") || survey.Unsized
}

// addMemory gives nodes that have only vcores so much memory that it never runs out before those do.
func (s *Scenario) addMemory(ctx context.Context) error {
	ample, demand, err := s.demandOnAmple(ctx, cluster.Size{})
	if err != nil {
		return err
	}
	perVcore := 0.0
	for _, need := range demand.Labels {
		for size := range need.Gangs {
			perVcore = max(perVcore,
				float64(size[cluster.Memory])/cmp.Or(ample.Types[cluster.Vcores].Value(size[cluster.Vcores]), 1))
		}
	}
	if perVcore == 0 {
		return nil
	}
	groups := slices.Clone(s.Doc.Cluster.Nodes)
	for i := range groups {
		vcores, _ := groups[i].Size.Get("vcores")
		groups[i].Size = groups[i].Size.With(cluster.Amount{
			Type:  "memory",
			Value: math.Ceil(perVcore * cluster.Type{}.Exact(vcores)),
		})
	}
	s.Doc.Cluster.Nodes = groups
	s.warn("the trace's processors have no memory, which containers here need; each is given %.0f MiB", perVcore)
	return nil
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
