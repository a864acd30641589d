package slurm

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/internal/minheap"
)

// A chooser has the memory that choices reuse.
type chooser struct {
	fitting bitset.Set
	taken   bitset.Set
	runs    []run
	listed  []int
	chosen  []int

	// For takeWholeRuns.
	even     bool // all the fitting nodes have one rank and one offer
	largest  minheap.Heap[int64, int]
	ofLength []int // how many runs have each count

	past []pastChoice // see chooseEvenRuns
}

// A run is a longest stretch of neighbours in the order of all nodes that a job fits, and that have one rank.
type run struct {
	first, count int
	size         int64 // the sum of their offers
	rank         int64
}

// rerank follows a change of a node's weight or offset. Only select/cons_tres ranks nodes.
func (s *Scheduler) rerank(i int) {
	const offsetBits = 24
	n := &s.nodes[i]
	weight := int64(n.line.Weight)
	if s.raised.Has(i) {
		weight++
	}
	if !s.byLines {
		n.rank = weight<<offsetBits - min(n.offset, 1<<offsetBits-1)
	}
}

// choose picks a job's nodes among the given ones, or returns nil. Fitting has those that the job fits, given or not.
// The result is good until the next choice.
func (s *Scheduler) choose(j *job, d *need, given, fitting bitset.Set) bitset.Set {
	c := &s.chooser
	s.offsetForChoice(j, d, given)
	if c.fitting.SetAnd(given, fitting) < j.nodes {
		return nil
	}
	clear(c.taken)
	alike := s.areAlike(d)
	c.even = alike && d.fills
	switch {
	case s.leastLoaded(d):
		s.chooseLeastLoaded(j.nodes)
	case c.even:
		s.chooseEvenRuns(d, j.nodes)
	case alike:
		s.findRunsOfAlike(d)
		s.chooseRuns(d, j.nodes)
	default:
		s.findRuns(d)
		s.chooseRuns(d, j.nodes)
	}
	return c.taken
}

// list returns the nodes of a choice in order, or nil for none. They are good until the next call.
func (c *chooser) list(nodes bitset.Set) []int {
	if nodes == nil {
		return nil
	}
	c.chosen = slices.AppendSeq(c.chosen[:0], nodes.All())
	return c.chosen
}

func (s *Scheduler) leastLoaded(d *need) bool {
	return (s.options.LLN || d.partition.options.LLN) && !s.linear
}

func (s *Scheduler) findRuns(d *need) {
	c := &s.chooser
	c.runs = c.runs[:0]
	var last *run
	for i := range c.fitting.All() {
		n := &s.nodes[i]
		if last == nil || last.first+last.count != i || last.rank != n.rank {
			c.runs = append(c.runs, run{first: i, rank: n.rank})
			last = &c.runs[len(c.runs)-1]
		}
		last.count++
		last.size += s.offer(d, i)
	}
}

// chooseRuns is Slurm's best fit: of the best rank, the smallest run that is long enough, or else the largest.
func (s *Scheduler) chooseRuns(d *need, missing int) {
	c := &s.chooser
	if !s.uncached {
		missing = c.takeWholeRuns(missing)
	}
	for missing > 0 {
		best := 0
		for i := 1; i < len(c.runs); i++ {
			if c.runs[i].replaces(&c.runs[best], missing, s.quirks.shortRunWins) {
				best = i
			}
		}
		r := c.runs[best]
		c.runs = slices.Delete(c.runs, best, best+1)
		if missing == 1 {
			c.taken.Add(s.smallestOffer(d, r))
			return
		}
		for i := range min(missing, r.count) {
			c.taken.Add(r.first + i)
			missing--
		}
	}
}

// replaces reports whether a run is preferred to the favourite among those before it.
func (r *run) replaces(favourite *run, missing int, shortRunWins bool) bool {
	switch {
	case r.rank != favourite.rank:
		return r.rank < favourite.rank
	case r.count >= missing:
		return favourite.count < missing || favourite.size > r.size
	}
	return favourite.size < r.size && (favourite.count < missing || shortRunWins)
}

func (s *Scheduler) smallestOffer(d *need, r run) (best int) {
	least := int64(math.MaxInt64)
	for i := r.first; i < r.first+r.count; i++ {
		if offer := s.offer(d, i); offer < least {
			best, least = i, offer
		}
	}
	return best
}

// chooseLeastLoaded takes one node at a time: of the best rank, that with the largest share of its cores free (LLN).
func (s *Scheduler) chooseLeastLoaded(count int) {
	c := &s.chooser
	c.listed = slices.AppendSeq(c.listed[:0], c.fitting.All())
	slices.SortStableFunc(c.listed, func(a, b int) int { return cmp.Compare(s.nodes[a].rank, s.nodes[b].rank) })
	var last *node
	for range count {
		best := 0
		for k, i := range c.listed {
			n, favourite := &s.nodes[i], &s.nodes[c.listed[best]]
			if n.rank != favourite.rank {
				break
			}
			if n.free.cores*favourite.all.cores > favourite.free.cores*n.all.cores {
				best, favourite = k, n
			}
			if favourite.free.cores == favourite.all.cores || s.quirks.endsSearch(favourite, last) {
				break
			}
		}
		last = &s.nodes[c.listed[best]]
		c.taken.Add(c.listed[best])
		c.listed = slices.Delete(c.listed, best, best+1)
	}
}
