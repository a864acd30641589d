package capacity

import (
	"slices"

	"github.com/planstep/planstep/policies/order"
)

// This file keeps jobs and queues in the orders that a user chooses in the place of Hadoop's: other names, formulas and
// functions.

// chosenKeyIsDue follows a change of what a job uses or asks for.
func (a *app) chosenKeyIsDue() {
	if a.leaf.order.chosen != nil {
		a.fairKeyIsDue()
	}
}

// updateChosenKeys is updateKeys under a chosen order.
func (o *jobOrder) updateChosenKeys(t *tree) {
	all := o.renewal.Begin(o.chosen, t.engine.Engine, t.changes)
	due := slices.DeleteFunc(o.due, func(a *app) bool { return &a.leaf.order != o || a.state != admitted })
	if all {
		due = append(due[:0], o.admitted.Items()...)
	}
	o.jobs = o.jobs[:0]
	for _, a := range due {
		a.keyIsDue = false
		o.jobs = append(o.jobs, a.Job)
	}
	keys := o.chosen.Keys(o.jobs)
	if all {
		o.setAllKeys(due, keys)
	} else {
		for i, a := range due {
			o.setKey(a, keys[i])
		}
	}
	clear(due)
	o.due = due[:0]
}

// setAllKeys gives new keys to all admitted jobs of a leaf. Time moves most keys alike, so few jobs change places.
func (o *jobOrder) setAllKeys(apps []*app, keys []float64) {
	if len(apps) == 0 {
		return
	}
	for i, a := range apps {
		a.fairKey = keys[i]
	}
	o.admitted.FixAll()
	for shares, i := apps[0].leaf.shares, 0; i < len(shares); i++ {
		shares[i].asking.FixAll()
		shares[i].noRoom.invalidate()
	}
}

// updateChosenKeys ranks a parent's wanting children anew after any change, since a key may depend on anything.
func (c *childOrderCache) updateChosenKeys(parent *share) {
	t, children := parent.tree, c.wanting.Items()
	if c.keyedAt == t.changes || len(children) < 2 {
		return
	}
	c.keyedAt, children = t.changes, slices.Clone(children)
	candidates := make([]*order.Queue, len(children))
	for i, sh := range children {
		candidates[i] = &order.Queue{Queue: sh.queue.Queue, Used: sh.used, Guarantee: sh.guarantee,
			Total: sh.partition.total}
	}
	c.wanting.Clear()
	for i, key := range parent.queue.orders.Queues.Keys(candidates) {
		children[i].place.key = key
		children[i].setRank()
		c.wanting.Insert(children[i])
	}
}
