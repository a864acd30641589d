package slots

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/treap"
	"github.com/planstep/planstep/sim"
)

// A fitCache holds, by partition, how many tasks of one number of slots fit in the free slots: on all trackers that are
// up, and on those that are not reserved. [trackers.count] updates it with every change of a tracker.
type fitCache struct {
	slots           int
	all, unreserved []int
}

func (c *fitCache) count(t *tracker, sign int) {
	tasks, partition := t.free, t.node.Partition().ID()
	if c.slots > 1 {
		tasks /= c.slots
	}
	c.all[partition] += sign * tasks
	if t.hold == nil {
		c.unreserved[partition] += sign * tasks
	}
}

// within adds up counts by partition over those that a request may use.
func within(r *sim.Request, counts []int) (sum int) {
	for _, partition := range r.Partitions() {
		sum += counts[partition.ID()]
	}
	return sum
}

// A classCache groups the trackers that are alike in size, partition and slots, so that a question about the idle
// cluster looks at one of each. Only the counts ever change, in [trackers.setUp].
type classCache []*trackerClass

type trackerClass struct {
	sample       *tracker
	declared, up int
}

func newClassCache(trackers []tracker) (classes classCache) {
	type key struct {
		capacity  cluster.Resources
		partition *sim.Partition
		slots     int
	}
	byKey := map[key]*trackerClass{}
	for i := range trackers {
		t := &trackers[i]
		k := key{t.node.Capacity(), t.node.Partition(), t.slots}
		if byKey[k] == nil {
			byKey[k] = &trackerClass{sample: t}
			classes = append(classes, byKey[k])
		}
		t.class = byKey[k]
		t.class.declared++
	}
	return classes
}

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

// A failedPickCache holds, after a pick has given nothing, how many slots a tracker needs for another to give it
// something. So a step need not visit all the trackers with a few free slots. It is invalidated by a new step, by any
// grant or reservation, and by a change of the active users or of the request that the guard keeps room for.
type failedPickCache struct {
	valid bool
	kept  *sim.Request
	least offer
}

func (c *failedPickCache) invalidate() { c.valid = false }

func (c *failedPickCache) isValid(p *pool) bool { return c.valid && c.kept == p.placing.guard.Kept() }

// fill follows a pick that gave nothing, and that began while the guard kept room for the given request.
func (c *failedPickCache) fill(p *pool, kept *sim.Request) {
	if c.isValid(p) || p.repeats { // then a tracker may have spent its allowance, which the causes must learn
		return
	}
	*c = failedPickCache{valid: true, kept: kept, least: offer{math.MaxInt, math.MaxInt}}
	for _, sh := range p.order.asking.Items() {
		for _, g := range sh.waiting.Groups() {
			st := g.First()
			if g.Key.slots >= max(c.least.toStart, c.least.toReserve) {
				continue
			}
			if st.ganged || st.oversized || st.account.limit(st.slots, 0) != nil || p.placing.guard.Blocks(st.Request) {
				continue
			}
			if !g.Key.early {
				c.least.toStart = min(c.least.toStart, st.slots)
			}
			if st.slots < c.least.toReserve && firstToReserve(g) != nil {
				c.least.toReserve = st.slots
			}
		}
	}
}

// nextToBeat returns the first id from one on of a tracker whose heartbeat could change something, or one past all.
func (c *failedPickCache) nextToBeat(p *pool, from int) int {
	if !c.isValid(p) {
		return from
	}
	return p.trackers.offers.next(from, c.least)
}

// An offer is what a tracker, or any of several, has for the jobs: the slots that a task could take there, and those
// for which it could be reserved. A reserved tracker has neither until its slots come free, and then suits all.
type offer struct{ toStart, toReserve int }

// An offerCache holds the offers of all trackers by id, so that the next one that has enough is found without looking
// at each. [trackers.count] updates it.
type offerCache struct {
	tree   treap.Tree[offer, struct{}]
	byNode []treap.Node[offer, struct{}]
}

func newOfferCache(nodes int) offerCache {
	c := offerCache{byNode: make([]treap.Node[offer, struct{}], nodes)}
	c.tree.Merge = func(into, from *offer) {
		*into = offer{max(into.toStart, from.toStart), max(into.toReserve, from.toReserve)}
	}
	for id := range c.byNode {
		c.byNode[id].Tie = int64(id)
		c.tree.Insert(&c.byNode[id])
	}
	return c
}

func (c *offerCache) update(t *tracker) {
	entry := &c.byNode[t.node.ID()]
	switch {
	case t.hold != nil && t.free >= t.heldSlots:
		entry.Own = offer{math.MaxInt, math.MaxInt}
	case t.hold == nil && t.free > 0 && t.up:
		entry.Own = offer{t.free, t.slots}
	default:
		entry.Own = offer{}
	}
	c.tree.Cover(entry)
}

// next returns the first id from one on of a tracker that offers the least in either way, or one past all.
func (c *offerCache) next(from int, least offer) int {
	if from == len(c.byNode) {
		return from
	}
	enough := func(o *offer) bool { return o.toStart >= least.toStart || o.toReserve >= least.toReserve }
	found := c.tree.FindFrom(&c.byNode[from], enough, func(n *treap.Node[offer, struct{}]) bool { return enough(&n.Own) })
	if found == nil {
		return len(c.byNode)
	}
	return int(found.Tie)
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
