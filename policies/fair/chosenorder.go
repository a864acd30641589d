package fair

import (
	"slices"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// chosenOrders keep the members' keys under the orders that a user has chosen in the place of the queues' policies.
// Those still divide the shares.
type chosenOrders struct {
	heartbeat.Orders
	changeWithGrants bool // a grant may change any key
	renewal          heartbeat.Renewal
	changes          int  // counts the refreshes that found any
	pending          bool // the next step is to renew the keys of all jobs

	jobs    []*Job     // scratch
	simJobs []*sim.Job // likewise
}

func newChosenOrders(o heartbeat.Orders) chosenOrders {
	return chosenOrders{Orders: o, changeWithGrants: o.Queues != nil || o.Jobs != nil && o.Jobs.Reads(order.Use|order.Time)}
}

// beginRenewal reports whether the keys of all waiting jobs are due, and if so has their leaves refreshed.
func (c *caches) beginRenewal() (due bool) {
	o, e := &c.orders, c.engine.Engine
	if len(c.waitlists.leaves) > 0 {
		o.changes++
	}
	due = o.renewal.Begin(o.Jobs, e, o.changes)
	o.pending = o.renewal.IsPending(o.Jobs, e, o.changes)
	for i := 0; due && i < len(c.tree.leaves); i++ {
		if leaf := c.tree.leaves[i]; leaf.waitlist.size > 0 {
			c.waitlists.invalidateLeaf(leaf)
		}
	}
	return due
}

// keyChangedJobs precedes the moves in the waitlists, and gives keys to the jobs that are about to move.
func (c *caches) keyChangedJobs() {
	o := &c.orders
	o.jobs, o.simJobs = o.jobs[:0], o.simJobs[:0]
	for _, j := range c.waitlists.jobs {
		if j.isWaiting() && (!j.listed || o.Jobs.Reads(order.Use|order.Time)) {
			o.jobs, o.simJobs = append(o.jobs, j), append(o.simJobs, j.Job)
		}
	}
	for i, key := range o.Jobs.Keys(o.simJobs) {
		o.jobs[i].key = key
	}
}

// keyAllJobs follows the moves. Time changes most keys alike, so it moves only the jobs that have overtaken others.
func (c *caches) keyAllJobs() {
	o := &c.orders
	o.jobs, o.simJobs = o.jobs[:0], o.simJobs[:0]
	for _, leaf := range c.tree.leaves {
		for m := range leaf.waitlist.all {
			o.jobs, o.simJobs = append(o.jobs, m.job), append(o.simJobs, m.job.Job)
		}
	}
	var ahead *Job
	moved := o.jobs[:0]
	for i, key := range o.Jobs.Keys(o.simJobs) {
		j := o.jobs[i]
		j.key = key
		j.setRank(&c.calc, j.leaf.policy)
		if j.part != j.properPart() || ahead != nil && ahead.leaf == j.leaf && j.before(&ahead.member) {
			j.leaf.waitlist.remove(&j.member)
			moved = append(moved, j)
		} else {
			ahead = j
		}
	}
	for _, j := range moved {
		j.leaf.waitlist.place(&j.member, &c.calc, j.leaf.policy)
	}
}

// keyQueues follows the moves, and ranks all waiting queues below a parent anew, since a key may depend on anything.
func (c *caches) keyQueues(parent *Queue) {
	if !parent.isParent() {
		return
	}
	children := slices.Collect(parent.WaitingBelow)
	if len(children) > 1 {
		candidates := make([]*order.Queue, len(children))
		for i, q := range children {
			candidates[i] = &order.Queue{Queue: q.Queue, Used: q.usage, Guarantee: *c.shares.ofQueue(q),
				Total: c.calc.total}
		}
		for i, key := range c.orders.Queues.Keys(candidates) {
			children[i].key = key
			c.waitlists.update(&children[i].member, parent, true)
		}
	}
	for _, q := range children {
		c.keyQueues(q)
	}
}

// setChosen is set under a chosen order. A member's key comes ahead of the policy's ratios, and among jobs only age
// breaks ties.
func (r *Rank) setChosen(c *calculator, p policy, m *member) (rough float64) {
	r.width = 0
	if m.queue != nil {
		r.set(c, p, m, &m.usage)
		copy(r.ratios[1:], r.ratios[:r.width])
	}
	r.ratios[0] = m.key
	r.width++
	return m.key
}
