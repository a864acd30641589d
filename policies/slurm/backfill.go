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
	timelineChanges int // so far: the beginnings of passes, their starts and their bookings

	now         int64 // when it began
	next        int   // the entry that it has come to
	tested      int
	starts      int
	tried       map[triedKey]int
	timeline    timeline
	planned     bitset.Set // the nodes that it has planned for jobs that wait
	plannedIdle bool       // one of those held no job when it ended
	changed     bool       // it has made a change

	up, left     bitset.Set
	found        bitset.Sparse // the nodes of the latest forecast
	forecaster   forecaster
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
	b.now, b.next, b.tested, b.starts, b.changed = s.now, 0, 0, 0, false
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

func (s *Scheduler) continuePass() {
	b, cutShort := &s.backfill, false
	for ; b.tested < s.options.BfMaxJobTest && s.entryAt(b.next) != nil; b.next++ {
		if !s.entryAt(b.next).job.waits() {
			continue
		}
		cutShort = s.restIsKnown()
		if cutShort {
			break
		}
		e := s.entryAt(b.next)
		if e.job.limited {
			b.repeat.expire(0)
		}
		j, p := e.job, e.place().partition
		tried := s.takeBackfillTurn(e) && s.testCounts(j, p) && s.countTry(j, p) && s.testEarly(j, p)
		if !tried {
			continue
		}
		stop := s.plan(j, e.place())
		if stop {
			break
		}
	}
	if !s.busy.Holds(b.planned) {
		b.plannedIdle = true
		s.changeInPass()
	}
	b.repeat.endIsKnown, b.repeat.plannedIdle = b.changed || !cutShort, b.plannedIdle
}

// changeInPass is a change in the second in which the pass began.
func (s *Scheduler) changeInPass() {
	s.backfill.changed = true
	s.lastChange = max(s.lastChange, s.backfill.now)
}

// countTry counts an entry, unless bf_max_job_user, bf_max_job_part or bf_max_job_user_part has been reached.
func (s *Scheduler) countTry(j *job, p *partition) (counted bool) {
	o, tried := &s.options, s.backfill.tried
	if o.BfMaxJobUser+o.BfMaxJobPart+o.BfMaxJobUserPart == 0 {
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

// scanFor finds the nodes that are open to a job of some length from a second on.
func (s *Scheduler) scanFor(p *partition, from, length int64) (later int64) {
	b := &s.backfill
	later = b.timeline.scan(p.nodes, b.left, from, s.quirks.lastInTheWay(from+length))
	b.left.Keep(b.up)
	return later
}

// plan starts a job or books nodes for it, and reports whether the pass is over.
func (s *Scheduler) plan(j *job, p *place) (stop bool) {
	b := &s.backfill
	this := failure{need: p.need, nodes: j.nodes, length: s.plannedLength(j, p.partition), tested: b.failure.tested}
	if !s.leavesNoTrace(j) || s.uncached {
		b.repeat.expire(0)
	} else if this == b.failure {
		b.countTest(this.tested)
		return false
	}
	var when int64
	when, this.tested = s.findStart(j, p, this.length)
	b.countTest(this.tested)
	b.failure = failure{}
	switch when {
	case never:
		b.failure = this
		return false
	case b.now:
		return s.startOrBook(j, p, this.length)
	}
	return s.book(j, p.partition, when, this.length)
}

func (b *backfill) countTest(tested bool) {
	if tested {
		b.tested++
	}
}

// findStart returns the earliest time within the window at which a job could have nodes that are not booked, or never.
// It leaves them in found. The job counts as tested if there were ever enough that are not booked.
func (s *Scheduler) findStart(j *job, p *place, length int64) (when int64, tested bool) {
	b := &s.backfill
	for from, later := b.now, int64(0); ; from = later {
		later = s.scanFor(p.partition, from, length)
		enough := b.left.Count() >= j.nodes
		if from == b.now && (enough || later == 0) { // or else a scan that reaches further finds the same
			b.noteScan(s.quirks.lastInTheWay(from + length))
		}
		var nodes bitset.Set
		if enough {
			tested = true
			when, nodes = s.forecast(j, p.need, b.left, s.horizonFor(j, later))
		}
		if nodes != nil {
			s.noteFound(j, p.need, nodes)
			if from > when {
				when = from
				s.changeInPass()
			}
			b.noteBookingEdge(when)
			switch {
			case when == b.now:
				return when, true
			case later != 0 && when > later:
			case when > b.now+b.window:
				return never, true
			case !b.timeline.isOpen(b.found, when, when+length):
				later = when
			default:
				return when, true
			}
		}
		if later == 0 {
			return never, tested
		}
	}
}

// noteFound keeps the nodes of a forecast.
func (s *Scheduler) noteFound(j *job, d *need, nodes bitset.Set) {
	b := &s.backfill
	b.found = b.found[:0]
	for i, word := range nodes {
		if word != 0 {
			b.found = append(b.found, bitset.Word{Index: i, Bits: word})
		}
	}
	if !j.traceless || s.uncached {
		s.expect(j, d, s.chooser.list(nodes))
	}
}

// startOrBook follows a forecast that a job can start now.
func (s *Scheduler) startOrBook(j *job, p *place, length int64) (stop bool) {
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
		s.entryAt(b.next).goOnAfterStart()
		b.timelineChanges++
		b.starts++
		return b.starts == s.options.BfMaxJobStart
	}
	return s.book(j, p.partition, b.now, length)
}

// book keeps the nodes that were found for a job from all the later ones of the pass.
func (s *Scheduler) book(j *job, p *partition, when, length int64) (stop bool) {
	b := &s.backfill
	passed := !j.limited || s.testLate(j, p, j.Expected, nil)
	if !passed || j.books.QOS.Has("NoReserve") {
		return false
	}
	for _, w := range b.found {
		b.planned[w.Index] |= w.Bits
	}
	if b.timeline.count >= b.mostSlots {
		return true
	}
	end := b.timeline.book(b.found, when, when+length)
	b.noteBookingEdge(end)
	b.timelineChanges++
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
