package slots

import (
	"cmp"
	"slices"
)

// sorted is a list in ascending order, from whose front it is cheap to take. An item's key must not change while it is in.
type sorted[T interface{ compare(T) int }] []T

func (s *sorted[T]) insert(item T) {
	i := len(*s)
	if i > 0 && item.compare((*s)[i-1]) < 0 {
		i, _ = slices.BinarySearchFunc(*s, item, T.compare)
	}
	*s = slices.Insert(*s, i, item)
}

func (s *sorted[T]) remove(item T) {
	list := *s
	i, _ := slices.BinarySearchFunc(list, item, T.compare)
	if i >= len(list)/2 {
		*s = slices.Delete(list, i, i+1)
		return
	}
	copy(list[1:], list[:i])
	clear(list[:1])
	*s = list[1:]
}

// turns is the order in which a pool serves the queues: least used first. Hadoop keeps one list of all queues and gives it a
// stable sort before each pick. That puts a queue whose usage has risen ahead of those that it now ties with, and one whose
// usage has fallen behind them, so only the queues that changed need to move.
type turns struct {
	asking      sorted[*share] // those with a line
	touched     []*share
	first, last int // of the ties given out
}

// A place is where a share stood at the latest sort.
type place struct {
	usage   float64
	tie     int
	touched bool
}

func (sh *share) compare(other *share) int {
	return cmp.Or(cmp.Compare(sh.usage, other.usage), sh.tie-other.tie)
}

// usageWith returns the part of its capacity that the share would use with extra slots.
func (sh *share) usageWith(extra int) float64 {
	if sh.capacity == 0 {
		return 1
	}
	return float64(sh.used+extra) / float64(sh.capacity)
}

func (t *turns) touch(sh *share) {
	if !sh.touched {
		sh.touched, t.touched = true, append(t.touched, sh)
	}
}

func (t *turns) sortQueues() {
	count := len(t.touched)
	if count > 1 {
		slices.SortFunc(t.touched, (*share).compare)
	}
	for i, sh := range t.touched {
		sh.touched = false
		usage, tie := sh.usageWith(0), t.last+i+1
		if usage == sh.usage {
			continue
		} else if usage > sh.usage {
			tie = t.first - count + i
		}
		moves := len(sh.lines) > 0 && len(t.asking) > 1
		if moves {
			t.asking.remove(sh)
		}
		if sh.usage, sh.tie = usage, tie; moves {
			t.asking.insert(sh)
		}
	}
	t.first, t.last, t.touched = t.first-count, t.last+count, t.touched[:0]
}
