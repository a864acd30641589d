// Package reservation is YARN's reservation system: a plan for each reservable queue, admission through a
// [sim.Planner], a replanner for lost nodes, and a follower that turns the plan into queues and entitlements.
package reservation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// Options are the keys that stand beside the name of every planner.
type Options struct {
	Step    cluster.Time  `doc:"requests are decided, placed and followed at multiples of this (default: the scenario's step)"`
	Refused string        `default:"best-effort" oneof:"best-effort,reject" doc:"what becomes of a job whose reservation is refused"`
	Margin  *cluster.Time `doc:"what a request derived from a job adds to each task's estimate (default: the time that preemption may need to win room back)"`
}

// A Config is what a [System] is made of.
type Config struct {
	Options
	Planner      sim.Planner
	PlannerName  string
	Reservations []workload.Reservation // those that stand alone, as in workload.reservations

	// What the run's start can check and warn of: the jobs in workload.jobs, and whether any job at all has a
	// reservation.
	Jobs        []workload.Job
	JobsReserve bool
}

// A System is the [sim.Gate] of one run (Hadoop: AbstractReservationSystem).
type System struct {
	sim.Base
	cfg       Config
	engine    builtin.Engine
	scheduler PlanFollower // nil if the run's is none
	recorder  Recorder
	admission admission
	promises  *promises    // nil unless the preemption policy is a [Keeper]
	margin    cluster.Time // added to each task of a derived request, where promises do not say

	queues  []*planQueue
	byQueue map[*sim.Queue]*planQueue
	leaves  map[*sim.Queue]*leaf // of live reservations
	byID    map[string]*booking  // those that stand alone

	// The requests that are not decided yet, each in order of submission.
	alone, ofJobs []*booking

	horizon      cluster.Time
	lastActivity cluster.Time
	nodesChanged bool
}

// New returns the reservation system for one run.
func New(cfg Config) *System {
	return &System{cfg: cfg, byQueue: map[*sim.Queue]*planQueue{}, leaves: map[*sim.Queue]*leaf{},
		byID: map[string]*booking{}}
}

var _ sim.JobForgetter = (*System)(nil)

// ForgetsJobs lets the engine reuse the memory of those without a reservation.
func (*System) ForgetsJobs() bool { return true }

// Receive keeps a job that has a reservation, and sends any other job of a reservable queue to that queue's default
// leaf.
func (s *System) Receive(j *sim.Job) (keep bool) {
	switch r := j.Reservation(); {
	case r == nil:
		q := s.byQueue[j.Queue()]
		if q != nil {
			s.engine.Enter(j, q.bestEffort)
		}
		return q != nil
	case s.scheduler == nil:
		return false
	case r.Use != "":
		s.join(j, r.Use)
	default:
		s.ofJobs = append(s.ofJobs, s.bookingOf(j))
	}
	return true
}

// join has a job wait for a reservation that stands alone.
func (s *System) join(j *sim.Job, id string) {
	b := s.byID[id]
	if b == nil {
		s.engine.Reject(j, fmt.Sprintf("it uses reservation %q, which is not in workload.reservations", id))
		return
	}
	b.waiting = append(b.waiting, j)
	switch {
	case b.State == Undecided:
	case b.State != Accepted:
		s.turnAway(b, fmt.Sprintf("its reservation was %s: %s", b.State, b.Reason))
	case b.Period == 0 && s.engine.Now().Up(s.cfg.Step) >= b.Deadline:
		s.turnAway(b, fmt.Sprintf("its reservation has ended, at %v", b.Deadline))
	default:
		s.await(b, j)
		b.queue.agenda.schedule(b, s.engine.Now())
	}
}

// await notes that a job will enter an accepted reservation.
func (s *System) await(b *booking, j *sim.Job) {
	shift := b.shift(b.firstEndingAfter(s.engine.Now().Up(s.cfg.Step)))
	b.queue.jobs++
	b.Jobs = append(b.Jobs, j.Number())
	s.horizon = max(s.horizon, b.Arrival+shift)
	s.recorder.Reserved(j.Number(), cmp.Or(j.Deadline(), b.Deadline+shift))
}

// turnAway lets the jobs that wait for a reservation go on without it, or rejects them.
func (s *System) turnAway(b *booking, reason string) {
	for _, j := range b.waiting {
		switch q := s.byQueue[j.Queue()]; {
		case s.cfg.Refused == "reject":
			s.engine.Reject(j, reason)
		case q != nil:
			s.engine.Enter(j, q.bestEffort)
		default:
			s.engine.Enter(j, j.Queue())
		}
	}
	b.waiting = nil
}

// Step decides the requests that are due, and has each queue follow its plan. Between plan steps it only lets a queue
// that has had no job catch up.
func (s *System) Step() {
	now := s.engine.Now()
	planStep := now.Down(s.cfg.Step)
	if now == planStep {
		s.admit(now)
	}
	for _, q := range s.queues {
		s.replan(q, planStep)
		s.follow(q, planStep)
	}
	if s.promises != nil {
		s.promises.keep()
	}
}

func (s *System) admit(now cluster.Time) {
	if s.nodesChanged || s.nextSubmit() <= now {
		for _, q := range s.queues {
			q.setCapacity(s.scheduler.PlanCapacity(q.queue), now)
		}
		s.nodesChanged = false
	}
	for s.nextSubmit() <= now {
		first := &s.ofJobs
		if len(s.alone) > 0 && s.alone[0].Submit == s.nextSubmit() {
			first = &s.alone
		}
		b := (*first)[0]
		(*first)[0], *first = nil, (*first)[1:]
		s.decide(b, now)
	}
}

func (s *System) nextSubmit() cluster.Time {
	next := cluster.Never
	for _, requests := range [...][]*booking{s.alone, s.ofJobs} {
		if len(requests) > 0 {
			next = min(next, requests[0].Submit)
		}
	}
	return next
}

func (s *System) decide(b *booking, now cluster.Time) {
	refusal, err := b.flaw, error(nil)
	if q := b.queue; refusal == "" {
		refusal, err = s.admission.decide(q.plan, b, now, s.engine.MaxAllocation().Min(q.queue.MaxAllocation()))
	}
	if err != nil {
		s.engine.Abort(err)
	}
	if refusal != "" {
		b.State, b.Reason = Refused, refusal
		s.turnAway(b, "its reservation was refused: "+refusal)
		s.recorder.Reservation(&b.Record)
		return
	}
	s.horizon = max(s.horizon, b.Deadline)
	for _, j := range b.waiting {
		s.await(b, j)
	}
	b.queue.agenda.schedule(b, b.Arrival)
}

// Wake asks for the next step at which a request is decided, a plan is overfull, an entitlement that matters
// changes, or room may be taken for one.
func (s *System) Wake() cluster.Time {
	if s.promises != nil {
		entitled := slices.ContainsFunc(s.queues, func(q *planQueue) bool { return !q.entitled.IsZero() })
		return min(s.nextPlanStep(), s.promises.wake(entitled))
	}
	return s.nextPlanStep()
}

func (s *System) nextPlanStep() cluster.Time {
	wake := s.nextSubmit()
	if s.nodesChanged && len(s.queues) > 0 {
		wake = s.engine.Now()
	}
	for _, q := range s.queues {
		wake = min(wake, q.overfullAt)
		// Once nothing has happened in two whole cycles of the periodic reservations, nothing will in a third.
		if due := q.agenda.nextDue(); q.jobs > 0 &&
			(q.inLeaves > 0 || due <= max(s.horizon, s.lastActivity)+2*q.maxPeriod) {
			wake = min(wake, due)
		}
	}
	if wake >= cluster.Never {
		return cluster.Never
	}
	return max(wake, s.engine.Now()+1).Up(s.cfg.Step)
}

// Horizon keeps the run going until the last request is decided and the last accepted deadline has come.
func (s *System) Horizon() cluster.Time { return s.horizon }

// NodeUp has the plans' capacities looked at again.
func (s *System) NodeUp(*sim.Node) { s.nodesChanged, s.lastActivity = true, s.engine.Now() }

// NodeDown does the same.
func (s *System) NodeDown(n *sim.Node) { s.NodeUp(n) }

// Close records the reservations that are still open at the end of the run.
func (s *System) Close() error {
	if s.recorder == nil { // the run never started
		return nil
	}
	var open []*booking
	for _, q := range s.queues {
		open = slices.AppendSeq(open, q.agenda.all())
	}
	slices.SortStableFunc(open, func(a, b *booking) int { return cmp.Compare(a.Deadline, b.Deadline) })
	for _, b := range slices.Concat(open, s.alone, s.ofJobs) {
		s.recorder.Reservation(&b.Record)
	}
	return nil
}
