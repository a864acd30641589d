package slurm

import (
	"slices"
	"sort"
)

// A sizeClass is the queued jobs that ask for so many nodes of one need, and to which a backfill pass can do nothing
// but start them or book nodes. If the shortest cannot start then none can, so a pass need not look at each.
type sizeClass struct {
	sizeKey
	lengths []int64 // the members' planned lengths, rising
	place   int     // in [classCache.classes]

	onlyBooksIn int // the latest pass in which no member could start
	sureTests   int // in that pass, of each member; see sureTestsOf
	mayStartAt  int // the latest [backfill.timelineChanges] at which one could
}

type sizeKey struct {
	need    *need
	nodes   int
	inArray bool
}

type classCache struct {
	classes   []*sizeClass // those that have members
	classOf   map[sizeKey]*sizeClass
	inClasses int // jobs
}

// joinClass puts a queued job into its class, if that can stand for it. None can where preemption makes room within a
// pass.
func (s *Scheduler) joinClass(j *job) {
	if j.class != nil || s.uncached || len(j.places) > 1 || j.limited || s.options.PreemptType != "none" ||
		!s.leavesNoTrace(j) {
		return
	}
	p := &j.places[0]
	key := sizeKey{p.need, j.nodes, j.array != nil}
	c := s.classOf[key]
	if c == nil {
		c = &sizeClass{sizeKey: key, place: len(s.classes)}
		s.classOf[key], s.classes = c, append(s.classes, c)
	}
	length := s.plannedLength(j, p.partition)
	c.lengths = slices.Insert(c.lengths, c.upTo(length), length)
	j.class = c
	s.inClasses++
}

// leaveClass follows the start or the end of a job that may be in one.
func (s *Scheduler) leaveClass(j *job) {
	c := j.class
	if c == nil {
		return
	}
	j.class = nil
	s.inClasses--
	end := c.upTo(s.plannedLength(j, c.need.partition))
	c.lengths = slices.Delete(c.lengths, end-1, end)
	if len(c.lengths) == 0 {
		last := s.classes[len(s.classes)-1]
		s.classes[c.place], last.place = last, c.place
		s.classes = s.classes[:len(s.classes)-1]
		s.backfill.classesSeen = min(s.backfill.classesSeen, c.place)
		delete(s.classOf, c.sizeKey)
	}
}

// upTo returns how many members have at most some length.
func (c *sizeClass) upTo(length int64) int {
	return sort.Search(len(c.lengths), func(i int) bool { return c.lengths[i] > length })
}

// classOnlyBooks reports whether it is sure that no member of a class can start in the rest of the pass.
func (s *Scheduler) classOnlyBooks(c *sizeClass) bool {
	b := &s.backfill
	if c.onlyBooksIn == b.passes {
		return true
	}
	if c.mayStartAt == b.timelineChanges || s.mayStart(c.need, c.nodes, c.lengths[0]) {
		c.mayStartAt = b.timelineChanges
		return false
	}
	c.onlyBooksIn, c.sureTests = b.passes, s.sureTestsOf(c.sizeKey)
	return true
}

// allClassesOnlyBook reports whether that holds of all queued jobs. It gives up if a look at the entries that the pass
// can come to may cost less.
func (s *Scheduler) allClassesOnlyBook() bool {
	b := &s.backfill
	if s.inClasses < s.queued || len(s.classes) > s.options.BfMaxJobTest {
		return false
	}
	for ; b.classesSeen < len(s.classes); b.classesSeen++ {
		if !s.classOnlyBooks(s.classes[b.classesSeen]) {
			return false
		}
	}
	return true
}
