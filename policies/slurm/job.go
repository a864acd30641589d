package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// A job is the controller's record of one. What passes and ticks read of every pending job lies together at its head.
type job struct {
	phase       phase
	left        bool // the engine has ended it, so Sim and request must not be used
	failed      bool // by its log, or in this run
	interrupted bool // it has lost its containers, and the controller has yet to hear
	limited     bool // a limit of an association or a QOS could make it wait
	traceless   bool // see leavesNoTrace
	ordinary    bool // see noteOrdinary
	ticked      bool // it is in [cohortCache.ticked]
	takenAway   bool // by the forecast in progress, as one that could be preempted
	whole       bool // it runs, and shares no node

	nodes      int     // that it asks for
	array      *array  // nil unless it is a task of one
	cohort     *cohort // or nil
	places     []place // as Partitions
	prediction int64   // of its run time, by the estimator; never without one

	// Most jobs name one partition, and then need no allocation but their own.
	onePlace     [1]place
	onePriority  [1]int64
	onePartition [1]*state.Partition

	books books
	state.Job
	request *sim.Request
	flags   flags
	tasks   int // on all its nodes
	ask     ask // on the one that has the most

	outcomes     []*outcome // its own and its array's
	dependencies []dependency

	reason, noted *state.Reason
	shown         *state.Reason // to the engine's books of waits
	limitedBy     bool          // the reason is a limit of an association or a QOS
	watched       bool          // see [queue.watched]
	accrues       bool          // the accounting has set the time from which it ages
	seen          bool          // by a pass
	byQueue       bool          // it is listed under the queue of its partition

	parts        []part // of its allocation, while it runs
	nodeSet      bitset.Sparse
	due, planned int64 // the end of its limit, and the end that backfill expects
	overdue      int64 // from when it is cut off, or never
}

type phase uint8

const (
	unsubmitted phase = iota
	pending
	active
	stopped // it has yet to be requeued or to end
	ended
)

// A place is a job in one of its partitions.
type place struct {
	*partition
	need   *need
	queued bool // it has an entry

	// While it is queued.
	class  *sizeClass
	length int64 // see plannedLength
}

// endlessLimit is how long backfill takes a job without a limit to run.
const endlessLimit = 365 * 24 * 3600

// lengthIn returns for how long the job may run in a partition.
func (j *job) lengthIn(p *partition) int64 {
	if limit := j.LimitIn(&p.Partition); limit != never {
		return limit
	}
	return endlessLimit
}

// newJob reads what a job asks for. Slurm's own terms are in the attributes that a job has from sacct.
func (s *Scheduler) newJob(r *sim.Request) *job {
	simJob := r.Job()
	j := &job{request: r, shown: &notSeen, prediction: never}
	j.Job = state.Job{Sim: simJob, Number: s.numbered, User: simJob.User(), Submit: s.engineSecond()}
	s.numbered++
	if r.HasEstimate() {
		j.Limit = minutes(r.Estimate())
	}
	if s.engine.HasEstimator() {
		j.prediction = seconds(r.Prediction())
	}
	logged := s.engine.LoggedState(simJob)
	j.failed = logged != "" && logged != workload.LogCompleted
	s.readAttributes(j)
	partitions, byQueue, _ := s.partitionsOf(simJob) // Route has seen that they exist
	j.byQueue = byQueue
	j.places, j.Partitions, j.Priorities = j.onePlace[:0], j.onePartition[:0], j.onePriority[:0]
	for _, p := range partitions {
		j.places = append(j.places, place{partition: p})
		j.Partitions = append(j.Partitions, &p.Partition)
		j.Priorities = append(j.Priorities, 0)
	}
	s.layOut(j)
	return j
}

func (s *Scheduler) readAttributes(j *job) {
	var line, submitDate, constraint, gpuType string
	for name, value := range j.Sim.Attributes().All() {
		switch name {
		case "account":
			j.Account = value
		case "qos":
			j.QOS = value
		case "timelimit", "timelimit_raw":
			if strings.EqualFold(value, "UNLIMITED") || strings.EqualFold(value, "INFINITE") {
				j.Limit = never
			}
		case "one_per_node":
			j.flags.onePerNode = value == "true"
		case "constraints":
			constraint = value
		case "req_tres":
			_, typed, _ := strings.Cut(value, "gres/gpu:")
			gpuType, _, _ = strings.Cut(typed, "=")
		case "submit_line":
			line = value
		case "submit_date":
			submitDate = value
		}
	}
	if problem := j.flags.read(line); problem != "" {
		s.engine.Warn("job %q is submitted with %s, which is not modelled, and so is left out", j.Sim.ID(), problem)
	}
	j.flags.constraint, j.flags.gpuType = cmp.Or(j.flags.constraint, constraint), cmp.Or(j.flags.gpuType, gpuType)
	s.dropUnknowable(j)
	j.Nice = j.flags.nice
	if j.flags.begin != "" {
		delay, known := delayOf(j.flags.begin, submitDate, j.Submit)
		if !known {
			s.engine.Warn("job %q has --begin=%s, which is left out; only a date with a time, or now+N, is read",
				j.Sim.ID(), j.flags.begin)
		}
		if delay > 0 {
			j.Begin = j.Submit + delay
		}
	}
}

// dropUnknowable leaves out the features and the type of GPU that a job asks for, if the scenario cannot tell who has
// them.
func (s *Scheduler) dropUnknowable(j *job) {
	f := &j.flags
	if f.constraint != "" && len(s.options.Nodes) == 0 {
		s.engine.Warn("job %q has a constraint, which is left out, as scheduler.nodes states no features", j.Sim.ID())
		f.constraint = ""
	}
	if strings.ContainsAny(f.constraint, "[(*") {
		s.engine.Warn("job %q has the constraint %s, which is left out; only & and | are modelled", j.Sim.ID(),
			f.constraint)
		f.constraint = ""
	}
	if f.gpuType != "" && len(s.types.gpuTypes) == 0 {
		s.engine.Warn("job %q asks for a type of GPU, and gets any, as scheduler.nodes states no gpu_types", j.Sim.ID())
		f.gpuType = ""
	}
}

// askOf returns what so many of a job's tasks ask for together. Slurm counts whole CPUs and GPUs.
func (s *Scheduler) askOf(j *job, tasks int) ask {
	size := j.request.Size().Times(tasks)
	up := func(amount, scale int64) int64 { return (amount + scale - 1) / scale }
	a := ask{tasks: tasks, cpus: max(1, up(size[cluster.Vcores], s.types.cpuScale)), memory: size[cluster.Memory]}
	if t := s.types.gpu; t >= 0 {
		a.gpus = up(size[t], s.types.gpuScale)
	}
	return a
}

// sortPartitions puts the higher tiers first.
func (j *job) sortPartitions() {
	slices.SortStableFunc(j.places, func(a, b place) int { return b.Tier - a.Tier })
	for i, p := range j.places {
		j.Partitions[i] = &p.Partition
	}
}

// askedAmounts returns the job's request as the accounting counts it.
func (s *Scheduler) askedAmounts(j *job, p *place) (asked state.Amounts) {
	for i := range j.nodes {
		a := s.askOn(j, p.need, i)
		asked[state.CPU] += a.cpus
		asked[state.GPU] += a.gpus
		asked[state.Memory] += cmp.Or(a.memoryFor(a.cpus), p.allMemory)
	}
	asked[state.Node] = int64(j.nodes)
	return asked
}
