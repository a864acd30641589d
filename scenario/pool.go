package scenario

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/workload/demand"
)

// isPool reports whether the nodes are a pool of processors: one node with nothing but vcores.
func isPool(groups []cluster.NodeGroup) bool {
	return len(groups) == 1 && groups[0].Count == 1 && len(groups[0].Size) == 1 && groups[0].Size[0].Type == "vcores"
}

// SharesPool reports whether the cluster is a trace's pool of processors, which any number of nodes would only share.
func (s *Scenario) SharesPool() bool { return s.workload.sharesPool }

// PoolNodes returns how many nodes the machine had, if the cluster is still one pool and the trace tells; or 0.
func (s *Scenario) PoolNodes() int {
	if !s.SharesPool() || len(s.Cluster.Nodes) > 1 {
		return 0
	}
	return s.workload.trace.PoolNodes
}

// completePool makes the nodes of a cluster that is a pool, and returns its origin with what was assumed.
func (s *Scenario) completePool(ctx context.Context, origin string) (string, error) {
	size := s.Doc.Cluster.Size
	if s.underSlurm() && size.Nodes == 0 && size.Node == nil {
		nodes, err := s.nodesForSlurm(ctx)
		if err != nil {
			return "", err
		}
		size.Nodes, s.workload.spread = nodes, nodes > 0
		switch nodes {
		case 0:
		case s.workload.trace.PoolNodes:
			origin += ", spread for slurm over the trace's number of nodes"
		default:
			origin += ", spread for slurm over an assumed number of nodes (see --node-size)"
		}
	}
	if err := s.spreadPool(size); err != nil {
		return "", err
	}
	s.warnOfPool()
	if _, stated := size.Node.Get("memory"); stated || !s.mayAskMemory() {
		return origin, nil
	}
	return origin, s.addMemory(ctx)
}

func (s *Scenario) underSlurm() bool { return s.choices[registry.Scheduler].entry.Name == "slurm" }

// warnOfPool tells of a pool that slurm has to take as one node, since that is how it is stated.
func (s *Scenario) warnOfPool() {
	nodes := s.Doc.Cluster.Nodes
	if s.underSlurm() && s.Doc.Scheduler.Get("backfill").Name() != "false" && len(nodes) == 1 && nodes[0].Count == 1 {
		s.warn("all processors are on one node, and Slurm's backfill books whole nodes, so few jobs can pass one that " +
			"waits; give the real nodes, as in --nodes 8 --node-size vcores=16")
	}
}

// assumedNodes stands in for the number of nodes where a trace does not tell it.
const assumedNodes = 1000

// nodesForSlurm returns over how many nodes to spread the pool, or 0 if it must stay one. Slurm's backfill books whole
// nodes, so on one it would hardly backfill.
//
// They are the fewest that reach the machine's number, or else the most, of those on which every gang that fits the pool
// still fits. As slurm lays a gang out in equal parts, such nodes are equal, and whole containers fill them.
func (s *Scenario) nodesForSlurm(ctx context.Context) (int, error) {
	pool := s.Doc.Cluster.Nodes[0]
	if pool.Name != "" || pool.MTBF > 0 { // one real machine
		return 0, nil
	}
	ample, asked, err := s.demandOnAmple(ctx, cluster.Size{})
	if err != nil {
		return 0, err
	}
	processors, scale := int(pool.Size[0].Value), ample.Types[cluster.Vcores].Scale()
	wanted, found := cmp.Or(s.workload.trace.PoolNodes, assumedNodes), 0
	for nodes := 2; nodes <= min(processors, cluster.MaxNodes) && max(found, 1) < wanted; nodes++ {
		if processors%nodes == 0 && fillsEvenly(asked, int64(processors/nodes)*scale) {
			found = nodes
		}
	}
	return found, nil
}

// fillsEvenly reports whether the containers of each size would leave none of a node's vcores over.
func fillsEvenly(asked *demand.Demand, vcores int64) bool {
	for _, need := range asked.Labels {
		for size := range need.Gangs {
			if vcores%max(size[cluster.Vcores], 1) != 0 {
				return false
			}
		}
	}
	return true
}

// spreadPool turns the pool into the nodes that a size asks for. Without a number of vcores each, they share
// the processors; without a number of nodes, there are enough for all of them.
func (s *Scenario) spreadPool(size ClusterSize) error {
	spec := &s.Doc.Cluster.Spec
	pool := spec.Nodes[0]
	processors, nodes := int(pool.Size[0].Value), max(size.Nodes, 1)
	group := func(count, vcores int) cluster.NodeGroup {
		g := pool
		g.Count = count
		g.Size = cluster.Size{{Type: "vcores", Value: float64(vcores)}}.With(size.Node...)
		return g
	}
	each, _ := size.Node.Get("vcores")
	s.workload.sharesPool = each.Value == 0
	switch {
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
	return nil
}

// mayAskMemory reports whether any container of the workload could need memory.
func (s *Scenario) mayAskMemory() bool {
	spec, survey := &s.Doc.Cluster.Spec, &s.workload.survey
	least, _ := spec.MinAllocation.Get("memory")
	return least.Value > 0 || len(spec.Profiles) > 0 || survey.Types.Has("memory") || survey.Unsized
}

// addMemory gives nodes that have only vcores so much memory that it never runs out before those do.
func (s *Scenario) addMemory(ctx context.Context) error {
	ample, asked, err := s.demandOnAmple(ctx, cluster.Size{})
	if err != nil {
		return err
	}
	perVcore := 0.0
	for _, need := range asked.Labels {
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
