package sim

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A rerun is a task that was cut short and waits again.
type rerun struct {
	task     int
	work     cluster.Time // still to do
	overhead cluster.Time // before the work goes on
}

// A rerunRange is like reruns with consecutive numbers, all in one gang. Tasks with places of their own, and those that
// run in executors, each have their own range.
type rerunRange struct {
	rerun // the first
	count int
}

// A rerunList is a request's reruns. Once the request has settled, the lowest-numbered come last.
type rerunList struct {
	ranges []rerunRange
	count  int // of tasks
}

func (l *rerunList) add(first rerun, count int) {
	l.ranges = append(l.ranges, rerunRange{first, count})
	l.count += count
}

func (l *rerunList) sort() {
	if len(l.ranges) > 1 {
		slices.SortFunc(l.ranges, func(a, b rerunRange) int { return b.task - a.task })
	}
}

// find returns where the range that starts with a task is, or belongs.
func (l *rerunList) find(task int) (i int, found bool) {
	return slices.BinarySearchFunc(l.ranges, task, func(a rerunRange, task int) int { return task - a.task })
}

// insert adds one rerun in its place.
func (l *rerunList) insert(again rerun) {
	i, _ := l.find(again.task)
	l.ranges = slices.Insert(l.ranges, i, rerunRange{again, 1})
	l.count++
}

// remove takes out a task that has its own range, if it is in the list.
func (l *rerunList) remove(task int) (again rerun, found bool) {
	i, found := l.find(task)
	if found {
		again = l.ranges[i].rerun
		l.ranges = slices.Delete(l.ranges, i, i+1)
		l.count--
	}
	return again, found
}

// removeIf takes out some ranges, and returns how many tasks they had.
func (l *rerunList) removeIf(chosen func(rerunRange) bool) (removed int) {
	for _, each := range l.ranges {
		if chosen(each) {
			removed += each.count
		}
	}
	l.ranges = slices.DeleteFunc(l.ranges, chosen)
	l.count -= removed
	return removed
}

// first returns the lowest-numbered rerun of a list that is not empty.
func (l *rerunList) first() rerun { return l.ranges[len(l.ranges)-1].rerun }

// take removes the first rerun, and up to most-1 after it that are alike. It returns their number.
func (l *rerunList) take(most int) (count int) {
	for next := l.first(); count < most && l.count > 0 && l.first() == next; {
		lowest := &l.ranges[len(l.ranges)-1]
		taken := min(lowest.count, most-count)
		count, l.count, next.task = count+taken, l.count-taken, next.task+taken
		lowest.task, lowest.count = next.task, lowest.count-taken
		if lowest.count == 0 {
			l.ranges = l.ranges[:len(l.ranges)-1]
		}
	}
	return count
}

// gangs yields, from the lowest, each gang of some size that has reruns, and how many.
func (l *rerunList) gangs(size int) iter.Seq2[int, int] {
	return func(yield func(gang, tasks int) bool) {
		for i := len(l.ranges) - 1; i >= 0; {
			gang, tasks := l.ranges[i].task/size, 0
			for ; i >= 0 && l.ranges[i].task/size == gang; i-- {
				tasks += l.ranges[i].count
			}
			if !yield(gang, tasks) {
				return
			}
		}
	}
}
