package slurm

// A passCache holds that the latest backfill pass started no job, and until when the next ones would go just the same
// way. A change of the queue or of a node invalidates it.
//
// Otherwise passes differ only in where their time and the end of their window lie among the ends of jobs and the slots
// of the timeline. So the pass notes each of those that either is about to reach.
type passCache struct {
	until                     int64 // a pass before this second repeats it
	queueChanges, nodeChanges int   // when it was made

	endIsKnown  bool // the pass went far enough to tell whether it makes a change
	plannedIdle bool
}

// endAsLastPass takes the place of a pass that repeats one whose end is known.
func (s *Scheduler) endAsLastPass() {
	b := &s.backfill
	b.plannedIdle = b.repeat.plannedIdle
	if b.changed {
		s.change()
	}
}

// repeatsLastPass reports whether a pass now would go as the last one did.
func (s *Scheduler) repeatsLastPass() bool {
	c := &s.backfill.repeat
	return s.now < c.until && c.queueChanges == s.queueChanges && c.nodeChanges == s.dropped+len(s.touched)
}

// beginPassCache comes when a pass has its timeline.
func (s *Scheduler) beginPassCache() {
	b := &s.backfill
	b.repeat = passCache{until: never, queueChanges: s.queueChanges, nodeChanges: s.dropped + len(s.touched)}
	if s.uncached || !s.keepsRanks() || len(s.byEnd) == 0 {
		b.repeat.until = 0
		return
	}
	b.repeat.expire(b.timeline.down(s.byEnd[0].planned))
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

// noteScan follows the scan for a job that would run from now to some second. In a later pass it would reach the next
// slot.
func (b *backfill) noteScan(to int64) {
	if i := b.timeline.firstAfter(to); i < len(b.timeline.slots) {
		b.repeat.expire(b.now + b.timeline.slots[i].end - to)
	}
}
