package traces

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
)

var slsNodes = Format{
	Name: "sls-nodes", Doc: "the node files of Hadoop's Scheduler Load Simulator", Machines: true,
	Detect: func(f *input.File) bool {
		return hasKey("rack")(f) || hasKey("nodes")(f) && strings.Contains(f.Head, `"node"`)
	},
	Read: readSLSNodes,
}

func readSLSNodes(r *Reading) error {
	nodes := r.newMachineSet().asCluster()
	return r.Each(func(f *input.File) error {
		j := f.JSON()
		return j.Each(func() error {
			first := len(nodes.spec.Nodes)
			readNodes := r.objects(j, func(node object) { readSLSNode(nodes, node) })
			rack, err := r.readObject(j, streams{"nodes": readNodes})
			if err != nil {
				return err
			}
			for i := first; i < len(nodes.spec.Nodes); i++ { // the rack may be named after its nodes
				nodes.spec.Nodes[i].Rack = strings.Trim(rack.text("rack"), "/")
			}
			return nil
		})
	})
}

func readSLSNode(nodes *machineSet, node object) {
	r, name := nodes.r, node.text("node")
	r.Rows++
	_, known := nodes.index[name]
	switch {
	case name == "":
		r.Skip(node.At, "entry without a node")
		return
	case known:
		r.Skip(node.At, "node listed again")
		return
	}
	label, others, _ := strings.Cut(node.text("labels"), ",")
	label, sharing, _ := strings.Cut(label, "(")
	if strings.TrimSpace(others) != "" {
		r.Repair(node.At, "labels after the first left out")
	}
	label = strings.TrimSpace(label)
	if strings.Contains(strings.ToLower(sharing), "false") && !slices.Contains(nodes.spec.SharedLabels, label) {
		nodes.spec.SharedLabels = append(nodes.spec.SharedLabels, label)
	}
	size := r.hadoopSize(node, "", r.Settings.SLS.node(), "node", "labels")
	skipped := nodes.add(node.At, cluster.NodeGroup{Name: name, Label: label, Size: size})
	if skipped != "" {
		r.Skip(node.At, skipped)
	}
}
