package capacity

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
)

// A Scheduler serves one run. It passes what the engine tells and asks to the part that is concerned.
type Scheduler struct {
	sim.BaseScheduler
	builtin.AllowsSeries
	tree       tree
	lifecycle  lifecycle
	heartbeats heartbeats
	causes     causes
	usedHold   bool // the next grant is that of a hold
}

var (
	_ sim.JobForgetter         = (*Scheduler)(nil)
	_ sim.HeadroomReporter     = (*Scheduler)(nil)
	_ sim.RestartSorter        = (*Scheduler)(nil)
	_ sim.WaitGroupMerger      = (*Scheduler)(nil)
	_ reservation.PlanFollower = (*Scheduler)(nil)
)

// New returns a scheduler.
func New(options Options) (_ sim.Scheduler, err error) {
	s := &Scheduler{tree: newTree(options)}
	s.tree.orders, err = buildOrders(options.OrderOptions, keysFrom("scheduler."))
	return sim.Wrappable(s), err
}

// Rules has the memory calculator enforce memory alone.
func (s *Scheduler) Rules() simapi.Rules {
	rules := simapi.Rules{OffersNodes: true, RoundToMinimum: true, SetsGuarantees: true, Resumes: true}
	if !s.tree.calc.Dominant {
		rules.Enforced, rules.OneVcore = []string{"memory"}, true
	}
	return rules
}

// ForgetsJobs lets the engine reuse their memory.
func (s *Scheduler) ForgetsJobs() bool { return !s.tree.showsJobs }

// Start mirrors the queues, checks them, and warns of traps.
func (s *Scheduler) Start(e *sim.Engine) error {
	t := &s.tree
	t.build(builtin.Of(e))
	s.lifecycle = lifecycle{t, heartbeat.NewRunning(t.UserLimits)}
	s.lifecycle.running.Setting = func(q *sim.Queue, key string) string { return queueOf(q).Setting(key) }
	if t.Quirks {
		s.lifecycle.running.TieAsHadoop(hashorder.Creation{})
	}
	s.causes = causes{tree: t, running: s.lifecycle.running, steps: &s.heartbeats.quiet}
	s.heartbeats.start(t, &s.causes)
	if err := checkSettings(t); err != nil {
		return err
	}
	if err := checkMappings(t); err != nil {
		return err
	}
	warnOfTraps(t)
	return nil
}

// NodeUp shares the cluster out anew.
func (s *Scheduler) NodeUp(n *sim.Node) {
	s.heartbeats.loop.Awake.Add(n)
	s.tree.tables.NodeUp(n)
	s.tree.nodesChanged()
}

// NodeDown shares the cluster out anew.
func (s *Scheduler) NodeDown(n *sim.Node) {
	s.tree.tables.NodeDown(n)
	s.tree.nodesChanged()
}

// SortRestarts goes by submission, or under quirks as Hadoop's tables do.
func (s *Scheduler) SortRestarts(jobs []*sim.Job) { s.tree.tables.SortRestarts(jobs, true) }

// Route applies the queue mappings, and makes queues on demand.
func (s *Scheduler) Route(j *sim.Job) (*sim.Queue, string) { return route(&s.tree, j) }

// Refuse rejects a job whose queue is stopped or full, or may not use the job's labels.
func (s *Scheduler) Refuse(j *sim.Job) string {
	s.tree.refreshFor(queueOf(j.Queue()))
	return refusal(j, queueOf(j.Queue()))
}

// JobEntered makes a job non-runnable, or has it wait for admission.
func (s *Scheduler) JobEntered(j *sim.Job) {
	s.tree.refreshFor(queueOf(j.Queue()))
	if j.Attempt() == 0 {
		s.tree.takeCalls()
	}
	a := newApp(j)
	s.heartbeats.noteSizes(a)
	s.lifecycle.enter(a)
}

// JobLeft lets others run, and admits others, in a job's place.
func (s *Scheduler) JobLeft(j *sim.Job) {
	a := appOf(j)
	s.tree.refreshFor(a.leaf)
	s.lifecycle.exit(a)
}

// JobMoved takes a job's accounts to its new leaf.
func (s *Scheduler) JobMoved(j *sim.Job, _ *sim.Queue) {
	s.tree.refresh()
	s.lifecycle.move(appOf(j), queueOf(j.Queue()))
}

// Asked books a change of a request's count.
func (s *Scheduler) Asked(source *sim.Request, n int) {
	s.tree.changes++
	r := requestOf(source)
	r.countChanged(n)
	if n > 0 && !r.IsMaster() {
		r.app.call()
	}
	r.app.chosenKeyIsDue()
	if n < 0 {
		s.tree.guard.Forget(source)
	} else if r.app.leaf.order.bySize && !r.IsMaster() {
		r.app.fairKeyIsDue()
	}
}

// Started books a grant.
func (s *Scheduler) Started(c *sim.Container) {
	s.tree.changes++
	r := requestOf(c.Request())
	r.grants.add(c)
	r.app.shareOn(c.Node()).charge(r.app.user, &r.size, c.Count())
	r.countChanged(-c.Count())
	s.tree.tables.Started(c, &r.app.containers)
	if !s.usedHold {
		r.app.useChanged(c.Node())
	}
	s.usedHold = false
	r.app.call()
	r.app.chosenKeyIsDue()
	if r.prefers && r.app.leaf.order.bySize {
		s.heartbeats.dueAfterStep = append(s.heartbeats.dueAfterStep, r.app)
	}
}

// Ended books a release.
func (s *Scheduler) Ended(c *sim.Container, outcome sim.Outcome) {
	if len(s.tree.deferred) > 0 {
		s.tree.passDownDeferred()
	}
	s.tree.changes++
	r := requestOf(c.Request())
	s.tree.tables.Ended(c, &r.app.containers)
	r.app.fairKeyIsDue()
	if s.tree.suspended == 0 {
		r.app.shareOn(c.Node()).charge(r.app.user, &r.size, -c.Count())
		s.heartbeats.loop.Awake.Add(c.Node())
	} else {
		r.chargeContainers(c, -1)
		s.heartbeats.turn.resumer.Forget(c)
		s.heartbeats.nodeChanged(c.Node())
	}
	r.app.ended(c, outcome)
	s.causes.roomFreed(c.Node())
}

// Resized books a suspension or a resumption.
func (s *Scheduler) Resized(c *sim.Container, change cluster.Resources) {
	s.tree.changes++
	r := requestOf(c.Request())
	r.chargeResize(c, change)
	r.app.followUse(r.app.shareOn(c.Node()))
	r.app.fairKeyIsDue()
	s.heartbeats.nodeChanged(c.Node())
	s.causes.roomFreed(c.Node())
}

// Held books a hold.
func (s *Scheduler) Held(h *sim.Hold) {
	a := appOf(h.Request().Job())
	s.holdChanged(h, 1)
	s.tree.tables.Held(h, &a.containers)
	a.useChanged(h.Node())
	a.fairKeyIsDue()
}

// Dropped books the end of a hold. In Hadoop one that becomes a container does not move its job in a fair order.
func (s *Scheduler) Dropped(h *sim.Hold, used bool) {
	a := appOf(h.Request().Job())
	s.holdChanged(h, -1)
	s.tree.tables.Dropped(h)
	s.usedHold = used
	if !used {
		a.useChanged(h.Node())
	}
	if !used || !s.tree.Quirks {
		a.fairKeyIsDue()
	}
}

func (s *Scheduler) holdChanged(h *sim.Hold, n int) {
	s.tree.changes++
	r := requestOf(h.Request())
	r.chargeHold(h, n)
	r.app.regroup()
	s.heartbeats.turn.holds.resetRenewals(r)
	s.heartbeats.nodeChanged(h.Node())
}

// Schedule gives each node its heartbeat or, under a placer, has turns until nobody gets anything.
func (s *Scheduler) Schedule() { s.heartbeats.step() }

// Wake asks for the next step that could do something new.
func (s *Scheduler) Wake() cluster.Time { return min(s.heartbeats.quiet.wake, s.tree.upkeep.wake()) }

// Skipped makes up for steps that were left out.
func (s *Scheduler) Skipped(steps int) { s.heartbeats.quiet.skip(steps) }

// WaitGroup tells jobs apart by leaf and state, and by user where that matters.
func (s *Scheduler) WaitGroup(r *sim.Request) any { return s.causes.group(requestOf(r)) }

// MergedWaitGroup joins sizes, the groups of users who are far from their limit, and those of non-runnable jobs.
func (s *Scheduler) MergedWaitGroup(r *sim.Request) any { return s.causes.mergedGroup(requestOf(r)) }

// Limit returns the limit that stops a request in every partition that it may use.
func (s *Scheduler) Limit(r *sim.Request) *sim.Reason { return s.causes.limit(requestOf(r)) }

// Passed tells why the latest step left a request waiting beside free room.
func (s *Scheduler) Passed(r *sim.Request) *sim.Reason { return s.causes.passed(requestOf(r)) }

// Headroom returns what the ResourceManager would tell a job's master.
func (s *Scheduler) Headroom(j *sim.Job) cluster.Resources {
	a := appOf(j)
	s.tree.refreshFor(a.leaf)
	return a.headroom()
}
