package fixpoint

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/sim"
)

// jobsInOrder returns a leaf's admitted jobs in the order in which they lose containers: the last to be served first
// (Hadoop: OrderingPolicy.getPreemptionIterator), but in the classic form and under suspension the newest. The result
// is good until the next call.
func (r *round) jobsInOrder(leaf *queue) []*sim.Job {
	r.jobs = leaf.AppendAdmitted(r.jobs[:0])
	if r.classic || r.action.Suspends() {
		slices.SortFunc(r.jobs, func(a, b *sim.Job) int { return a.Number() - b.Number() })
	}
	slices.Reverse(r.jobs)
	return r.jobs
}

// visitTasks visits a job's tasks in the order in which they are taken, for as long as the visit returns true: the
// stage that is served last first, and there the newest (Hadoop: PreemptionCandidatesSelector.sortContainers).
func (r *round) visitTasks(j *sim.Job, visit func(*sim.Container) bool) {
	if !r.victims.IsChosen() {
		r.visitByHadoop(j, visit)
		return
	}
	slices.Values(r.sortedTasks([]*sim.Job{j}))(visit)
}

func (r *round) visitByHadoop(j *sim.Job, visit func(*sim.Container) bool) {
	switch {
	case r.action.Suspends():
		r.visitSorted(j, r.largestFirst, visit)
	case r.classic:
		r.visitSorted(j, leastUrgentFirst, visit)
	default:
		for _, stage := range slices.Backward(j.Requests()) {
			if stage.IsMaster() || r.isPastBudget(stage) {
				continue
			}
			goOn := capacity.NewestFirst(stage, visit)
			if !goOn {
				return
			}
		}
	}
}

// sortedTasks returns the tasks of some jobs in the chosen order, with ties in Hadoop's.
func (r *round) sortedTasks(jobs []*sim.Job) (tasks []*sim.Container) {
	for _, j := range jobs {
		r.visitByHadoop(j, func(c *sim.Container) bool {
			tasks = append(tasks, c)
			return true
		})
	}
	r.victims.Arrange(tasks)
	return tasks
}

// mastersOf returns the masters of some jobs in the order in which they are taken.
func (r *round) mastersOf(jobs []*sim.Job) (masters []*sim.Container) {
	for _, j := range jobs {
		if j.Master() != nil {
			masters = slices.AppendSeq(masters, j.Master().Containers())
		}
	}
	r.victims.Arrange(masters)
	return masters
}

// isPastBudget reports whether visiting a stage's tasks is of no use. Within a leaf even one that is too large for the
// budget may end the search.
func (r *round) isPastBudget(stage *sim.Request) bool {
	return !r.Within && !r.calc.Fits(new(stage.Size()), &r.budget)
}

func (r *round) largestFirst(a, b *sim.Container) int {
	return r.onCluster().Compare(new(b.Allocation()), new(a.Allocation()))
}

func leastUrgentFirst(a, b *sim.Container) int {
	return cmp.Compare(b.Request().Priority(), a.Request().Priority())
}

// visitSorted is visitTasks for any order. Ties go to the newest.
func (r *round) visitSorted(j *sim.Job, order func(a, b *sim.Container) int, visit func(*sim.Container) bool) {
	r.tasks = r.tasks[:0]
	for _, stage := range j.Requests() {
		if !stage.IsMaster() {
			r.tasks = slices.AppendSeq(r.tasks, stage.ContainersBackward())
		}
	}
	slices.SortStableFunc(r.tasks, func(a, b *sim.Container) int {
		return cmp.Or(order(a, b), cmp.Compare(b.Order(), a.Order()))
	})
	for _, c := range r.tasks {
		goOn := visit(c)
		if !goOn {
			return
		}
	}
}
