package slots

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A skipCache holds, for a share under a placer, until when a try at its stages would do nothing unless the narrowest
// of them has room: the guard knows each already, and the patience of none runs out. So a step on a full cluster need
// not try every group of every queue. A new group in the share invalidates it, and so does [placing.forget] for
// any of its stages. The zero value skips nothing.
type skipCache struct {
	until     cluster.Time
	narrowest int // slots
}

func newSkipCache(sh *share) skipCache {
	c := skipCache{cluster.Never, math.MaxInt}
	for _, g := range sh.waiting.Groups() {
		st := g.First()
		if st.due == cluster.Never {
			return skipCache{}
		}
		c = skipCache{min(c.until, st.due), min(c.narrowest, st.slots)}
	}
	return c
}

// An occupantCache holds the stages that have tasks in a pool's slots. [pool.occupy] updates it.
type occupantCache []*stage

// add counts tasks of a stage that have started or, with a negative count, ended.
func (c *occupantCache) add(st *stage, count int) {
	if st.tasks == 0 {
		st.occupant = len(*c)
		*c = append(*c, st)
	}
	st.tasks += count
	if st.tasks == 0 {
		last := len(*c) - 1
		c.swap(st.occupant, last)
		*c = slices.Delete(*c, last, last+1)
	}
}

// working reports whether any task is on its way to an end.
func (c *occupantCache) working() bool {
	i := slices.IndexFunc(*c, func(st *stage) bool { return !st.Blocked() })
	if i > 0 { // so that the next call finds it at once
		c.swap(0, i)
	}
	return i >= 0
}

func (c *occupantCache) swap(i, k int) {
	list := *c
	list[i], list[k] = list[k], list[i]
	list[i].occupant, list[k].occupant = i, k
}
