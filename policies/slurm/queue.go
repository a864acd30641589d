package slurm

import (
	"slices"

	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/policies/slurm/state"
	"github.com/planstep/planstep/sim"
)

// ownOrder is the name of the order by Slurm's priorities.
const ownOrder = "slurm"

// A queue is what the passes go through. Slurm builds it anew for each; here it is kept, and only the jobs for which
// that would change something are gone through.
type queue struct {
	jobs    []*job // in order of submission; some have ended
	watched []*job // in order of submission: the pending jobs that are new or not eligible, or have a new reason
	entries entryList

	queued       int // entries of jobs that are pending
	mainPasses   int // so far
	queueChanges int // of the entries or their order

	gone    []int // the numbers of the jobs that have ended
	simJobs []*sim.Job
}

// hasWork reports whether a pass could do anything.
func (q *queue) hasWork() bool { return q.queued > 0 || len(q.watched) > 0 }

// watch has the next pass look at a pending job.
func (q *queue) watch(j *job) {
	if j.watched {
		return
	}
	j.watched = true
	at := len(q.watched)
	for at > 0 && q.watched[at-1].Number > j.Number {
		at--
	}
	q.watched = slices.Insert(q.watched, at, j)
}

// setReason gives a job a reason, or none.
func (s *Scheduler) setReason(j *job, reason *state.Reason) {
	j.limitedBy = false
	if reason == j.reason {
		return
	}
	j.reason = reason
	if j.phase == pending {
		s.show(j)
		if reason != nil && !alike(reason, j.noted) {
			s.watch(j)
		}
	}
}

// alike reports whether two reasons are the same to Slurm.
func alike(a, b *state.Reason) bool { return a == b || a != nil && b != nil && a.Word == b.Word }

// buildQueue comes first in each pass.
func (s *Scheduler) buildQueue() {
	kept := s.watched[:0]
	for _, j := range s.watched {
		j.watched = j.waits() && s.review(j)
		if j.watched {
			kept = append(kept, j)
		}
	}
	clear(s.watched[len(kept):])
	s.watched = kept
	s.entries.tidy()
	if s.orderMoves() {
		s.reorder()
	}
}

// orderMoves reports whether the order of the queue is not Slurm's, and changes while jobs wait.
func (s *Scheduler) orderMoves() bool { return s.order != nil && s.order.Reads(order.Time|order.Use) }

// review is the building of the queue for one job. It reports whether the next pass has to do it again.
func (s *Scheduler) review(j *job) (again bool) {
	j.accrues = j.accrues || s.accounting.accrue(j, s.now)
	if j.reason != nil && !alike(j.reason, j.noted) {
		j.noted = j.reason
		s.change()
	}
	eligible := s.testEligible(j)
	if !eligible {
		return j.noted != &neverSatisfied
	}
	broken := 0
	for i := range j.places {
		if limit := j.places[i].brokenBy(j); limit != nil {
			broken++
			if !alike(limit, j.reason) {
				s.change()
			}
			s.setReason(j, limit)
			continue
		}
		if j.reason != nil && (j.reason.Word == nodeLimitWord || j.reason.Word == timeLimitWord) {
			s.setReason(j, nil)
			s.change()
		}
		s.enqueue(j, i)
	}
	j.seen = true
	s.show(j)
	unnoted := j.reason != nil && !alike(j.reason, j.noted)
	if broken == len(j.places) {
		return unnoted || broken > 1 || !j.accrues
	}
	return unnoted || broken > 0 || !j.accrues
}

func (s *Scheduler) enqueue(j *job, at int) {
	p := &j.places[at]
	if p.queued {
		return
	}
	p.queued = true
	p.partition.queued++
	s.queued++
	s.queueChanges++
	s.joinClass(j, p)
	switch {
	case s.order == nil:
		s.addEntry(j, at, -float64(j.Priorities[at]))
	case !s.orderMoves():
		s.addEntry(j, at, s.order.Key(j.Sim))
	}
}

func (s *Scheduler) addEntry(j *job, at int, key float64) {
	s.entries.add(j.entry(at, s.tierOf(j, j.places[at].partition), key))
}

// dequeue follows the start or the end of a pending job. Its entries are dropped later.
func (s *Scheduler) dequeue(j *job) {
	j.array.countPending(-1)
	s.leaveCohort(j)
	for i := range j.places {
		p := &j.places[i]
		if p.blocker == j {
			p.blocker = nil
		}
		if p.queued {
			p.queued = false
			s.leaveClass(j, p)
			p.partition.queued--
			s.queued--
			s.entries.stale++
			s.queueChanges++
		}
	}
}

// clearEntries comes before all of them are made anew.
func (s *Scheduler) clearEntries() {
	s.entries.reset()
	s.queueChanges++
}

// reorder makes the entries anew, by an order that moves.
func (s *Scheduler) reorder() {
	s.clearEntries()
	s.simJobs = s.simJobs[:0]
	for _, j := range s.jobs {
		if j.waits() && j.firstQueued().queued {
			s.simJobs = append(s.simJobs, j.Sim)
		}
	}
	for i, key := range s.order.Keys(s.simJobs) {
		j := s.simJobs[i].Requests()[0].Tag.(*job)
		for at := range j.places {
			if j.places[at].queued {
				s.addEntry(j, at, key)
			}
		}
	}
}

// tick lets usage fade, and has the priorities computed anew (PriorityCalcPeriod).
func (s *Scheduler) tick() {
	jobs := s.jobsToTick()
	stored := s.accounting.tick(jobs, s.now)
	if !stored && s.inCohorts == 0 {
		return
	}
	s.change()
	if s.order != nil {
		return
	}
	s.clearEntries()
	s.rewindCohorts()
	for _, j := range jobs {
		joined := j.waits() && s.joinCohort(j)
		for at := range j.places {
			if !joined && j.places[at].queued {
				s.addEntry(j, at, -float64(j.Priorities[at]))
			}
		}
	}
	s.enterCohorts()
}

func (s *Scheduler) dropEndedJobs() {
	slices.Sort(s.gone)
	kept, rest := s.jobs[:0], s.jobs
	for _, number := range s.gone {
		i, _ := slices.BinarySearchFunc(rest, number, compareNumber)
		kept, rest = append(kept, rest[:i]...), rest[i+1:]
	}
	kept = append(kept, rest...)
	clear(s.jobs[len(kept):])
	s.jobs, s.gone = kept, s.gone[:0]
}

func compareNumber(j *job, number int) int { return j.Number - number }
