package jobstats

import (
	"math"
	"math/bits"
	"slices"
)

// A selection finds the values of some ranks among numbers that are not negative, exactly and in little memory. In a
// pass it is shown all the numbers. It sorts those of its range if they are few, and else leaves narrower selections
// for the next pass.
type selection struct {
	bin
	ranks []rank // in order

	few  []uint64
	bins []bin
}

// A bin counts the numbers in a range of bit patterns, which order as the numbers do.
type bin struct {
	count     int
	low, high uint64
}

// A rank is a place within a range, from 0, and where its value goes.
type rank struct {
	place int
	value *float64
}

const (
	mostBinBits = 14
	fewEnough   = 4096
)

// selectWithin returns the selection that the ranks need, or none if the range is one number.
func selectWithin(within bin, ranks []rank) []*selection {
	if within.low == within.high {
		for _, r := range ranks {
			*r.value = math.Float64frombits(within.low)
		}
		return nil
	}
	s := &selection{bin: within, ranks: ranks}
	if within.count > fewEnough {
		s.bins = make([]bin, 1<<min(mostBinBits, bits.Len(uint(within.count))-2))
	}
	return []*selection{s}
}

func (s *selection) see(values []float64) {
	low, width, bins := s.low, s.high-s.low, s.bins
	if bins == nil {
		for _, value := range values {
			if key := math.Float64bits(value); key-low <= width {
				s.few = append(s.few, key)
			}
		}
		return
	}
	shift := max(0, bits.Len64(width)-bits.Len(uint(len(bins)-1))) & 63
	for _, value := range values {
		if key := math.Float64bits(value); key-low <= width {
			b := &bins[(key-low)>>shift]
			b.count++
			if b.count == 1 {
				b.low = key
			}
			b.low, b.high = min(b.low, key), max(b.high, key)
		}
	}
}

func (s *selection) endPass() (narrower []*selection) {
	slices.Sort(s.few)
	for _, r := range s.ranks {
		if r.place < len(s.few) {
			*r.value = math.Float64frombits(s.few[r.place])
		}
	}
	ranks, below := s.ranks, 0
	for _, b := range s.bins {
		var inside []rank
		for ; len(ranks) > 0 && ranks[0].place < below+b.count; ranks = ranks[1:] {
			inside = append(inside, rank{ranks[0].place - below, ranks[0].value})
		}
		below += b.count
		if inside != nil {
			narrower = append(narrower, selectWithin(b, inside)...)
		}
	}
	return narrower
}
