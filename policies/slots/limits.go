package slots

import (
	"math"

	"github.com/planstep/planstep/sim"
)

// A share is a queue's part of one pool (Hadoop: CapacitySchedulerQueue.SlotsUsage).
type share struct {
	queue             *queue
	capacity, maximum int // slots
	used              int // slots of running tasks and of reservations
	activeUsers       int // those with a waiting stage

	waiting waitlist
	skip    skipCache
	position
}

// An account is a user's part of a share.
type account struct {
	share   *share
	used    int
	waiting int // stages
}

const noMaximum = math.MaxInt

// resize works out the slots of a queue's share (Hadoop: CapacitySchedulerQueue.updateCapacities). Hadoop takes a
// maximum that rounds to 0 for none. Under the dominant calculator it is one slot, unless it is 0 as stated.
func (p *pool) resize(sh *share) {
	q, total := sh.queue, float64(p.trackers.total)
	sh.capacity, sh.maximum = floor(q.capacity*total), floor(q.maximum*total)
	switch {
	case q.maximum >= 1 || total == 0:
		sh.maximum = noMaximum
	case sh.maximum > 0:
	case !p.options.dominant():
		sh.maximum = noMaximum
		p.engine.Warn("the maximum of queue %q is less than one %s slot, which Hadoop takes for no maximum; raise it",
			q.Path(), p.name())
	case q.maximum > 0:
		sh.maximum = 1
	}
	p.order.touch(sh)
}

// limit returns what forbids the account need more slots once it has been given extra ones, or nil (Hadoop:
// CapacitySchedulerQueue.assignSlotsToJob).
//
// The queue keeps to its maximum. A user keeps to user_limit_factor times the queue's capacity. Below that, the user
// may have an equal part of what the queue has or uses, whichever is more, but at least min_user_percent of it.
func (a *account) limit(need, extra int) *sim.Reason {
	sh, q := a.share, a.share.queue
	queueUsed, userUsed := sh.used+extra+need, a.used+extra+need
	if queueUsed > sh.maximum {
		return &q.atMaximum
	}
	capacity := max(sh.capacity, need)
	if q.userLimitFactor >= 0 && userUsed > floor(float64(capacity)*q.userLimitFactor) {
		return &q.atFactor
	}
	if q.minUserPercent < 100 {
		current := max(capacity, queueUsed)
		if userUsed > max(ceilDiv(current, max(sh.activeUsers, 1)), ceil(float64(current)*q.minUserPercent/100)) {
			return &q.atUserShare
		}
	}
	return nil
}

// limitsUsers reports whether the user limit can bind at all.
func (q *queue) limitsUsers() bool { return q.userLimitFactor >= 0 || q.minUserPercent < 100 }

// charge adds tasks of a stage to the usage of its user and its queue.
func (st *stage) charge(tasks int) {
	st.account.used += tasks * st.slots
	st.account.share.used += tasks * st.slots
	st.pool.order.touch(st.account.share)
	st.pool.failed.invalidate()
}

// addWaiting counts a user's waiting stages. A user with any is active.
func (a *account) addWaiting(stages int) {
	if a.waiting == 0 {
		a.share.activeUsers++
	}
	a.waiting += stages
	if a.waiting == 0 {
		a.share.activeUsers--
	}
}

// slack keeps a product such as 0.29 * 100 from rounding to the wrong whole number.
const slack = 1e-6

func floor(x float64) int { return int(min(x+slack, 1<<60)) }
func ceil(x float64) int  { return int(math.Ceil(x - slack)) }

func ceilDiv[T int | int64](a, b T) T { return (a + b - 1) / b }
