package slurm

// A version counts the changes of the queue and of the nodes.
type version struct{ queue, nodes int }

func (s *Scheduler) version() version { return version{s.queueChanges, s.dropped + len(s.touched)} }

// A passCache holds that the latest backfill pass started no job, and until when the next ones would go just the same
// way. A change of the queue or of a node invalidates it.
//
// Otherwise passes differ only in where their time and the end of their window lie among the ends of jobs and the slots
// of the timeline. So the pass notes each of those that either is about to reach.
type passCache struct {
	version version
	until   int64 // a pass before this second repeats it

	endIsKnown  bool // the pass went far enough to tell whether it makes a change
	plannedIdle bool
}

// repeatsLastPass reports whether a backfill pass now would go as the last one did.
func (s *Scheduler) repeatsLastPass() bool {
	c := &s.backfill.repeat
	return s.now < c.until && c.version == s.version()
}

// endAsLastPass takes the place of such a pass, if its end is known.
func (s *Scheduler) endAsLastPass() {
	b := &s.backfill
	b.plannedIdle = b.repeat.plannedIdle
	if b.changed {
		s.change()
	}
}

// quietUntil returns the second before which all passes only repeat earlier ones, unless a job comes or goes. The
// engine need not step until then, as [Scheduler.Schedule] catches up with them.
func (s *Scheduler) quietUntil() int64 {
	mainPassRepeats := s.lastFullVersion == s.version() && s.lastFull > s.accounting.lastTick && !s.wanted &&
		len(s.watched) == 0 && len(s.byEnd) > 0 && s.keepsRanks() && !s.orderMoves() && !s.uncached
	until := min(s.accounting.nextTick(), s.nextCutOff())
	switch {
	case !mainPassRepeats:
	case !s.options.Backfill:
		return until
	case s.repeatsLastPass():
		return min(until, s.backfill.repeat.until)
	}
	return s.now
}

// beginPassCache comes when a pass has its timeline.
func (s *Scheduler) beginPassCache() {
	b := &s.backfill
	b.repeat = passCache{version: s.version()}
	if s.uncached || !s.keepsRanks() || len(s.byEnd) == 0 {
		return
	}
	b.repeat.until = b.timeline.down(s.byEnd[0].planned)
	if i := s.endingBy(b.now + b.window); i < len(s.byEnd) {
		b.repeat.expire(s.byEnd[i].planned - b.window)
	}
}

func (c *passCache) expire(second int64) { c.until = min(c.until, second) }

// noteBookingEdge follows a time at which a booking begins or ends. Past the timeline it makes no slot, but will.
func (b *backfill) noteBookingEdge(second int64) {
	second = b.timeline.down(second)
	if second >= b.timeline.down(b.now+b.window) {
		b.repeat.expire(second - b.window)
	}
}
