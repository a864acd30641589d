package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// lifetimes are the ends of a service's tasks; see [workload.Lifetime]. A task that is cut short loses nothing, and
// runs again only for the time that is left. One whose end comes while it waits has finished.
type lifetimes struct {
	ends    []cluster.Time // of the tasks that have started, in any attempt
	checkAt cluster.Time   // when a timer next looks for ends among the waiting tasks; 0 if none is set
}

// endOf returns when a task of a service ends, or Never if that depends on a start that is still to come.
func (r *Request) endOf(task int) cluster.Time {
	switch {
	case r.stage.Lifetime == workload.FromSubmit:
		return r.job.Submit() + r.duration(task)
	case task < len(r.service.ends):
		return r.service.ends[task]
	}
	return cluster.Never
}

// startService fixes the ends of tasks that start now, and returns the first with the time that it has left.
func (r *Request) startService(first rerun, count int) rerun {
	now := r.engine.now
	for task := len(r.service.ends); task < first.task+count; task++ {
		r.service.ends = append(r.service.ends, min(r.endOf(task), now+first.work))
	}
	return rerun{task: first.task, work: max(0, r.endOf(first.task)-now)}
}

// serviceRerun returns the rerun of a task. Its work only tells which tasks end together.
func (r *Request) serviceRerun(task int) rerun { return rerun{task: task, work: r.endOf(task)} }

// resumeService readies a service for its job's next attempt, in which the tasks that have started keep their ends.
func (r *Request) resumeService() {
	r.nextTask, r.service.checkAt = len(r.service.ends), 0
	for task := range r.nextTask {
		r.reruns.add(r.serviceRerun(task), 1)
	}
}

// watchLifetime sets a timer for the first end among a service's waiting tasks.
func (r *Request) watchLifetime() {
	e := r.engine
	first := cluster.Never
	if r.nextTask < r.Count() {
		first = r.endOf(r.nextTask)
	}
	for _, again := range r.reruns.ranges {
		first = min(first, r.endOf(again.task))
	}
	first = max(first, e.now+1) // this instant's timers have fired
	if first < cluster.Never && (r.service.checkAt == 0 || first < r.service.checkAt) {
		r.service.checkAt = first
		e.timers.set(first-e.now, r.job, r)
	}
}

// expireTasks finishes the tasks of a service whose end has come while they wait.
func (r *Request) expireTasks() {
	e := r.engine
	if r.service.checkAt != e.now { // an earlier end has taken this timer's place
		return
	}
	r.service.checkAt = 0
	isOver := func(again rerunRange) bool { return r.endOf(again.task) <= e.now }
	unstartedOver := r.nextTask < r.Count() && r.endOf(r.nextTask) <= e.now
	if !unstartedOver && !slices.ContainsFunc(r.reruns.ranges, isOver) {
		r.watchLifetime()
		return
	}
	r.withdraw()
	expired := r.reruns.removeIf(isOver)
	if unstartedOver {
		expired += r.Count() - r.nextTask
		r.nextTask = r.Count()
	}
	r.askLater(-expired)
	r.job.noteTaskEnd(0)
	r.tasksFinished(expired)
}
