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

	members []*member // scratch
	jobs    []*sim.Job
}

func newChosenOrders(o heartbeat.Orders) chosenOrders {
	return chosenOrders{Orders: o, changeWithGrants: o.Queues != nil || o.Jobs != nil && o.Jobs.Reads(order.Use|order.Time)}
}

// keyJobs precedes the moves in the waitlists, and gives keys to the jobs that are about to move.
func (c *caches) keyJobs() {
	o, e := &c.orders, c.engine.Engine
	if len(c.waitlists.leaves) > 0 {
		o.changes++
	}
	all := o.renewal.Begin(o.Jobs, e, o.changes)
	o.pending = o.renewal.IsPending(o.Jobs, e, o.changes)
	for i := 0; all && i < len(c.tree.leaves); i++ {
		for m := range c.tree.leaves[i].waitlist.all {
			c.waitlists.invalidateJob(m.job)
		}
	}
	o.members, o.jobs = o.members[:0], o.jobs[:0]
	for _, j := range c.waitlists.jobs {
		if j.isWaiting() && (!j.listed || o.Jobs.Reads(order.Use|order.Time)) {
			o.members, o.jobs = append(o.members, &j.member), append(o.jobs, j.Job)
		}
	}
	for i, key := range o.Jobs.Keys(o.jobs) {
		o.members[i].key = key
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

// setChosen puts a member's key ahead of its rank, and returns it. Among jobs only age breaks ties.
func (r *Rank) setChosen(m *member) (rough float64) {
	if m.job != nil {
		r.width = 0
	}
	copy(r.ratios[1:], r.ratios[:r.width])
	r.ratios[0] = m.key
	r.width++
	return m.key
}

// HasChosenJobOrder reports whether the jobs are in an order of the user's, so that one may starve behind another that
// does not.
func (v View) HasChosenJobOrder() bool { return v.s.caches.orders.Jobs != nil }
