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
	job    *job
	target cluster.Resources // the usage that would end it
	due    cluster.Time
}

func (d *debts) add(j *job) {
	target := j.Usage().Plus(j.fairDeficit).Plus(j.minDeficit)
	d.standing = append(d.standing, debt{j, target, d.engine.Now() + d.options.Wait})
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

// countFor returns a function that tells how many times the rest of a debt pays for a size. Only memory counts, as in
// Hadoop, but no job is taken past its present share, unless its leaf is below its minimum.
func (owed debt) countFor(c *runContext) func(size cluster.Resources) int {
	j := owed.job
	return func(size cluster.Resources) int {
		c.view.Refresh()
		count := covered(new(amounts.Excess(owed.target, *j.Usage())), &size)
		if minimum := j.Leaf().Minimum(); minimum != nil && !j.minDeficit.IsZero() && !j.Leaf().Usage().Holds(minimum) {
			return count
		}
		share := c.view.Measure(j.Leaf(), new(c.view.JobShare(j.Job)))
		return sort.Search(count, func(i int) bool {
			return c.view.Measure(j.Leaf(), new(j.Usage().Plus(size.Times(i+1)))) > share
		})
	}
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
