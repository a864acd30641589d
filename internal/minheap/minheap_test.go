package minheap

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var heap Heap[int, int]
	var plain []Entry[int, int]
	for i := range 5000 {
		if len(plain) == 0 || random.IntN(5) < 3 {
			entry := Entry[int, int]{random.IntN(20), random.Int64(), i}
			heap.Push(entry.Key, entry.Tie, i)
			plain = append(plain, entry)
			continue
		}
		slices.SortFunc(plain, func(a, b Entry[int, int]) int { return cmp.Or(a.Key-b.Key, cmp.Compare(a.Tie, b.Tie)) })
		if got := heap.Pop(); got != plain[0].Item {
			t.Fatalf("step %d pops item %d, want %d", i, got, plain[0].Item)
		}
		plain = plain[1:]
	}
}
