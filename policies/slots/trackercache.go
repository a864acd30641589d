package slots

import (
	"math"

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

// An idleFitCache holds a stage's latest answer of [trackers.wouldFitIfIdle]. A gang of another size invalidates it, and
// so does a node that comes or goes.
type idleFitCache struct {
	gang, nodeChanges int
	fits              bool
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
