package fair

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
)

// A Scheduler is the Fair Scheduler in one run. It only passes the engine's calls on to the rules and the caches.
type Scheduler struct {
	sim.BaseScheduler
	builtin.AllowsSeries
	runContext

	orders     heartbeat.Orders
	tree       queueTree
	shares     shares
	steady     steadyShares
	masters    masterLimit
	holds      holds
	delays     delays
	claims     claims
	assigner   assigner
	admission  admission
	heartbeats heartbeats
	causes     causes
	caches     caches
}

var (
	_ sim.JobForgetter         = (*Scheduler)(nil)
	_ sim.RestartSorter        = (*Scheduler)(nil)
	_ sim.HeadroomReporter     = (*Scheduler)(nil)
	_ sim.WaitGroupMerger      = (*Scheduler)(nil)
	_ reservation.PlanFollower = (*Scheduler)(nil)
)

// A runContext is what every part of the scheduler reads.
type runContext struct {
	calc     calculator
	suspends bool // preemption suspends containers
	hasGangs bool // some request so far was a gang
	busy     bool // something has changed in this step, so the next one will not repeat it
	engine   builtin.Engine
	options  Options

	// Only under quirks.
	tables   *hashorder.Tables
	creation hashorder.Creation
}

// New returns a scheduler for one run.
func New(options Options) (sim.Scheduler, error) {
	orders, err := options.Build()
	s := &Scheduler{runContext: runContext{options: options}, orders: orders}
	return sim.Wrappable(s), cmp.Or(err, checkRules(options.Placement))
}

// Rules says that node labels have no effect.
func (*Scheduler) Rules() simapi.Rules {
	return simapi.Rules{OffersNodes: true, IgnoreLabels: true, SetsGuarantees: true, Resumes: true}
}

// QueueKeys names the settings of a queue that the scheduler reads, and those of the plans that it follows.
func (s *Scheduler) QueueKeys() []string {
	return append(append(reservation.QueueKeys(), s.orders.QueueKeys()...),
		"capacity", "max_capacity", "max_running", "master_limit", "policy", "min_share", "parent", "child_max_capacity")
}

// ForgetsJobs lets the engine reuse their memory.
func (s *Scheduler) ForgetsJobs() bool { return !s.orders.MayKeepJobs() }

// Start reads the queues' settings, and warns of the usual traps.
func (s *Scheduler) Start(e *sim.Engine) error {
	s.engine, s.calc, s.suspends = builtin.Of(e), calculator{types: e.Cluster().Types}, e.Action().Suspends()
	s.tree = queueTree{runContext: &s.runContext, orders: s.orders}
	if err := s.tree.declare(e.Root()); err != nil {
		return err
	}
	if s.options.Quirks {
		s.tables, s.creation = hashorder.NewTables(s.engine), hashorder.FairCreation(e.Root())
	}
	s.connect()
	s.tree.warnOfTraps()
	return nil
}

// connect gives each part the others that it uses.
func (s *Scheduler) connect() {
	ctx, root, c := &s.runContext, s.tree.root, &s.caches
	guard := heartbeat.NewGuard(s.engine.Engine, s.options.GuardOptions)
	s.shares = shares{runContext: ctx, version: 1}
	s.steady = steadyShares{runContext: ctx, tree: &s.tree}
	s.masters = masterLimit{runContext: ctx, root: root, shares: &s.shares}
	s.delays = delays{runContext: ctx, asks: heartbeat.Asks{KeepStale: s.options.StaleRequests}}
	s.claims = claims{runContext: ctx, shares: &s.shares}
	s.holds = newHolds(ctx, &s.shares, &s.claims, &c.sizes)
	s.assigner = assigner{
		runContext: ctx, masters: &s.masters, delays: &s.delays, holds: &s.holds,
		guard: guard, resumer: heartbeat.NewResumer(s.engine.Engine),
	}
	s.caches = caches{
		runContext: ctx, tree: &s.tree, shares: &s.shares, holds: &s.holds, masters: &s.masters, resized: true,
		sizes:     newSizeCache(ctx),
		waitlists: waitlistCache{calc: &ctx.calc, root: root},
		orders:    newChosenOrders(s.orders),
		bounds:    boundCache{runContext: ctx, shares: &s.shares, holds: &s.holds, delays: &s.delays, sizes: &c.sizes},
		nodes:     newNodeCache(ctx, &c.sizes, &s.holds, &s.claims),
	}
	s.admission = newAdmission(ctx, c)
	s.causes = causes{
		runContext: ctx, admission: &s.admission, masters: &s.masters, delays: &s.delays, guard: guard,
		grantLimit: grantLimitOf(&s.options),
	}
	offers := &offers{runContext: ctx, root: root, assigner: &s.assigner, masters: &s.masters, caches: c}
	s.heartbeats = heartbeats{
		runContext: ctx, root: root, offers: offers, assigner: &s.assigner, masters: &s.masters, claims: &s.claims,
		causes: &s.causes, caches: c,
		anywhere: anywhere{runContext: ctx, offers: offers, assigner: &s.assigner, masters: &s.masters, guard: guard},
	}
}

// Schedule is one round of heartbeats.
func (s *Scheduler) Schedule() {
	s.caches.beginRound()
	s.steady.publish()
	s.delays.beginRound()
	s.causes.beginRound()
	s.heartbeats.round()
	s.delays.asks.Refresh()
}

// Wake asks for the next step unless this one was quiet, and else for the first in which a wait for locality or the
// guard's patience ends.
func (s *Scheduler) Wake() cluster.Time {
	s.caches.refresh()
	if (s.busy || s.caches.orders.pending) && s.tree.root.waitlist.size+s.holds.count+s.claims.count > 0 {
		return s.engine.Now()
	}
	return min(s.assigner.guard.Wake(), s.delays.nextRelaxation())
}

// Skipped counts the offers of the steps that were left out.
func (s *Scheduler) Skipped(steps int) {
	if !s.busy {
		s.delays.counters.Skip(steps)
	}
}

// Route finds a job's leaf by the placement rules, and makes it if need be.
func (s *Scheduler) Route(j *sim.Job) (leaf *sim.Queue, refusal string) {
	return router{&s.tree}.route(j)
}

// Refuse rejects a job that its leaf's maximum would never let start.
func (s *Scheduler) Refuse(j *sim.Job) string {
	leaf := QueueOf(j.Queue())
	if !leaf.maxSetting.isSet() {
		return ""
	}
	s.caches.refresh()
	return leaf.refuse(j, &s.calc)
}

// Headroom returns what the ResourceManager would tell a job's master that it can still get.
func (s *Scheduler) Headroom(j *sim.Job) cluster.Resources {
	s.caches.refresh()
	return s.shares.headroom(JobOf(j).leaf, s.tree.root)
}

// WaitGroup tells apart the requests that may wait for different reasons.
func (s *Scheduler) WaitGroup(r *sim.Request) any { return s.causes.groupOf(r) }

// MergedWaitGroup joins the sizes of a group.
func (s *Scheduler) MergedWaitGroup(r *sim.Request) any { return s.causes.mergedGroupOf(r) }

// Limit names the limit that stops a request.
func (s *Scheduler) Limit(r *sim.Request) *sim.Reason {
	s.caches.refresh()
	return s.causes.limit(r)
}

// Passed tells why a request did not get the room that there is.
func (s *Scheduler) Passed(r *sim.Request) *sim.Reason { return s.causes.passed(r) }
