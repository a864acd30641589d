package sim

import "slices"

// A choice is the task for a container, and how near to its places that is.
type choice struct {
	task     int
	locality Locality
}

// choose returns the waiting task that a container on a node would run, or -1: the lowest-numbered that prefers the
// node, else the lowest that prefers its rack, else the lowest (Hadoop: RMContainerAllocator.assignMapsWithLocality).
// Gangs start in order, so the choice is within the next.
func (t *taskPlaces) choose(n *Node) (task int, locality Locality) {
	x := t.indexed()
	end := t.endOfChoice()
	if task := x.firstAt(placeOf(n, NodeLocal)); task < end {
		return task, NodeLocal
	}
	if task := x.firstAt(placeOf(n, RackLocal)); task < end {
		return task, RackLocal
	}
	return x.first(), Anywhere
}

// endOfChoice returns the first task that cannot start next.
func (t *taskPlaces) endOfChoice() int {
	r := t.request
	if r.gang == 1 {
		return r.Count()
	}
	return (max(t.index.first(), 0)/r.gang + 1) * r.gang
}

// take removes the waiting task that a container on a node runs, and up to most-1 more that are alike.
func (t *taskPlaces) take(n *Node, most int) (first rerun, count int, locality Locality) {
	r := t.request
	task, locality := t.takeOne(n)
	again, isRerun := r.reruns.remove(task)
	if isRerun {
		return again, 1, locality
	}
	count = 1
	if most > 1 && t.runAlike() {
		count += t.takeFollowers(n, task, most-1, locality)
	}
	return rerun{task: task, work: r.duration(task)}, count, locality
}

func (t *taskPlaces) takeOne(n *Node) (task int, locality Locality) {
	if len(t.matched) > 0 {
		next := t.matched[0]
		t.matched = t.matched[1:]
		return next.task, next.locality
	}
	task, locality = t.choose(n)
	t.index.waiting.Remove(task)
	return task, locality
}

// runAlike reports whether the waiting tasks differ in nothing but their places. Gangs and the execution model need
// the tasks of a [Container] to have consecutive numbers.
func (t *taskPlaces) runAlike() bool {
	r := t.request
	return t.stated == nil && r.tasksAlike() && r.reruns.count+len(t.matched) == 0 && r.gang == 1 && !r.executes
}

// takeFollowers joins to a task up to most others that have the same locality on a node, and returns their number.
func (t *taskPlaces) takeFollowers(n *Node, last, most int, locality Locality) (count int) {
	if t.follower == nil {
		t.follower = make([]int32, t.request.Count())
	}
	for ; count < most; count++ {
		task, next := t.choose(n)
		if next != locality {
			break
		}
		t.index.waiting.Remove(task)
		t.follower[last] = int32(task)
		last = task
	}
	return count
}

// taskAfter returns the task that comes some places after another in its [Container].
func (r *Request) taskAfter(task, places int) int {
	t := r.byTask()
	if t == nil {
		return task + places
	}
	for range places {
		task = int(t.follower[task])
	}
	return task
}

// match chooses the tasks for all containers of one grant, the nearest first, so that no container takes a task that a
// later one is nearer to.
func (t *taskPlaces) match(spots []Spot) {
	chosen := make([][]choice, len(spots))
	for limit := NodeLocal; limit <= Anywhere; limit++ {
		for i, spot := range spots {
			for len(chosen[i]) < spot.Count {
				task, locality := t.choose(spot.Node)
				if locality > limit {
					break
				}
				t.index.waiting.Remove(task)
				chosen[i] = append(chosen[i], choice{task, locality})
			}
		}
	}
	t.matched = slices.Concat(chosen...)
}

// askAgain makes the tasks that were cut short wait at their places again.
func (t *taskPlaces) askAgain() {
	for _, again := range t.request.reruns.ranges {
		t.putBack(again.task)
	}
}

func (t *taskPlaces) putBack(task int) {
	if x := t.indexed(); !x.waiting.Has(task) {
		var buffer [8]int32
		x.putBack(task, t.request.engine.locality.indexer.appendPlaces(buffer[:0], t, task))
	}
}

// try counts as started the tasks that up to most containers on a node would run, as long as they are no farther from
// their places than a limit. It returns their number.
func (t *taskPlaces) try(n *Node, most int, limit Locality) (count int) {
	for ; count < most; count++ {
		task, locality := t.choose(n)
		if task < 0 || locality > limit {
			break
		}
		t.index.waiting.Remove(task)
		t.onTrial = append(t.onTrial, task)
	}
	return count
}

func (t *taskPlaces) endTrial() {
	for _, task := range t.onTrial {
		t.putBack(task)
	}
	t.onTrial = t.onTrial[:0]
}
