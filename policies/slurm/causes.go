package slurm

import (
	"slices"

	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
)

// Slurm's words for the limits of a partition that it tests again in each pass.
const (
	nodeLimitWord = "PartitionNodeLimit"
	timeLimitWord = "PartitionTimeLimit"
)

func reasonOf(word string, cause sim.Cause, queue, setting string) state.Reason {
	return state.Reason{Reason: sim.Reason{Cause: cause, Queue: queue, Setting: setting, Word: word}}
}

var (
	dependent      = reasonOf("Dependency", sim.NotEligible, "", "--dependency")
	neverSatisfied = reasonOf("DependencyNeverSatisfied", sim.NotEligible, "", "--dependency")
	beforeBegin    = reasonOf("BeginTime", sim.NotEligible, "", "--begin")
	throttled      = reasonOf("JobArrayTaskLimit", sim.ApplicationLimit, "", "--array")
	notSeen        = reasonOf("None", sim.PlanStep, "", "scheduler.batch_sched_delay")

	// These two stand for whichever cause the room on the nodes gives.
	firstInTurn  = reasonOf("Resources", "", "", "")
	behindOthers = reasonOf("Priority", "", "", "")
)

// partitionReasons are the reasons that name a setting of one partition.
type partitionReasons struct {
	config, cpus, nodes, minNodes, maxNodes, maxTime, maxMemory, notUp, unavailable state.Reason

	nodesKey string
	told     []*toldReason
}

func newPartitionReasons(p *partition, declared bool) partitionReasons {
	nodes := "cluster.nodes"
	if declared && p.options.Nodes != nil {
		nodes = p.key("nodes")
	}
	limit := func(word, setting string) state.Reason { return reasonOf(word, sim.PartitionLimit, p.Name, setting) }
	return partitionReasons{
		config: limit("PartitionConfig", "scheduler.enforce_part_limits"), cpus: limit("PartitionConfig", nodes),
		nodes: limit(nodeLimitWord, nodes), minNodes: limit(nodeLimitWord, p.key("min_nodes")),
		maxNodes: limit(nodeLimitWord, p.key("max_nodes")), maxTime: limit(timeLimitWord, p.key("max_time")),
		maxMemory: limit("MaxMemPerLimit", p.key("max_mem_per_node")), notUp: limit("PartitionDown", p.key("state")),
		unavailable: reasonOf("ReqNodeNotAvail", "", "", ""), nodesKey: nodes,
	}
}

// A toldReason is what the engine is told of the jobs of a partition that have some reason and are short of nodes for
// some cause. It is made once.
type toldReason struct {
	sim.Reason
	of *state.Reason
}

// A waitGroup is the jobs that wait for the same reason, whatever room there is.
type waitGroup struct {
	reason *state.Reason
	need   *need // nil unless the cause depends on the room
	nodes  int
	array  *array // if it has a throttle
}

// show follows whatever may change the reason that squeue would show for a pending job.
func (s *Scheduler) show(j *job) {
	shown := j.reason
	switch {
	case shown != nil:
	case !j.seen:
		shown = &notSeen
	case j.firstQueued().blocker == j:
		shown = &firstInTurn
	default:
		shown = &behindOthers
	}
	if shown != j.shown && !j.left {
		j.shown = shown
		s.engine.Regroup(j.Sim)
	}
}

func (j *job) firstQueued() *place {
	for i := range j.places {
		if j.places[i].queued {
			return &j.places[i]
		}
	}
	return &j.places[0]
}

// setBlocker notes the job for which a main pass has kept a partition's nodes.
func (s *Scheduler) setBlocker(p *partition, j *job) {
	if last := p.blocker; last != j {
		p.blocker = j
		s.show(j)
		if last != nil {
			s.show(last)
		}
	}
}

func groupOf(r *sim.Request) waitGroup {
	j := r.Tag.(*job)
	if j.shown.Cause != "" {
		return waitGroup{reason: j.shown}
	}
	group := waitGroup{reason: j.shown, need: j.firstQueued().need, nodes: j.nodes}
	if j.array != nil && j.array.throttle > 0 {
		group.array = j.array
	}
	return group
}

// WaitGroup implements [sim.Scheduler].
func (*Scheduler) WaitGroup(r *sim.Request) any { return groupOf(r) }

// Limit gives every wait its cause, since the engine does not know the partitions.
func (s *Scheduler) Limit(r *sim.Request) *sim.Reason {
	group := groupOf(r)
	if group.array.throttled() {
		return &throttled.Reason
	}
	if group.need == nil {
		return &group.reason.Reason
	}
	p, cause := group.need.partition, s.shortage(group.need, group.nodes)
	return p.tell(group.reason, cause, s.settingBehind(p, group.reason, cause))
}

// settingBehind returns the key that decides a wait for nodes. The first job of a partition that has room waits only
// for the next pass, unless another partition keeps some of those nodes.
func (s *Scheduler) settingBehind(p *partition, reason *state.Reason, cause sim.Cause) string {
	keepsNodes := func(other *partition) bool {
		return other != p && other.blocker != nil && other.nodes.Meets(p.nodes)
	}
	switch {
	case cause != sim.AnotherJobsTurn:
		return p.reasons.nodesKey
	case reason == &firstInTurn && !slices.ContainsFunc(s.partitions, keepsNodes):
		return "scheduler.batch_sched_delay"
	}
	return "scheduler.order"
}

// shortage returns why so many nodes are not to be had, or that they are, and are kept for another job.
func (s *Scheduler) shortage(d *need, nodes int) sim.Cause {
	_, fitting := s.fittingNow(d)
	if fitting >= nodes {
		return sim.AnotherJobsTurn
	}
	if s.attempts.inPlay.SetAndNot(d.able, s.down) < nodes {
		return sim.NodeSize
	}
	free, each := &d.partition.free, &d.each
	byTotals := free.cores / max(each.cores, 1)
	if each.memory > 0 {
		byTotals = min(byTotals, free.memory/each.memory)
	}
	if each.gpus > 0 {
		byTotals = min(byTotals, free.gpus/each.gpus)
	}
	return sim.Shortage(nodes, fitting, int(min(byTotals, int64(nodes))))
}

func (p *partition) tell(reason *state.Reason, cause sim.Cause, setting string) *sim.Reason {
	for _, told := range p.reasons.told {
		if told.of == reason && told.Cause == cause && told.Setting == setting {
			return &told.Reason
		}
	}
	told := &toldReason{reason.Reason, reason}
	told.Cause, told.Queue, told.Setting = cause, p.Name, setting
	p.reasons.told = append(p.reasons.told, told)
	return &told.Reason
}
