package bitset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/planstep/planstep/internal/bitset"
)

func TestAgreesWithASliceOfBools(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 63, 64, 65, 200} {
		set, plain := bitset.New(size), make([]bool, size)
		for range 2000 {
			i := r.IntN(size)
			switch action := r.IntN(500); {
			case action == 0:
				set.Fill(size)
				plain = slices.Repeat([]bool{true}, size)
			case action < 20:
				set.Add(i)
				plain[i] = true
			case action < 40:
				set.Flip(i)
				plain[i] = !plain[i]
			default:
				set.Remove(i)
				plain[i] = false
			}
			from := r.IntN(size + 1)
			want := slices.Index(plain[from:], true)
			if want >= 0 {
				want += from
			}
			if got := set.Next(from); got != want || set.Has(i) != plain[i] {
				t.Fatalf("size %d: the next from %d is %d, want %d; Has(%d) is %t", size, from, got, want, i, set.Has(i))
			}
		}
	}
}

func TestOperationsAgreeWithOneNumberAtATime(t *testing.T) {
	const size = 150
	r := rand.New(rand.NewPCG(3, 3))
	for round := range 200 {
		a, b := bitset.New(size), bitset.New(size)
		var both, onlyA, inB []int
		for i := range size {
			a.Put(i, r.IntN(100) < round)
			b.Put(i, r.IntN(30) == 0)
			if b.Has(i) {
				inB = append(inB, i)
			}
			if a.Has(i) && b.Has(i) {
				both = append(both, i)
			} else if a.Has(i) {
				onlyA = append(onlyA, i)
			}
		}
		sparse, and, andNot, removed := bitset.Sparse(nil).AppendSorted(inB), bitset.New(size), bitset.New(size), slices.Clone(a)
		removed.RemoveSparse(sparse)
		counts := []int{and.SetAnd(a, b), bitset.CountBoth(a, b), andNot.SetAndNot(a, b), a.Count()}
		holds := len(both) == len(inB)
		if !slices.Equal(counts, []int{len(both), len(both), len(onlyA), len(both) + len(onlyA)}) ||
			!slices.Equal(slices.Collect(and.All()), both) || !slices.Equal(slices.Collect(andNot.All()), onlyA) ||
			!slices.Equal(removed, andNot) || a.Meets(b) != (both != nil) || a.Holds(b) != holds ||
			a.HoldsSparse(sparse) != holds {
			t.Fatalf("the operations are wrong for %b and %b", a, b)
		}
	}
}
