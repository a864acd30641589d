package sorted

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAListIsASortedSlice(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	list, plain := List[int]{Before: func(a, b int) bool { return a < b }}, []int{}
	for range 20_000 {
		item := r.IntN(200)
		switch i, found := slices.BinarySearch(plain, item); {
		case r.IntN(1000) == 0:
			list.Clear()
			plain = plain[:0]
		case found && r.IntN(3) == 0:
			if first := list.TakeFirst(); first != plain[0] {
				t.Fatalf("the first is %d, not %d", plain[0], first)
			}
			plain = plain[1:]
		case found:
			list.Remove(item)
			plain = slices.Delete(plain, i, i+1)
		default:
			list.Insert(item)
			plain = slices.Insert(plain, i, item)
		}
		if !slices.Equal(list.Items(), plain) {
			t.Fatalf("have %v, want %v", list.Items(), plain)
		}
	}
}

func TestFixFollowsAChangedKey(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	keys := r.Perm(30)
	list := List[int]{Before: func(a, b int) bool { return keys[a] < keys[b] || keys[a] == keys[b] && a < b }}
	var plain []int
	for item := range keys {
		list.Insert(item)
		plain = append(plain, item)
	}
	for range 5000 {
		item := r.IntN(len(keys))
		i := list.Index(item)
		keys[item] += r.IntN(21) - 10
		list.Fix(i)
		if r.IntN(10) == 0 {
			for item := range keys {
				keys[item] += r.IntN(11) - 5
			}
			list.FixAll()
		}
		slices.SortFunc(plain, func(a, b int) int { return cmp.Or(keys[a]-keys[b], a-b) })
		if !slices.Equal(list.Items(), plain) {
			t.Fatalf("have %v, want %v", list.Items(), plain)
		}
	}
}
