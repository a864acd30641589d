package preemption

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// classic is the preemption of Hadoop 2.7 (FairScheduler.preemptTasksIfNecessary). In rounds, it sums the memory that
// the leaves lack, and takes as much from those that come last in the scheduler's order, on whatever nodes. It knows no
// claims, and spares no queue and no master.
type classic struct {
	form
	order       lastCache
	timers      *reclaim.Timers
	lastRound   cluster.Time
	lastCollect cluster.Time // the latest round that found something lacking, under skip_futile
	took        bool         // in the latest step
	earlier     []mark       // scratch
}

// Start refuses any scheduler but fair.
func (p *classic) Start(e *sim.Engine) error {
	if err := p.form.Start(e); err != nil {
		return err
	}
	p.order, p.timers, p.lastRound = newLastCache(&p.runContext), reclaim.NewTimers(p.options.Wait+1), -cluster.Never
	for l := range p.leaves {
		if l.shielded {
			e.Warn("queue %q is shielded, but the classic form of fair-timeout spares no queue; "+
				"set preemption.form to current", l.Path())
		}
	}
	return nil
}

// JobEntered warns of a job that this form cannot see.
func (p *classic) JobEntered(j *sim.Job) {
	if amounts.LacksMemory(j) {
		p.engine.Warn("job %q asks for no memory, which is all that the classic form of fair-timeout counts, so nothing "+
			"is taken for it; give it memory, or set preemption.form to current", j.ID())
	}
}

// Victims notes which leaves have enough, and runs a round if one is due.
func (p *classic) Victims() []sim.Victim {
	p.lastStep, p.took = p.engine.Now(), false
	p.view.Refresh()
	p.noteSatisfied() // by the demands and shares of the step before, as Hadoop does
	p.renewTargets()
	if !p.isCrowded() || p.lastStep < p.nextRound() {
		return nil
	}
	if p.lastStep > p.lastCollect+p.period() { // the rounds between found nothing lacking, or did not take place
		p.timers.Begin(p.lastStep)
	}
	p.lastRound = p.lastStep
	lack := p.lack()
	if lack == 0 {
		return nil
	}
	if p.options.SkipFutile {
		p.timers.Begin(p.lastStep)
		p.collect()
		p.lastCollect, p.took = p.lastStep, true
		return nil
	}
	p.markFor(lack)
	victims := p.marks.takeMarkedBy(p.lastStep - p.options.Wait - 1) // only those for which the wait is past
	p.took = len(victims) > 0
	return victims
}

func (p *classic) nextRound() cluster.Time { return p.lastRound + p.period() }

func (p *classic) period() cluster.Time { return max(p.options.Interval, 1).Up(p.engine.Step()) }

func (p *classic) leaves(yield func(*leaf) bool) {
	all, _ := p.view.Leaves()
	for _, q := range all {
		if !yield(p.leafOf(q)) {
			return
		}
	}
}

// noteSatisfied restarts the timeouts of the leaves that have enough (Hadoop: FSLeafQueue.updateStarvationStats).
func (p *classic) noteSatisfied() {
	for l := range p.leaves {
		if l.Usage()[cluster.Memory] >= l.minTarget {
			l.lastAtMinimum = p.lastStep
		}
		if l.Usage()[cluster.Memory] >= l.fairTarget {
			l.lastAtFair = p.lastStep
		}
	}
}

// renewTargets works out what is enough for each leaf: its minimum, and the threshold of its share, up to its demand.
func (p *classic) renewTargets() {
	for l := range p.leaves {
		if minimum := l.Minimum(); minimum != nil {
			l.minTarget = min(minimum[cluster.Memory], l.MemoryDemand())
		}
		share := p.view.QueueShare(l.Queue)[cluster.Memory]
		l.fairTarget = min(l.dueOf(share), l.MemoryDemand())
	}
}

// lack sums what the leaves whose timeouts have passed lack of their minimum, or of their whole share (Hadoop:
// FairScheduler.resToPreempt).
func (p *classic) lack() (sum int64) {
	for l := range p.leaves {
		sum += max(p.dueTo(l)-l.Usage()[cluster.Memory], 0)
	}
	return sum
}

// dueTo returns the memory that a leaf may take room for.
func (p *classic) dueTo(l *leaf) (due int64) {
	if p.lastStep-l.lastAtMinimum > l.minTimeout {
		due = l.minTarget
	}
	if p.lastStep-l.lastAtFair > l.fairTimeout {
		due = max(due, min(p.view.QueueShare(l.Queue)[cluster.Memory], l.MemoryDemand()))
	}
	return due
}

// markFor has as much memory marked as is lacking. It keeps the earlier marks that are needed, oldest first, lets the
// others off, and then adds new ones (Hadoop: FairScheduler.preemptResources).
func (p *classic) markFor(lack int64) {
	p.order.invalidate()
	p.earlier = p.marks.withdrawAll(p.earlier[:0])
	for i := 0; i < len(p.earlier) && lack > 0; i++ {
		lack -= p.mark(p.earlier[i].pick, p.earlier[i].at)
	}
	for lack > 0 {
		c := p.nextVictim()
		if c == nil {
			return
		}
		k, _ := p.marks.grow(pick{container: c}, p.marks.unmarked(c))
		lack -= p.mark(k, p.lastStep)
	}
}

// mark returns the memory that a pick costs its job. From then on the order takes it as gone.
func (p *classic) mark(k pick, at cluster.Time) int64 {
	loss := p.marks.lossOf(&k)
	p.marks.add(k, at)
	p.order.addMarked(ownerOf(k.container).Leaf(), &loss)
	return loss[cluster.Memory]
}

// nextVictim descends to the leaf that comes last, idle ones included. If that is above its share, it returns the
// container that matters least in its last job; else nil (Hadoop: FSParentQueue.preemptContainer).
func (p *classic) nextVictim() *sim.Container {
	q := p.view.Root()
	for len(q.Below()) > 0 {
		q = p.order.lastChild(q)
	}
	if len(q.Runnable()) == 0 || !p.isAboveShare(q, p.order.unmarkedUsage(q)) {
		return nil
	}
	if p.victims.IsChosen() {
		return p.firstInOrder(q)
	}
	return p.leastUrgent(p.order.lastJob(q))
}

// firstInOrder returns the unmarked container of a leaf that comes first in the chosen order, or nil.
func (p *classic) firstInOrder(leaf *fair.Queue) *sim.Container {
	var jobs []*sim.Job
	for _, j := range slices.Backward(leaf.Runnable()) {
		jobs = append(jobs, j.Job)
	}
	for c := range p.victims.Of(slices.Values(jobs)) {
		if p.marks.unmarked(c) > 0 {
			return c
		}
	}
	return nil
}

// leastUrgent returns a job's unmarked container with the largest priority number, the newest on ties; or nil.
func (p *classic) leastUrgent(j *fair.Job) (least *sim.Container) {
	isNoMoreUrgent := func(a, b *sim.Container) bool {
		byPriority := cmp.Compare(a.Request().Priority(), b.Request().Priority())
		return cmp.Or(byPriority, cmp.Compare(a.Order(), b.Order())) >= 0
	}
	for _, r := range j.Requests() {
		for c := range r.Containers() {
			if (least == nil || isNoMoreUrgent(c, least)) && p.marks.unmarked(c) > 0 {
				least = c
			}
		}
	}
	return least
}

// Wake asks for the next round, unless it is certain to find nothing lacking.
func (p *classic) Wake() cluster.Time {
	switch {
	case p.took:
		return p.lastStep
	case p.isCrowded() && (p.view.Busy() || p.someLeafLacks()):
		return p.nextRound()
	}
	return cluster.Never
}

func (p *classic) someLeafLacks() bool {
	for l := range p.leaves {
		if l.Usage()[cluster.Memory] < max(l.minTarget, l.fairTarget) {
			return true
		}
	}
	return false
}

// Skipped catches up with the leaves that had enough, and with the rounds that found nothing.
func (p *classic) Skipped(steps int) {
	p.lastStep += cluster.Time(steps) * p.engine.Step()
	p.noteSatisfied()
	if p.isCrowded() {
		p.lastRound += (p.lastStep - p.lastRound).Down(p.period())
	}
}

// ReclaimDelay allows for the timeout and the wait, each of which may just miss a round.
func (p *classic) ReclaimDelay() (delay cluster.Time, doubt string) {
	timeout, doubt := p.planTimeout()
	return timeout + p.options.Wait + 2*p.period() + p.engine.Step(), doubt
}
