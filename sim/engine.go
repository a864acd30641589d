// Package sim advances simulated time. It owns the facts of a run (nodes, queues, jobs, requests, containers), lets
// policies decide at each plan step, checks what they decide, and tells a [Recorder] what happened.
//
// Jobs arrive and containers end at their exact times. A step runs, in order: node changes, container ends, arrivals,
// the [Gate], each [Preemption], the [Scheduler], opportunistic containers, and the first requests of new masters.
// Steps in which nothing can change are skipped. A run belongs to one goroutine and does no I/O; equal inputs give
// equal results.
//
// To write a policy, start at [Scheduler], [Placer], [Preemption], [Planner] or [Estimator]. A policy reads the
// [Engine] and its views ([Job], [Request], [Container], [Node], [Queue]), and decides with [Engine.Fill],
// [Engine.Grant], [Engine.Hold] and [Engine.Preempt]. [Run], [Config] and [Recorder] are for a program that assembles a
// run without a scenario.
package sim

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/internal/stream"
	"github.com/planstep/planstep/workload"
)

// A Config is everything that a run needs. Its policies serve one run only.
type Config struct {
	Cluster *cluster.Cluster
	Queues  cluster.Queue // the root
	Jobs    workload.Source
	Groups  map[string][]string // by user; see [Engine.Groups]

	// Typical returns, from their start, jobs like those of the run, for a placer that needs to know them. It may be nil.
	Typical func() workload.Source

	Dependencies workload.Dependencies // of Jobs; nil if none comes after another
	Executors    bool                  // some of Jobs have them, so that the tables need their columns

	Step             cluster.Time
	Epoch            cluster.Time // when the run starts, from 1970, if its trace has dates
	Until            cluster.Time // nothing happens from then on; 0 is never
	StallLimit       cluster.Time // how long a run may go on without progress
	Seed             uint64
	PerfectEstimates bool
	Execution        Execution
	Replicas         int // nodes to draw as the places of each map that states none

	// UsageHalfLife has past usage kept, which halves in that time; at 0 it never fades.
	UsageHalfLife *cluster.Time

	Scheduler   Scheduler
	Placer      Placer // nil under a scheduler that offers nodes in turn; Place is then first fit
	Preemptions []Preemption
	Action      Action
	Gate        Gate      // may be nil
	Estimator   Estimator // nil predicts the estimate
	Correction  Correction

	PlacerChosen bool // the placer is no mere default, so the run tells if it is never asked

	Recorder Recorder
	Progress func(now cluster.Time, jobsEnded int) // called now and then; may be nil

	EveryStep bool // skip no step, and judge each group of waiting jobs on its own: slow, and meant for tests
	Screen    bool // run nothing, and record only the jobs that would be rejected
}

// A Result is what a run has to say beside its records.
type Result struct {
	End      cluster.Time
	Steps    int // that were not skipped
	Enforced []string
	Stopped  string // why the run ended with jobs left, if it did
	Warnings []string
	Figures  map[string]float64 // the policies' own
}

// An Engine is a run in progress, as its policies see it.
type Engine struct {
	ctx      context.Context
	cfg      Config
	rules    simapi.Rules
	types    cluster.Types
	policies []Policy
	deciding Policy // whose turn it is; nil outside a decision

	now       cluster.Time
	lastStep  cluster.Time // the latest step that was run, or told as skipped
	nextStep  cluster.Time
	needsStep bool // something has changed that the scheduler has yet to see, such as a job that a policy ended
	steps     int
	order     int64 // counts grants and holds

	// What there is.
	fleet      fleet
	room       freeRoom
	queues     queueTree
	shapes     shapeTable
	jobs       jobList
	containers containerTable
	newHolds   []Hold // allocated, and not yet used

	// What is to come.
	upcoming       *workload.Job // the next of the source, or nil
	received       int           // jobs taken from the source
	dependencies   dependencyTable
	timers         timerQueue
	executorEvents executorEventQueue
	deferred       deferredWork

	// The model's parts.
	sizer         sizer
	placement     placement
	locality      localityTables
	execution     executionState
	estimation    estimation
	opportunistic opportunisticScheduler

	// What is observed.
	waits     waitLedger
	pastUsage *usageBooks // nil unless it is kept
	stall     stallWatch
	records   recordBuffers
	warnings  warnings
}

// Run simulates a workload to its end. A decision that breaks a rule ends it with a [*DecisionError].
func Run(ctx context.Context, cfg Config) (result Result, err error) {
	if cfg.Step <= 0 || cfg.StallLimit <= 0 || cfg.Cluster == nil || cfg.Jobs == nil || cfg.Scheduler == nil ||
		cfg.Recorder == nil {
		return result, errors.New("sim: a run needs a step, a stall limit, a cluster, jobs, a scheduler and a recorder")
	}
	if cfg.Until == 0 {
		cfg.Until = cluster.Never
	}
	e := newEngine(ctx, cfg)
	defer e.closePolicies(&err)
	defer e.recoverInto(&err)
	if err := e.start(); err != nil {
		return result, err
	}
	if cfg.Screen {
		err = e.screen()
	} else {
		result.Stopped, err = e.loop()
	}
	if err != nil {
		return result, err
	}
	result.End, result.Steps = e.now, e.steps
	result.Figures = map[string]float64{}
	for _, p := range e.policies {
		maps.Copy(result.Figures, p.Figures())
	}
	e.placement.warnOfIdlePlacer()
	e.estimation.warnOfIdleEstimator()
	result.Enforced, result.Warnings = e.fleet.enforcedNames(), e.warnings.texts() // with what the policies have said last
	return result, nil
}

func newEngine(ctx context.Context, cfg Config) *Engine {
	e := &Engine{ctx: ctx, cfg: cfg, types: cfg.Cluster.Types, rules: cfg.Scheduler.Rules(), lastStep: -cfg.Step}
	e.fleet.engine, e.room.engine, e.queues.engine, e.shapes.engine, e.sizer.engine = e, e, e, e, e
	e.dependencies.engine, e.timers.engine, e.placement.engine, e.execution.engine = e, e, e, e
	e.estimation.engine, e.opportunistic.engine, e.waits.engine, e.stall.engine = e, e, e, e
	e.shapes.byKey, e.shapes.families = map[shapeKey]*shape{}, map[shapeKey]*family{}
	e.waits.classByKey, e.waits.treeByKey = map[classKey]*waitClass{}, map[treeKey]*sizeTree{}
	e.dependencies.awaited, e.dependencies.dependents = map[string]*predecessors{}, map[*dependent]bool{}
	e.warnings.byFormat = map[string]int{}
	return e
}

func (e *Engine) start() error {
	e.fleet.build()
	e.room.start()
	e.execution.start()
	if err := e.queues.build(); err != nil {
		return err
	}
	e.policies = []Policy{e.cfg.Scheduler}
	if e.cfg.Placer != nil {
		e.policies = append(e.policies, e.cfg.Placer)
	}
	for _, p := range e.cfg.Preemptions {
		e.policies = append(e.policies, p)
	}
	if e.cfg.Gate != nil {
		e.policies = append(e.policies, e.cfg.Gate)
	}
	if e.cfg.Estimator != nil {
		e.policies = append(e.policies, e.cfg.Estimator)
	}
	if e.cfg.UsageHalfLife != nil {
		e.pastUsage = newUsageBooks(e)
		e.policies = append(e.policies, e.pastUsage)
	}
	for _, p := range e.policies {
		if err := p.Start(e); err != nil {
			return fault.From(err)
		}
	}
	e.jobs.reuses = !slices.ContainsFunc(e.policies, remembersJobs)
	e.containers.keepsSeries = e.cfg.allowsSeries()
	e.readJob()
	return nil
}

func (e *Engine) closePolicies(err *error) {
	for _, p := range e.policies {
		if closer, ok := p.(io.Closer); ok {
			*err = cmp.Or(*err, closer.Close())
		}
	}
}

// lastInstant keeps sums of times far from overflow.
const lastInstant = 1 << 56

func (e *Engine) loop() (stopped string, err error) {
	const pollEvery = 256
	for instants := 0; ; instants++ {
		if instants%pollEvery == 0 {
			if err := e.poll(); err != nil {
				return "", err
			}
		}
		e.runInstant()
		if e.jobs.live == 0 && e.upcoming == nil && len(e.dependencies.dependents) == 0 && e.now >= e.horizon() {
			break
		}
		next := e.nextInstant()
		stopped = e.stall.check(next)
		if stopped != "" {
			break
		}
		if next >= e.cfg.Until {
			e.now, stopped = e.cfg.Until, CutOffByUntil
			break
		}
		if next > lastInstant {
			return "", fault.New("the run passes two million years of simulated time; shorten the workload or set until")
		}
		e.now = next
	}
	return stopped, e.close(stopped)
}

// close ends the run, and with it every job that is live or still to come.
func (e *Engine) close(stopped string) error {
	for e.jobs.first != nil {
		j, reason := e.jobs.first, stopped
		if e.now != e.cfg.Until {
			reason = j.describeStuck(stopped)
		}
		if j.phase == entered {
			j.endAttempt(Unfinished)
		}
		e.retire(j, JobUnfinished, reason)
	}
	e.jobs.reuses = false // no step is left to ready them, so they would pile up
	e.dependencies.close()
	for ; e.upcoming != nil && e.ctx.Err() == nil; e.readJob() {
		e.retire(e.newJob(e.upcoming), JobUnfinished, SubmittedAfterUntil)
	}
	for _, n := range e.fleet.nodes {
		if n.up {
			n.record()
		}
	}
	e.queues.reportUsage()
	return context.Cause(e.ctx)
}

func (e *Engine) poll() error {
	if e.cfg.Progress != nil {
		e.cfg.Progress(e.now, e.jobs.arrived-e.jobs.live)
	}
	return context.Cause(e.ctx)
}

func (e *Engine) horizon() cluster.Time {
	if e.cfg.Gate == nil {
		return 0
	}
	return e.cfg.Gate.Horizon()
}

func (e *Engine) nextInstant() cluster.Time {
	next := min(e.nextStep, e.containers.ends.next(), e.timers.next(), e.fleet.events.next(), e.dependencies.releases.next())
	next = min(next, e.executorEvents.next())
	if e.upcoming != nil {
		next = min(next, e.upcoming.Submit)
	}
	if horizon := e.horizon(); horizon > e.now {
		next = min(next, horizon)
	}
	return next
}

// Now returns the simulated time.
func (e *Engine) Now() cluster.Time { return e.now }

// Step returns the plan step.
func (e *Engine) Step() cluster.Time { return e.cfg.Step }

// Cluster returns the resource types and the configured bounds. Do not change it.
func (e *Engine) Cluster() *cluster.Cluster { return e.cfg.Cluster }

// HasPlacer reports whether a placer picks the nodes. If none does, the scheduler offers them in turn.
func (e *Engine) HasPlacer() bool { return e.cfg.Placer != nil }

// Rand returns the random stream of a named component under the run's seed.
func (e *Engine) Rand(component string) *rand.Rand { return stream.Of(e.cfg.Seed, component).Rand() }
