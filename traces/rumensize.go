package traces

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/workload"
)

// A rumenConfig is what a job's record and its properties say of its configuration.
type rumenConfig struct {
	record, properties object
	sizes              map[string]cluster.Size // of a map and of a reduce
}

func rumenConfigOf(job object) rumenConfig {
	c := rumenConfig{record: job, properties: job.child("jobProperties")}
	c.sizes = map[string]cluster.Size{"map": c.taskSize("map"), "reduce": c.taskSize("reduce")}
	return c
}

// amount returns the first of the properties that is set, or 0. Deprecated names go last. Hadoop writes -1 for unset.
func (c rumenConfig) amount(keys ...string) float64 {
	for _, key := range keys {
		if value := c.properties.number(key, 0, -1, cluster.MaxAmount); value > 0 {
			return value
		}
	}
	return 0
}

func (c rumenConfig) slowStart() float64 {
	deprecated := c.properties.number("mapred.reduce.slowstart.completed.maps", 0.05, 0, 1)
	return c.properties.number("mapreduce.job.reduce.slowstart.completedmaps", deprecated, 0, 1)
}

// masterSize returns nil for a job without a master.
func (c rumenConfig) masterSize() cluster.Size {
	const prefix = "yarn.app.mapreduce.am.resource."
	stated := sizeOf(c.amount(prefix+"mb"), c.amount(prefix+"cpu-vcores"), 0).With(c.resources(prefix)...)
	if len(stated) == 0 {
		return nil
	}
	return c.record.r.Settings.SLS.master().With(stated...)
}

// taskSize returns the container of a map or a reduce (Hadoop: TaskAttemptImpl.populateResourceCapability and
// JobConf.getMemoryRequired).
func (c rumenConfig) taskSize(kind string) cluster.Size {
	prefix := "mapreduce." + kind + "."
	options := c.properties.text(prefix+"java.opts", "mapred."+kind+".child.java.opts", "mapred.child.java.opts")
	memory := cmp.Or(c.amount(prefix+"memory.mb", "mapred.job."+kind+".memory.mb"), c.memoryFor(heapOf(options)))
	stated := sizeOf(memory, c.amount(prefix+"cpu.vcores"), 0).With(c.resources(prefix + "resource.")...)

	// Beside the properties, Rumen notes the heap, under a name that suggests the container.
	heapKey := map[string]string{"map": "jobMapMB", "reduce": "jobReduceMB"}[kind]
	heap := c.record.number(heapKey, -1, -1, cluster.MaxAmount)
	if heap <= 0 {
		heap = c.record.number("heapMegabytes", -1, -1, cluster.MaxAmount)
	}
	open := sizeOf(max(slsContainerMemory, c.memoryFor(heap)), 1, 0).With(c.record.r.Settings.SLS.Container...)
	return open.With(stated...)
}

// memoryFor returns the memory of a container with the given heap.
func (c rumenConfig) memoryFor(heap float64) float64 {
	ratio := c.amount("mapreduce.job.heap.memory-mb.ratio")
	if ratio < 0.01 || ratio > 1 {
		ratio = 0.8
	}
	return min(math.Ceil(max(0, heap)/ratio), cluster.MaxAmount)
}

var heapOption = lazy.Regexp(`^(?s:.*\s)?-Xmx(\d{1,18})([kKmMgG]?)(?:\s|$)`)

// heapOf returns the MiB that the last -Xmx among a JVM's options allows, or 0.
func heapOf(options string) float64 {
	match := heapOption().FindStringSubmatch(options)
	if match == nil {
		return 0
	}
	size, _ := strconv.ParseFloat(match[1], 64) // it is all digits
	unit := map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}[strings.ToLower(match[2])]
	return math.Floor(size * unit / (1 << 20))
}

// resources returns the amounts of the properties that name a resource type after a prefix, with units as in 2Gi.
func (c rumenConfig) resources(prefix string) (size cluster.Size) {
	r := c.record.r
	for _, key := range c.properties.Keys {
		name, prefixed := strings.CutPrefix(key, prefix)
		if !prefixed || name == "mb" || name == "cpu-vcores" || !c.properties.has(key) {
			continue
		}
		typ, known := r.resourceType(name)
		if !known {
			r.Repair(c.record.At, undeclaredType)
			continue
		}
		amount, err := cluster.ParseAmount(typ, c.properties.text(key))
		if err != nil || amount.IsRelative() {
			c.properties.refuse(key, "an amount such as 2 or 4Gi")
		} else if amount.Value > 0 {
			size = size.With(amount)
		}
	}
	return size
}

// A rumenNode is what the jobs so far tell of the cluster's nodes. Where they disagree, the largest counts.
type rumenNode struct {
	logged                cluster.Size
	least                 cluster.Size // that any job needs to run
	mapSlots, reduceSlots int
}

// learn takes a NodeManager's size or a TaskTracker's slots from a job's properties.
func (n *rumenNode) learn(c rumenConfig, job *workload.Job, jobTracker bool) {
	for _, stage := range job.Stages {
		for _, amount := range stage.Size {
			if job.Master != nil {
				master, _ := job.Master.Size.Get(amount.Type)
				amount.Value += master.Value
			}
			n.least = larger(n.least, amount)
		}
	}
	memory := c.amount("yarn.nodemanager.resource.memory-mb")
	if job.Master != nil || memory > 0 && !jobTracker {
		// Hadoop's default calculator ignores vcores, so unless they are stated, they must not run out first.
		vcores := cmp.Or(c.amount("yarn.nodemanager.resource.cpu-vcores"), math.Ceil(memory/slsContainerMemory))
		n.logged = larger(n.logged, sizeOf(memory, vcores, 0)...)
		n.logged = larger(n.logged, c.resources("yarn.nodemanager.resource-type.")...)
		return
	}
	maps, mapMemory := c.slots("map", "clusterMapMB")
	reduces, reduceMemory := c.slots("reduce", "clusterReduceMB")
	if maps > 0 && reduces > 0 {
		n.mapSlots, n.reduceSlots = max(n.mapSlots, int(maps)), max(n.reduceSlots, int(reduces))
		n.logged = larger(n.logged, sizeOf(maps*mapMemory+reduces*reduceMemory, maps+reduces, 0)...)
	}
}

// slots returns how many slots of a kind a TaskTracker has, and the memory of one. Where a cluster gives its slots no
// size, any task fits one.
func (c rumenConfig) slots(kind, recordKey string) (count, memory float64) {
	const mostSlots = 1 << 16
	count = c.amount("mapreduce.tasktracker."+kind+".tasks.maximum", "mapred.tasktracker."+kind+".tasks.maximum")
	if count == 0 {
		return 0, 0
	}
	task, _ := c.sizes[kind].Get("memory")
	memory = cmp.Or(
		c.amount("mapreduce.cluster."+kind+"memory.mb", "mapred.cluster."+kind+".memory.mb"),
		max(0, c.record.number(recordKey, 0, -1, cluster.MaxAmount)),
		task.Value)
	return min(math.Ceil(count), mostSlots), memory
}

// group returns a node of the cluster. The user's amounts beat the log's.
func (n *rumenNode) group(options *SLSOptions) cluster.NodeGroup {
	size := slsNode().With(n.logged...)
	for _, amount := range n.least {
		if _, has := size.Get(amount.Type); has {
			size = larger(size, amount)
		}
	}
	group := cluster.NodeGroup{Size: size.With(options.Node...)}
	if n.mapSlots > 0 {
		group.MapSlots, group.ReduceSlots = new(n.mapSlots), new(n.reduceSlots)
	}
	return group
}
