package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// safePart is how much of the cluster, and of a queue's maximum, avoid_deadlock lets masters hold. Jobs that hold nothing are
// served first, so without it a crowd of masters can take all the room that their own tasks need.
const safePart = 0.75

// readMasterLimit takes the limit from the queue, from the nearest one above that states it, or from the scheduler.
func (s *Scheduler) readMasterLimit(q *queue) {
	switch own := q.Spec().MasterLimit; {
	case own != nil:
		q.masterLimit, q.masterSetting = float64(float32(*own)), q.Setting("master_limit")
	case q.parent != nil:
		q.masterLimit, q.masterSetting = q.parent.masterLimit, q.parent.masterSetting
	default:
		q.masterLimit, q.masterSetting = float64(s.options.MasterLimit), "scheduler.master_limit"
	}
}

// addMaster counts a master that starts, or with -1 one that ends.
func (s *Scheduler) addMaster(c *sim.Container, n int) {
	size := c.Request().Size()
	jobOf(c.Job()).leaf.addMasters(&size, n)
	s.mastersOn[c.Node().ID()].Add(&size, n)
	if len(c.Node().Holds()) == 0 {
		s.unheld.Wake(c.Node())
	}
}

func (q *queue) addMasters(size *cluster.Resources, n int) {
	for ; q != nil; q = q.parent {
		q.masters.Add(size, n)
	}
}

// passesMasterLimit reports whether a job has no master to start, or may start it.
func (s *Scheduler) passesMasterLimit(j *job) bool {
	master := j.Master()
	return master == nil || master.Waiting() == 0 || master.Size().Fits(s.masterRoom(j.leaf, &s.usedBefore))
}

// masterRoom returns the most that a leaf's next master may need, when the cluster's usage is as given.
func (s *Scheduler) masterRoom(leaf *queue, used *cluster.Resources) cluster.Resources {
	return s.roomInShare(leaf, used).Min(s.safeRoom(leaf))
}

// roomInShare is Hadoop's limit: a part of the leaf's share or, in a type of which it has none, of what is idle.
func (s *Scheduler) roomInShare(leaf *queue, used *cluster.Resources) cluster.Resources {
	room := cluster.Unlimited()
	if leaf.masterLimit > 1 || s.options.AvoidDeadlock && leaf.masters.IsZero() {
		return room
	}
	for t, base := range s.shareOf(leaf)[:len(s.types)] {
		if base == 0 {
			base = min(leaf.max[t], s.total[t]-used[t])
		}
		room[t] = int64(math.Ceil(float64(base)*leaf.masterLimit)) - leaf.masters[t]
	}
	return room
}

// safeRoom is the limit of avoid_deadlock. A master_limit above safePart raises it.
func (s *Scheduler) safeRoom(leaf *queue) cluster.Resources {
	room := cluster.Unlimited()
	for q := leaf; q != nil && s.options.AvoidDeadlock && leaf.masterLimit <= 1; q = q.parent {
		if (q.parent == nil || q.ceiling.share != nil) && !q.masters.IsZero() {
			room = room.Min(less(part(q.bound, max(safePart, leaf.masterLimit)), q.masters))
		}
	}
	return room
}
