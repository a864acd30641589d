package slurm

import "github.com/planstep/planstep/internal/bitset"

// A search is how the search for a job's start went.
type search struct {
	tested bool // there were at some time enough nodes that are not booked, so it counts for bf_max_job_test

	// For the caches: the lengths for which it would go the same way, and the least for which its scan from now would
	// come to a further slot that matters.
	lengths span
	reach   int64
}

// noteSearch counts a search for a job of some length.
func (b *backfill) noteSearch(record *search, length int64) {
	if record.tested {
		b.tested++
	}
	b.repeat.expire(b.now + record.reach - length)
}

// findStart returns the earliest time within the window at which a job could have nodes that are not booked, or never.
// It leaves them in found.
func (s *Scheduler) findStart(j *job, p *place) (when int64, record search) {
	b := &s.backfill
	record = search{lengths: span{0, never}, reach: never}
	b.gaps.begun = false
	for from := b.now; ; {
		later, lengths := s.scanFor(p.partition, from, p.length)
		enough := b.left.Count() >= j.nodes
		record.lengths.narrow(lengths)
		if from == b.now && (enough || later == 0) {
			record.reach = lengths.to
		}
		var nodes bitset.Set
		if enough {
			record.tested = true
			when, nodes = s.forecast(j, p.need, b.left, s.horizonFor(j, later))
		}
		if nodes != nil {
			record.lengths = span{p.length, p.length + 1}
			s.noteFound(j, p.need, nodes)
			if from > when {
				when = from
				s.changeInPass()
			}
			b.noteBookingEdge(when)
			switch {
			case when == b.now:
				return when, record
			case later != 0 && when > later:
			case when > b.now+b.window:
				return never, record
			case !b.timeline.isOpen(b.found, when, when+p.length):
				later = when
			default:
				return when, record
			}
		}
		if later != 0 {
			later = s.skipGaps(j, p, later, &record)
		}
		if later == 0 {
			return never, record
		}
		from = later
	}
}

// scanFor finds the nodes that are open to a job of some length from a second on. It also returns the lengths for which
// it would find the same.
func (s *Scheduler) scanFor(p *partition, from, length int64) (later int64, lengths span) {
	b := &s.backfill
	base := s.quirks.lastInTheWay(from)
	later, same := b.timeline.scan(p.nodes, b.left, from, base+length)
	b.left.Keep(b.up)
	return later, span{same.from - base, same.to - base}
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
