package slurm

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/planstep/planstep/internal/bitset"
)

// Most wide jobs need all the cores of each node. Such a job fits a node just when the last job there has ended, and
// every node that it fits is empty, so its forecasts and choices need not look at the nodes' room.

// leavesNoRoom reports whether an allocation is all that a node has of something that every job needs. Under quirks
// every job has memory too.
func (s *Scheduler) leavesNoRoom(p *part, n *node) bool {
	return p.cores == n.all.cores || s.quirks.allMemory && p.memory > 0 && p.memory == n.all.memory
}

// noteOccupant keeps [nodeTable.lastOn] true when a job starts or ends, or is expected to end at another time.
func (s *Scheduler) noteOccupant(j *job, holds bool) {
	c := &s.backfill.forecaster.emptying
	c.words, c.jobs, c.sums = c.words[:0], 0, c.sums[:0]
	this := j.occupant()
	for _, i := range j.Nodes {
		n := &s.nodes[i]
		at := sort.Search(len(n.occupants), func(k int) bool { return !n.occupants[k].before(this) })
		if holds {
			n.occupants = slices.Insert(n.occupants, at, this)
		} else {
			n.occupants = slices.Delete(n.occupants, at, at+1)
		}
		s.lastOn[i] = -1
		if len(n.occupants) > 0 {
			s.lastOn[i] = n.occupants[len(n.occupants)-1].number
		}
	}
}

// ignoresRoom reports whether a forecast for a job can do without the nodes' room.
func (s *Scheduler) ignoresRoom(j *job, d *need) bool {
	return d.fills && !s.uncached && !s.offsetsWeights(d) && !s.leastLoaded(d) && !s.mayPreempt(j, d.partition)
}

// An emptyingCache lists the nodes that each running job is the last to leave, in the order of [running.byEnd], as far as
// forecasts have asked. Any change of that list invalidates it.
type emptyingCache struct {
	words []emptying
	jobs  int      // that it has gone through
	sums  []uint64 // sets, end to end: the nodes of the first block of words, those of the first two, and so on
}

// blockLength returns how many words a forecast can skip together, given the words of a set. Summing a block then costs
// no more than going through it.
func blockLength(size int) int { return max(4, size) }

// An emptying is some of those nodes.
type emptying struct {
	bitset.Word
	place int // in byEnd
}

// emptyingAt returns the k-th item of the cache, or nil if that is not of a job that ends by a second.
func (s *Scheduler) emptyingAt(k int, by int64) *emptying {
	c := &s.backfill.forecaster.emptying
	for ; k == len(c.words) && c.jobs < len(s.byEnd) && s.byEnd[c.jobs].planned <= by; c.jobs++ {
		r := &s.byEnd[c.jobs]
		if i := r.onlyNode; i >= 0 {
			if s.lastOn[i] == r.number {
				c.words = append(c.words, emptying{bitset.Word{Index: i / 64, Bits: 1 << (i % 64)}, c.jobs})
			}
			continue
		}
		for _, w := range r.job.nodeSet {
			for shared := w.Bits & s.shared[w.Index]; shared != 0; shared &= shared - 1 {
				if s.lastOn[64*w.Index+bits.TrailingZeros64(shared)] != r.number {
					w.Bits &^= shared & -shared
				}
			}
			c.words = append(c.words, emptying{w, c.jobs})
		}
	}
	if k == len(c.words) || s.byEnd[c.words[k].place].planned > by {
		return nil
	}
	return &c.words[k]
}

// emptyUntilRoom is takeAwayUntilRoom for such a forecast.
func (s *Scheduler) emptyUntilRoom(j *job, d *need, horizon int64) (when int64, nodes bitset.Set) {
	f := &s.backfill.forecaster
	f.wanted.SetAnd(f.kept, d.able)
	missing := j.nodes - f.count
	last := 0
	k := f.skipBlocks(0, func(emptied bitset.Set, end *emptying) bool {
		return s.byEnd[end.place].planned <= horizon && bitset.CountBoth(f.wanted, emptied) < missing
	})
	for ; f.count < j.nodes; k++ {
		e := s.emptyingAt(k, horizon)
		if e == nil {
			return 0, nil
		}
		f.gain(e.Word)
		last = e.place
	}
	if s.quirks.endsInBatches && !s.linear {
		last = s.endOfBatch(last)
	}
	when = s.byEnd[last].planned
	if when > horizon {
		return 0, nil
	}
	k = f.skipBlocks(k, func(_ bitset.Set, end *emptying) bool { return end.place <= last })
	for e := s.emptyingAt(k, when); e != nil && e.place <= last; e = s.emptyingAt(k, when) {
		f.gain(e.Word)
		k++
	}
	return when, s.choose(j, d, f.kept, f.fitting)
}

// skipBlocks gains the nodes of the blocks from the k-th word on that a forecast gets past, and returns the next word.
// Past is given the nodes that are emptied by the end of a block, and its last word.
func (f *forecaster) skipBlocks(k int, past func(emptied bitset.Set, end *emptying) bool) int {
	c, size := &f.emptying, len(f.kept)
	c.sumBlocks(size)
	sum := func(block int) bitset.Set { return c.sums[block*size:][:size] }
	length := blockLength(size)
	first := k / length
	count := sort.Search(len(c.words)/length-first, func(i int) bool {
		return !past(sum(first+i), &c.words[(first+i+1)*length-1])
	})
	if count == 0 {
		return k
	}
	for w, emptied := range sum(first + count - 1) {
		f.gain(bitset.Word{Index: w, Bits: emptied &^ f.fitting[w]})
	}
	return (first + count) * length
}

// sumBlocks adds the sums, of so many words each, of the blocks that have become whole.
func (c *emptyingCache) sumBlocks(size int) {
	length := blockLength(size)
	for block := len(c.sums) / size; block < len(c.words)/length; block++ {
		if block == 0 {
			c.sums = append(c.sums, make([]uint64, size)...)
		} else {
			c.sums = append(c.sums, c.sums[(block-1)*size:]...)
		}
		for _, e := range c.words[block*length:][:length] {
			c.sums[block*size+e.Index] |= e.Bits
		}
	}
}

func (f *forecaster) gain(emptied bitset.Word) {
	gained := emptied.Bits & f.wanted[emptied.Index]
	f.fitting[emptied.Index] |= gained
	f.count += bits.OnesCount64(gained)
}

// endOfBatch returns the last job on the kept nodes in the batch of one that is on them. Both are places in byEnd.
func (s *Scheduler) endOfBatch(place int) int {
	first := s.byEnd[s.nextOnKept(0)].planned
	from, length := first-first%firstBatch+firstBatch, int64(firstBatch)
	for {
		end := s.nextOnKept(s.endingBy(from+length) - 1)
		if end == len(s.byEnd) {
			for end--; !s.isOnKept(end); {
				end--
			}
		}
		if end >= place {
			return end
		}
		for s.byEnd[end+1].planned > from+length {
			length *= 2
		}
	}
}

func (s *Scheduler) nextOnKept(place int) int {
	for place < len(s.byEnd) && !s.isOnKept(place) {
		place++
	}
	return place
}

func (s *Scheduler) isOnKept(place int) bool {
	r, kept := &s.byEnd[place], s.backfill.forecaster.kept
	if r.onlyNode >= 0 {
		return kept.Has(r.onlyNode)
	}
	return slices.ContainsFunc(r.job.nodeSet, func(w bitset.Word) bool { return w.Bits&kept[w.Index] != 0 })
}
