package fixpoint

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A selector chooses victims in one leaf until its takes are met (Hadoop: FifoCandidatesSelector). It goes by amounts
// alone, and does not ask whether a waiting request could start in the room that comes free.
type selector struct {
	round        *round
	leaf         *queue
	wait         cluster.Time
	conservative bool
}

// takeFromLeaves goes through each leaf with a take: job by job the holds and then the tasks, and last of all the
// masters (Hadoop: FifoCandidatesSelector.selectCandidates).
func takeFromLeaves(r *round, wait cluster.Time) {
	for _, leaf := range r.leavesWithTakes() {
		s := selector{r, leaf, wait, r.Conservative}
		s.tryBorrowed()
		jobs := r.jobsInOrder(leaf)
		for i := 0; i < len(jobs) && leaf.hasTake(); i++ {
			s.tryHolds(jobs[i])
			if !r.victims.IsChosen() {
				s.tryTasks(jobs[i], nil)
			}
		}
		if r.victims.IsChosen() {
			s.tryTasksAcross(jobs)
		}
		s.tryMasters(jobs)
	}
}

// leavesWithTakes returns them in the order in which they spend the budget: that of declaration, or under quirks that
// of Hadoop's set of their paths.
func (r *round) leavesWithTakes() []*queue {
	leaves := slices.DeleteFunc(slices.Clone(r.leaves), func(leaf *queue) bool { return !leaf.hasTake() })
	if r.quirks && len(leaves) > 1 {
		bySource := make(map[*sim.Queue]*queue, len(leaves))
		for _, leaf := range leaves {
			bySource[leaf.Source()] = leaf
		}
		for i, source := range hashorder.Leaves(r.engine.Root(), func(q *sim.Queue) bool { return bySource[q] != nil }) {
			leaves[i] = bySource[source]
		}
	}
	return leaves
}

// holdsOf returns a job's holds newest first, or under quirks as Hadoop's tables have them.
func (r *round) holdsOf(j *sim.Job) (holds []*sim.Hold) {
	for _, request := range j.Requests() {
		holds = append(holds, request.Holds()...)
	}
	if r.quirks && len(holds) > 1 {
		return r.tables.Holds(j)
	}
	slices.SortFunc(holds, func(a, b *sim.Hold) int { return cmp.Compare(b.Order(), a.Order()) })
	return holds
}

// tryHolds marks a job's holds to be dropped, whether or not they count as victims
// (Hadoop: FifoCandidatesSelector.preemptFrom).
func (s *selector) tryHolds(j *sim.Job) {
	chosen := &s.round.chosen
	for _, h := range s.round.holdsOf(j) {
		if !s.leaf.hasTake() {
			return
		}
		chosen.drop(h)
		if v := (victim{leaf: s.leaf.shareOn(h.Node()), frees: h.Request().Size()}); !chosen.holds[h] && s.helps(&v) {
			chosen.holds[h] = true
			s.choose(&v)
		}
	}
}

// tryTasks goes through a job's tasks in order. It stops at the first that spared accepts, if that is given.
func (s *selector) tryTasks(j *sim.Job, spared func(*sim.Container) bool) {
	if !s.leaf.hasTake() {
		return
	}
	s.round.visitTasks(j, func(c *sim.Container) (goOn bool) {
		if s.round.chosen.has(c) {
			return true
		}
		if spared != nil && spared(c) {
			return false
		}
		taken := s.try(c)
		return !taken || s.leaf.hasTake()
	})
}

// tryTasksAcross goes through the tasks of some jobs in the chosen order, whichever job each belongs to.
func (s *selector) tryTasksAcross(jobs []*sim.Job) {
	for _, c := range s.round.sortedTasks(jobs) {
		if s.leaf.hasTake() && !s.round.chosen.has(c) {
			s.try(c)
		}
	}
}

// tryMasters takes masters, but only while the leaf's add up to more than their limit's part of the guarantee.
// Suspension takes none (Hadoop: FifoCandidatesSelector.preemptAMContainers).
func (s *selector) tryMasters(jobs []*sim.Job) {
	r := s.round
	if !s.leaf.hasTake() || r.action.Suspends() {
		return
	}
	masters := slices.DeleteFunc(r.mastersOf(jobs), r.chosen.has)
	var used resources
	for _, c := range masters {
		used = used.Plus(c.Allocation())
	}
	unlabelled := &s.leaf.shares[0]
	_, limit := unlabelled.source.Masters()
	allowed := r.calc.TruncTimes(*unlabelled.guarantee, limit)
	for _, c := range masters {
		if !r.onCluster().Less(allowed, used) {
			return
		}
		taken := s.try(c)
		if taken {
			used = used.Minus(c.Allocation())
		}
	}
}

// try makes a container a victim if that helps.
func (s *selector) try(c *sim.Container) (taken bool) {
	v := s.round.victimOf(c, s.leaf, s.wait)
	if !c.Running() || !s.helps(&v) {
		return false
	}
	s.choose(&v)
	return true
}

// helps reports whether a victim brings its leaf's take closer to nothing within the budget. So the smallest take costs
// a whole container, and one that is larger than the budget is never taken
// (Hadoop: CapacitySchedulerPreemptionUtils.tryPreemptContainerAndDeductResToObtain).
func (s *selector) helps(v *victim) bool {
	r, take := s.round, &v.leaf.take
	switch {
	case !v.leaf.hasTake() || v.frees.IsZero():
		return false
	case r.classic:
		return true
	case !r.calc.Fits(&v.frees, &r.budget):
		return false
	case s.conservative:
		return r.hasEveryType(take)
	}
	return v.leaf.source.UseScale().Less(calc.NonNegative(take.Minus(v.frees)), calc.NonNegative(*take))
}

// choose charges a victim to its leaf's take and to the budget.
func (s *selector) choose(v *victim) {
	v.leaf.take.Add(&v.frees, -1)
	s.round.budget.Add(&v.frees, -1)
	s.round.chosen.add(v)
}
