package slurm

import (
	"math/bits"
	"slices"

	"github.com/planstep/planstep/internal/bitset"
)

// takeWholeRuns does the first part of chooseRuns with a heap, and returns how many nodes are then missing. As long as
// no run is long enough, each round would take the first of the largest runs of the best rank.
func (c *chooser) takeWholeRuns(missing int) int {
	const indexBits = 21 // enough for cluster.MaxNodes
	c.ofLength = c.ofLength[:0]
	for i := range c.runs {
		count := c.runs[i].count
		if count >= missing {
			return missing
		}
		for len(c.ofLength) <= count {
			c.ofLength = append(c.ofLength, 0)
		}
		c.ofLength[count]++
	}
	if c.even {
		return c.takeLongestRuns(missing)
	}
	c.largest = c.largest[:0]
	for i := range c.runs {
		c.largest.Push(c.runs[i].rank, -c.runs[i].size<<indexBits+int64(i), i)
	}
	for longest := len(c.ofLength) - 1; missing > longest; {
		r := &c.runs[c.largest.Pop()]
		for i := range r.count {
			c.taken.Add(r.first + i)
		}
		missing -= r.count
		c.ofLength[r.count]--
		r.count = 0
		for c.ofLength[longest] == 0 {
			longest--
		}
	}
	c.runs = slices.DeleteFunc(c.runs, func(r run) bool { return r.count == 0 })
	return missing
}

// takeLongestRuns needs no heap, where the largest runs are the longest and all have one rank.
func (c *chooser) takeLongestRuns(missing int) int {
	length, ofThose := len(c.ofLength)-1, 0 // all longer runs are taken, and so many of that length
	for ; missing > length; length-- {
		ofThose = min(c.ofLength[length], (missing-1)/length)
		missing -= ofThose * length
		if ofThose < c.ofLength[length] {
			break
		}
		ofThose = 0
	}
	kept := c.runs[:0]
	for _, r := range c.runs {
		switch {
		case r.count < length || r.count == length && ofThose == 0:
			kept = append(kept, r)
			continue
		case r.count == length:
			ofThose--
		}
		for i := range r.count {
			c.taken.Add(r.first + i)
		}
	}
	c.runs = kept
	return missing
}

// areAlike reports whether all the nodes that a need fits have one rank, and one offer when they are empty.
func (s *Scheduler) areAlike(d *need) bool {
	return d.evenOffers && !s.uncached && s.lines[0].Weight == s.lines[len(s.lines)-1].Weight &&
		s.withOffset.Count()+s.raised.Count() == 0
}

// findRunsOfAlike is findRuns for such nodes. It looks only at those that are not empty.
func (s *Scheduler) findRunsOfAlike(d *need) {
	c, first := &s.chooser, &s.nodes[d.each.node]
	c.runs = appendEvenRuns(c.runs[:0], c.fitting)
	whenEmpty := s.offerOf(d, first, &first.all)
	for k := range c.runs {
		c.runs[k].size *= whenEmpty
	}
	runs := c.runs
	for w, word := range c.fitting {
		for word &= s.busy[w] &^ s.backfill.forecaster.emptied[w]; word != 0; word &= word - 1 {
			i := 64*w + bits.TrailingZeros64(word)
			for runs[0].first+runs[0].count <= i {
				runs = runs[1:]
			}
			runs[0].size += s.offer(d, i) - whenEmpty
		}
	}
}

// A pastChoice caches a choice among even runs, which follows from the nodes and their number alone. Nothing
// invalidates it.
type pastChoice struct {
	count          int
	fitting, taken bitset.Set
}

// pastChoiceWords bounds the words of the sets that past choices are found by.
const pastChoiceWords = 1 << 15

// chooseEvenRuns is the choice among those. One pass after another plans the same jobs on the same nodes.
func (s *Scheduler) chooseEvenRuns(d *need, count int) {
	c := &s.chooser
	if c.past == nil {
		c.past = make([]pastChoice, min(4*len(s.nodes), ceilDiv(pastChoiceWords, len(c.fitting))))
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := uint64(count) * goldenRatio
	for _, word := range c.fitting {
		high, low := bits.Mul64(hash^word, goldenRatio)
		hash = high ^ low
	}
	past := &c.past[hash%uint64(len(c.past))]
	if past.count == count && slices.Equal(past.fitting, c.fitting) {
		copy(c.taken, past.taken)
		return
	}
	c.runs = appendEvenRuns(c.runs[:0], c.fitting)
	s.chooseRuns(d, count)
	past.count = count
	past.fitting = append(past.fitting[:0], c.fitting...)
	past.taken = append(past.taken[:0], c.taken...)
}

// appendEvenRuns is findRuns for offers of 1, a word at a time.
func appendEvenRuns(runs []run, fitting bitset.Set) []run {
	for w, word := range fitting {
		for word != 0 {
			skipped := bits.TrailingZeros64(word)
			first, count := 64*w+skipped, bits.TrailingZeros64(^(word >> skipped))
			word &= word + word&-word
			if last := len(runs) - 1; last < 0 || runs[last].first+runs[last].count != first {
				runs = append(runs, run{first: first})
			}
			r := &runs[len(runs)-1]
			r.count += count
			r.size = int64(r.count)
		}
	}
	return runs
}
