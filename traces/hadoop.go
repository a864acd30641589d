package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
)

// SLSOptions are what the Scheduler Load Simulator takes from its own settings, not from its input files.
type SLSOptions struct {
	Node      cluster.Size `doc:"a node whose size is not stated; what it leaves out is 10Gi and 10 vcores"`
	Container cluster.Size `doc:"a task whose size is not stated; what it leaves out is 1Gi and 1 vcore"`
	Master    cluster.Size `doc:"a master whose size is not stated; what it leaves out is 1Gi and 1 vcore"`
	Reserve   bool         `doc:"a SYNTH job that draws a reservation asks the plan for one, beside having its deadline"`
}

// slsContainerMemory is the MiB of a container whose size is not stated.
const slsContainerMemory = 1024

// slsNode returns the size of a node that nothing states.
func slsNode() cluster.Size { return sizeOf(10240, 10, 0) }

func (o *SLSOptions) node() cluster.Size { return slsNode().With(o.Node...) }
func (o *SLSOptions) container() cluster.Size {
	return sizeOf(slsContainerMemory, 1, 0).With(o.Container...)
}
func (o *SLSOptions) master() cluster.Size { return sizeOf(slsContainerMemory, 1, 0).With(o.Master...) }

// undeclaredType is the repair of an amount whose type is neither built in nor declared by the scenario.
const undeclaredType = "key that is no declared resource type ignored"

var hadoopTypes = map[string]string{
	"memory-mb": "memory", "memory": "memory", "vcores": "vcores", "yarn.io/gpu": "gpu", "gpu": "gpu", "gcores": "gpu",
}

// resourceType returns the type that Hadoop's name stands for, and whether it is built in or declared.
func (r *Reading) resourceType(name string) (string, bool) {
	if typ := hadoopTypes[name]; typ != "" {
		return typ, true
	}
	return name, slices.Contains(r.Settings.Types, name)
}

// hadoopSize returns base with the amounts that o states after a prefix. The other keys with that prefix are given.
func (r *Reading) hadoopSize(o object, prefix string, base cluster.Size, others ...string) cluster.Size {
	unknown := false
	for _, key := range o.Keys {
		name, prefixed := strings.CutPrefix(key, prefix)
		if !prefixed || slices.Contains(others, name) || !o.has(key) {
			continue
		}
		if typ, known := r.resourceType(name); known {
			base = base.With(cluster.Amount{Type: typ, Value: o.number(key, 0, 0, cluster.MaxAmount)})
		} else {
			unknown = true
		}
	}
	if unknown {
		r.Repair(o.At, undeclaredType)
	}
	byType := func(a, b cluster.Amount) int { return strings.Compare(a.Type, b.Type) }
	return slices.SortedFunc(slices.Values(base), byType)
}

// hadoopQueue returns the path of a queue below the root.
func hadoopQueue(name string) string { return strings.TrimPrefix(name, "root.") }

// stateHosts makes the hosts that a trace names its cluster, as SLS does, each like the given node. Where that lacks a
// label or a resource type that the jobs need, the sizing rule decides instead.
func (r *Reading) stateHosts(hosts *machineSet, like cluster.NodeGroup) {
	lacks := func(typ string) bool {
		_, has := like.Size.Get(typ)
		return !has
	}
	if hosts.nodes > 0 && len(r.Survey.Labels) == 0 && !slices.ContainsFunc(r.Survey.Types.Names(), lacks) {
		hosts.resize(like).asCluster()
	}
}

// host takes a Hadoop host such as /rack/node, and returns its name. [machineSet.resize] gives it its size.
func (s *machineSet) host(at fault.Place, path string) string {
	const defaultRack = "default-rack"
	path = strings.Trim(unescape(path), "/")
	cut := strings.LastIndexByte(path, '/')
	name, rack := path[cut+1:], cmp.Or(path[:max(cut, 0)], defaultRack)
	switch i, known := s.index[name]; {
	case name == "":
	case !known:
		s.add(at, cluster.NodeGroup{Name: name, Rack: rack, Size: slsNode()})
	case s.spec.Nodes[i].Rack == defaultRack: // Rumen gives the host of a failed attempt without its rack
		s.spec.Nodes[i].Rack = rack
	}
	return name
}

// unescape removes the backslashes that Rumen puts before the dots in a name.
func unescape(name string) string { return strings.ReplaceAll(name, `\`, "") }
