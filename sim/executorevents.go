package sim

import "github.com/planstep/planstep/cluster"

// An executorEvent is the end of an executor's launch or of a task, or a pool's alarm.
type executorEvent interface {
	// isDue reports whether the event, which was set for a time, is still to happen then.
	isDue(at cluster.Time) bool
	fire()
}

// An executorEventQueue holds the events of all pools, by time and then in the order in which they were set.
type executorEventQueue struct {
	events eventQueue[executorEvent]
	set    int64
}

func (q *executorEventQueue) add(at cluster.Time, event executorEvent) {
	q.set++
	q.events.Push(at, q.set, event)
}

func (q *executorEventQueue) next() cluster.Time {
	if len(q.events.Heap) == 0 {
		return cluster.Never
	}
	return q.nextDue()
}

func (q *executorEventQueue) nextDue() cluster.Time {
	for len(q.events.Heap) > 0 && !q.events.peek().isDue(q.events.next()) {
		q.events.Pop()
	}
	return q.events.next()
}

func (q *executorEventQueue) fire(now cluster.Time) {
	for q.next() <= now {
		q.events.Pop().fire()
	}
}
