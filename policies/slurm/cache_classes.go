package slurm

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/internal/bitset"
)

// A sizeClass is the queued jobs that ask for so many nodes of one need. To backfill they differ only in their lengths,
// so what a pass finds out about one holds for others.
type sizeClass struct {
	sizeKey
	lengths      []int64 // the members' planned lengths, rising
	neverSkipped bool    // a pass tries each member that it comes to: they are in no array, and tries have no limit
	index        int     // in [classCache.classes]

	// Members of this length or more cannot start. Starts and bookings only take room away, so just the next pass
	// invalidates that.
	tooLong   int64
	tooLongIn int // the number of the pass
	sureTests int // of such a member; see sureTestsOf

	failures   []search // those that found no start; any change of the timeline invalidates them
	failuresAt int      // [backfill.timelineChanges]
}

type sizeKey struct {
	need    *need
	nodes   int
	inArray bool
}

type classCache struct {
	classes  []*sizeClass // those that have members
	classOf  map[sizeKey]*sizeClass
	ordinary int // of the queued jobs; see noteOrdinary
}

// joinClass follows the queueing of a job in a partition.
func (s *Scheduler) joinClass(j *job, p *place) {
	key := sizeKey{p.need, j.nodes, j.array != nil}
	c := s.classOf[key]
	if c == nil {
		c = &sizeClass{sizeKey: key, index: len(s.classes), neverSkipped: !key.inArray && !s.options.limitsTries()}
		s.classOf[key], s.classes = c, append(s.classes, c)
	}
	p.class, p.length = c, s.plannedLength(j, p.partition)
	c.lengths = slices.Insert(c.lengths, c.upTo(p.length), p.length)
	s.noteOrdinary(j)
}

// leaveClass undoes that.
func (s *Scheduler) leaveClass(j *job, p *place) {
	c := p.class
	p.class = nil
	if j.ordinary {
		j.ordinary = false
		s.ordinary--
	}
	end := c.upTo(p.length)
	c.lengths = slices.Delete(c.lengths, end-1, end)
	if len(c.lengths) == 0 {
		last := s.classes[len(s.classes)-1]
		s.classes[c.index], last.index = last, c.index
		s.classes = s.classes[:len(s.classes)-1]
		s.backfill.classesSeen = min(s.backfill.classesSeen, c.index)
		delete(s.classOf, c.sizeKey)
	}
}

// upTo returns how many members have at most some length.
func (c *sizeClass) upTo(length int64) int {
	return sort.Search(len(c.lengths), func(i int) bool { return c.lengths[i] > length })
}

// noteOrdinary finds out whether a queued job is ordinary: all that a pass can do is to start it or book nodes for it,
// in one partition. A pass then goes by its class and its length, which are in its entry.
func (s *Scheduler) noteOrdinary(j *job) {
	if !j.ordinary && !s.uncached && len(j.places) == 1 && !j.limited && s.leavesNoTrace(j) {
		j.ordinary = true
		s.ordinary++
	}
}

// mayStart reports whether a member of some length could start now, beside the bookings that the pass has made.
func (s *Scheduler) mayStart(c *sizeClass, length int64) bool {
	return (c.tooLongIn != s.backfill.passes || length < c.tooLong) && s.hasRoom(c, length)
}

// hasRoom finds that out, and caches a no.
func (s *Scheduler) hasRoom(c *sizeClass, length int64) bool {
	b, tooLong := &s.backfill, int64(0)
	if fitting, count := s.fittingNow(c.need); count >= c.nodes {
		_, lengths := s.scanFor(c.need.partition, b.now, length)
		if bitset.CountBoth(b.left, fitting) >= c.nodes {
			return true
		}
		tooLong = lengths.from
	}
	c.tooLong, c.tooLongIn, c.sureTests = tooLong, b.passes, s.sureTestsOf(c)
	return false
}

// forgetRoom follows a preemption, which is all that makes room within a pass.
func (s *Scheduler) forgetRoom() {
	for _, c := range s.classes {
		c.tooLongIn = 0
	}
}

// noClassMayStart reports whether all queued jobs are ordinary, and even the shortest of each class cannot start. It gives
// up if a look at the entries that the pass can come to may cost less.
func (s *Scheduler) noClassMayStart() bool {
	b := &s.backfill
	if s.ordinary < s.queued || len(s.classes) > s.options.BfMaxJobTest {
		return false
	}
	for ; b.classesSeen < len(s.classes); b.classesSeen++ {
		if c := s.classes[b.classesSeen]; s.mayStart(c, c.lengths[0]) {
			return false
		}
	}
	return true
}

// noteFailure follows a search for a member whose forecasts leave no trace.
func (b *backfill) noteFailure(c *sizeClass, f search) {
	if c.failuresAt != b.timelineChanges {
		c.failures, c.failuresAt = c.failures[:0], b.timelineChanges
	}
	c.failures = append(c.failures, f)
}

// repeatFailure takes the place of such a search, if it is known to fail.
func (b *backfill) repeatFailure(c *sizeClass, length int64) (known bool) {
	if c.failuresAt != b.timelineChanges {
		return false
	}
	for i := range c.failures {
		if f := &c.failures[i]; f.lengths.from <= length && length < f.lengths.to {
			b.noteSearch(f, length)
			return true
		}
	}
	return false
}
