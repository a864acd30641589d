package slots

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// scheduler hands the engine's events to the two pools and to admission.
type scheduler struct {
	sim.BaseScheduler
	options   Options
	orders    heartbeat.Orders
	engine    *sim.Engine
	pools     [2]*pool
	queues    []*queue
	admission *admission

	nodesChanged bool    // since the queues' shares were worked out
	sawKind      [2]bool // some job had a stage of the type
}

var (
	_ sim.JobForgetter     = (*scheduler)(nil)
	_ sim.HeadroomReporter = (*scheduler)(nil)
	_ sim.WaitGroupMerger  = (*scheduler)(nil)
)

// New returns the scheduler for one run.
func New(options Options) (sim.Scheduler, error) {
	orders, err := options.Build()
	return sim.Wrappable(&scheduler{options: options, orders: orders}), err
}

// Rules say that Hadoop 1 has no masters, and that under its own calculator a node's size binds nobody.
func (s *scheduler) Rules() simapi.Rules {
	rules := simapi.Rules{OffersNodes: true, NoMasters: true, NoOpportunistic: true, SlowStart: &s.options.SlowStart}
	if !s.options.dominant() {
		rules.Enforced, rules.Unbounded = []string{}, true
	}
	return rules
}

// QueueKeys names the settings of a queue that the scheduler reads.
func (s *scheduler) QueueKeys() []string {
	return append(s.orders.QueueKeys(),
		"capacity", "max_capacity", "max_running", "min_user_percent", "user_limit_factor", "supports_priority",
		"max_active_tasks", "max_active_tasks_per_user", "accept_factor")
}

// ForgetsJobs lets the engine reuse their memory.
func (s *scheduler) ForgetsJobs() bool { return !s.orders.MayKeepJobs() }

func (s *scheduler) Start(e *sim.Engine) (err error) {
	s.engine = e
	layout := newLayout(e, &s.options)
	s.queues, err = appendLeaves(e, e.Root(), nil)
	if err != nil {
		return err
	}
	for kind := range s.pools {
		s.pools[kind] = newPool(e, &s.options, kind, layout, len(s.queues))
		s.pools[kind].orders.Orders = s.orders
	}
	var declared cluster.Resources
	for _, n := range e.Nodes() {
		declared = declared.Plus(n.Capacity())
		s.showSlots(n)
	}
	s.shareOut(declared)
	s.admission = newAdmission(e, &s.options, s.queues)
	if e.HasPlacer() && s.options.limitsHeartbeats() {
		e.Warn("per_heartbeat and maps_after_off_rack limit heartbeats, " +
			"so they have no effect under a placer other than heartbeat")
	}
	return nil
}

func (s *scheduler) Schedule() {
	s.pools[maps].busy, s.pools[reduces].busy = false, false
	if s.nodesChanged {
		s.nodesChanged = false
		s.shareOut(s.engine.Total())
	}
	s.admission.poll()
	for _, p := range s.pools {
		p.schedule()
	}
}

// shareOut gives each queue its slots, in a cluster with the given total.
func (s *scheduler) shareOut(total cluster.Resources) {
	setFractions(s.engine.Root(), s.engine.Cluster().Types, total, 1, 1)
	for _, q := range s.queues {
		for kind, p := range s.pools {
			p.resize(&q.shares[kind])
		}
	}
}

func (s *scheduler) Wake() cluster.Time {
	m, r := s.pools[maps], s.pools[reduces]
	if (m.busy || r.busy || m.awaitsRenewal() || r.awaitsRenewal()) && (m.hasWork() || r.hasWork()) {
		return s.engine.Now()
	}
	return min(s.admission.nextPoll, m.placing.wake(), r.placing.wake())
}

// Skipped notes that no heartbeat of the latest step ended at its limit, as it would have granted nothing.
func (s *scheduler) Skipped(int) { s.pools[maps].throttled, s.pools[reduces].throttled = false, false }

func (s *scheduler) poolOf(r *sim.Request) *pool {
	if builtin.Of(s.engine).Reduces(r) {
		return s.pools[reduces]
	}
	return s.pools[maps]
}

// showSlots tells the engine what a node has free, so that placers keep to it.
func (s *scheduler) showSlots(n *sim.Node) {
	free := sim.Slots{int32(s.pools[maps].trackers.of(n).free), int32(s.pools[reduces].trackers.of(n).free)}
	s.engine.SetFreeSlots(n, free)
}

func (s *scheduler) NodeUp(n *sim.Node)   { s.setNode(n, true) }
func (s *scheduler) NodeDown(n *sim.Node) { s.setNode(n, false) }

func (s *scheduler) setNode(n *sim.Node, up bool) {
	s.nodesChanged = true
	for _, p := range s.pools {
		p.trackers.setUp(n, up)
		p.orders.changes++
		p.loop.Awake.Add(n)
	}
}

// Refuse rejects a job with a task that may not or cannot run, and one that its queue has no place for.
func (s *scheduler) Refuse(j *sim.Job) string {
	for _, r := range j.Requests() {
		if problem := s.poolOf(r).refuse(r); problem != "" {
			return problem
		}
	}
	return queueOf(j).refuse(j)
}

func (s *scheduler) JobEntered(entered *sim.Job) {
	if s.sawKind == [2]bool{} {
		for _, p := range s.pools {
			p.trackers.meter.slots = gauge{level: p.trackers.total, since: s.engine.Now()}
		}
	}
	j := newJob(entered)
	for i, r := range entered.Requests() {
		p := s.poolOf(r)
		j.initStage(i, p)
		s.sawKind[p.kind] = true
	}
	s.admission.enter(j)
}

func (s *scheduler) JobLeft(left *sim.Job) { s.admission.leave(jobOf(left)) }

func (s *scheduler) Asked(r *sim.Request, _ int) {
	st := stageOf(r)
	st.asked = true
	st.refresh()
	s.noteChange(st.job)
}

// Started books a grant. A task of zero length takes no slot.
func (s *scheduler) Started(c *sim.Container) {
	st := stageOf(c.Request())
	st.pool.busy = true
	st.pool.failed.invalidate()
	s.noteChange(st.job)
	if c.Running() {
		c.Tag = st
		st.pool.occupy(st, c.Node(), c.Count())
		s.showSlots(c.Node())
	}
	if st.ganged || st.Waiting() == 0 {
		st.refresh()
	}
}

func (s *scheduler) Ended(c *sim.Container, _ sim.Outcome) {
	s.noteChange(jobOf(c.Job()))
	if st, occupies := c.Tag.(*stage); occupies {
		st.pool.occupy(st, c.Node(), -c.Count())
		s.showSlots(c.Node())
	}
}

func (s *scheduler) Held(h *sim.Hold)            { s.poolOf(h.Request()).setHold(h.Node(), h) }
func (s *scheduler) Dropped(h *sim.Hold, _ bool) { s.poolOf(h.Request()).setHold(h.Node(), nil) }
