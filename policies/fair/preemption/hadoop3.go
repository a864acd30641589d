package preemption

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// hadoop3 is the preemption of Hadoop 3 (FSPreemptionThread). In each step it takes the marked containers that are due,
// finds the jobs that starve, and marks containers so that each request of theirs has room on some node.
type hadoop3 struct {
	form
	debts      debts
	collected  bool // some debt in the latest step
	starvation starvation
	search     victimSearch
	reviews    reviewCache
	batches    batchCache
}

// Start refuses any scheduler but fair.
func (p *hadoop3) Start(e *sim.Engine) error {
	if err := p.form.Start(e); err != nil {
		return err
	}
	ctx := &p.runContext
	if tables := p.view.Tables(); tables != nil && !p.options.SkipFutile {
		p.tables, tables.TagContainers = tables, true
	}
	p.debts = debts{runContext: ctx, failures: reclaim.FailureCache{}}
	p.reviews = reviewCache{runContext: ctx}
	p.starvation = starvation{runContext: ctx, reviews: &p.reviews, formerMin: map[*job]cluster.Resources{}}
	p.batches = batchCache{runContext: ctx, starvation: &p.starvation}
	p.search = victimSearch{runContext: ctx, marks: &p.marks}
	p.search.candidates = candidateCache{runContext: ctx, mostRoom: p.search.mostRoom}
	p.view.Observe(p)
	p.warnOfUnknownLeaves()
	return nil
}

// Victims takes the containers that have been marked for the whole wait. A mark is never withdrawn (Hadoop:
// FSPreemptionThread.PreemptContainersTask).
func (p *hadoop3) Victims() []sim.Victim {
	p.collected = p.debts.collect()
	return p.marks.takeMarkedBy(p.engine.Now() - p.options.Wait)
}

// Review finds the starved jobs, and marks containers for them.
func (p *hadoop3) Review() {
	p.view.Refresh()
	crowded := p.isCrowded()
	leaves := p.reviews.takeInvalid(crowded)
	p.lastStep = p.engine.Now()
	if !crowded {
		return
	}
	p.starvation.begin()
	for _, l := range leaves {
		p.reviewLeaf(l)
	}
	if len(p.starvation.starved) > 0 {
		p.relieve(p.starvation.starved)
	}
}

// reviewLeaf adds the starved jobs of a leaf to those of this step: first for their shares, and then for its minimum
// (Hadoop: FSLeafQueue.updateStarvedApps). Both rules are in starvation.go.
func (p *hadoop3) reviewLeaf(l *leaf) {
	first := len(p.starvation.starved)
	p.reviews.begin(l)
	batched := p.batches.reviewFairShares(l)
	p.starvation.reviewMinimum(l, first)
	p.reviews.end(l, batched || len(p.starvation.starved) > first)
}

// relieve marks containers for the starved jobs in turn.
func (p *hadoop3) relieve(starved []*job) {
	if p.tables != nil {
		starved = p.inHeapOrder(starved)
	}
	starved = slices.DeleteFunc(starved, p.search.coversNothing)
	if p.tables == nil {
		slices.SortFunc(starved, byDeficit)
	}
	p.search.candidates.invalidate()
	for _, j := range starved {
		if p.options.SkipFutile {
			p.debts.add(j)
		} else {
			p.search.markFor(j)
		}
	}
}

// byDeficit is the order in which starved jobs are served: the least memory in their deficits first, as in Hadoop's
// FSStarvedApps.StarvationComparator, and then by submission.
func byDeficit(a, b *job) int {
	return cmp.Or(cmp.Compare(a.deficitMiB, b.deficitMiB), a.number-b.number)
}

// JobMoved takes a job's pause along.
func (p *hadoop3) JobMoved(sj *sim.Job, _ *sim.Queue) {
	if j := fair.JobOf(sj); j.PausedUntil() > p.lastStep {
		p.reviews.addPause(p.leafOf(j.Leaf()), j.PausedUntil())
	}
}

// JobChanged takes a job out of its batch.
func (p *hadoop3) JobChanged(j *fair.Job) {
	if j.PausedUntil() == cluster.Never {
		p.batches.remove(jobOf(j))
	}
}

// LeafChanged has a leaf reviewed again.
func (p *hadoop3) LeafChanged(q *fair.Queue) { p.reviews.invalidate(p.leafOf(q)) }

// Wake asks for the next step unless this one was quiet, and else for the first in which a mark, a pause or a timeout
// is due.
func (p *hadoop3) Wake() cluster.Time {
	if p.view.Busy() || p.collected || p.reviews.foundStarved() {
		return p.lastStep
	}
	wake := min(p.reviews.nextExpiry(), p.debts.nextDue())
	if marks := p.marks.standing; len(marks) > 0 {
		wake = min(wake, marks[0].at+p.options.Wait)
	}
	return wake
}

// Skipped lets the cached reviews stand for those steps too.
func (p *hadoop3) Skipped(steps int) { p.lastStep += cluster.Time(steps) * p.engine.Step() }

// ReclaimDelay allows for the timeout, or a pause that has just begun, and then for the wait.
func (p *hadoop3) ReclaimDelay() (delay cluster.Time, doubt string) {
	timeout, doubt := p.planTimeout()
	return max(timeout, p.options.Wait+p.options.Pause) + p.options.Wait + 2*p.engine.Step(), doubt
}
