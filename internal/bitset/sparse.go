package bitset

// A Sparse is a set of few numbers, or of close ones: only the words of a [Set] that are not 0, in order.
type Sparse []Word

// A Word is one word of a set.
type Word struct {
	Index int
	Bits  uint64
}

// AppendSorted adds rising numbers that are above all that the set has.
func (s Sparse) AppendSorted(numbers []int) Sparse {
	for _, i := range numbers {
		if len(s) == 0 || s[len(s)-1].Index != i/64 {
			s = append(s, Word{Index: i / 64})
		}
		s[len(s)-1].Bits |= 1 << (uint(i) % 64)
	}
	return s
}

// RemoveSparse removes the numbers of other.
func (s Set) RemoveSparse(other Sparse) {
	for _, w := range other {
		s[w.Index] &^= w.Bits
	}
}

// HoldsSparse reports whether s has all the numbers of other.
func (s Set) HoldsSparse(other Sparse) bool {
	for _, w := range other {
		if w.Bits&^s[w.Index] != 0 {
			return false
		}
	}
	return true
}
