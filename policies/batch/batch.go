package batch

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// Options are those of every batch scheduler.
type Options struct {
	Order      order.Setting[*sim.Job] `default:"arrival" doc:"the order of service: arrival, shortest, smallest-area, wfp3, priority, or a formula whose lowest value comes first"`
	EventOrder string                  `default:"per-step" oneof:"per-step,per-event" doc:"one pass a step, or one for each arrival and completion, as behind the published results of the pyss simulator"`
	MasterOptions
}

// MasterOptions keep masters from filling the cluster.
type MasterOptions struct {
	MaxMasterShare float64 `default:"0.5" min:"0" max:"1" doc:"the most of a partition that masters may use, so that room is left for their tasks; one master may always run, and 1 is no limit"`
}

// BackfillOptions are those of the schedulers that let later jobs fill gaps.
type BackfillOptions struct {
	Options
	BackfillOrder order.Setting[*sim.Job] `doc:"the order in which gaps are offered (default: the same as order)"`
}

// An entry is what the scheduler keeps of a request.
type entry struct {
	request  *sim.Request
	tie      int64        // by job, then by its place in the job
	estimate cluster.Time // the prediction, rounded up to the step; 0 where nothing needs it
	admitted bool         // as a master
	ganged   bool
	latest   *run
	places   [2]place
	booking  *booking  // under conservative
	standing *standing // under preemptive
	queued   bool      // under pick
	key      float64   // under pick, in the latest sort
}

// A method is what tells one batch scheduler from another. In each step it hears of what has happened, and then acts.
type method interface {
	// submit lists an entry, or notes that its count has changed.
	submit(e *entry, perEvent bool)
	// complete follows the end of containers.
	complete(c completion, perEvent bool)
	// overran tells that an expected end has been moved.
	overran()
	// act ends the step. In per-event order, it follows the passes that submit and complete have made.
	act(perEvent bool)
}

// scheduler is what the batch schedulers share: it collects a step's events, and shows them to a method.
type scheduler struct {
	sim.BaseScheduler
	engine        *sim.Engine
	method        method
	order         *Order
	perEvent      bool
	usesEstimates bool // it keeps the runs by expected end
	keepsEnds     bool // it corrects no expected end
	endsInTurn    bool // per-event: even a run that ends on time keeps its allocation until its turn
	tracksNodes   bool // it notes where containers end

	shape       int  // of the latest request, or -1
	mixed       bool // requests have had more than one shape, or strict places
	lists       []*waitlist
	followsUse  bool       // the order of some list does
	moved       []*sim.Job // under such an order, those that have lost containers since the last pass
	jobs        []*sim.Job // to give an order many at once
	entries     pool.Pool[entry]
	masters     masters
	jobLimits   *heartbeat.Running // nil without any
	running     running
	submitted   []*entry
	completions []completion
	endedOn     []sim.Spot        // where, if it tracks nodes
	grants      int               // counts them
	unreleased  cluster.Resources // per-event: room of completions whose turn has not come
	passDue     bool              // a node has changed, or a request was withdrawn
	showsJobs   bool              // to an order that a user wrote, which may keep them
}

// A completion is the end of some of a run's containers.
type completion struct {
	run   *run
	count int
	early bool // per-event: it keeps its allocation until its turn

	firstSpot, endSpot int // its part of endedOn
}

func (s *scheduler) init(options Options, method method, usesEstimates bool) (err error) {
	s.method, s.perEvent, s.masters.share = method, options.EventOrder == "per-event", options.MaxMasterShare
	s.usesEstimates = usesEstimates || s.perEvent
	s.order, err = s.findOrder("order", options.Order)
	return err
}

func (s *scheduler) findBackfillOrder(o BackfillOptions) (*Order, error) {
	if !o.BackfillOrder.IsSet() || o.BackfillOrder == o.Order {
		return s.order, nil
	}
	return s.findOrder("backfill_order", o.BackfillOrder)
}

var _ sim.JobForgetter = (*scheduler)(nil)

// ForgetsJobs lets the engine reuse their memory.
func (s *scheduler) ForgetsJobs() bool { return !s.showsJobs }

// Rules has a job that arrives in per-event order predicted before the ends of its instant are known.
func (s *scheduler) Rules() simapi.Rules { return simapi.Rules{ArrivalsFirst: s.perEvent} }

func (s *scheduler) Start(e *sim.Engine) error {
	s.engine, s.shape = e, -1
	s.masters.groups = make([]masterGroup, len(e.Partitions()))
	s.jobLimits = newJobLimits(e.Root())
	return nil
}

func (s *scheduler) newWaitlist(order *Order) *waitlist {
	list := newWaitlist(s.engine, order, len(s.lists))
	s.lists = append(s.lists, list)
	s.followsUse = s.followsUse || order.FollowsUse
	return list
}

// update brings the lists up to date with a request that has asked or been served.
func (s *scheduler) update(e *entry) {
	for _, list := range s.lists {
		list.update(e)
		if list.order.FollowsUse {
			list.rerank(e.request.Job())
		}
	}
}

// rerank brings the orders that follow use up to date with the step's events.
func (s *scheduler) rerank() {
	for _, list := range s.lists {
		if list.order.FollowsUse && s.passDue {
			list.rerankAll()
		}
		for _, j := range s.moved {
			list.rerank(j)
		}
	}
	s.moved = s.moved[:0]
}

// fill grants a request all that it may have, or one gang where that changes the order.
func (s *scheduler) fill(r *sim.Request) (granted bool) {
	most := s.most(r)
	if s.followsUse {
		most = min(most, r.Gang())
	}
	return s.engine.Fill(r, most) > 0
}

func (s *scheduler) NodeUp(*sim.Node)   { s.passDue = true }
func (s *scheduler) NodeDown(*sim.Node) { s.passDue = true }

func (s *scheduler) JobEntered(j *sim.Job) {
	const stageBits = 17 // enough for workload.MaxStages
	for i, r := range j.Requests() {
		e := s.entries.Take()
		*e = entry{request: r, tie: int64(j.Number())<<stageBits | int64(i), ganged: r.Gang() > 1}
		if s.usesEstimates {
			e.estimate = r.Prediction().Up(s.engine.Step())
		}
		r.Tag = e
		s.mixed = s.mixed || s.shape >= 0 && r.Shape() != s.shape || r.Strict()
		s.shape = r.Shape()
	}
	if s.jobLimits != nil {
		s.countJob(j)
	}
}

func (s *scheduler) JobLeft(j *sim.Job) {
	if master := j.Master(); master != nil && runnable(j) {
		s.masters.leave(master.Tag.(*entry))
	}
	if s.jobLimits != nil {
		s.uncountJob(j)
	}
	for _, r := range j.Requests() {
		s.entries.Give(r.Tag.(*entry))
	}
}

func (s *scheduler) Asked(r *sim.Request, n int) {
	switch e := r.Tag.(*entry); {
	case !runnable(r.Job()):
	case n < 0:
		s.submitted = slices.DeleteFunc(s.submitted, func(other *entry) bool { return other == e })
		s.method.submit(e, false)
		s.passDue = true // what it blocked may start
	case r.IsMaster():
		s.masters.add(e)
	default:
		s.submitted = append(s.submitted, e)
	}
}

func (s *scheduler) Started(c *sim.Container) {
	s.grants++
	if s.usesEstimates || s.perEvent {
		c.Tag = s.running.add(c)
	}
}

func (s *scheduler) Ended(c *sim.Container, _ sim.Outcome) {
	if s.followsUse && (len(s.moved) == 0 || s.moved[len(s.moved)-1] != c.Job()) {
		s.moved = append(s.moved, c.Job())
	}
	run, _ := c.Tag.(*run)
	if len(s.completions) == 0 || s.completions[len(s.completions)-1].run != run {
		s.completions = append(s.completions, completion{run: run, firstSpot: len(s.endedOn)})
	}
	if s.tracksNodes {
		s.endedOn = append(s.endedOn, sim.Spot{Node: c.Node(), Count: c.Count()})
	}
	latest := &s.completions[len(s.completions)-1]
	latest.count += c.Count()
	latest.endSpot = len(s.endedOn)
}

func (s *scheduler) Schedule() {
	if s.followsUse {
		s.rerank()
	}
	if s.masters.waiting > 0 {
		s.submitted = s.masters.admit(s.engine, s.submitted)
	}
	if len(s.submitted) > 1 {
		slices.SortFunc(s.submitted, func(a, b *entry) int { return cmp.Compare(a.tie, b.tie) })
	}
	s.correctEnds(s.engine.Now() - s.engine.Step()) // as the steps that were skipped would have
	if s.perEvent {
		s.replayEvents()
	} else {
		for _, c := range s.completions {
			s.release(c)
			s.method.complete(c, false)
		}
		s.correctEnds(s.engine.Now())
		for _, e := range s.submitted {
			s.method.submit(e, false)
		}
	}
	s.method.act(s.perEvent)
	s.entries.Recycle()
	s.running.runs.Recycle()
	s.submitted, s.completions, s.endedOn = s.submitted[:0], s.completions[:0], s.endedOn[:0]
	s.passDue = false
}

// replayEvents takes a step's events one by one. Containers that were expected to end by now are gone from the start.
// The submissions follow, and then the completions by start; one that came early keeps its allocation until its turn.
func (s *scheduler) replayEvents() {
	slices.SortStableFunc(s.completions, func(a, b completion) int {
		return cmp.Or(cmp.Compare(a.run.start, b.run.start), cmp.Compare(a.run.sequence, b.run.sequence))
	})
	for i, c := range s.completions {
		// This is decided before the corrections, which move the end of a run for the containers that go on.
		s.completions[i].early = c.run.takesRoom && (s.endsInTurn || c.run.end > s.engine.Now())
		if size := c.run.request.Size(); s.completions[i].early {
			s.unreleased.Add(&size, c.count)
		} else {
			s.release(c)
		}
	}
	if !s.endsInTurn {
		s.correctEnds(s.engine.Now())
	}
	for _, e := range s.submitted {
		s.method.submit(e, true)
	}
	for _, c := range s.completions {
		if size := c.run.request.Size(); c.early {
			s.unreleased.Add(&size, -c.count)
			s.release(c)
		}
		s.method.complete(c, true)
	}
}

// correctEnds moves the expected end of each run that was to have ended by a step. That causes no pass.
func (s *scheduler) correctEnds(step cluster.Time) {
	if s.keepsEnds {
		return
	}
	for r := s.running.overdue(step); r != nil; r = s.running.overdue(step) {
		s.running.postpone(r, r.start+r.request.Corrected(step-r.start))
		s.method.overran()
	}
}

func (s *scheduler) release(c completion) {
	if c.run != nil {
		s.running.resize(c.run, -c.count)
	}
}

// most returns how many containers of a request the unreleased room leaves to be granted at most.
func (s *scheduler) most(r *sim.Request) int {
	if !s.perEvent || s.unreleased.IsZero() {
		return math.MaxInt
	}
	return r.CountIn(s.releasedRoom(r))
}

// releasedRoom returns all that is free in a request's partitions, less the unreleased room.
func (s *scheduler) releasedRoom(r *sim.Request) cluster.Resources {
	room := s.unreleased.Times(-1)
	for _, p := range r.Partitions() {
		room = room.Plus(p.Free())
	}
	return room
}

func (s *scheduler) fits(r *sim.Request) bool { return s.engine.HasRoom(r) && s.most(r) >= r.Gang() }

// onlyIdleIn reports whether waiting cannot free room in some partitions. Masters and idle reduces end only once their
// jobs' other tasks have run.
func (s *scheduler) onlyIdleIn(partitions []*sim.Partition) bool {
	return s.unreleased.IsZero() && !slices.ContainsFunc(partitions, (*sim.Partition).Working)
}

// firstWithRoom returns the first node with room for a container at some bounds. It returns nil if there is none, or
// if all free room together is too little for a gang.
func (s *scheduler) firstWithRoom(least *bounds) *sim.Node {
	if least.gang > 1 {
		var free cluster.Resources
		for _, p := range s.engine.Partitions() {
			free = free.Plus(p.Free().Max(cluster.Resources{}))
		}
		if free.Count(&least.need) < least.gang {
			return nil
		}
	}
	return builtin.Of(s.engine).NextWithRoom(&least.need, nil)
}

// hasNews reports whether anything has happened for which a pass is due at the end of the step.
func (s *scheduler) hasNews(perEvent bool) bool {
	return s.passDue || !perEvent && len(s.submitted)+len(s.completions) > 0
}

// overran does nothing, for the methods that keep nothing from one pass to the next.
func (*scheduler) overran() {}
