package sim

import "github.com/planstep/planstep/cluster"

// A timer ends the launch of a master, the delay of a stage, the lifetime of waiting tasks or, without a request, the
// lingering of a master.
type timer struct {
	attempt
	request *Request
	set     cluster.Time
}

// A timerQueue holds timers by time, and then in the order in which they were set.
type timerQueue struct {
	engine *Engine
	events eventQueue[timer]
	count  int64
}

func (q *timerQueue) next() cluster.Time { return q.events.next() }

func (q *timerQueue) set(after cluster.Time, j *Job, r *Request) {
	e := q.engine
	q.count++
	j.timed = true
	q.events.Push(e.now+after, q.count, timer{attempt{j, j.attempt}, r, e.now})
	if !j.oftenCut() {
		e.stall.expect(e.now + after)
	}
}

func (q *timerQueue) fire() {
	e := q.engine
	for q.events.next() <= e.now {
		t := q.events.Pop()
		switch {
		case !t.isCurrent():
		case t.request == nil:
			e.deferred.toFinish = append(e.deferred.toFinish, t.job)
		case t.request.IsMaster():
			t.job.openFirstStages()
		case t.request.state == opened:
			t.request.expireTasks()
		default:
			t.request.open()
		}
	}
}
