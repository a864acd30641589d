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

// collect is a round of the classic form under skip_futile. Each leaf is owed the containers that the memory it lacks
// pays for, without taking it above its share in another type. They are taken from the leaves above their shares.
func (p *classic) collect() {
	var lenders []*sim.Job
	for l := range p.leaves {
		due := p.dueTo(l)
		if due <= l.Usage()[cluster.Memory] {
			continue
		}
		if lenders == nil {
			lenders = p.lastFirst()
		}
		owed := func(size cluster.Resources) int {
			p.view.Refresh()
			count := covered(&cluster.Resources{cluster.Memory: max(due-l.Usage()[cluster.Memory], 0)}, &size)
			return sort.Search(count, func(i int) bool {
				return due > l.minTarget && p.isAboveShare(l.Queue, l.Usage().Plus(size.Times(i+1)))
			})
		}
		mayLose := func(c *sim.Container, _ cluster.Resources, already *reclaim.Losses) bool {
			q := ownerOf(c).Leaf()
			return q != l.Queue && p.isAboveShare(q, q.Usage().Minus(already.OfQueue(q.Queue)))
		}
		from := reclaim.Lenders{InOrder: p.victims.Of(slices.Values(lenders)), MayLose: mayLose}
		debt := reclaim.Debt{Partition: p.engine.Partitions()[0], Count: owed, Lenders: from,
			Failures: reclaim.FailureCache{}, Timers: p.timers}
		for _, j := range slices.Collect(l.Unpaused(p.lastStep)) {
			p.reclaimer.Serve(j.Job, &debt)
		}
	}
}

// isAboveShare looks at the types that the leaf's parent compares (Hadoop: SchedulingPolicy.checkIfUsageOverFairShare).
func (p *classic) isAboveShare(q *fair.Queue, usage cluster.Resources) bool {
	excess := amounts.Excess(usage, *p.view.QueueShare(q))
	return slices.Max(excess[:p.view.ComparedTypes(q.Above())]) > 0
}

// lastFirst returns the jobs of the leaves above their shares: those that use most first, and then the newest.
func (p *classic) lastFirst() []*sim.Job {
	jobs := []*sim.Job{}
	for l := range p.leaves {
		if p.isAboveShare(l.Queue, *l.Usage()) {
			for _, j := range l.Runnable() {
				jobs = append(jobs, j.Job)
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *sim.Job) int {
		return cmp.Or(cmp.Compare(b.Used()[cluster.Memory], a.Used()[cluster.Memory]), b.Number()-a.Number())
	})
	return jobs
}
