package capacity

import (
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/sim"
)

// A userLimit is the most that one user may use of one leaf in one partition (Hadoop: UsersManager.computeUserLimit):
//
//	even    = (what the active users use + one unit) / the sum of their weights
//	least   = min_user_percent of the guarantee or, once that is used up, of what the leaf uses + one unit
//	most    = user_limit_factor times the guarantee or, without a factor, the leaf's maximum
//	limit   = min(max(even, least), most) times the user's weight, in whole units
//
// The unit is the minimum allocation, and a user is active while a job of theirs asks for containers. So active users
// share a leaf evenly, and the extra unit lets the limit grow as they do. With min_user_percent at 100, least is more
// than the whole leaf uses, so nobody need share and only most binds.
//
// A user gets another container as long as they are not over the limit. That container is not counted, so they may end
// up one past it. Nodes that are held for a user count as used.
//
// Min and max pick whole vectors: by memory or, under the dominant calculator, by the largest share of the partition.
// The calculator's Up and Down round to whole units.
//
// For example, take a guarantee of 12 GiB, a unit of 1 GiB and 25 percent. Two active users with 7 and 2 GiB have
// even = 5 and least = 3, so the limit is 5 GiB: the first waits while the second catches up.
type userLimit struct {
	share      *share    // the leaf in the partition
	activeUsed resources // by the active users
	most       resources

	// For quirks; see staleusers.go and drift.go.
	ofActive, ofAll, ofBorrowers keptLimit
	evenOfAll                    resources // as of ofAll
	drifting                     float32

	// These only save time; see cache_limits.go.
	safe   safeUseCache
	ratios ratioSumCache
}

// guaranteeChanged follows a change of the share's guarantee, its maximum or its partition's total.
func (l *userLimit) guaranteeChanged() {
	sh, c := l.share, &l.share.tree.calc
	l.most = c.Down(sh.maximum)
	if l.hasFactor() {
		l.most = c.FloorTimes(sh.guaranteeOrUnit, sh.queue.userLimitFactor.value)
	}
	l.resetCaches()
	if sh.tree.drifts() {
		l.sumAfresh()
	}
}

// hasFactor reports whether user_limit_factor applies. A leaf without guarantee has nothing to multiply.
func (l *userLimit) hasFactor() bool {
	return l.share.queue.userLimitFactor.value >= 0 && !l.share.guarantee.IsZero()
}

// of returns a user's limit (Hadoop: UsersManager.getComputedResourceLimitForActiveUsers). Unless Hadoop's quirks are
// on, a leaf with no setting for users has no limit but its maximum.
func (l *userLimit) of(u *user) resources {
	sh := l.share
	if !sh.queue.limitsUsers {
		return sh.maximum
	}
	even := l.evenPart(l.activeUsed.Plus(sh.tree.calc.Unit), sh.queue.users.activeWeight)
	return l.bound(even, u.weight.value)
}

// amongAll returns the limit by which preemption within a leaf goes. There even divides the whole leaf among all its
// users, active or not, whose weights have the given sum (Hadoop: UsersManager.getComputedResourceLimitForAllUsers).
func (l *userLimit) amongAll(u *user, weights float64) resources {
	renewed := l.ofAll.renew(&l.share.queue.users)
	if renewed || !l.share.tree.Quirks {
		l.evenOfAll = l.evenPart(l.currentCapacity(), weights)
	}
	return l.bound(l.evenOfAll, u.weight.value)
}

// evenPart divides an amount by a sum of weights, and rounds up.
func (l *userLimit) evenPart(whole resources, weights float64) resources {
	if weights <= 0 {
		return none
	}
	c := &l.share.tree.calc
	return c.Each(whole, func(amount int64) int64 { return c.Ceil(c.Over(float64(amount), weights)) })
}

// bound keeps even between least and most, and applies a user's weight.
func (l *userLimit) bound(even resources, weight float64) resources {
	c, scale, percent := &l.share.tree.calc, l.share.onPartition(), l.share.queue.minUserPercent.value
	least := c.Each(l.currentCapacity(), func(amount int64) int64 {
		return c.Ceil(float64(c.Floor(calc.Product(amount, percent))) / 100)
	})
	most := &l.most
	if l.share.isLent() {
		most = &l.share.partition.total
	}
	limit := scale.Min(scale.Max(even, least), *most)
	return c.Down(c.FloorTimes(c.Up(limit), weight))
}

// currentCapacity returns what min_user_percent is taken of. Under the dominant calculator the leaf counts as using,
// of every type, the sum of its users' largest shares of the partition.
func (l *userLimit) currentCapacity() resources {
	sh, c := l.share, &l.share.tree.calc
	used := c.Up(sh.used)
	switch {
	case sh.tree.drifts():
		used = c.Part(sh.partition.total, float64(max(l.drifting, 0)))
	case c.Dominant:
		used = c.Part(sh.partition.total, c.Float(l.ratios.sum(c, &sh.partition.total)))
	}
	if sh.onPartition().Less(used, sh.guaranteeOrUnit) {
		return sh.guaranteeOrUnit
	}
	return used.Plus(c.Unit)
}

// isOver reports whether a user is over their limit (Hadoop: AbstractLeafQueue.canAssignToUser).
func (l *userLimit) isOver(u *user) bool {
	return l.share.queue.limitsUsers && l.isExceededBy(u, &u.parts[l.share.partition.id].used)
}

// isExceededBy reports whether some use is more than a user's limit, in a leaf that limits users.
func (l *userLimit) isExceededBy(u *user, used *resources) bool {
	return !l.isSurelyWithin(u, used) && l.share.useScale().Less(l.of(u), *used)
}

// stopsResuming reports whether a user is over the limit that they would have if they were active. One who wants only
// suspended containers back is not, and would be kept to min_user_percent even with the leaf to themselves.
func (l *userLimit) stopsResuming(u *user) bool {
	if over := l.isOver(u); !over || u.active {
		return over
	}
	sh, used := l.share, u.parts[l.share.partition.id].used
	even := l.evenPart(l.activeUsed.Plus(used).Plus(sh.tree.calc.Unit), sh.queue.users.activeWeight+u.weight.value)
	return sh.useScale().Less(l.bound(even, u.weight.value), used)
}

// stopsGang reports whether the last of n containers of a request would find its user over the limit. The answer is no
// while no task in the partition is on its way to an end, since users who all wait for gangs would otherwise keep each
// other's limits low for ever.
func (l *userLimit) stopsGang(r *request, n int) bool {
	sh, u := l.share, r.app.user
	if !sh.queue.limitsUsers || !sh.tree.working(sh.partition) {
		return false
	}
	sh.charge(u, &r.size, n-1) // the limit grows with the others of the gang
	part := &u.parts[sh.partition.id]
	sum, entry := l.drifting, part.drift
	l.follow(part)
	over := l.isOver(u)
	sh.charge(u, &r.size, 1-n)
	l.drifting, part.drift = sum, entry
	return over
}

// reason names the setting that keeps a user who is over their limit from more. It is nil where that is only the
// leaf's maximum, or the cluster.
func (l *userLimit) reason(u *user, used resources) *sim.Reason {
	q := l.share.queue
	switch pastMost := l.share.useScale().Less(q.tree.calc.FloorTimes(l.most, u.weight.value), used); {
	case u.weight.value < 1:
		return u.weight.reason
	case pastMost && l.hasFactor():
		return q.userLimitFactor.reason
	case pastMost || q.minUserPercent.value == 100:
		return nil
	}
	return q.minUserPercent.reason
}
