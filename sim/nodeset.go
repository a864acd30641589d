package sim

import "math/bits"

// A nodeSet has a bit for each node of the cluster, and one for each word of those that is not zero.
type nodeSet struct{ words, busy []uint64 }

func newNodeSet(nodes int, has func(id int) bool) *nodeSet {
	words := nodes/64 + 1
	s := &nodeSet{make([]uint64, words), make([]uint64, words/64+1)}
	for id := range nodes {
		if has(id) {
			s.flip(uint(id))
		}
	}
	return s
}

func (s *nodeSet) flip(id uint) {
	w := id / 64
	was := s.words[w]
	if s.words[w] = was ^ 1<<(id%64); was == 0 || s.words[w] == 0 {
		s.busy[w/64] ^= 1 << (w % 64)
	}
}

// nextInAll returns the first id from the given one on that is in each of one or more sets, or -1. The id may be that which
// follows the last node's.
func nextInAll(sets []*nodeSet, from uint) int {
	first, second, rest := sets[0].words, sets[min(1, len(sets)-1)].words, sets[min(2, len(sets)):]
	inAll := func(w uint) uint64 {
		word := first[w] & second[w]
		for i := 0; i < len(rest) && word != 0; i++ {
			word &= rest[i].words[w]
		}
		return word
	}
	w := from / 64
	if word := inAll(w) >> (from % 64); word != 0 {
		return int(from) + bits.TrailingZeros64(word)
	}
	for high, wanted := w/64, ^uint64(1)<<(w%64); high < uint(len(sets[0].busy)); high, wanted = high+1, ^uint64(0) {
		for _, set := range sets {
			wanted &= set.busy[high]
		}
		for ; wanted != 0; wanted &= wanted - 1 {
			w = high*64 + uint(bits.TrailingZeros64(wanted))
			if word := inAll(w); word != 0 {
				return int(w*64) + bits.TrailingZeros64(word)
			}
		}
	}
	return -1
}
