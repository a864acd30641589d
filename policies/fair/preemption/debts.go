package preemption

import (
	"cmp"
	"slices"
	"sort"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// debts take the place of Hadoop 3's marks under skip_futile. A job that starves is owed its deficits. Once the wait is
// over, a [reclaim.Reclaimer] starts as many of its containers as what is left of them pays for.
type debts struct {
	*runContext
	standing []debt // oldest first

	lenders  []*sim.Job // a cache of the jobs above their shares, for one step
	listed   bool
	failures reclaim.FailureCache
}

type debt struct {
	job *job
	due cluster.Time

	// The job's usage once it has made up for its fair deficit, and for both.
	fairTarget, target cluster.Resources
}

func (d *debts) add(j *job) {
	fairTarget := j.Usage().Plus(j.fairDeficit)
	d.standing = append(d.standing, debt{j, d.engine.Now() + d.options.Wait, fairTarget, fairTarget.Plus(j.minDeficit)})
}

// nextDue returns when the first wait ends.
func (d *debts) nextDue() cluster.Time {
	if len(d.standing) == 0 {
		return cluster.Never
	}
	return d.standing[0].due
}

// collect serves the debts whose wait is over, and reports whether there were any.
func (d *debts) collect() (some bool) {
	d.listed = false
	clear(d.failures)
	for ; d.nextDue() <= d.engine.Now(); d.standing = d.standing[1:] {
		d.view.Refresh()
		if owed := d.standing[0]; owed.job.IsRunnable() {
			lenders := reclaim.Lenders{InOrder: d.victims.Of(d.aboveShares), MayLose: d.mayLoseTo(owed.job)}
			d.reclaimer.Serve(owed.job.Job.Job, &reclaim.Debt{Partition: d.engine.Partitions()[0],
				Count: owed.countFor(d.runContext), Lenders: lenders, Failures: d.failures})
		}
		some = true
	}
	return some
}

// countFor returns a function that tells how many times the rest of a debt pays for a size.
func (owed debt) countFor(c *runContext) func(size cluster.Resources) int {
	return func(size cluster.Resources) int {
		c.view.Refresh()
		return max(owed.countForShare(c, &size), owed.countForMinimum(c, &size))
	}
}

// countForShare goes by memory alone, as Hadoop does, but takes no job past its present share.
func (owed debt) countForShare(c *runContext, size *cluster.Resources) int {
	j := owed.job
	count := covered(new(amounts.Excess(owed.fairTarget, *j.Usage())), size)
	share := c.view.Measure(j.Leaf(), new(c.view.JobShare(j.Job)))
	return sort.Search(count, func(i int) bool {
		return c.view.Measure(j.Leaf(), new(j.Usage().Plus(size.Times(i+1)))) > share
	})
}

// countForMinimum takes no leaf past its minimum, however many of its jobs are owed a part of that.
func (owed debt) countForMinimum(c *runContext, size *cluster.Resources) int {
	j := owed.job
	if owed.target == owed.fairTarget || j.Leaf().Minimum() == nil {
		return 0
	}
	count, helps := covered(new(amounts.Excess(owed.target, *j.Usage())), size), false
	for t, lack := range c.lackOfMinimum(j.Leaf()) {
		if lack > 0 && size[t] > 0 {
			count, helps = min(count, int(lack/size[t])), true
		}
	}
	if !helps {
		return 0
	}
	return count
}

// aboveShares yields the jobs that use more than their shares, the furthest above first and then the newest.
func (d *debts) aboveShares(yield func(*sim.Job) bool) {
	if !d.listed {
		d.listLenders()
	}
	slices.Values(d.lenders)(yield)
}

func (d *debts) listLenders() {
	d.lenders, d.listed = d.lenders[:0], true
	excess := map[*sim.Job]float64{}
	leaves, _ := d.view.Leaves()
	for _, q := range leaves {
		if q.Usage().IsZero() || d.leafOf(q).shielded {
			continue
		}
		for _, j := range q.Runnable() {
			if !j.Usage().IsZero() && !d.view.IsBelowShare(j, j.Usage()) {
				d.lenders = append(d.lenders, j.Job)
				excess[j.Job] = d.view.Measure(d.view.Root(), new(j.Usage().Minus(d.view.JobShare(j))))
			}
		}
	}
	slices.SortFunc(d.lenders, func(a, b *sim.Job) int {
		return cmp.Or(cmp.Compare(excess[b], excess[a]), b.Number()-a.Number())
	})
}

// mayLoseTo returns Hadoop's rule that no job is taken below its share. A master counts there with its own size alone.
func (d *debts) mayLoseTo(starved *job) func(*sim.Container, cluster.Resources, *reclaim.Losses) bool {
	return func(c *sim.Container, loss cluster.Resources, already *reclaim.Losses) bool {
		j := fair.JobOf(c.Job())
		if c.Request().IsMaster() {
			loss = c.Allocation()
		}
		left := j.Usage().Minus(already.OfJob(c.Job())).Minus(loss)
		return j != starved.Job && !d.view.IsBelowShare(j, &left) &&
			(!c.Request().IsMaster() || d.leafOf(j.Leaf()).losesMasters)
	}
}
