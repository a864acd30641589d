package capacity

import (
	"slices"

	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/sim"
)

// This file keeps the sums of what users and queues use, reserve and ask for (Hadoop: ResourceUsage). A negative n or
// sign takes out what a positive one has put in.

// charge books n times a size as used by a user, by their leaf and by the queues above it.
func (sh *share) charge(u *user, size *resources, n int) {
	part, active := &u.parts[sh.partition.id], int64(calc.OneIf(u.active))
	for t, amount := range size[:sh.tree.width] {
		amount *= int64(n)
		part.used[t] += amount
		sh.userLimit.activeUsed[t] += amount * active
		for above := sh; above != nil; above = above.parent {
			above.used[t] += amount
		}
	}
	sh.userLimit.ratios.invalidate(part)
	if len(u.merged.jobs) > 0 && !sh.userLimit.safe.covers(&sh.tree.calc, &part.used) {
		u.merged.invalidate()
	}
	for ; sh.parent != nil; sh = sh.parent {
		sh.parent.childOrder.invalidate(sh)
	}
}

// ask books n times a size as asked for by a user in a leaf.
func (sh *share) ask(u *user, size *resources, n int) {
	part := &u.parts[sh.partition.id]
	for t, amount := range size[:sh.tree.width] {
		part.asked[t] += amount * int64(n)
		sh.demand.add(t, amount*int64(n), part.asked[t])
	}
}

// want books n more reasons to offer nodes to a leaf.
func (sh *share) want(n int) {
	for ; sh.parent != nil; sh = sh.parent {
		sh.wanting += n
		sh.parent.childOrder.invalidate(sh)
	}
	sh.wanting += n
	switch sh.wanting {
	case n:
		sh.tree.wanted.Insert(sh.partition)
	case 0:
		sh.tree.wanted.Remove(sh.partition)
	}
}

// chargeHold books a node that is held.
func (r *request) chargeHold(h *sim.Hold, sign int) {
	a, leaf := r.app, r.app.shareOn(h.Node())
	part := a.in(leaf.partition.id)
	if part.reserved.IsZero() {
		leaf.holders = append(leaf.holders, a)
	}
	a.holds += sign
	part.reserved.Add(&r.size, sign)
	a.user.parts[leaf.partition.id].reserved.Add(&r.size, sign)
	leaf.charge(a.user, &r.size, sign)
	for sh := leaf; sh != nil; sh = sh.parent {
		sh.reserved.Add(&r.size, sign)
		sh.holds += sign
	}
	if part.reserved.IsZero() {
		i := slices.Index(leaf.holders, a)
		leaf.holders = slices.Delete(leaf.holders, i, i+1)
	}
}

// chargeContainers books containers, which may be suspended.
func (r *request) chargeContainers(c *sim.Container, sign int) {
	leaf, allocation := r.app.shareOn(c.Node()), c.Allocation()
	r.chargeSuspension(leaf, r.size.Minus(allocation), sign*c.Count())
	leaf.charge(r.app.user, &allocation, sign*c.Count())
}

// chargeResize books what each of some containers has just gained, or lost, by a resumption or a suspension.
func (r *request) chargeResize(c *sim.Container, change resources) {
	leaf, taken := r.app.shareOn(c.Node()), r.size.Minus(c.Allocation())
	r.chargeSuspension(leaf, taken.Plus(change), -c.Count())
	r.chargeSuspension(leaf, taken, c.Count())
	leaf.charge(r.app.user, &change, c.Count())
}

// chargeSuspension books n containers that each want back what was taken from them, if anything was.
func (r *request) chargeSuspension(leaf *share, taken resources, n int) {
	if !taken.IsZero() {
		leaf.tree.suspended += n
		leaf.want(n)
		leaf.suspended.Add(&taken, n)
		leaf.ask(r.app.user, &taken, n)
	}
}

// countChanged follows a change of n in a request's count (Hadoop: AppSchedulingInfo.updatePendingResources).
func (r *request) countChanged(n int) {
	a := r.app
	if a.state == admitted {
		r.homeShare().ask(a.user, &r.size, n)
	}
	switch hasCount := r.Waiting() > 0; {
	case hasCount && !r.counted:
		r.chargeCount(1)
		a.beginAsking()
	case !hasCount && r.counted:
		r.chargeCount(-1)
		if a.counts == 0 {
			a.endAsking()
		}
	case n < 0 && r.Gang() == 1:
		return // one more of many: the job keeps its group
	}
	a.regroup()
}

// chargeCount books a request as having a count. Hadoop offers nodes even to a leaf whose jobs all wait for admission,
// which sets its last limit; without quirks that is of no use.
func (r *request) chargeCount(sign int) {
	a := r.app
	r.counted = sign > 0
	a.skip = min(a.skip, r.index)
	a.counts += sign
	for _, p := range r.Partitions() {
		if sh := &a.leaf.shares[p.ID()]; sh.serves(r) {
			a.in(p.ID()).counts += sign
			if sh.tree.Quirks || a.state == admitted {
				sh.want(sign)
			}
		}
	}
}

// chargeRequests books all that a job asks for, unless that has been done.
func (a *app) chargeRequests(sign int) {
	for i := range a.requests {
		if r := &a.requests[i]; r.Waiting() > 0 && r.counted != (sign > 0) {
			r.chargeCount(sign)
			if a.state == admitted {
				r.homeShare().ask(a.user, &r.size, sign*r.Waiting())
			}
		}
	}
}

// chargeAll also books a job's containers and holds.
func (a *app) chargeAll(sign int) {
	a.chargeRequests(sign)
	for i := range a.requests {
		r := &a.requests[i]
		for c := range r.Containers() {
			r.chargeContainers(c, sign)
		}
		for _, h := range r.Holds() {
			r.chargeHold(h, sign)
		}
	}
}
