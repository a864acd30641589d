package fixpoint

import (
	"slices"

	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// lenders are the leaves that are above what they are due in one partition.
type lenders struct {
	*round
	due    func(*share) resources
	leaves []*share
	shares map[*sim.Queue]*share // of those leaves, and of the queues above them
	before map[*share]resources  // what the leaves were allocated when the pass began
}

func newLenders(r *round, partition int, due func(*share) resources) *lenders {
	l := &lenders{round: r, due: due, shares: map[*sim.Queue]*share{}, before: map[*share]resources{}}
	for _, q := range r.queues {
		sh := &q.shares[partition]
		l.shares[q.Source()] = sh
		if q.IsLeaf() && sh.exposed {
			l.leaves = append(l.leaves, sh)
			l.before[sh] = sh.allocated()
		}
	}
	return l
}

// forLeaf returns who may lose containers for a leaf.
//
// A lender must be above its due, and so must each queue above it that does not hold the leaf too. Its last victim may
// take it below that, unless the leaf is to pass its own due.
func (l *lenders) forLeaf(leaf *share, pastDue bool) reclaim.Lenders {
	mayLose := func(c *sim.Container, loss resources, already *reclaim.Losses) bool {
		if !l.isWithinBudget(loss, already) || c.Request().IsMaster() && l.action.Suspends() {
			return false
		}
		for q := c.Job().Queue(); !reclaim.IsBelow(leaf.queue.Source(), q); q = q.Parent() {
			sh := l.shares[q]
			left := sh.allocated().Minus(already.OfQueue(q))
			if !l.isAbove(sh, left) || pastDue && sh.source.UseScale().Less(left.Minus(loss), l.due(sh)) {
				return false
			}
		}
		return c.Job().Queue() != leaf.queue.Source()
	}
	return reclaim.Lenders{InOrder: l.inOrder, MayLose: mayLose}
}

func (l *lenders) isAbove(sh *share, used resources) bool {
	due := l.due(sh)
	return sh.source.UseScale().Less(due, used) && (!l.Conservative || l.hasEveryType(new(used.Minus(due))))
}

// isWithinBudget reports whether a round may take some more. The classic form's last victim may pass the budget.
func (l *lenders) isWithinBudget(loss resources, already *reclaim.Losses) bool {
	if l.Budget >= 1 {
		return true
	}
	left := l.budgetLeft().Minus(already.Total())
	return l.calc.Fits(&loss, &left) || l.classic && l.onCluster().Positive(&left)
}

// budgetLeft returns the round's budget, less what these leaves have lost. One of the whole cluster is never used up.
func (l *lenders) budgetLeft() resources {
	left := l.budget
	for i := 0; i < len(l.leaves) && l.Budget < 1; i++ {
		sh := l.leaves[i]
		left = left.Minus(l.before[sh].Minus(sh.allocated()).Max(none))
	}
	return left
}

// inOrder yields the borrowed tasks; then those that make up each leaf's take, in Hadoop's order; then the other tasks,
// since those of the takes may be on the wrong nodes; and last the masters.
func (l *lenders) inOrder(yield func(*sim.Container) bool) {
	goOn := true
	for _, sh := range l.leaves {
		goOn = goOn && l.yieldBorrowed(sh, yield)
	}
	for _, inTake := range [...]bool{true, false} {
		for _, sh := range l.leaves {
			goOn = goOn && l.yieldTasks(sh, inTake, yield)
		}
	}
	for _, sh := range l.leaves {
		goOn = goOn && l.yieldMasters(sh, yield)
	}
}

func (l *lenders) yieldTasks(sh *share, inTake bool, yield func(*sim.Container) bool) (goOn bool) {
	if !l.isAbove(sh, sh.allocated()) {
		return true
	}
	take := sh.firstTake.Minus(l.before[sh].Minus(sh.allocated()))
	goOn, past := true, false
	visit := func(c *sim.Container) bool {
		if c.Node().Partition() != sh.partition {
			return true
		}
		past = past || !sh.source.UseScale().Positive(&take)
		take.Add(new(c.Allocation()), -c.Count())
		if past != inTake && !isBorrowed(c) {
			goOn = yield(c)
		}
		return goOn && (!inTake || !past)
	}
	if l.victims.IsChosen() {
		slices.Values(l.tasksOfLeaf(sh.queue))(visit)
		return goOn
	}
	for _, j := range l.jobsInOrder(sh.queue) {
		if !goOn || inTake && past {
			break
		}
		l.visitTasks(j, visit)
	}
	return goOn
}

func (l *lenders) yieldMasters(sh *share, yield func(*sim.Container) bool) bool {
	for _, c := range l.mastersOf(l.jobsInOrder(sh.queue)) {
		if !yield(c) {
			return false
		}
	}
	return true
}

// lenders returns a function that gives, for a job in need, the tasks of the jobs that give, last first. Where user
// limits count first, no other user brings one down to theirs, whichever of their jobs have lost to whom in this round.
// A user loses nothing by what their own jobs take from each other for a higher priority.
func (in *intraQueue) lenders() func(taker *job) reclaim.Lenders {
	givers, ofUser := map[*sim.Job]*job{}, map[*user][]*sim.Job{}
	before := map[*sim.Job]resources{}
	var inOrder []*sim.Job
	for _, j := range slices.Backward(in.jobs) {
		if source := j.Job.Job; !in.round.calc.IsZero(j.gives) {
			inOrder, ofUser[j.user] = append(inOrder, source), append(ofUser[j.user], source)
			givers[source], before[source] = j, j.Used()
		}
	}
	lostBy := func(j *sim.Job, already *reclaim.Losses) resources {
		return before[j].Minus(j.Used()).Plus(already.OfJob(j))
	}
	staysAboveLimit := func(u *user, loss resources, already *reclaim.Losses) bool {
		for _, j := range ofUser[u] {
			loss = loss.Plus(lostBy(j, already))
		}
		return in.scale.Less(u.limit, u.tasks.Minus(loss))
	}
	return func(taker *job) reclaim.Lenders {
		mayLose := func(c *sim.Container, loss resources, already *reclaim.Losses) bool {
			j, giver := c.Job(), givers[c.Job()]
			floor, left := before[j].Minus(giver.gives), j.Used().Minus(already.OfJob(j))
			outranked := giver.user == taker.user && giver.Priority < taker.Priority
			return !c.Request().IsMaster() && in.scale.Less(floor, left) &&
				(!in.byUser || outranked || staysAboveLimit(giver.user, loss, already))
		}
		return reclaim.Lenders{InOrder: in.round.victims.Of(slices.Values(inOrder)), MayLose: mayLose}
	}
}
