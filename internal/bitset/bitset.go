// Package bitset has sets of small numbers.
package bitset

import "math/bits"

// A Set has a bit for each number below its size: number i is bit i%64 of word i/64. Loops may read the words.
type Set []uint64

// New returns an empty set for the numbers below size.
func New(size int) Set { return make(Set, (size+63)/64) }

// Add puts a number in the set.
func (s Set) Add(i int) { s[uint(i)/64] |= 1 << (uint(i) % 64) }

// Remove takes a number out.
func (s Set) Remove(i int) { s[uint(i)/64] &^= 1 << (uint(i) % 64) }

// Flip adds a number that is not in the set, and removes one that is.
func (s Set) Flip(i int) { s[uint(i)/64] ^= 1 << (uint(i) % 64) }

// Put adds a number or removes it.
func (s Set) Put(i int, in bool) {
	if in {
		s.Add(i)
	} else {
		s.Remove(i)
	}
}

// Has reports whether a number is in the set.
func (s Set) Has(i int) bool { return s[uint(i)/64]&(1<<(uint(i)%64)) != 0 }

// Fill puts in all the numbers below the set's size.
func (s Set) Fill(size int) {
	for w := range s {
		s[w] = 1<<min(64, size-64*w) - 1
	}
}

// Next returns the lowest number of the set from one on, or -1.
func (s Set) Next(from int) int {
	wanted := ^uint64(0) << (uint(from) % 64)
	for w := from / 64; w < len(s); w++ {
		if word := s[w] & wanted; word != 0 {
			return w*64 + bits.TrailingZeros64(word)
		}
		wanted = ^uint64(0)
	}
	return -1
}
