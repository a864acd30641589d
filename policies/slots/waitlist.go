package slots

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// A share's waitlist has its stages in order of service, in groups that the limits and a tracker's room treat alike. A
// pick looks at groups and not at jobs, so its cost does not grow with the backlog. [stage.relist] must follow any
// change of a stage's key.
//
// A group's Tag is the latest round of placing in which the cluster had no room for it.
type (
	waitlist = heartbeat.Waitlist[groupKey, *stage]
	group    = heartbeat.Group[groupKey, *stage]
)

type groupKey struct {
	account     *account // nil where users have no limit
	shape, gang int      // gang is 0 for tasks that start alone
	slots       int      // of a task, which follow from the shape
	early       bool     // before slow start: they can reserve trackers, and start nothing
	alone       *stage   // one with preferred places
}

func newWaitlist() waitlist { return heartbeat.NewWaitlist[groupKey]((*stage).before) }

func (st *stage) key() groupKey {
	key := groupKey{shape: st.Shape(), slots: st.slots, early: !st.asked}
	if st.job.user.queue.limitsUsers() {
		key.account = st.account
	}
	if st.ganged {
		key.gang = st.Gang()
	}
	if st.Prefers() || st.Strict() {
		key.alone = st
	}
	return key
}

// need returns the slots that the next grant to a listed stage takes at least.
func (st *stage) need() int { return st.slots * max(st.group.Key.gang, 1) }

// relist moves a stage to the group for its present key or, if it is not to be listed, out of the waitlist.
func (st *stage) relist(listed bool) {
	key := st.key()
	if st.group != nil && (!listed || st.group.Key != key) {
		st.leaveGroup()
	}
	if listed && st.group == nil {
		st.joinGroup(key)
	}
}

func (st *stage) joinGroup(key groupKey) {
	sh := st.account.share
	if sh.waiting.Empty() {
		st.pool.order.asking.Insert(sh)
	}
	st.group = sh.waiting.Add(st, key)
	st.pool.orders.changes++
	st.keyIsDue()
	if stages := st.group.Items(); len(stages) == 1 {
		sh.skip = skipCache{}
	} else if stages[0] == st {
		st.pool.overtaken(stages[1])
	}
}

func (st *stage) leaveGroup() {
	sh := st.account.share
	if st.group.First() == st || st.due != cluster.Never {
		st.pool.placing.forget(st)
	}
	sh.waiting.Remove(st, st.group)
	st.group = nil
	if sh.waiting.Empty() {
		st.pool.order.asking.Remove(sh)
	}
}
