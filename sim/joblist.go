package sim

import (
	"iter"

	"github.com/planstep/planstep/internal/pool"
)

// A jobList is the live jobs, in order of submission.
type jobList struct {
	first, last   *Job
	arrived, live int
	spare         pool.Pool[Job]
	reuses        bool // the memory of jobs that have ended
}

func (l *jobList) add(j *Job) {
	j.prev = l.last
	if j.prev != nil {
		j.prev.next = j
	} else {
		l.first = j
	}
	l.last = j
	l.arrived++
	l.live++
}

func (l *jobList) remove(j *Job) {
	if j.prev != nil {
		j.prev.next = j.next
	} else {
		l.first = j.next
	}
	if j.next != nil {
		j.next.prev = j.prev
	} else {
		l.last = j.prev
	}
	j.prev, j.next, j.phase = nil, nil, over
	l.live--
	if l.reuses && j.spec.Reservation == nil && !j.timed {
		l.spare.Give(j)
	}
}

// remembersJobs reports whether a policy may use a job or its requests past the Schedule that follows the job's end.
// Unless one does, the memory of jobs without a reservation is used again.
func remembersJobs(p Policy) bool {
	forgetter, says := p.(JobForgetter)
	return !says || !forgetter.ForgetsJobs()
}

// Jobs yields the jobs that are in a queue, in order of submission.
func (e *Engine) Jobs() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		for j, next := e.jobs.first, (*Job)(nil); j != nil; j = next {
			next = j.next
			if j.phase == entered && !yield(j) {
				return
			}
			if next != nil && next.phase == over { // the caller has ended it
				for next = e.jobs.first; next != nil && next.number <= j.number; {
					next = next.next
				}
			}
		}
	}
}
