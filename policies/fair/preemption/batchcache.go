package preemption

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
)

// A batchCache holds the jobs that starve in vain: they use nothing, and their shares are too small to pay for any
// container. In a long backlog those are most jobs, and each would starve again at the end of every pause. The cache
// keeps them in batches, and renews the pause of a whole batch at once.
//
// Any change in a job takes it out of its batch. A batch is dissolved when its pause ends, unless the review would
// reach all its jobs and find them starving in vain again.
type batchCache struct {
	*runContext
	starvation *starvation
}

// A batch is jobs of one leaf whose pauses end together. While a job is in one, its own pause lasts for ever, so that
// reviews pass over it, and its fair deficit is out of date.
type batch struct {
	jobs        []*job
	last        fair.Rank // no job of the batch comes later
	pausedUntil cluster.Time
	due         cluster.Resources // to each at the latest review, whatever its demand
}

// reviewFairShares is [starvation.reviewFairShares], but leaves the jobs that starve in vain out of the starved. It
// reports whether there were any.
func (c *batchCache) reviewFairShares(l *leaf) (batched bool) {
	if l.fairTimeout == cluster.Never || !l.IsWaiting() {
		return false
	}
	due, inVain := c.dueInVain(l)
	if !inVain {
		for isDue(l, c.lastStep) {
			c.dissolve(takeBatch(l))
		}
		c.starvation.reviewFairShares(l)
		return false
	}
	first := len(c.starvation.starved)
	stop := c.starvation.reviewFairShares(l)
	for isDue(l, c.lastStep) {
		b := takeBatch(l)
		switch {
		case len(b.jobs) == 0:
		case c.comesBefore(b, stop):
			b.pausedUntil, b.due = c.pauseEnd(), due
			l.batches = append(l.batches, b)
			batched = true
		default:
			c.dissolve(b)
			c.starvation.reviewFairShares(l)
		}
	}
	moved := c.absorb(l, first, &due)
	return moved || batched
}

// dueInVain returns what is due to each job of a leaf, and whether a job that uses nothing starves in vain for that.
func (c *batchCache) dueInVain(l *leaf) (due cluster.Resources, inVain bool) {
	if !c.view.SharesEqually(l.Queue) || l.Minimum() != nil || c.tables != nil && !hasLongBacklog(l.Queue) {
		return due, false
	}
	due = amounts.Part(c.view.JobShare(l.Runnable()[0]), l.threshold)
	return due, 0 < due[cluster.Memory] && due[cluster.Memory] < c.view.Smallest()[cluster.Memory]
}

func isDue(l *leaf, now cluster.Time) bool {
	return len(l.batches) > 0 && l.batches[0].pausedUntil <= now
}

func takeBatch(l *leaf) *batch {
	b := l.batches[0]
	l.batches[0] = nil
	l.batches = l.batches[1:]
	return b
}

// comesBefore reports whether a batch lies ahead of the job at which a review has stopped, which may be nil.
func (c *batchCache) comesBefore(b *batch, stop *job) bool {
	if stop == nil {
		return true
	}
	rank := c.view.JobRank(stop.Job, stop.Usage())
	return b.last.Before(&rank)
}

// absorb moves those of the starved jobs from an index on that starve in vain into a batch, and reports whether any
// did.
func (c *batchCache) absorb(l *leaf, first int, due *cluster.Resources) (moved bool) {
	starved := c.starvation.starved
	kept := starved[:first]
	for _, j := range starved[first:] {
		idle := j.Usage().IsZero() && j.Wanted()[cluster.Memory] > 0 && (!c.suspends || j.Suspended().IsZero())
		if idle && j.minDeficit.IsZero() {
			c.add(j, l, due)
		} else {
			kept = append(kept, j)
		}
	}
	c.starvation.starved = kept
	return len(kept) < len(starved)
}

func (c *batchCache) add(j *job, l *leaf, due *cluster.Resources) {
	rank := c.view.JobRank(j.Job, j.Usage())
	if n := len(l.batches); n == 0 || l.batches[n-1].pausedUntil != c.pauseEnd() {
		l.batches = append(l.batches, &batch{last: rank, pausedUntil: c.pauseEnd(), due: *due})
	}
	b := l.batches[len(l.batches)-1]
	if b.last.Before(&rank) {
		b.last = rank
	}
	j.batch, j.inBatch = b, len(b.jobs)
	b.jobs = append(b.jobs, j)
	c.starvation.setFairDeficit(j, *j.Wanted()) // remove lowers it to what is due by then
	c.view.Pause(j.Job, cluster.Never)
}

func (c *batchCache) dissolve(b *batch) {
	for len(b.jobs) > 0 {
		c.remove(b.jobs[len(b.jobs)-1])
	}
}

// remove gives a job the pause and the deficit of its batch, if it is in one.
func (c *batchCache) remove(j *job) {
	b := j.batch
	if b == nil {
		return
	}
	last := b.jobs[len(b.jobs)-1]
	b.jobs[j.inBatch], last.inBatch = last, j.inBatch
	b.jobs[len(b.jobs)-1] = nil
	b.jobs = b.jobs[:len(b.jobs)-1]
	j.batch = nil
	c.starvation.setFairDeficit(j, j.fairDeficit.Min(b.due))
	c.view.Pause(j.Job, b.pausedUntil)
}
