package slurm

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/bitset"
)

// backfill is the state of the latest backfill pass. Its bookings bind only that pass, and never the main pass.
type backfill struct {
	window    int64
	mostSlots int

	passes          int // so far
	timelineChanges int // so far: the beginnings of passes, and the jobs that they have found a time for

	now         int64 // when it began
	next        int   // the entry that it has come to
	tested      int
	starts      int
	tried       map[triedKey]int
	timeline    timeline
	planned     bitset.Set // the nodes that it has planned for jobs that wait
	plannedIdle bool       // one of those held no job when it ended
	changed     bool       // it has made a change

	array         *array // the latest that it has tried
	arrayBookings int    // for that one, since

	up, left     bitset.Set
	found        bitset.Sparse // the nodes of the latest forecast
	forecaster   forecaster
	gaps         gapFilter
	repeat       passCache
	passShortcut // see cache_backfill.go
}

// A triedKey names the entries that a bf_max_job_* counts together.
type triedKey struct {
	user      string
	partition *partition
}

func (s *Scheduler) newBackfill() backfill {
	o := &s.options
	return backfill{
		tried: map[triedKey]int{}, timeline: timeline{resolution: seconds(o.BfResolution)},
		window: seconds(o.BfWindow), mostSlots: cmp.Or(o.BfNodeSpaceSize, o.BfMaxJobTest),
		planned: s.newSet(), up: s.newSet(), left: s.newSet(),
		forecaster: forecaster{kept: s.newSet(), fitting: s.newSet(), emptied: s.newSet(), wanted: s.newSet()},
	}
}

// backfillPass goes through the queue, and books the earliest nodes that each job could have. It starts the jobs that
// can run now without touching an earlier job's booking.
func (s *Scheduler) backfillPass() {
	b := &s.backfill
	if b.plannedIdle { // Slurm sets those nodes back from PLANNED to IDLE
		b.plannedIdle = false
		s.change()
	}
	b.paused = false
	if !s.hasWork() {
		return
	}
	s.buildQueue()
	s.correctPredictions()
	repeats := s.repeatsLastPass()
	if repeats && b.repeat.endIsKnown {
		s.endAsLastPass()
		return
	}
	b.now, b.next, b.tested, b.starts, b.changed, b.array = s.now, 0, 0, 0, false, nil
	clear(b.tried)
	clear(b.planned)
	b.up.Fill(len(s.nodes))
	b.up.RemoveAll(s.down)
	b.timeline.reset(s.now, s.now+b.window, b.up)
	b.passes++
	b.timelineChanges++
	b.passShortcut = passShortcut{noneUncertain: repeats}
	if !repeats {
		s.beginPassCache()
	}
	s.continuePass()
}

// continuePass goes through the entries from the next one on.
func (s *Scheduler) continuePass() {
	b, cutShort := &s.backfill, false
	for stop := false; !stop && b.tested < s.options.BfMaxJobTest; b.next++ {
		e := s.entryAt(b.next)
		if e == nil {
			break
		}
		if !e.waits() {
			continue
		}
		cutShort = !b.isStillUncertain() && s.restIsKnown()
		if cutShort {
			break
		}
		failed := e.class != nil && e.class.neverSkipped && b.repeatFailure(e.class, e.length)
		if !failed {
			stop = s.visit(e)
		}
	}
	if !s.busy.Holds(b.planned) {
		b.plannedIdle = true
		s.changeInPass()
	}
	b.repeat.endIsKnown, b.repeat.plannedIdle = b.changed || !cutShort, b.plannedIdle
}

// visit is an entry's turn, and reports whether the pass is over.
func (s *Scheduler) visit(e *entry) (stop bool) {
	j, p := e.job, e.place()
	if j.limited {
		s.backfill.repeat.expire(0)
	}
	tried := s.takeBackfillTurn(e) && s.testCounts(j, p.partition) && s.countTry(j, p.partition) &&
		s.testEarly(j, p.partition)
	if !tried {
		return false
	}
	return s.plan(j, p)
}

// changeInPass is a change in the second in which the pass began.
func (s *Scheduler) changeInPass() {
	s.backfill.changed = true
	s.lastChange = max(s.lastChange, s.backfill.now)
}

// countTry counts an entry, unless bf_max_job_user, bf_max_job_part or bf_max_job_user_part has been reached.
func (s *Scheduler) countTry(j *job, p *partition) (counted bool) {
	o, tried := &s.options, s.backfill.tried
	if !o.limitsTries() {
		return true
	}
	limits := [...]struct {
		key  triedKey
		most int
	}{{triedKey{user: j.User}, o.BfMaxJobUser}, {triedKey{partition: p}, o.BfMaxJobPart},
		{triedKey{j.User, p}, o.BfMaxJobUserPart}}
	for _, limit := range limits {
		if limit.most > 0 && tried[limit.key] >= limit.most {
			return false
		}
	}
	for _, limit := range limits {
		if limit.most > 0 {
			tried[limit.key]++
		}
	}
	return true
}

// plan starts a job or books nodes for it, and reports whether the pass is over.
func (s *Scheduler) plan(j *job, p *place) (stop bool) {
	b := &s.backfill
	cached := s.leavesNoTrace(j) && !s.uncached
	if !cached {
		b.repeat.expire(0)
	}
	failed := cached && b.repeatFailure(p.class, p.length)
	if failed {
		return false
	}
	when, record := s.findStart(j, p)
	b.noteSearch(&record, p.length)
	if when == never {
		if cached {
			b.noteFailure(p.class, record)
		}
		return false
	}
	b.timelineChanges++
	if when == b.now {
		return s.startOrBook(j, p)
	}
	return s.book(j, p, when)
}

// startOrBook follows a forecast that a job can start now.
func (s *Scheduler) startOrBook(j *job, p *place) (stop bool) {
	b := &s.backfill
	b.repeat.expire(0)
	result := s.attempt(j, p, b.left, s.down)
	switch result {
	case isOverLimit:
		return false
	case hasStarted:
		if j.whole && !s.linear && b.timeline.count < b.mostSlots {
			b.timeline.book(j.nodeSet, b.now, j.planned)
		}
		e := s.entryAt(b.next)
		e.noteStart()
		s.goOnAfterBackfill(e)
		b.starts++
		return b.starts == s.options.BfMaxJobStart
	}
	return s.book(j, p, b.now)
}

// book keeps the nodes that were found for a job from all the later ones of the pass.
func (s *Scheduler) book(j *job, p *place, when int64) (stop bool) {
	b := &s.backfill
	passed := !j.limited || s.testLate(j, p.partition, j.Expected, nil)
	if !passed || j.books.QOS.Has("NoReserve") {
		return false
	}
	for _, w := range b.found {
		b.planned[w.Index] |= w.Bits
	}
	if b.timeline.count >= b.mostSlots {
		return true
	}
	end := b.timeline.book(b.found, when, when+p.length)
	b.noteBookingEdge(end)
	s.goOnAfterBooking(s.entryAt(b.next))
	return false
}

// plannedLength returns for how long backfill expects a job to run in a partition.
func (s *Scheduler) plannedLength(j *job, p *partition) int64 {
	return min(j.lengthIn(p), p.MaxTime, j.prediction)
}

// correctPredictions gives the running jobs that have outlived their predictions later ones, up to their limits.
func (s *Scheduler) correctPredictions() {
	var outlived []*job
	for _, r := range s.byEnd {
		if r.planned > s.now {
			break
		}
		if r.planned < r.job.due && !r.job.left {
			outlived = append(outlived, r.job)
		}
	}
	for _, j := range outlived {
		s.unlistRunning(j)
		elapsed := cluster.Time(s.now-j.Start) * cluster.Second
		j.planned = min(j.due, j.Start+seconds(j.request.Corrected(elapsed)))
		s.listRunning(j)
	}
}
