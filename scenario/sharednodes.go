package scenario

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
)

// RuleNodes are nodes from the sizing rule, by the value of cluster.size.node that they were made for. The runs of an
// experiment share them: on clusters of their own, more load would bring more nodes and could lower the wait.
type RuleNodes map[string][]cluster.NodeGroup

// ruleSizing is what the sizing rule did for a scenario.
type ruleSizing struct {
	shared   RuleNodes
	nodeSize string              // the scenario's key in RuleNodes
	nodes    []cluster.NodeGroup // nil if the cluster is stated
	counted  bool                // the rule chose how many nodes there are, and not only their size
}

// ShareNodes has a parsed scenario take those nodes if it states no cluster.
func (s *Scenario) ShareNodes(nodes RuleNodes) { s.workload.rule.shared = nodes }

// RuleNodes returns the nodes that the rule gave a resolved scenario, or nil if the cluster is stated.
func (s *Scenario) RuleNodes() RuleNodes {
	rule := &s.workload.rule
	if rule.nodes == nil {
		return nil
	}
	return RuleNodes{rule.nodeSize: rule.nodes}
}

// ChosenCluster describes a cluster whose size the rule chose, or a pool that was spread for slurm.
// It is empty for any other.
func (s *Scenario) ChosenCluster() string {
	if !s.workload.rule.counted && !s.workload.spread {
		return ""
	}
	return s.nodesInWords() + ", " + s.ClusterOrigin()
}

// Cover grows r until each label has as many nodes, and as large ones, as in other.
func (r RuleNodes) Cover(other RuleNodes) {
	for nodeSize, groups := range other {
		for _, group := range groups {
			r[nodeSize] = coverGroup(r[nodeSize], group)
		}
	}
}

// coverGroup takes and returns groups in the order of their labels.
func coverGroup(groups []cluster.NodeGroup, group cluster.NodeGroup) []cluster.NodeGroup {
	i, found := slices.BinarySearchFunc(groups, group.Label, func(g cluster.NodeGroup, label string) int {
		return strings.Compare(g.Label, label)
	})
	if !found {
		return slices.Insert(groups, i, group)
	}
	groups[i].Count = max(groups[i].Count, group.Count)
	for _, amount := range group.Size {
		if have, _ := groups[i].Size.Get(amount.Type); amount.Value > have.Value {
			groups[i].Size = groups[i].Size.With(amount)
		}
	}
	return groups
}
