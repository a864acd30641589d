package slurm

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/sim"
)

// A Scheduler is the controller of one run. It keeps its own books of the nodes, since within a second the controller
// hears of ends and submissions only after its passes, while the engine tells of them before.
type Scheduler struct {
	sim.BaseScheduler
	options    Options
	quirks     quirks
	linear     bool                   // select/linear
	byLines    bool                   // select/linear or select/cons_res: nodes have no ranks, and come into play by NodeName line
	byCore     bool                   // CR_Core
	order      *order.Order[*sim.Job] // nil for Slurm's priority
	engine     builtin.Engine
	accounting *accounting

	nodeTable
	partitionTable
	clock
	queue
	running
	numbered int                 // jobs that have been submitted
	outcomes map[string]*outcome // by the id of a job or an array, unless all have ended well
	newTasks map[string]int      // see countNewTasks
	chooser  chooser
	backfill backfill
	attempts attemptSets

	preemptRanks   map[*accounts.QOS]int // a cache of preemptRank; the QOS never change
	warnedOfWindow bool

	fitCache
	cohortCache
	classCache
	uncached bool // for tests: take no short cut
}

var _ sim.JobForgetter = (*Scheduler)(nil)

// New returns the scheduler for one run.
func New(options Options) (sim.Scheduler, error) {
	s := &Scheduler{options: options, quirks: quirksOf(options.Quirks), outcomes: map[string]*outcome{}}
	s.newTasks = map[string]int{}
	s.preemptRanks = map[*accounts.QOS]int{}
	s.cohortOf, s.classOf = map[cohortKey]*cohort{}, map[sizeKey]*sizeClass{}
	s.linear, s.byCore = options.Select == "linear", options.Consumable == "core"
	s.byLines = options.Select != "cons_tres"
	var err error
	s.order, err = order.Jobs.Build(options.Order, "scheduler.order", ownOrder)
	return s, err
}

// Rules leave it to the controller which jobs can run, what they are allocated, and when they are cut off.
func (s *Scheduler) Rules() simapi.Rules {
	rules := simapi.Rules{NoMasters: true, NoOpportunistic: true, TakesMisfits: true, Enlarges: true, CutsOff: true}
	if !s.options.CountMemory {
		rules.Enforced = []string{"vcores", "gpu"}
	}
	return rules
}

// ForgetsJobs lets the engine reuse their memory.
func (s *Scheduler) ForgetsJobs() bool { return s.order == nil || !s.order.MayKeepJobs() }

// Start implements [sim.Policy].
func (s *Scheduler) Start(e *sim.Engine) error {
	s.engine = builtin.Of(e)
	if cluster.Second%e.Step() != 0 {
		return fault.Key("step", "the scheduler slurm acts in whole seconds, which a step of %v misses; "+
			"remove the key, and set the times between its passes instead", e.Step())
	}
	if err := s.checkPreemption(); err != nil {
		return err
	}
	if err := s.buildNodes(); err != nil {
		return fault.Under(err, "scheduler")
	}
	if err := s.buildPartitions(); err != nil {
		return fault.Under(err, "scheduler")
	}
	s.startClock()
	s.chooser = chooser{fitting: s.newSet(), taken: s.newSet()}
	s.attempts = s.newAttemptSets()
	s.backfill = s.newBackfill()
	accounting, err := newAccounting(&s.options, &s.site)
	if err != nil {
		return err
	}
	s.accounting = accounting
	s.warnOfSettings(accounting.database)
	return nil
}

// Route puts a job into the queue that is named after its first partition.
func (s *Scheduler) Route(j *sim.Job) (*sim.Queue, string) {
	partitions, isQueue, refusal := s.partitionsOf(j)
	if refusal != "" || !isQueue {
		return nil, refusal
	}
	return partitions[0].leaf, ""
}

// Refuse rejects what is no batch job. Slurm's own tests wait for the job's turn in its second, unless nothing is run.
func (s *Scheduler) Refuse(j *sim.Job) string {
	requests := j.Requests()
	if len(requests) != 1 || requests[0].Gang() < requests[0].Count() || s.engine.IsService(requests[0]) ||
		requests[0].Cores() > 0 {
		return "the scheduler slurm takes only jobs of one stage whose tasks start together (gang: true), " +
			"without a lifetime or executors"
	}
	if s.engine.Screening() {
		return s.examine(s.newJob(requests[0]))
	}
	return ""
}

// Asked is the submission of a job, or its return after it has lost its containers.
func (s *Scheduler) Asked(r *sim.Request, count int) {
	if count > 0 && r.Tag == nil {
		j := s.newJob(r)
		r.Tag = j
		s.report(submission, j)
	} else if j := r.Tag.(*job); count > 0 && j.phase == active && !j.interrupted {
		j.interrupted = true
		s.report(ending, j)
	}
}

// Started notes a container of zero length, after whose end the engine calls Schedule again.
func (s *Scheduler) Started(c *sim.Container) {
	s.started = append(s.started, c)
	s.endsAtOnce = s.endsAtOnce || !c.Running()
}

// JobLeft is the end of a job, unless the controller has ended it itself.
func (s *Scheduler) JobLeft(simJob *sim.Job) {
	j, _ := simJob.Requests()[0].Tag.(*job)
	if j == nil || j.left {
		return
	}
	if j.phase == pending {
		s.leaveCohort(j)
		s.entries.hasLeft = true
	}
	j.left = true
	j.failed = j.failed || j.request.Finished() < j.request.Count()
	if !j.interrupted {
		s.report(ending, j)
	}
}
