package reports

import (
	"math"
	"math/bits"
	"slices"
)

// A selection finds the value of one rank among numbers that are not negative, exactly and in little memory. It is shown all
// of them several times. Each pass narrows the range in which the value lies, until few enough are left to sort.
type selection struct {
	low, high uint64 // bit patterns, which order as the numbers do
	rank      int    // within the range, from 0
	count     int    // within the range

	few  []uint64
	bins []bin
}

type bin struct {
	count     int
	low, high uint64
}

const (
	binBits   = 10
	fewEnough = 4096
)

// newSelection looks for the nearest-rank percentile of count numbers, the least and greatest of which are given.
func newSelection(percent, count int, least, greatest float64) *selection {
	return &selection{low: math.Float64bits(least), high: math.Float64bits(greatest), rank: (percent*count+99)/100 - 1, count: count}
}

func (s *selection) done() bool { return s.low == s.high }

func (s *selection) value() float64 { return math.Float64frombits(s.low) }

func (s *selection) see(values []float64) {
	if s.done() {
		return
	}
	if s.count > fewEnough && s.bins == nil {
		s.bins = make([]bin, 1<<binBits)
	}
	low, width := s.low, s.high-s.low
	shift := max(0, bits.Len64(width)-binBits)
	for _, value := range values {
		switch key := math.Float64bits(value); {
		case key-low > width:
		case s.count <= fewEnough:
			s.few = append(s.few, key)
		default:
			b := &s.bins[(key-low)>>shift]
			if b.count++; b.count == 1 {
				b.low = key
			}
			b.low, b.high = min(b.low, key), max(b.high, key)
		}
	}
}

func (s *selection) endPass() {
	if s.rank < len(s.few) {
		slices.Sort(s.few)
		s.low, s.high, s.few = s.few[s.rank], s.few[s.rank], nil
		return
	}
	for _, b := range s.bins {
		if s.rank < b.count {
			s.low, s.high, s.count = b.low, b.high, b.count
			clear(s.bins)
			return
		}
		s.rank -= b.count
	}
	s.high = s.low // found before, or the numbers could not be read again
}
