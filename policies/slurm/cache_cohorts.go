package slurm

import (
	"slices"

	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/policies/slurm/priority"
)

// A long queue is mostly of jobs whose priorities differ only by their ages. Those keep their order among themselves,
// so a tick need not visit them: the priority of each is computed when a pass comes to it.

// A cohort is such jobs. A job joins one at a tick, once no pass could change its key, and leaves it when it stops
// waiting. Meanwhile its [state.Job.Priorities] is out of date.
type cohort struct {
	cohortKey
	members []*job // in order of submission, which is that of age; some have left
	next    int    // the first that is not among the sorted entries
}

type cohortKey struct {
	terms priority.Terms
	tier  int32
}

type cohortCache struct {
	cohorts   []*cohort
	cohortOf  map[cohortKey]*cohort
	inCohorts int    // jobs
	ticked    []*job // in order of submission: all that are in none, and some that are or have ended
}

// joinCohort puts a pending job into its cohort, if it can be in one. A tick has just computed its priority.
func (s *Scheduler) joinCohort(j *job) (joined bool) {
	if s.uncached || !s.accounting.priorities.GoByTerms() || len(j.places) > 1 || !j.places[0].queued || !j.accrues ||
		!s.leavesNoTrace(j) {
		return false
	}
	key := cohortKey{j.books.Terms(), s.tierOf(j, j.places[0].partition)}
	c := s.cohortOf[key]
	if c == nil {
		c = &cohort{cohortKey: key}
		s.cohortOf[key], s.cohorts = c, append(s.cohorts, c)
	} else if last := c.members[len(c.members)-1]; last.Number >= j.Number || last.books.Accrues > j.books.Accrues {
		return false
	}
	c.members, j.cohort = append(c.members, j), c
	s.inCohorts++
	return true
}

// leaveCohort follows the start or the end of a job that may be in one.
func (s *Scheduler) leaveCohort(j *job) {
	if j.cohort != nil {
		j.Priorities[0], j.cohort = s.firstPriority(j), nil
		s.inCohorts--
		s.listForTicks(j)
	}
}

// rewindCohorts follows the emptying of the list of entries. It drops the members that have started, which were among
// the sorted ones, and the cohorts that have none left.
func (s *Scheduler) rewindCohorts() {
	kept := s.cohorts[:0]
	for _, c := range s.cohorts {
		from := c.next
		for _, j := range slices.Backward(c.members[:c.next]) {
			if j.cohort == c {
				from--
				c.members[from] = j
			}
		}
		clear(c.members[:from])
		c.members, c.next = c.members[from:], 0
		if len(c.members) > 0 {
			kept = append(kept, c)
		} else {
			delete(s.cohortOf, c.cohortKey)
		}
	}
	clear(s.cohorts[len(kept):])
	s.cohorts = kept
}

// enterCohorts has the first member of each stand for all in the list of entries.
func (s *Scheduler) enterCohorts() {
	for _, c := range s.cohorts {
		e := s.nextMember(c)
		s.entries.heapOf(c.tier).Push(e.key, e.tie(), laterEntry{cohort: c})
	}
}

func (s *Scheduler) nextMember(c *cohort) entry {
	j := c.members[c.next]
	return j.entry(0, c.tier, -float64(s.priorityIn(c, j)))
}

// sortMembers follows a cohort's coming off the heap of its tier. It adds the next member to the sorted entries, and
// a few more if they come before all others.
func (s *Scheduler) sortMembers(c *cohort, h *tierHeap) {
	const most = 32
	for taken := 0; c.next < len(c.members); taken++ {
		e := s.nextMember(c)
		later := minheap.Entry[float64, laterEntry]{Key: e.key, Tie: e.tie()}
		if taken == most || len(h.Heap) > 0 && h.Heap[0].Before(&later) {
			h.Push(later.Key, later.Tie, laterEntry{cohort: c})
			return
		}
		if e.job.cohort == c {
			s.entries.sorted = append(s.entries.sorted, e)
		}
		c.next++
	}
}

// firstPriority returns a job's priority in its first partition.
func (s *Scheduler) firstPriority(j *job) int64 {
	if j.cohort == nil {
		return j.Priorities[0]
	}
	return s.priorityIn(j.cohort, j)
}

func (s *Scheduler) priorityIn(c *cohort, j *job) int64 {
	return s.accounting.priorities.Of(&c.terms, s.accounting.lastTick-j.books.Accrues)
}

// listForTicks follows the acceptance of a job, and its leaving a cohort.
func (s *Scheduler) listForTicks(j *job) {
	if j.ticked || !s.accounting.ticks {
		return
	}
	j.ticked = true
	at, _ := slices.BinarySearchFunc(s.ticked, j.Number, compareNumber)
	s.ticked = slices.Insert(s.ticked, at, j)
}

// jobsToTick returns the jobs that run, or wait and are in no cohort, in order of submission.
func (s *Scheduler) jobsToTick() []*job {
	kept := s.ticked[:0]
	for _, j := range s.ticked {
		j.ticked = j.cohort == nil && j.phase != ended
		if j.ticked {
			kept = append(kept, j)
		}
	}
	clear(s.ticked[len(kept):])
	s.ticked = kept
	return kept
}
