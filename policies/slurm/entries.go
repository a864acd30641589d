package slurm

import (
	"cmp"
	"slices"
	"sort"

	"github.com/planstep/planstep/internal/minheap"
)

// An entry is a pending job in one of its partitions.
type entry struct {
	key    float64 // lower comes first
	tier   int32
	at     int32 // in job.places
	number int
	job    *job

	// Those of its place, if the job is ordinary and waits; see cache_classes.go.
	class  *sizeClass
	length int64
}

func (e *entry) before(other *entry) bool {
	switch {
	case e.tier != other.tier:
		return e.tier > other.tier
	case e.key != other.key:
		return e.key < other.key
	}
	return e.tie() < other.tie()
}

// tie orders the entries of one key by submission, and those of one job as its partitions.
func (e *entry) tie() int64 { return int64(e.number)<<placeBits + int64(e.at) }

const placeBits = 24

func (e *entry) place() *place { return &e.job.places[e.at] }

// partition does not read the job if the class tells, as a main pass may go past thousands of entries.
func (e *entry) partition() *partition {
	if e.class != nil {
		return e.class.need.partition
	}
	return e.place().partition
}

func (e *entry) waits() bool { return e.class != nil || e.job.waits() }

// noteStart follows the start of the entry's job by a pass that has come to it.
func (e *entry) noteStart() { e.class = nil }

// waits reports whether a job is pending, to the engine too.
func (j *job) waits() bool { return j.phase == pending && !j.left }

// An entryList has the entries in order. Most passes end early in a long queue, so it sorts only as far as they come.
type entryList struct {
	sorted  []entry    // the first ones; some are of jobs that wait no more
	rest    []tierHeap // all later ones, by tier, highest first
	hasLeft bool       // the engine has ended a pending job, which an entry with a class does not show
	stale   int        // about how many are of jobs that wait no more
}

// A tierHeap has entries of one tier.
type tierHeap struct {
	tier int32
	minheap.Heap[float64, laterEntry]
}

// A laterEntry is an entry that no pass has come to. That of a cohort stands for its later members too.
type laterEntry struct {
	job    *job
	cohort *cohort // or nil
}

// add puts an entry in its place.
func (l *entryList) add(e entry) {
	if last := len(l.sorted) - 1; last >= 0 && e.before(&l.sorted[last]) {
		at := sort.Search(last, func(i int) bool { return e.before(&l.sorted[i]) })
		l.sorted = slices.Insert(l.sorted, at, e)
		return
	}
	l.heapOf(e.tier).Push(e.key, e.tie(), laterEntry{job: e.job})
}

func (l *entryList) heapOf(tier int32) *tierHeap {
	i, found := slices.BinarySearchFunc(l.rest, tier, func(h tierHeap, tier int32) int { return cmp.Compare(tier, h.tier) })
	if !found {
		l.rest = slices.Insert(l.rest, i, tierHeap{tier: tier})
	}
	return &l.rest[i]
}

// reset removes all entries.
func (l *entryList) reset() {
	clear(l.sorted)
	l.sorted, l.stale = l.sorted[:0], 0
	for i := range l.rest {
		clear(l.rest[i].Heap)
		l.rest[i].Heap = l.rest[i].Heap[:0]
	}
}

// mostStale is how many stale entries are worth going past in each pass.
const mostStale = 32

// tidy drops the stale entries that come first, and all if they are many.
func (l *entryList) tidy() {
	if l.stale > mostStale+len(l.sorted)/64 || l.hasLeft {
		l.dropStale()
	}
	for len(l.sorted) > 0 && !l.sorted[0].waits() {
		l.sorted[0] = entry{}
		l.sorted = l.sorted[1:]
		l.stale--
	}
}

// dropStale removes those of the sorted entries whose jobs wait no more. The others are dropped as passes come to them.
func (l *entryList) dropStale() {
	l.sorted = slices.DeleteFunc(l.sorted, func(e entry) bool { return !e.waits() || l.hasLeft && !e.job.waits() })
	l.stale, l.hasLeft = 0, false
}

// dropLater removes those of a job's entries that no pass has come to. The job is in no cohort.
func (l *entryList) dropLater(j *job) {
	for i := range l.rest {
		h := &l.rest[i]
		all := h.Heap
		h.Heap = nil
		for _, e := range all {
			if e.Item.job != j {
				h.Push(e.Key, e.Tie, e.Item)
			}
		}
	}
}

// entryAt returns the i-th entry of the queue, or nil. Ask for them in order, and change none after asking for a later
// one.
func (s *Scheduler) entryAt(i int) *entry {
	if l := s.entries.sorted; i < len(l) {
		return &l[i]
	}
	return s.sortMore()
}

// sortMore adds to the sorted entries, and returns the first that is new, or nil if there are no more.
func (s *Scheduler) sortMore() *entry {
	l := &s.entries
	had := len(l.sorted)
	for i := range l.rest {
		for h := &l.rest[i]; len(h.Heap) > 0; {
			first := h.Heap[0]
			h.Pop()
			if c := first.Item.cohort; c != nil {
				s.sortMembers(c, h)
			} else if j := first.Item.job; j.waits() {
				l.sorted = append(l.sorted, j.entry(int(first.Tie%(1<<placeBits)), h.tier, first.Key))
			}
			if len(l.sorted) > had {
				return &l.sorted[had]
			}
		}
	}
	return nil
}

func (j *job) entry(at int, tier int32, key float64) entry {
	e := entry{key: key, tier: tier, at: int32(at), number: j.Number, job: j}
	if j.ordinary {
		e.class, e.length = j.places[at].class, j.places[at].length
	}
	return e
}
