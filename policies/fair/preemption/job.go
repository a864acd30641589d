package preemption

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/sim"
)

// A job is what the policy knows of a job. As in Hadoop, its time and deficits change only when a review reaches it, so
// they are often out of date.
type job struct {
	*fair.Job
	number        int          // in order of submission
	deficitMiB    int64        // the memory in both deficits
	lastSatisfied cluster.Time // when it last had enough

	markedGroups int               // of its containers
	marked       cluster.Resources // the usage that marks will cost it

	fairDeficit, minDeficit cluster.Resources

	forShareAt cluster.Time      // when it last starved for its share
	inHeap     cluster.Resources // its deficits, as Hadoop's heap of the starved sees them

	batch   *batch // nil unless it is in one
	inBatch int    // its place there
}

func jobOf(j *fair.Job) *job {
	if own, ok := j.Preemption.(*job); ok {
		return own
	}
	own := &job{Job: j, number: j.Number(), lastSatisfied: j.Entered(), forShareAt: cluster.Never}
	j.Preemption = own
	return own
}

func ownerOf(c *sim.Container) *job { return jobOf(fair.JobOf(c.Job())) }

// A leaf is what the policy knows of a leaf.
type leaf struct {
	*fair.Queue
	settings
	lastAtMinimum cluster.Time

	review  cachedReview // under Hadoop 3's form
	batches []*batch     // likewise, by the ends of their pauses

	lastAtFair            cluster.Time // under the classic form
	minTarget, fairTarget int64        // likewise: memory, as of the last step
}

func (c *runContext) leafOf(q *fair.Queue) *leaf {
	if own, ok := q.Preemption.(*leaf); ok {
		return own
	}
	own := &leaf{Queue: q, settings: settingsOf(q, &c.options)}
	q.Preemption = own
	return own
}
