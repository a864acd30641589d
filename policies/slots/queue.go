package slots

import (
	"strconv"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/sim"
)

// A queue is a leaf of the tree (Hadoop: CapacitySchedulerQueue). Hadoop 1's queues are flat, so a nested leaf stands
// alone with its part of the whole.
type queue struct {
	*sim.Queue
	capacity, maximum float64 // fractions of the cluster; a maximum of 1 is none
	minUserPercent    float64
	userLimitFactor   float64 // negative is no limit
	byPriority        bool
	limited           bool // a maximum or a user limit may bind

	shares [2]share
	users  map[string]*user
	intake

	atMaximum, atFactor, atUserShare sim.Reason
}

// A user is someone with jobs in a queue.
type user struct {
	name     string
	queue    *queue
	accounts [2]account
	load
	unstarted sorted.List[*job]
}

func queueOf(j *sim.Job) *queue { return j.Queue().Tag.(*queue) }

func newQueue(leaf *sim.Queue, index int) *queue {
	spec := leaf.Spec()
	q := &queue{
		Queue: leaf, users: map[string]*user{},
		minUserPercent:  conf.ValueOr(spec.MinUserPercent, 100),
		userLimitFactor: conf.ValueOr(spec.UserLimitFactor, -1),
		byPriority:      conf.ValueOr(spec.SupportsPriority, true),
	}
	q.limited = q.limitsUsers()
	for above := leaf; above != nil; above = above.Parent() {
		most := above.Spec().MaxCapacity
		q.limited = q.limited || most != nil && (most.Ratio == nil || most.Ratio.Value < 100)
	}
	q.atMaximum = q.reason(sim.QueueMaximum, "max_capacity")
	q.atFactor = q.reason(sim.UserLimit, "user_limit_factor")
	q.atUserShare = q.reason(sim.UserLimit, "min_user_percent")
	q.atUserShare.Value = strconv.FormatFloat(q.minUserPercent, 'f', -1, 64)
	for kind := range q.shares {
		q.shares[kind] = share{queue: q, waiting: newWaitlist(), position: position{tie: index}}
	}
	leaf.Tag = q
	return q
}

func (q *queue) reason(cause sim.Cause, key string) sim.Reason {
	return sim.Reason{Cause: cause, Queue: q.Path(), Setting: q.Setting(key)}
}

// userOf returns a job's user, who is added to the queue if this is their only job.
func (q *queue) userOf(j *sim.Job) *user {
	u := q.users[j.User()]
	if u == nil {
		u = &user{
			name: j.User(), queue: q, load: load{startingLimit: &q.perUser},
			accounts:  [2]account{{share: &q.shares[maps]}, {share: &q.shares[reduces]}},
			unstarted: sorted.List[*job]{Before: (*job).before},
		}
		q.users[u.name] = u
	}
	return u
}
