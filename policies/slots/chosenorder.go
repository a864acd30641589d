package slots

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// chosenOrders keep a pool's keys under the orders that a user has chosen in the place of Hadoop's.
type chosenOrders struct {
	heartbeat.Orders
	renewal heartbeat.Renewal
	changes int      // counts those of the jobs and the nodes
	keyedAt int      // that count when the queues last got their keys
	due     []*stage // whose keys are to be worked out
	firsts  []*stage // that were first in their groups, and may not be once the keys are known

	jobs []*sim.Job // scratch
}

// mayChangeWithGrant reports whether a grant could put another job or queue first, other than by Hadoop's rule.
func (o *chosenOrders) mayChangeWithGrant() bool {
	return o.Queues != nil || o.Jobs != nil && o.Jobs.Reads(order.Use)
}

// noteChange follows a change of what a job uses or asks for, in either pool.
func (s *scheduler) noteChange(j *job) {
	if s.orders == (heartbeat.Orders{}) {
		return
	}
	for _, p := range s.pools {
		p.orders.changes++
	}
	for i := 0; s.orders.Jobs != nil && s.orders.Jobs.Reads(order.Use) && i < len(j.stages); i++ {
		j.stages[i].keyIsDue()
	}
}

func (st *stage) keyIsDue() {
	if o := &st.pool.orders; o.Jobs != nil && st.group != nil {
		o.due = append(o.due, st)
	}
}

// sort precedes each reading of the order of the queues and of their stages.
func (p *pool) sort() {
	p.order.sort()
	if p.orders.Jobs != nil {
		p.keyStages()
	}
	if o := &p.orders; o.Queues != nil && o.keyedAt != o.changes {
		o.keyedAt = o.changes
		p.keyQueues()
	}
}

// keyStages works out the keys that are due, and moves their stages.
func (p *pool) keyStages() {
	o := &p.orders
	o.due = slices.DeleteFunc(o.due, func(st *stage) bool { return st.group == nil })
	all := o.renewal.Begin(o.Jobs, p.engine, o.changes)
	if all {
		o.due = p.appendWaiting(o.due[:0])
	}
	o.jobs = o.jobs[:0]
	for i, st := range o.due {
		o.jobs = append(o.jobs, st.job.Job)
		if i == 0 || st.group != o.due[i-1].group {
			o.firsts = append(o.firsts, st.group.First())
		}
	}
	keys := o.Jobs.Keys(o.jobs)
	if all {
		p.setAllKeys(o.due, keys)
	} else {
		for i, st := range o.due {
			st.setKey(keys[i])
		}
	}
	for _, st := range o.firsts {
		if st.group != nil && st.group.First() != st {
			p.placing.forget(st) // it is not next in turn any more
		}
	}
	o.due, o.firsts = o.due[:0], o.firsts[:0]
}

// overtaken follows a stage's joining a group ahead of its first, which is then not next in turn any more. Under a
// chosen order that is known only once the new one has its key.
func (p *pool) overtaken(first *stage) {
	if p.orders.Jobs == nil {
		p.placing.forget(first)
	} else {
		p.orders.firsts = append(p.orders.firsts, first)
	}
}

func (p *pool) appendWaiting(stages []*stage) []*stage {
	for _, sh := range p.order.asking.Items() {
		for _, g := range sh.waiting.Groups() {
			stages = append(stages, g.Items()...)
		}
	}
	return stages
}

// setAllKeys is setKey for all waiting stages. Time moves most keys alike, so few stages have to move.
func (p *pool) setAllKeys(stages []*stage, keys []float64) {
	for i, st := range stages {
		st.orderKey = keys[i]
	}
	for _, sh := range p.order.asking.Items() {
		sh.waiting.FixAll()
	}
}

func (st *stage) setKey(key float64) {
	if key != st.orderKey {
		waiting, in := &st.account.share.waiting, st.group.Key
		waiting.Remove(st, st.group)
		st.orderKey = key
		st.group = waiting.Add(st, in)
	}
}

func (p *pool) keyQueues() {
	shares, total := slices.Clone(p.order.asking.Items()), p.engine.Total()
	if len(shares) < 2 {
		return
	}
	candidates := make([]*order.Queue, len(shares))
	for i, sh := range shares {
		var guarantee cluster.Resources
		for t, amount := range total {
			guarantee[t] = int64(floor(float64(amount) * sh.queue.capacity))
		}
		candidates[i] = &order.Queue{Queue: sh.queue.Queue, Used: sh.queue.Used(), Guarantee: guarantee, Total: total}
	}
	p.order.asking.Clear()
	for i, key := range p.orders.Queues.Keys(candidates) {
		shares[i].key = key
		p.order.asking.Insert(shares[i])
	}
}

// awaitsRenewal reports whether the next step may find the stages in another order.
func (p *pool) awaitsRenewal() bool {
	return p.orders.renewal.IsPending(p.orders.Jobs, p.engine, p.orders.changes)
}
