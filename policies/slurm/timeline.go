package slurm

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/internal/bitset"
)

// A timeline is which nodes a backfill pass has not booked, from now to the end of its window. Running jobs are not in
// it.
type timeline struct {
	slots      []slot
	count      int // of the slots that were ever made, which bf_node_space_size bounds
	resolution int64
	spare      []bitset.Set
}

// A slot is a stretch of time with the nodes that are open in it.
type slot struct {
	begin, end int64
	open       bitset.Set

	// A cache, which a booking in either invalidates: the next slot has a node open that this one has not.
	opens bool
}

// A span is the seconds from one up to, and without, another.
type span struct{ from, to int64 }

func (s *span) narrow(other span) { s.from, s.to = max(s.from, other.from), min(s.to, other.to) }

// down rounds a time down to a multiple of bf_resolution.
func (t *timeline) down(second int64) int64 { return second - second%t.resolution }

func (t *timeline) reset(begin, end int64, open bitset.Set) {
	for _, old := range t.slots {
		t.spare = append(t.spare, old.open)
	}
	t.slots = append(t.slots[:0], slot{t.down(begin), t.down(end), t.copyOf(open), false})
	t.count = 1
}

func (t *timeline) copyOf(set bitset.Set) bitset.Set {
	if len(t.spare) == 0 {
		return slices.Clone(set)
	}
	reused := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	copy(reused, set)
	return reused
}

// firstAfter returns the first slot that ends after a second, or the number of slots.
func (t *timeline) firstAfter(second int64) int {
	return sort.Search(len(t.slots), func(i int) bool { return t.slots[i].end > second })
}

// cut returns the slot that ends at a second, which it makes if need be. Past the window that is the last one.
func (t *timeline) cut(second int64) int {
	i := t.firstAfter(second - 1)
	if i == len(t.slots) {
		return i - 1
	}
	if old := t.slots[i]; old.end > second {
		t.slots[i].end, t.slots[i].opens = second, false
		t.slots = slices.Insert(t.slots, i+1, slot{second, old.end, t.copyOf(old.open), old.opens})
		t.count++
	}
	return i
}

// book takes whole nodes for a time, whatever part of them the job needs, and returns the end as it is rounded. Slurm
// then joins one pair of equal slots at most.
func (t *timeline) book(nodes bitset.Sparse, from, to int64) (end int64) {
	from = t.down(from)
	end = max(t.down(to), from+t.resolution)
	before := t.cut(from)
	last := t.cut(end)
	for i := before + 1; i <= last; i++ {
		t.slots[i].open.RemoveSparse(nodes)
	}
	joined := -1
	for i := max(before-1, 0); i <= last && i+1 < len(t.slots); i++ {
		here, next := &t.slots[i], &t.slots[i+1]
		if here.opens || i == last {
			here.opens = !here.open.Holds(next.open)
		}
		if joined < 0 && !here.opens && slices.Equal(here.open, next.open) {
			joined = i
		}
	}
	if joined >= 0 {
		t.slots[joined+1].begin = t.slots[joined].begin
		t.spare = append(t.spare, t.slots[joined].open)
		t.slots = slices.Delete(t.slots, joined, joined+1)
	}
	return end
}

// scan leaves in left those of some nodes that are open in all the slots from one second up to those that begin at
// another. It returns the first end of one of those slots, or of the next, at which another of the nodes opens; or 0.
// The result would be the same if to were any second of the span.
func (t *timeline) scan(nodes, left bitset.Set, from, to int64) (later int64, same span) {
	copy(left, nodes)
	same = span{to, never}
	for i := t.firstAfter(from); i < len(t.slots); i++ {
		here := &t.slots[i]
		if later == 0 && here.opens && opensAny(nodes, here.open, t.slots[i+1].open) {
			later = here.end
		}
		if here.begin > to {
			same.to = here.begin
			break
		}
		same.from = here.begin
		if here.opens || here.end > to || i+1 == len(t.slots) { // or else the next has no more open
			left.Keep(here.open)
		}
	}
	return later, same
}

// opensAny reports whether one of the nodes is open next, and not here.
func opensAny(nodes, here, next bitset.Set) bool {
	for w, word := range nodes {
		if word&next[w]&^here[w] != 0 {
			return true
		}
	}
	return false
}

// isOpen reports whether some nodes could be booked for a time.
func (t *timeline) isOpen(nodes bitset.Sparse, from, to int64) bool {
	to = t.down(to)
	for i := t.firstAfter(t.down(from)); i < len(t.slots) && t.slots[i].begin < to; i++ {
		if !t.slots[i].open.HoldsSparse(nodes) {
			return false
		}
	}
	return true
}
