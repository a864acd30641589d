package slurm

import (
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/policies/slurm/state"
)

// A passShortcut ends a backfill pass once none of the jobs that it would still come to could start. Their bookings
// would be thrown away, so all that could come of them is a change, and a planned node that is idle.
//
// Whether there would be a change matters only if nothing else has changed when the next pass is due. The pass is
// paused until then: without a change, its queue and its nodes are still as it left them.
//
// An entry is uncertain if its job may start, or if trying it may leave a trace outside the pass, such as a new reason.
type passShortcut struct {
	firstUncertain int  // no entry from the pass's next one up to this one is
	sureTests      int  // how many of those it is sure to test
	uncertainAt    int  // [backfill.timelineChanges] at which that entry was found
	classesSeen    int  // so many of the size classes have no member that can start
	noneUncertain  bool // the pass can come to none
	paused         bool
	resumed        bool
	sawLimits      bool // the tests of limits may come out otherwise later, so the pass cannot pause

	knowsUnbookable bool
}

// isStillUncertain reports whether the pass has yet to get past an uncertain entry, and has changed nothing since it was
// found.
func (b *backfill) isStillUncertain() bool {
	return b.uncertainAt == b.timelineChanges && b.next <= b.firstUncertain
}

// restIsKnown reports whether the pass can end, or pause, before its next entry.
func (s *Scheduler) restIsKnown() bool {
	b := &s.backfill
	changed := s.lastChange >= b.now
	switch {
	case s.uncached:
		return false
	case b.resumed:
		return changed
	case !b.noneUncertain && s.findUncertain():
		return false
	case !s.busy.Holds(b.planned):
		return true
	case s.hasIdleNodes():
		return false
	}
	b.paused = !changed && !b.sawLimits && s.keepsRanks() && s.order == nil
	return changed || b.paused
}

// findUncertain reports whether the pass may come to an entry that does more than book nodes.
func (s *Scheduler) findUncertain() bool {
	b := &s.backfill
	b.noneUncertain = s.noClassMayStart()
	if b.noneUncertain {
		return false
	}
	if b.firstUncertain < b.next {
		b.firstUncertain, b.sureTests = b.next, b.tested
	}
	for ; b.sureTests < s.options.BfMaxJobTest; b.firstUncertain++ {
		e := s.entryAt(b.firstUncertain)
		if e == nil {
			break
		}
		if e.class != nil && !s.mayStart(e.class, e.length) {
			b.sureTests += e.class.sureTests
			continue
		}
		onlyBooks, sureTests := s.lookAhead(e)
		if !onlyBooks {
			b.uncertainAt = b.timelineChanges
			return true
		}
		b.sureTests += sureTests
	}
	b.noneUncertain = true
	return false
}

// lookAhead reports whether it is sure that the pass can do nothing for a job but book nodes, and returns 1 if it is
// also sure to test it. No job starts before this one's turn, as the search for an uncertain entry would have ended there.
func (s *Scheduler) lookAhead(e *entry) (onlyBooks bool, sureTests int) {
	j, p := e.job, e.place()
	if !j.waits() {
		return true, 0
	}
	s.noteOrdinary(j)
	*e = j.entry(int(e.at), e.tier, e.key)
	if j.limited {
		s.backfill.sawLimits = true
		s.backfill.repeat.expire(0)
		keepsReason, tried := s.foreseeLimits(j, p.partition)
		if !keepsReason || !tried {
			return keepsReason, 0
		}
	}
	onlyBooks = s.leavesNoTrace(j) && !s.mayStart(p.class, p.length)
	return onlyBooks, p.class.sureTests
}

// foreseeLimits reports whether the pass's tests of the limits would leave a job's reason as it is, and whether they
// would let it come to a forecast.
func (s *Scheduler) foreseeLimits(j *job, p *partition) (keepsReason, tried bool) {
	keeps := func(broken *state.Reason) bool {
		if broken == nil {
			return !j.limitedBy || !j.reason.Plain
		}
		return j.limitedBy && j.reason == broken
	}
	limits := j.books.limits
	if broken := limits.TestCounts(&j.Job, &p.Partition); broken != nil || !keeps(nil) {
		return keeps(broken), false
	}
	if broken := limits.TestEarly(&j.Job, &p.Partition); broken != nil {
		return keeps(broken), false
	}
	return keeps(s.accounting.limits.TestLate(&j.Job, limits, &p.Partition, j.Expected, nil)), true
}

// leavesNoTrace reports whether forecasts for a job change nothing outside the pass. The job caches a yes,
// which new needs invalidate.
func (s *Scheduler) leavesNoTrace(j *job) bool {
	if j.traceless {
		return true
	}
	for _, p := range j.places {
		if s.offsetsWeights(p.need) || s.mayPreempt(j, p.partition) || !s.expectsAlready(j, p.need) {
			return false
		}
	}
	j.traceless = true
	return true
}

// expectsAlready reports whether a forecast could not change what a job is expected to have, or nothing goes by that.
func (s *Scheduler) expectsAlready(j *job, d *need) bool {
	if !s.options.Priority.Multifactor() && !j.limited {
		return true
	}
	cpus := d.each.cpus * int64(j.nodes)
	if rest := j.tasks % j.nodes; rest > 0 {
		cpus -= (d.each.cpus - s.partOn(d, s.askOn(j, d, rest), &s.nodes[d.each.node]).cpus) * int64(j.nodes-rest)
	}
	if j.limited && d.perCPU > 0 && j.Expected[state.Memory] != cpus*d.perCPU {
		return false
	}
	return d.uniform && cpus == j.Expected[state.CPU]
}

// sureTestsOf returns 1 if a job of some size will count towards bf_max_job_test, whatever is booked before its turn. It
// will if its partition has enough nodes that nobody can book, as they are full until after the window.
func (s *Scheduler) sureTestsOf(size *sizeClass) int {
	b, o := &s.backfill, &s.options
	if s.queued <= o.BfMaxJobTest || !size.neverSkipped || o.PreemptType != "none" {
		return 0
	}
	if !b.knowsUnbookable {
		b.knowsUnbookable = true
		b.left.SetAnd(s.full, b.timeline.slots[0].open)
		for _, r := range s.byEnd[:s.endingBy(b.now+b.window)] {
			if r.onlyNode >= 0 {
				b.left.Remove(r.onlyNode)
			} else {
				b.left.RemoveSparse(r.job.nodeSet)
			}
		}
		for _, slot := range b.timeline.slots[1:] {
			b.left.Keep(slot.open)
		}
		for _, p := range s.partitions {
			p.unbookable = bitset.CountBoth(p.nodes, b.left)
		}
	}
	if size.nodes > size.need.partition.unbookable {
		return 0
	}
	return 1
}

// horizonFor returns the latest start of a job that the pass has any use for, given the next time that it would try.
func (s *Scheduler) horizonFor(j *job, later int64) int64 {
	switch {
	case s.uncached || !s.leavesNoTrace(j):
		return never
	case later != 0:
		return later
	}
	return s.backfill.now + s.backfill.window
}

// hasIdleNodes reports whether a partition with a queue has a node that is up and holds no job.
func (s *Scheduler) hasIdleNodes() bool {
	b := &s.backfill
	b.left.SetAndNot(b.up, s.busy)
	for _, p := range s.partitions {
		if p.queued > 0 && p.nodes.Meets(b.left) {
			return true
		}
	}
	return false
}

// keepsRanks reports whether a main pass that changes nothing leaves the nodes' ranks as they are.
func (s *Scheduler) keepsRanks() bool {
	return (s.types.gpu < 0 || !s.quirks.gpuOffsets || s.byLines) && s.raised.Count() == 0
}

// finishPausedPass comes when the next pass is due.
func (s *Scheduler) finishPausedPass() {
	b := &s.backfill
	if b.paused && s.lastChange < b.now {
		b.resumed = true
		s.continuePass()
	}
	b.paused = false
}
