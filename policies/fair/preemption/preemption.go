// Package preemption is fair-timeout, the preemption of YARN's Fair Scheduler, in the forms of Hadoop 3 and of Hadoop
// 2.7. It knows the scheduler only through a [fair.View].
//
// The rules are:
//
//	hadoop3.go     a step of Hadoop 3's form
//	starvation.go  which jobs starve, and by how much
//	victims.go     which containers are marked for them
//	hashorders.go  the orders of both under the scheduler's quirks
//	classic.go     all of Hadoop 2.7's form
//	marks.go       what is marked, and how it is taken
//	settings.go    what each leaf inherits
//
// Under skip_futile nothing is marked. debts.go and classicdebts.go say what is owed and by whom, and package reclaim
// chooses victims so that a request starts.
//
// The caches change no result, and the scheduler's tests compare them with a naive model:
//
//	reviewcache.go     the leaves whose review would find nothing new
//	batchcache.go      the jobs that starve again and again to no effect
//	candidatecache.go  the nodes that cannot make room for a size
//	lastcache.go       who comes last in each queue, for the classic form
package preemption

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
)

var (
	_ reservation.Reclaimer = (*classic)(nil)
	_ reservation.Reclaimer = (*hadoop3)(nil)
	_ reservation.Keeper    = (*classic)(nil)
	_ reservation.Keeper    = (*hadoop3)(nil)
)

// New returns fair-timeout for one run.
func New(options Options) (sim.Preemption, error) {
	victims, err := options.Build()
	if options.Form == "classic" {
		return sim.Wrappable(&classic{runContext: runContext{options: options, victims: victims}}), err
	}
	return sim.Wrappable(&hadoop3{runContext: runContext{options: options, victims: victims}}), err
}

// A runContext is what every part of the policy reads.
type runContext struct {
	builtin.AllowsSeries
	view      fair.View
	engine    builtin.Engine
	types     int          // that the cluster has
	suspends  bool         // victims are suspended
	lastStep  cluster.Time // that was run or skipped
	options   Options
	victims   reclaim.VictimOrder
	reclaimer *reclaim.Reclaimer // nil unless skip_futile is set
	tables    *hashorder.Tables  // nil unless victims are marked in Hadoop's hash orders
}

// start refuses any scheduler but fair.
func (c *runContext) start(e *sim.Engine) error {
	view, ok := fair.ViewOf(builtin.Of(e).Scheduler())
	if !ok {
		return fault.Key("preemption", "fair-timeout works on the shares of the scheduler fair; choose that, or another preemption")
	}
	c.view, c.engine = view, builtin.Of(e)
	c.types, c.suspends = len(e.Cluster().Types), e.Action().Suspends()
	c.lastStep = -e.Step()
	if c.options.SkipFutile {
		c.reclaimer = reclaim.New(e, view)
	}
	return nil
}

// Terms lets the reservation system take room back.
func (c *runContext) Terms() (terms reservation.Terms, keeps bool) {
	shields := func(q *sim.Queue) bool { return c.leafOf(fair.QueueOf(q)).shielded }
	terms = reservation.Terms{Reclaimer: c.reclaimer, Victims: c.victims, Wait: c.options.Wait, Shields: shields}
	return terms, c.reclaimer != nil
}

// noteEnd voids the marks of containers that have ended first, or tells the reclaimer.
func (m *marks) noteEnd(c *sim.Container, outcome sim.Outcome) {
	if m.reclaimer != nil {
		m.reclaimer.Ended(c, outcome)
	} else {
		m.ended(c)
	}
}

func (c *runContext) noteLeft(j *sim.Job) {
	if c.reclaimer != nil {
		c.reclaimer.JobLeft(j)
	}
}

// isCrowded reports whether the cluster is in enough use for anything to be marked (Hadoop:
// FairScheduler.shouldAttemptPreemption).
func (c *runContext) isCrowded() bool {
	used, total := c.view.Root().Usage(), c.engine.Total()
	over := func(t int) bool { return float32(used[t])/float32(total[t]) > c.options.Utilization }
	return over(cluster.Memory) || over(cluster.Vcores)
}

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
