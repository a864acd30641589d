package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload/demand"
)

// ruleLoad is the offered load at which the sizing rule aims.
const ruleLoad = 0.7

// ruleNode is the node from which the sizing rule starts. It has GPUs only if the jobs ask for some.
var ruleNode = cluster.Size{{Type: "memory", Value: 64 << 10}, {Type: "vcores", Value: 16}, {Type: "gpu", Value: 8}}

// sizeCluster makes nodes for a workload that states none, and says how. Each label gets equal nodes that fit its
// largest container, and enough of them for its widest gang and for an offered load of ruleLoad.
func (s *Scenario) sizeCluster(ctx context.Context) (origin string, err error) {
	spec, size := &s.Doc.Cluster.Spec, s.Doc.Cluster.Size
	if s.workload.survey.Jobs == 0 && size.Nodes == 0 {
		return "", fault.New("there are neither nodes nor jobs; give a scenario file, or a trace with --trace")
	}
	rule := &s.workload.rule
	origin = fmt.Sprintf("sized by rule, for an offered load of at most %v", ruleLoad)
	rule.nodeSize = fmt.Sprint(size.Node)
	rule.nodes = rule.shared[rule.nodeSize]
	if rule.nodes != nil {
		origin += " in any variant"
	} else {
		rule.nodes, err = s.ruleGroups(ctx)
		if err != nil {
			return "", err
		}
	}
	spec.Nodes = slices.Clone(rule.nodes)
	if trace := s.workload.trace; trace != nil && trace.Report.Format == "swf" && len(spec.Nodes) == 1 &&
		size.Node == nil {
		processors, _ := spec.Nodes[0].Size.Get("vcores")
		processors.Value *= float64(spec.Nodes[0].Count)
		spec.Nodes = []cluster.NodeGroup{{Count: 1, Size: cluster.Size{processors}}}
		rule.counted = true
		return s.completePool(ctx, "a pool "+origin)
	}
	if size.Nodes > 0 {
		spec.Nodes = resize(spec.Nodes, ClusterSize{Nodes: size.Nodes})
		return "as --nodes or cluster.size asks", nil
	}
	rule.counted = true
	return origin, nil
}

// ruleGroups returns a group of nodes for each label that the scenario's own jobs use.
func (s *Scenario) ruleGroups(ctx context.Context) (groups []cluster.NodeGroup, err error) {
	fixed := s.Doc.Cluster.Size.Node
	if s.workload.survey.Profiles.Has("maximum") { // such a container is as large as the node, whatever that is
		fixed = ruleNode[:2].With(fixed...)
	}
	ample, asked, err := s.demandOnAmple(ctx, fixed)
	if err != nil {
		return nil, err
	}
	span, needs := max(asked.Last-asked.First, asked.MeanLength(), 1), needsByNodeLabel(asked)
	for _, label := range slices.Sorted(maps.Keys(needs)) {
		group := ruleGroup(ample.Types, needs[label], fixed, span)
		group.Label = label
		groups = append(groups, group)
	}
	return groups, nil
}

// demandOnAmple returns a cluster of one node that has the fixed amounts and plenty of all else, and what the jobs ask
// of it.
func (s *Scenario) demandOnAmple(ctx context.Context, fixed cluster.Size) (*cluster.Cluster, *demand.Demand, error) {
	spec, survey := s.Doc.Cluster.Spec, &s.workload.survey
	spec.Resources = slices.Clone(spec.Resources)
	node := cluster.Size{}
	for _, name := range slices.Concat([]string{"memory", "vcores"}, survey.Types.Names(),
		cluster.Types(spec.Resources).Names(), []string{"gpu"}) {
		if cluster.Types(spec.Resources).Index(name) < 0 && name != "memory" &&
			len(spec.Resources) < cluster.MaxTypes-2 {
			spec.Resources = append(spec.Resources,
				cluster.Type{Name: name, Fractional: survey.Fractional.Has(name) && !s.translated()})
		}
		plenty := float64(cluster.MaxAmount >> 10)
		if i := cluster.Types(spec.Resources).Index(name); i >= 0 && spec.Resources[i].Devices {
			plenty = 1 << 16
		} else if i < 0 && name == "gpu" {
			continue
		}
		node = node.With(cluster.Amount{Type: name, Value: plenty})
	}
	spec.Nodes = []cluster.NodeGroup{{Count: 1, Size: node.With(fixed...)}}
	ample, err := cluster.New(spec)
	if err != nil {
		return nil, nil, fault.Under(err, "cluster")
	}
	if err := s.checkProfiles(ample); err != nil {
		return nil, nil, err
	}
	asked, err := s.demandOn(ctx, ample)
	return ample, asked, err
}

// needsByNodeLabel books the demand for a choice of labels to the first of them, and that for any node to unlabelled
// ones.
func needsByNodeLabel(asked *demand.Demand) map[string]*demand.Need {
	needs := map[string]*demand.Need{}
	for _, choice := range slices.Sorted(maps.Keys(asked.Labels)) {
		label, _, _ := strings.Cut(choice, "|")
		label = strings.Trim(label, "* ")
		if needs[label] == nil {
			needs[label] = &demand.Need{Gangs: map[cluster.Resources]int{}}
		}
		for t, work := range asked.Labels[choice].Work {
			needs[label].Work[t] += work
		}
		for size, atOnce := range asked.Labels[choice].Gangs {
			needs[label].Gangs[size] = max(needs[label].Gangs[size], atOnce)
		}
	}
	if len(needs) == 0 {
		needs[""] = &demand.Need{}
	}
	return needs
}

// ruleGroup returns the nodes that serve a need over a span. They have the fixed amounts.
func ruleGroup(types cluster.Types, need *demand.Need, fixed cluster.Size, span cluster.Time) cluster.NodeGroup {
	var largest cluster.Resources
	for size := range need.Gangs {
		largest = largest.Max(size)
	}
	group := cluster.NodeGroup{Count: 1}
	for i, t := range types {
		if least, _ := ruleNode.Get(t.Name); largest[i] > 0 || i <= cluster.Vcores {
			group.Size = append(group.Size,
				cluster.Amount{Type: t.Name, Value: max(least.Value, math.Ceil(t.Value(largest[i])))})
		}
	}
	group.Size = group.Size.With(fixed...)
	node, _ := types.Down(group.Size, cluster.Resources{}) // the ample node had these types and amounts
	count := 1.0
	for t := range types {
		count = max(count, need.Work[t]/(ruleLoad*float64(cmp.Or(node[t], 1))*float64(span)))
	}
	for size, atOnce := range need.Gangs {
		count = max(count, float64(atOnce)/float64(max(node.Count(&size), 1)))
	}
	group.Count = int(min(math.Ceil(count), cluster.MaxNodes))
	return group
}
