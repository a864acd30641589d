package reservation

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// promises see to it that the jobs of a reservation get the room that the plan gives it, and keep it. Hadoop leaves
// that to the preemption policy, which knows only amounts.
//
// What the plan gives a reservation now covers its master, and the oldest containers of the stage that is booked for
// now. No claim takes those. A waiting container that it would cover as well is started after the policy's wait, at the
// cost of any container that is neither covered nor shielded. packing.go makes sure that this is enough.
type promises struct {
	engine builtin.Engine
	Terms
	timers  *reclaim.Timers
	leaves  map[*sim.Queue]*leaf
	mayWant []*leaf // has each leaf that is entitled to something and has a job that wants room
	changed bool    // since the latest step of the gate, so the next may find something new

	lenders []*sim.Job // scratch
}

func newPromises(e builtin.Engine, terms Terms, leaves map[*sim.Queue]*leaf) *promises {
	p := &promises{engine: e, Terms: terms, timers: reclaim.NewTimers(terms.Wait), leaves: leaves}
	p.Reclaimer.Spared = p.countCovered
	return p
}

// noteChange follows any change in the room, or in a reservation's leaf. Either p or the leaf may be nil.
func (p *promises) noteChange(l *leaf) {
	if p == nil {
		return
	}
	p.changed = true
	if l != nil && !l.mayWant {
		l.mayWant, p.mayWant = true, append(p.mayWant, l)
	}
}

// delay returns the longest that a covered task of some size may be held up.
func (p *promises) delay(size cluster.Resources) cluster.Time {
	step, action := p.engine.Step(), p.engine.Action()
	delay := p.Wait.Up(step) + 2*step
	switch action.Kind {
	case sim.Checkpoint:
		delay += action.CheckpointCost
	case sim.Suspend: // it may wait to resume, and then to start again elsewhere
		delay = 2*delay + action.CheckpointCost
		if action.SwapRate > 0 {
			delay += cluster.Time(min(2*float64(size[cluster.Memory])/action.SwapRate*float64(cluster.Second),
				float64(cluster.MaxTime)))
		}
	case sim.Kill:
	}
	return delay
}

// keep serves the reservations in order of acceptance.
func (p *promises) keep() {
	p.timers.Begin(p.engine.Now())
	p.changed = false
	for _, l := range p.mayWant {
		l.mayWant = !l.entitled.IsZero() && slices.ContainsFunc(l.jobs, wantsRoom)
	}
	p.mayWant = slices.DeleteFunc(p.mayWant, func(l *leaf) bool { return !l.mayWant })
	slices.SortFunc(p.mayWant, func(a, b *leaf) int {
		return cmp.Or(a.booking.order-b.booking.order, cmp.Compare(a.queue.Path(), b.queue.Path()))
	})
	for _, l := range p.mayWant { // not those that are added meanwhile
		for _, part := range l.parts(p.engine.Now()) {
			p.serve(l, part)
		}
	}
}

func wantsRoom(j *sim.Job) bool { return j.FirstWaiting() != nil || !j.Suspended().IsZero() }

// wake returns when keep may next do something, given whether any leaf is entitled to anything.
func (p *promises) wake(entitled bool) cluster.Time {
	if p.changed && entitled {
		return p.engine.Now()
	}
	return p.timers.Next()
}

func (p *promises) serve(l *leaf, part part) {
	for _, r := range part.requests {
		for _, partition := range r.Partitions() {
			claim := reclaim.Claim{Request: r, Partition: partition, Promised: true}
			p.resume(l, claim)
			owed := min(part.countLeft(r), r.Waiting())
			if owed < r.Gang() {
				continue
			}
			due := p.timers.Due(&claim, owed)
			for _, anyone := range [...]bool{false, true} {
				if due < r.Gang() {
					break
				}
				claim.Lenders = p.lendersFor(anyone)
				started, _ := p.Reclaimer.Start(claim, due)
				p.timers.Started(&claim, started)
				due -= started
			}
		}
	}
}

// resume gives covered containers that are suspended their room back. If their own nodes are taken by other covered
// ones, their job gives them up, to start again elsewhere.
func (p *promises) resume(l *leaf, claim reclaim.Claim) {
	suspended := slices.DeleteFunc(reclaim.Suspended(claim.Request, claim.Partition), func(c *sim.Container) bool {
		return p.coverOf(l)[c] == 0
	})
	if len(suspended) == 0 {
		return
	}
	due := p.timers.SuspendedAreDue(&claim)
	if !due {
		return
	}
	var givenUp []sim.Victim
	claim.Lenders = p.lendersFor(true)
	for _, c := range suspended {
		outcome := reclaim.NoVictim
		if p.coverOf(l)[c] == c.Count() {
			outcome = reclaim.Served
		}
		for outcome == reclaim.Served && c.Allocation() != claim.Request.Size() {
			outcome = p.Reclaimer.Resume(claim, c)
		}
		if outcome != reclaim.Served {
			givenUp = append(givenUp, sim.Victim{Container: c, ByOwner: true})
		}
	}
	p.timers.Resumed(&claim)
	p.engine.Preempt(givenUp)
}

// lendersFor returns the containers of the leaves that are above their guarantees, newest job first. With anyone they
// may be taken below that, and the other leaves follow. Masters come last.
func (p *promises) lendersFor(anyone bool) reclaim.Lenders {
	used := map[*sim.Queue]cluster.Resources{}
	p.lenders = p.lenders[:0]
	for j := range p.engine.Jobs() {
		if !j.Used().IsZero() && !p.Shields(j.Queue()) {
			used[j.Queue()] = used[j.Queue()].Plus(j.Used())
			p.lenders = append(p.lenders, j)
		}
	}
	rank := func(j *sim.Job) int {
		if used[j.Queue()].Fits(j.Queue().Guarantee()) {
			return 1
		}
		return 0
	}
	slices.SortFunc(p.lenders, func(a, b *sim.Job) int { return cmp.Or(rank(a)-rank(b), b.Number()-a.Number()) })
	mayLose := func(c *sim.Container, _ cluster.Resources, already *reclaim.Losses) bool {
		q := c.Job().Queue()
		return anyone || !c.Request().IsMaster() && !used[q].Minus(already.OfQueue(q)).Fits(q.Guarantee())
	}
	victims := p.Victims
	if anyone { // no order may put what is guaranteed before what is borrowed
		victims = reclaim.VictimOrder{}
	}
	return reclaim.Lenders{InOrder: victims.Of(slices.Values(p.lenders)), MayLose: mayLose}
}
