package fair

import (
	"iter"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A View is all that preemption may know of the scheduler, and do to it, together with the exported methods of [Job]
// and [Queue]. Call Refresh first in each step. Results that are pointers or slices are the scheduler's, and are good
// until the next change.
type View struct{ s *Scheduler }

// An Observer hears, during a refresh at the latest, what has changed in the scheduler.
type Observer interface {
	// JobChanged tells that a job's usage or demand may have changed while it waits, or that it is leaving its leaf.
	JobChanged(*Job)
	// LeafChanged tells that a leaf's jobs, usage, demand or weight may have changed.
	LeafChanged(*Queue)
}

// ViewOf returns the view of a scheduler that has started, or false if that is not the Fair Scheduler.
func ViewOf(scheduler sim.Scheduler) (View, bool) {
	s, ok := sim.As[*Scheduler](scheduler)
	return View{s}, ok
}

// Observe sets the one observer.
func (v View) Observe(o Observer) { v.s.caches.waitlists.observer = o }

// Refresh brings the view up to date.
func (v View) Refresh() { v.s.caches.refresh() }

// Busy reports whether the scheduler has changed anything in the latest step.
func (v View) Busy() bool { return v.s.busy }

// Tables returns those that decide Hadoop's hash orders, or without quirks nil.
func (v View) Tables() *hashorder.Tables { return v.s.tables }

// HasChosenJobOrder reports whether the jobs are in an order of the user's, so that one may starve behind another that
// does not.
func (v View) HasChosenJobOrder() bool { return v.s.caches.orders.Jobs != nil }

// Creation returns the order of the queues under quirks.
func (v View) Creation() hashorder.Creation { return v.s.creation }

// Root returns the top of the queue tree.
func (v View) Root() *Queue { return v.s.tree.root }

// Leaves returns all leaves, and those of them that have a minimum.
func (v View) Leaves() (all, withMinimum []*Queue) { return v.s.tree.leaves, v.s.tree.withMinimum }

// Smallest returns the least of each type that any request so far has asked for.
func (v View) Smallest() *cluster.Resources { return &v.s.caches.sizes.smallest }

// QueueShare returns a queue's fair share.
func (v View) QueueShare(q *Queue) *cluster.Resources { return v.s.shares.ofQueue(q) }

// ShareVersion returns a positive number that rises whenever the share of some queue may have changed.
func (v View) ShareVersion() int { return v.s.shares.version }

// JobShare returns a job's fair share.
func (v View) JobShare(j *Job) cluster.Resources { return v.s.shares.ofJob(j) }

// SharesEqually reports whether all runnable jobs of a leaf have the same share.
func (v View) SharesEqually(leaf *Queue) bool { return v.s.shares.areEqualIn(leaf) }

// IsBelowShare reports whether some usage measures less than a job's share.
func (v View) IsBelowShare(j *Job, usage *cluster.Resources) bool {
	return v.s.shares.isBelow(j, usage)
}

// Measure returns how large a queue takes an amount to be: its memory, or under drf its largest part of the cluster.
func (v View) Measure(q *Queue, amount *cluster.Resources) float64 {
	return v.s.calc.measure(q.policy, amount)
}

// Compare is like comparing measures, but under drf the smaller parts break ties.
func (v View) Compare(q *Queue, a, b *cluster.Resources) int { return v.s.calc.compare(q.policy, a, b) }

// ComparedTypes returns how many types, from memory on, a queue's policy looks at.
func (v View) ComparedTypes(q *Queue) int { return v.s.calc.comparedTypes(q.policy) }

// JobRank returns the place that a job would have in its leaf's order with some usage.
func (v View) JobRank(j *Job, usage *cluster.Resources) Rank { return v.rank(&j.member, j.leaf, usage) }

// QueueRank returns the place that a queue would have in its parent's order with some usage.
func (v View) QueueRank(q *Queue, usage *cluster.Resources) Rank {
	return v.rank(&q.member, q.parent, usage)
}

func (v View) rank(m *member, in *Queue, usage *cluster.Resources) Rank {
	rank := m.rank
	rank.set(&v.s.calc, in.policy, m, usage)
	return rank
}

// Claimed returns the sum of the claims on a node.
func (v View) Claimed(n *sim.Node) (sum cluster.Resources) {
	claims := v.s.claims.on(n)
	for i := range claims {
		sum.Add(&claims[i].amounts, 1)
	}
	return sum
}

// Claim gives a job the first offer of a node, until it has been granted that much more there.
func (v View) Claim(j *Job, n *sim.Node, more cluster.Resources) {
	v.s.claims.add(j, n, more)
	v.s.caches.nodes.due.Add(n)
}

// SetFairStarved tells whether a job has a fair deficit. Only a job with some deficit keeps its claims.
func (View) SetFairStarved(j *Job, starved bool) { j.fairStarved = starved }

// SetMinStarved tells whether a job has a minimum deficit. With one it may hold nodes even above its share.
func (v View) SetMinStarved(j *Job, starved bool) {
	j.minStarved, j.boundLoose = starved, true
	if starved {
		v.s.caches.bounds.invalidateJob(j)
	}
}

// Pause leaves a job out of [Queue.Unpaused] until a time (Hadoop: FSAppAttempt.preemptionTriggered).
func (View) Pause(j *Job, until cluster.Time) {
	j.pausedUntil = until
	bound := j.entry.Own
	bound.pausedUntil = until
	j.leaf.waitlist.setBound(&j.member, bound)
}

// Leaf returns the job's queue.
func (j *Job) Leaf() *Queue { return j.leaf }

// IsRunnable reports whether the job is within the limits on running jobs, and has not left.
func (j *Job) IsRunnable() bool { return j.runnable }

// PausedUntil returns the time that [View.Pause] has last set, or 0.
func (j *Job) PausedUntil() cluster.Time { return j.pausedUntil }

// Usage returns what is allocated to a job, or to the jobs in and below a queue.
func (m *member) Usage() *cluster.Resources { return &m.usage }

// Wanted returns what a job, or the jobs of a leaf, wait for and want back from suspensions.
func (m *member) Wanted() *cluster.Resources { return &m.wanted }

// IsWaiting reports whether a job is runnable and wants something, or whether one in or below a queue does.
func (m *member) IsWaiting() bool { return m.listed }

// Above returns the queue's parent, or nil.
func (q *Queue) Above() *Queue { return q.parent }

// Below returns those of the queue's children that exist.
func (q *Queue) Below() []*Queue { return q.children }

// Minimum returns the queue's min_share, or nil if it has none.
func (q *Queue) Minimum() *cluster.Resources {
	if !q.hasMin {
		return nil
	}
	return &q.min
}

// Runnable returns a leaf's runnable jobs in age order.
func (q *Queue) Runnable() []*Job { return q.runnable.Items() }

// WaitingBelow yields those of a parent's children in or below which jobs wait.
func (q *Queue) WaitingBelow(yield func(*Queue) bool) {
	q.waitlist.all(func(m *member) bool { return yield(m.queue) })
}

// Unpaused yields a leaf's waiting jobs that are not paused at a time, in the leaf's order (Hadoop:
// FSLeafQueue.fetchAppsWithDemand).
func (q *Queue) Unpaused(now cluster.Time) iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		q.waitlist.find(
			func(b *demandBound) bool { return b.pausedUntil <= now },
			func(e *waitlistEntry) bool { return e.Value.job.pausedUntil <= now && !yield(e.Value.job) })
	}
}
