package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// statedDuration returns how long a task would take without a time limit. A draw depends only on the seed and the task,
// so it is the same under every policy and in every attempt.
func (r *Request) statedDuration(task int) cluster.Time {
	switch d := &r.stage.Duration; {
	case len(d.List) > 0:
		return d.List[task%len(d.List)]
	case d.Draw != nil:
		key := r.engine.execution.durationKey.At(uint64(r.job.sequence)).At(uint64(r.index)<<32 | uint64(task))
		return cluster.Time(math.Round(min(d.Draw.Quantile(key.Uniform()), float64(cluster.MaxTime))))
	default:
		return d.Each
	}
}

// duration returns how long a task works, which is no longer than its stage's limit.
func (r *Request) duration(task int) cluster.Time {
	return min(r.statedDuration(task), r.workLimit)
}

func (r *Request) tasksAlike() bool {
	return len(r.stage.Duration.List) <= 1 && r.stage.Duration.Draw == nil
}

// takeTasksFor removes the waiting task that a container on a node runs, and up to most-1 more that are alike.
func (r *Request) takeTasksFor(n *Node, most int) (first rerun, count int, locality Locality) {
	if r.shape.share > 0 {
		most = 1 // each has a device of its own choosing
	}
	locality = Anywhere
	if r.places != nil {
		if t := r.places.byTask; t != nil {
			return t.take(n, most)
		}
		locality = r.Locality(n)
	}
	first, count = r.takeTasks(most)
	if r.service != nil {
		first = r.startService(first, count)
	}
	return first, count, locality
}

// takeTasks removes the lowest-numbered waiting task, and up to most-1 after it that are alike and in the same gang.
func (r *Request) takeTasks(most int) (first rerun, count int) {
	if r.reruns.count > 0 {
		first = r.reruns.first()
		return first, r.reruns.take(r.withinGang(first.task, most))
	}
	first = rerun{task: r.nextTask, work: r.duration(r.nextTask)}
	count = r.withinGang(first.task, most)
	if r.stage.Duration.Draw != nil {
		count = 1
	} else if !r.tasksAlike() {
		most, count = count, 1
		for count < most && r.duration(r.nextTask+count) == first.work {
			count++
		}
	}
	r.nextTask += count
	return first, count
}

// A workTotal sums up a stage's tasks, as cut at their limit.
type workTotal struct {
	sum, longest cluster.Time
	limited      bool // some task is cut
}

func (r *Request) totalWork() (total workTotal) {
	tasks, times := r.stage.Count, 1
	if r.tasksAlike() {
		tasks, times = 1, r.stage.Count
	}
	for task := range tasks {
		stated := r.statedDuration(task)
		work := min(stated, r.workLimit)
		total.sum = min(total.sum+work*cluster.Time(times), cluster.Never)
		total.longest = max(total.longest, work)
		total.limited = total.limited || work < stated
	}
	return total
}
