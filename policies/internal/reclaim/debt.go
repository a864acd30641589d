package reclaim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/sim"
)

// A Debt is what a policy finds some jobs to be owed in one partition, and by whom.
type Debt struct {
	Partition *sim.Partition
	// Count returns how many times a size fits in what is still owed.
	Count func(size resources) int
	Lenders
	Failures FailureCache

	// Timers are nil if the wait is over.
	Timers *Timers
	// Left is the fraction of the containers that are due which is left for later rounds.
	Left float64
	// OneAtATime has Serve start no more than one container or gang of a request. Once it has, later ones are also given
	// free room, which a large victim may have left.
	OneAtATime bool
	// Last may be nil.
	Last *Last

	hasStarted bool
}

// Last adds to a [Debt] one container that does not fit in it, though no gang.
type Last struct {
	// IsOwed reports whether something would still be owed after some more had been granted.
	IsOwed func(more resources) bool
	Lenders
	Failures FailureCache
}

// Serve resumes a job's suspended containers, and then starts its requests in order, as far as a debt goes. As in a
// heartbeat, no request is served while an earlier one waits. It reports whether it has left any to the scheduler.
func (rc *Reclaimer) Serve(j *sim.Job, d *Debt) (hasRoom bool) {
	claim := Claim{Partition: d.Partition, Lenders: d.Lenders}
	for _, r := range j.Requests() {
		claim.Request = r
		outcome := rc.resumeOwed(claim, d)
		hasRoom = hasRoom || outcome == HasRoom
	}
	inTurn := true
	for _, r := range j.Requests() {
		if r.Waiting() == 0 || !slices.Contains(r.Partitions(), d.Partition) {
			continue
		}
		claim.Request = r
		due := d.due(&claim)
		if inTurn && due >= r.Gang() {
			outcome := rc.startOwed(claim, due, d)
			hasRoom = hasRoom || outcome == HasRoom
		}
		inTurn = inTurn && r.Waiting() == 0
	}
	return hasRoom
}

// due runs a claim's timers, and returns how many containers to start now.
func (d *Debt) due(claim *Claim) int {
	r := claim.Request
	count := min(d.Count(r.Size()), r.Waiting())
	if count < r.Waiting() && d.owesLast(r, count) {
		count++
	}
	if count >= r.Gang() && d.Timers != nil {
		count = d.Timers.Due(claim, count)
	}
	switch {
	case count < r.Gang() || d.Left >= 1:
		return 0
	case d.OneAtATime:
		return r.Gang()
	}
	return max(int(math.Ceil(float64(count)*(1-d.Left))), r.Gang())
}

func (d *Debt) owesLast(r *sim.Request, after int) bool {
	return d.Last != nil && r.Gang() == 1 && d.Last.IsOwed(r.Size().Times(after))
}

func (rc *Reclaimer) startOwed(claim Claim, count int, d *Debt) Outcome {
	r := claim.Request
	claim.takesFreeRoom = d.OneAtATime && d.hasStarted
	started, outcome := d.Failures.start(rc, claim, min(count, d.Count(r.Size())))
	if outcome == Served && started < count && d.owesLast(r, 0) {
		claim.Lenders = d.Last.Lenders
		last, _ := d.Last.Failures.start(rc, claim, 1)
		started += last
	}
	d.hasStarted = d.hasStarted || started > 0
	if d.Timers != nil && rc.DryRun == nil {
		d.Timers.Started(&claim, started)
	}
	return outcome
}

// resumeOwed gives a request's suspended containers steps back, for as long as those fit in the debt.
func (rc *Reclaimer) resumeOwed(claim Claim, d *Debt) (outcome Outcome) {
	isOwed := func(c *sim.Container) bool {
		step := rc.engine.ResumeStep(c).Times(c.Count())
		return !step.IsZero() && d.Count(step) > 0
	}
	suspended := Suspended(claim.Request, claim.Partition)
	if !slices.ContainsFunc(suspended, isOwed) {
		return Served
	}
	due := d.Timers == nil || d.Timers.SuspendedAreDue(&claim)
	for _, c := range suspended {
		for own := Served; due && own == Served && isOwed(c); {
			own = rc.Resume(claim, c)
			if own == Served && d.Timers != nil {
				d.Timers.Resumed(&claim)
			}
			if own == HasRoom {
				outcome = HasRoom
			}
		}
	}
	return outcome
}

// Suspended returns a request's containers in a partition that have room to get back, the oldest first.
func Suspended(r *sim.Request, p *sim.Partition) (suspended []*sim.Container) {
	if r.Job().Suspended().IsZero() {
		return nil
	}
	for c := range r.Containers() {
		if c.Allocation() != r.Size() && c.Node().Partition() == p {
			suspended = append(suspended, c)
		}
	}
	return suspended
}
