// Package fixpoint is the preemption of YARN's Capacity Scheduler (Hadoop: ProportionalCapacityPreemptionPolicy).
//
// Every few seconds a round finds each queue's ideal share, chooses victims in the leaves that are above theirs, and
// warns them or, once their wait is over, has the engine act on them. In the order of a round:
//
//	queue.go     what a round sees of each queue
//	ideal.go     the fix-point, which gives the ideal shares
//	take.go      how much to take from each leaf
//	victims.go   which holds and containers to take, after borrowed.go; held.go and within.go are optional
//	warnings.go  warn, then act; or else observe.go only counts
//
// round.go puts the passes in order. Those are Hadoop's victims, which free amounts anywhere. Under skip_futile,
// claims.go and lenders.go take the place of the last two, and package reclaim chooses victims so that a request starts.
//
// The files cache_*.go only save time.
package fixpoint

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
)

// A Policy serves one run.
type Policy struct {
	sim.BasePreemption
	builtin.AllowsSeries
	round    round
	warnings warnings
	last     lastRoundCache
	claims   *claims // nil unless skip_futile is in force
	observer observer
}

var (
	_ sim.JobForgetter      = (*Policy)(nil)
	_ reservation.Reclaimer = (*Policy)(nil)
	_ reservation.Keeper    = (*Policy)(nil)
)

// New returns the policy.
func New(options Options) (sim.Preemption, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	p := &Policy{round: newRound(options), warnings: newWarnings(), observer: observer{running: map[*sim.Container]bool{}}}
	var err error
	p.round.victims, err = options.Build()
	return sim.Wrappable(p), err
}

// Options returns what the policy was made with.
func (p *Policy) Options() Options { return p.round.Options }

// ForgetsJobs lets the engine reuse their memory.
func (p *Policy) ForgetsJobs() bool { return !p.round.victims.MayKeepJobs() }

// Start finds the scheduler.
func (p *Policy) Start(e *sim.Engine) error {
	s, found := sim.As[*capacity.Scheduler](builtin.Of(e).Scheduler())
	if !found {
		return fault.Key("preemption", "fixpoint reads the queues of the capacity scheduler; "+
			"set scheduler to capacity, or choose another preemption")
	}
	r := &p.round
	r.start(e, s.View())
	p.last = lastRoundCache{view: r.view, changes: -1}
	if r.classic && len(e.Partitions()) > 1 {
		e.Warn("the classic form of fixpoint takes nothing back on nodes with a label, as in Hadoop 2.7; " +
			"set preemption.form to current")
	}
	r.SkipFutile = r.SkipFutile && !r.quirks
	if r.SkipFutile {
		p.claims = newClaims(r)
		if r.Gross || r.ClearHeld {
			e.Warn("preemption.gross and clear_held have no effect, as they vary Hadoop's choice of victims; " +
				"remove them, or set preemption.skip_futile to false")
		}
		if r.ObserveOnly {
			p.claims.reclaimer.DryRun = p.observer.add
		}
		return nil
	}
	if r.Balance && r.BalanceWait > 2*r.Wait+r.Interval {
		e.Warn("preemption.balance never acts, as in Hadoop: a warning lapses after twice the wait (%v), "+
			"before balance_wait (%v) is over", r.Wait, r.BalanceWait)
	}
	return nil
}

// Wake asks for the next round, unless it would only repeat one that did nothing.
func (p *Policy) Wake() cluster.Time {
	if p.last.rulesOutRound() {
		return cluster.Never
	}
	return (p.round.engine.Now() + 1).Up(p.round.Interval)
}

// Victims runs a round in the first step from each multiple of the interval
// (Hadoop: ProportionalCapacityPreemptionPolicy.editSchedule).
func (p *Policy) Victims() []sim.Victim {
	r := &p.round
	if r.engine.Now()%r.Interval >= r.engine.Step() || p.last.rulesOutRound() {
		return nil
	}
	r.view.Refresh()
	p.last.beginRound()
	if p.claims != nil {
		p.claims.serve()
		p.last.choseContainers = p.claims.busy
		return nil
	}
	r.choose()
	if r.ObserveOnly {
		p.observer.addChosen(&r.chosen)
		return nil
	}
	for _, h := range r.chosen.drops {
		r.engine.Drop(h)
	}
	p.last.choseContainers = len(r.chosen.containers) > 0
	return p.warnings.warnOrAct(r)
}

// JobLeft tells the reclaimer.
func (p *Policy) JobLeft(j *sim.Job) {
	if p.claims != nil {
		p.claims.reclaimer.JobLeft(j)
	}
}

// Terms lets the reservation system take room back.
func (p *Policy) Terms() (terms reservation.Terms, keeps bool) {
	r := &p.round
	if p.claims == nil || r.ObserveOnly {
		return terms, false
	}
	shields := func(q *sim.Queue) bool { return r.view.QueueOf(q).Shielded() }
	maximum := func(q *sim.Queue, in *sim.Partition) resources {
		most := cluster.Unlimited()
		copy(most[:r.calc.Types], r.view.QueueOf(q).In(in.ID()).Maximum()[:])
		return most
	}
	return reservation.Terms{Reclaimer: p.claims.reclaimer, Victims: r.victims, Wait: r.Wait,
		Shields: shields, Maximum: maximum}, true
}

// Ended forgets a container, since the engine uses its memory again.
func (p *Policy) Ended(c *sim.Container, outcome sim.Outcome) {
	if p.claims != nil {
		p.claims.reclaimer.Ended(c, outcome)
	}
	if len(p.warnings.dates) > 0 {
		delete(p.warnings.dates, c)
	}
	if len(p.observer.running) > 0 {
		delete(p.observer.running, c)
	}
}

// ReclaimDelay allows for the round that warns, the wait, and one more round for a victim that was chosen late.
func (p *Policy) ReclaimDelay() (delay cluster.Time, doubt string) {
	r := &p.round
	wait := r.Wait
	if r.classic || wait == 0 {
		wait++ // the round in which it is just over does not act yet
	}
	return wait.Up(r.Interval) + 2*r.Interval, r.doubts()
}
