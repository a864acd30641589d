package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/sim"
)

// A Queue is the scheduler's side of a [sim.Queue] (Hadoop: FSQueue).
type Queue struct {
	parent    *Queue
	policy    policy
	hasMin    bool
	capped    bool // it, or one above, has a maximum
	misplaced bool // it is in the waitlistCache's list of leaves to move
	cached    queueBound
	demandMiB demandCache
	member
	waitlist waitlist

	*sim.Queue
	children []*Queue // without the void ones
	declared bool
	void     bool // Hadoop would never create it, so it takes no part

	min, max   cluster.Resources
	usable     cluster.Resources // the least of the cluster, max, and the maxima above
	maxSetting maxSetting        // from which max is worked out

	masterPart    float64 // of its share, which masters may use
	masterSetting string  // the scenario key that says so
	hasMasters    bool
	masters       cluster.Resources // what the running ones use, here and below

	active   int               // runnable jobs, here and below
	runnable sorted.List[*Job] // a leaf's, in age order

	shares  shareCache
	steady  cluster.Resources // its share if every queue were active
	reasons queueReasons

	// Preemption is the preemption policy's to use.
	Preemption any
}

// QueueOf returns the scheduler's side of a queue.
func QueueOf(q *sim.Queue) *Queue { return q.Tag.(*Queue) }

func (q *Queue) isParent() bool {
	spec := q.Spec()
	return q.parent == nil || spec.Parent || spec.Reservable || len(q.Children()) > 0
}

// oldest returns a leaf's first runnable job in age order, or nil.
func (q *Queue) oldest() *Job {
	if q.runnable.Len() == 0 {
		return nil
	}
	return q.runnable.Items()[0]
}

func (q *Queue) addUsage(amounts []int64, n int) {
	for ; q != nil; q = q.parent {
		add(&q.usage, amounts, n)
	}
}

func (q *Queue) addMasters(size *cluster.Resources, n int) {
	for ; q != nil; q = q.parent {
		q.masters.Add(size, n)
		q.hasMasters = !q.masters.IsZero()
	}
}

func (q *Queue) addActive(n int) {
	for ; q != nil; q = q.parent {
		q.active += n
	}
}
