// Package reclaim takes room back so that a waiting request starts. Hadoop has nothing like it: its policies free
// amounts, and leave it to the heartbeats who gets them.
//
// A policy says which request is owed how many containers, and who may lose containers in which order. A [Reclaimer]
// finds victims that together make room on nodes that the request may use, within the maxima of its queues. It
// preempts them and grants the request in one go, so nobody else can take the room. Where the request could not start,
// nothing is taken.
//
//	debt.go         serving a job, as far as it is owed room
//	reclaim.go      serving one request
//	search.go       which nodes are cleared
//	victimorder.go  the orders in which policies list their lenders
//	picks.go        what each victim gives up, and what that costs its job
//	timers.go       how long a request has been owed
//	rivals.go       the end of jobs' taking from each other in turn
//
// cache_failures.go only saves time.
package reclaim

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

type resources = cluster.Resources

// Rules are the scheduler's, which a grant outside its heartbeats must keep too.
type Rules interface {
	// Allows reports whether a request may have n more containers in a partition, by every limit but the maxima.
	Allows(r *sim.Request, p *sim.Partition, n int) bool
	// BelowMaximum returns what a queue's own maximum leaves in a partition, holds aside, and whether it has one.
	BelowMaximum(q *sim.Queue, p *sim.Partition) (room resources, capped bool)
	// KeepsRoomFrom reports whether the scheduler keeps all free room for another request.
	KeepsRoomFrom(r *sim.Request) bool
	// Granted follows a grant by a Reclaimer.
	Granted(r *sim.Request)
}

// Lenders are the containers that may be taken for a claim.
type Lenders struct {
	// InOrder yields them, the first to be taken first.
	InOrder iter.Seq[*sim.Container]
	// MayLose reports whether a container's job may lose an amount, on top of what is to be lost already.
	MayLose func(c *sim.Container, loss resources, already *Losses) bool
}

// A Claim is room that a request is owed.
type Claim struct {
	Request   *sim.Request
	Partition *sim.Partition
	Lenders
	// Promised tells that a reservation has booked the room. The request is then granted even room that is free, and
	// however often its job has lost it again.
	Promised bool

	takesFreeRoom bool
}

// A Reclaimer serves the claims of one run. Its policy must pass on the engine's calls Ended and JobLeft.
type Reclaimer struct {
	// Spared returns how many containers of a group no claim may take. It may be nil.
	Spared func(*sim.Container) int
	// DryRun, if it is set, is shown the victims, and nothing is taken or granted.
	DryRun func([]sim.Victim)

	engine builtin.Engine
	rules  Rules
	rivals rivals
	search search
}

// New returns one for a run that has started.
func New(e *sim.Engine, rules Rules) *Reclaimer {
	rc := &Reclaimer{engine: builtin.Of(e), rules: rules, rivals: rivals{}}
	rc.search = newSearch(rc)
	return rc
}

// An Outcome is what became of a claim.
type Outcome uint8

// The outcomes.
const (
	Served   Outcome = iota // as far as it was owed
	HasRoom                 // the rest is left to the scheduler, which has room for it
	Limited                 // a limit holds the rest back, whatever room there is
	NoVictim                // the lenders cannot make room for the rest
)

// Start starts up to count waiting containers of a request, in whole gangs, and returns how many.
func (rc *Reclaimer) Start(claim Claim, count int) (started int, outcome Outcome) {
	r := claim.Request
	for r.Waiting() > 0 && count-started >= r.Gang() {
		wanted, pastMaximum := rc.withinLimits(claim, min(count-started, r.Waiting()))
		switch {
		case wanted == 0 || !claim.Promised && rc.rivals.isBarred(r.Job()):
			return started, Limited
		case !claim.Promised && !claim.takesFreeRoom && !pastMaximum && rc.hasRoom(claim):
			return started, HasRoom
		}
		spots := rc.search.forNew(claim, wanted, pastMaximum)
		if spots == nil {
			return started, NoVictim
		}
		for _, spot := range spots {
			started += spot.Count
		}
		if rc.DryRun != nil {
			rc.DryRun(rc.search.picks.victims())
			break
		}
		rc.preempt(r.Job())
		rc.grant(claim, spots)
	}
	return started, Served
}

// Resume gives a suspended container its next step back, on its own node.
func (rc *Reclaimer) Resume(claim Claim, c *sim.Container) Outcome {
	more := rc.engine.ResumeStep(c).Times(c.Count())
	pastMaximum := !more.Fits(rc.belowMaxima(claim))
	switch {
	case !claim.Promised && (rc.rivals.isBarred(c.Job()) || !rc.rules.Allows(claim.Request, claim.Partition, 1)):
		return Limited
	case !claim.Promised && !pastMaximum && rc.engine.CanResume(c) && len(c.Node().Holds()) == 0:
		return HasRoom
	}
	found := rc.search.forSuspended(claim, c.Node(), more)
	switch {
	case !found:
		return NoVictim
	case rc.DryRun != nil:
		rc.DryRun(rc.search.picks.victims())
		return Limited
	}
	rc.preempt(c.Job())
	rc.engine.Resume(c)
	rc.dropHoldsPastMaxima(claim)
	return Served
}

// withinLimits cuts a count to the whole gangs that the limits allow. If a maximum allows none as things stand, it
// returns one gang, for which victims must also be found below that maximum.
func (rc *Reclaimer) withinLimits(claim Claim, count int) (allowed int, pastMaximum bool) {
	r := claim.Request
	gang, size, room := r.Gang(), r.Size(), rc.belowMaxima(claim)
	if rc.engine.HasGangs(r) {
		count = gang // the next may be of another size
	}
	for count >= gang && !rc.rules.Allows(r, claim.Partition, count) {
		count /= 2
	}
	switch {
	case count < gang:
		return 0, false
	case !size.Times(gang).Fits(room):
		return gang, true
	}
	return min(count, room.Count(&size)), false
}

// belowMaxima returns what the maxima of a claim's queues leave.
func (rc *Reclaimer) belowMaxima(claim Claim) resources {
	least := cluster.Unlimited()
	for q := claim.Request.Job().Queue(); q != nil; q = q.Parent() {
		if room, capped := rc.rules.BelowMaximum(q, claim.Partition); capped {
			least = least.Min(room)
		}
	}
	return least
}

// hasRoom reports whether the scheduler can start a request's next gang as things stand.
func (rc *Reclaimer) hasRoom(claim Claim) bool {
	r := claim.Request
	return len(r.Partitions()) == 1 && rc.engine.CountUnheld(r, r.Gang()) >= r.Gang() && !rc.rules.KeepsRoomFrom(r)
}

// preempt acts on what the latest search has picked for a job.
func (rc *Reclaimer) preempt(winner *sim.Job) {
	victims := rc.search.picks.victims()
	rc.rivals.note(winner, victims)
	rc.engine.Preempt(victims)
}

// grant also ends the holds that have lost their purpose: those of other requests on the nodes that were cleared, and
// one of the request's own for each container.
func (rc *Reclaimer) grant(claim Claim, spots []sim.Spot) {
	r, holds := claim.Request, len(claim.Request.Holds())
	rc.engine.Grant(r, spots...)
	for _, spot := range spots {
		holds -= spot.Count
		for len(spot.Node.Holds()) > 0 {
			rc.engine.Drop(spot.Node.Holds()[0])
		}
	}
	for len(r.Holds()) > max(holds, 0) {
		rc.engine.Drop(r.Holds()[0])
	}
	rc.rules.Granted(r)
	rc.dropHoldsPastMaxima(claim)
}

// dropHoldsPastMaxima drops the holds that a claim's queues no longer have room for, since a scheduler may serve a hold
// whatever the limits.
func (rc *Reclaimer) dropHoldsPastMaxima(claim Claim) {
	for q := claim.Request.Job().Queue(); q != nil; q = q.Parent() {
		if room, capped := rc.rules.BelowMaximum(q, claim.Partition); capped {
			rc.dropHoldsBeyond(room, q, claim.Partition)
		}
	}
}

func (rc *Reclaimer) dropHoldsBeyond(room resources, q *sim.Queue, p *sim.Partition) {
	for _, n := range p.Nodes() {
		for _, h := range slices.Clone(n.Holds()) {
			switch size := h.Request().Size(); {
			case !IsBelow(h.Request().Job().Queue(), q):
			case size.Fits(room):
				room = room.Minus(size)
			default:
				rc.engine.Drop(h)
			}
		}
	}
}

// IsBelow reports whether a queue is another, or lies below it.
func IsBelow(q, above *sim.Queue) bool {
	for q != nil && q != above {
		q = q.Parent()
	}
	return q != nil
}

// Ended is [sim.Policy.Ended].
func (rc *Reclaimer) Ended(c *sim.Container, outcome sim.Outcome) { rc.rivals.ended(c, outcome) }

// JobLeft is [sim.Policy.JobLeft].
func (rc *Reclaimer) JobLeft(j *sim.Job) { rc.rivals.left(j) }
