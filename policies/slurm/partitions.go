package slurm

import (
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
)

// A partitionTable is the partitions of a run.
type partitionTable struct {
	site       state.Site
	partitions []*partition
	lowestTier int
	named      map[string][]*partition // by a name, or a list of names that some job has given
}

// A partition is a queue of jobs with the nodes that they may use.
type partition struct {
	state.Partition
	*pool
	options PartitionOptions // its memory settings completed with the cluster's
	leaf    *sim.Queue
	reasons partitionReasons

	// What a job is taken to ask for on a node if it is exclusive, and if it has no memory and no default. They are
	// those of the first node.
	allCPUs, allMemory int64

	queued  int  // entries of the queue
	blocker *job // that last found no room in a main pass, while it is pending

	unbookable int // see sureTestsOf

	// The main pass's own.
	failed  bool
	reached int
}

// A pool is the nodes of the partitions that have the same list of them.
type pool struct {
	nodes bitset.Set
	count int
	free  room
}

// key returns the scenario key of one of the partition's settings.
func (p *partition) key(setting string) string {
	return "scheduler.partitions." + p.Name + "." + setting
}

func (s *Scheduler) buildPartitions() error {
	s.named = map[string][]*partition{}
	all := s.newSet()
	all.Fill(len(s.nodes))
	s.site.Nodes, s.site.Total = len(s.nodes), s.totalOf(all)
	pools := map[string]*pool{}
	declared := s.options.Partitions
	if len(declared) == 0 {
		declared = queuesAsPartitions(s.engine.Root())
	}
	for i, options := range declared {
		list, nodes := "*", all
		if options.Nodes != nil {
			var err error
			list = *options.Nodes
			nodes, err = s.nodesNamed(list)
			if err != nil {
				return fault.Under(err, "partitions", i, "nodes")
			}
		}
		if s.named[options.Name] != nil {
			return fault.Under(fault.New("two partitions are named %s; rename one", fault.Quote(options.Name)),
				"partitions", i)
		}
		if pools[list] == nil {
			pools[list] = s.newPool(nodes)
		}
		s.addPartition(options, pools[list])
	}
	if name := s.options.DefaultPartition; name != "" && s.named[name] == nil {
		return fault.Key("default_partition", "%s", fault.Unknown("partition", name, s.partitionNames()))
	}
	return nil
}

// queuesAsPartitions returns a partition with all nodes and no limit for each leaf.
func queuesAsPartitions(parent *sim.Queue) (partitions []PartitionOptions) {
	for _, q := range parent.Children() {
		if len(q.Children()) == 0 {
			partitions = append(partitions,
				PartitionOptions{Name: q.Path(), State: "up", PriorityTier: 1, PriorityJobFactor: 1})
		}
		partitions = append(partitions, queuesAsPartitions(q)...)
	}
	return partitions
}

func (s *Scheduler) newPool(nodes bitset.Set) *pool {
	p := &pool{nodes: nodes, count: nodes.Count()}
	for i := range nodes.All() {
		p.free.add(s.nodes[i].all, 1)
		s.nodes[i].pools = append(s.nodes[i].pools, p)
	}
	return p
}

func (s *Scheduler) totalOf(nodes bitset.Set) (total state.Amounts) {
	for i := range nodes.All() {
		n := &s.nodes[i]
		total[state.CPU] += n.cpus()
		total[state.Memory] += n.realMemory()
		total[state.Node]++
		total[state.GPU] += n.all.gpus
	}
	return total
}

func (s *Scheduler) addPartition(options PartitionOptions, nodes *pool) {
	memory, common := &options.MemoryOptions, &s.options.MemoryOptions
	if memory.DefMemPerCPU == 0 && memory.DefMemPerNode == 0 {
		memory.DefMemPerCPU, memory.DefMemPerNode = common.DefMemPerCPU, common.DefMemPerNode
	}
	if memory.MaxMemPerCPU == 0 && memory.MaxMemPerNode == 0 {
		memory.MaxMemPerCPU, memory.MaxMemPerNode = common.MaxMemPerCPU, common.MaxMemPerNode
	}
	p := &partition{pool: nodes, options: options, leaf: s.queueOf(options.Name)}
	p.Partition = state.Partition{
		Index: len(s.partitions), Name: options.Name, Tier: options.PriorityTier, Total: s.totalOf(nodes.nodes),
		MaxTime: never, JobFactor: options.PriorityJobFactor, QOS: options.QOS, BillingWeights: options.BillingWeights,
	}
	if options.MaxTime != nil {
		p.MaxTime = minutes(*options.MaxTime)
	}
	if options.DefaultTime != nil {
		p.DefaultTime = minutes(*options.DefaultTime)
	}
	if first := p.nodes.Next(0); first >= 0 {
		p.allCPUs = s.nodes[first].cpus()
		if s.quirks.allMemory {
			p.allMemory = s.nodes[first].realMemory()
		}
	}
	p.reasons = newPartitionReasons(p, len(s.options.Partitions) > 0)
	if len(s.partitions) == 0 || p.Tier < s.lowestTier {
		s.lowestTier = p.Tier
	}
	s.partitions, s.site.Partitions = append(s.partitions, p), append(s.site.Partitions, &p.Partition)
	s.named[p.Name] = []*partition{p}
}

// queueOf returns the queue of a partition, which it makes if need be. That of one named root is below the root.
func (s *Scheduler) queueOf(name string) *sim.Queue {
	root, q := s.engine.Root(), s.engine.FindQueue(name)
	if q == root {
		q = s.engine.FindQueue("root.root")
	}
	if q == nil {
		q = s.engine.AddQueue(root, cluster.Queue{Name: name})
	}
	return q
}

func (s *Scheduler) partitionNames() []string {
	isList := func(name string) bool { return len(s.named[name]) > 1 }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.named)), isList)
}

// partitionsOf returns the partitions that a job names, and whether it does so by its queue. Where a log's queues are
// its accounts, the attribute partition tells.
func (s *Scheduler) partitionsOf(j *sim.Job) (partitions []*partition, isQueue bool, refusal string) {
	name := j.NamedQueue()
	if attribute := j.Attributes().Get("partition"); attribute != "" && attribute != name {
		if partitions := s.lookUp(attribute); partitions != nil && len(s.options.Partitions) > 0 {
			return partitions, false, ""
		}
	}
	if name == "default" && s.options.DefaultPartition != "" {
		name = s.options.DefaultPartition
	}
	if partitions := s.lookUp(name); partitions != nil {
		return partitions, true, ""
	}
	if name == "default" {
		return nil, false, "it names no partition, and scheduler.default_partition is not set"
	}
	return nil, false, fault.Unknown("partition", name, s.partitionNames())
}

// lookUp returns the partitions of a list of names, or nil unless all are known. Do not change them.
func (s *Scheduler) lookUp(list string) (partitions []*partition) {
	if known := s.named[list]; known != nil {
		return known
	}
	if leaf := s.engine.FindQueue(list); leaf != nil && s.named[leaf.Path()] != nil {
		return s.named[leaf.Path()]
	}
	for name := range strings.SplitSeq(list, ",") {
		if s.named[name] == nil {
			return nil
		}
		if p := s.named[name][0]; !slices.Contains(partitions, p) {
			partitions = append(partitions, p)
		}
	}
	if len(partitions) > 1 {
		s.named[list] = partitions
	}
	return partitions
}

// brokenBy returns why a job can never run in the partition, whatever its nodes are like, or nil.
func (p *partition) brokenBy(j *job) *state.Reason {
	if p.options.State != "up" {
		return &p.reasons.notUp
	}
	return p.limitBrokenBy(j)
}

// limitBrokenBy returns the first of the partition's limits that a job is beyond, or nil.
func (p *partition) limitBrokenBy(j *job) *state.Reason {
	most, qos := p.options.MaxNodes, j.books.QOS
	switch {
	case j.ask.cpus*int64(j.nodes) > p.Total[state.CPU]:
		return &p.reasons.cpus
	case j.nodes > p.count:
		return &p.reasons.nodes
	case j.nodes < p.options.MinNodes && !qos.Has("PartitionMinNodes"):
		return &p.reasons.minNodes
	case most != nil && j.nodes > *most && !qos.Has("PartitionMaxNodes"):
		return &p.reasons.maxNodes
	case j.Limit > p.MaxTime && !qos.Has("PartitionTimeLimit"):
		return &p.reasons.maxTime
	case p.hasTooMuchMemory(j):
		return &p.reasons.maxMemory
	}
	return nil
}
