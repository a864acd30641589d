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
	common := form{runContext: runContext{options: options, victims: victims}}
	if options.Form == "classic" {
		return sim.Wrappable(&classic{form: common}), err
	}
	return sim.Wrappable(&hadoop3{form: common}), err
}

// A runContext is what every part of the policy reads.
type runContext struct {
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

// A form is what the two have in common.
type form struct {
	sim.BasePreemption
	builtin.AllowsSeries
	runContext
	marks marks
}

// QueueKeys names the settings of a queue that the policy reads beyond its scheduler's.
func (*form) QueueKeys() []string {
	return []string{"min_share_timeout", "fair_share_timeout", "fair_share_threshold", "shielded"}
}

// Start refuses any scheduler but fair.
func (p *form) Start(e *sim.Engine) error {
	view, ok := fair.ViewOf(builtin.Of(e).Scheduler())
	if !ok {
		return fault.Key("preemption",
			"fair-timeout works on the shares of the scheduler fair; choose that, or another preemption")
	}
	p.view, p.engine = view, builtin.Of(e)
	p.types, p.suspends = len(e.Cluster().Types), e.Action().Suspends()
	p.lastStep, p.marks = -e.Step(), newMarks(&p.runContext)
	if p.options.SkipFutile {
		p.reclaimer = reclaim.New(e, view)
	}
	return nil
}

// Terms lets the reservation system take room back.
func (p *form) Terms() (terms reservation.Terms, keeps bool) {
	shields := func(q *sim.Queue) bool { return p.leafOf(fair.QueueOf(q)).shielded }
	terms = reservation.Terms{Reclaimer: p.reclaimer, Victims: p.victims, Wait: p.options.Wait, Shields: shields}
	return terms, p.reclaimer != nil
}

// Ended voids the marks of containers that have ended first, or tells the reclaimer.
func (p *form) Ended(c *sim.Container, outcome sim.Outcome) {
	if p.reclaimer != nil {
		p.reclaimer.Ended(c, outcome)
	} else {
		p.marks.ended(c)
	}
}

// JobLeft tells the reclaimer.
func (p *form) JobLeft(j *sim.Job) {
	if p.reclaimer != nil {
		p.reclaimer.JobLeft(j)
	}
}

// isCrowded reports whether the cluster is in enough use for anything to be marked (Hadoop:
// FairScheduler.shouldAttemptPreemption).
func (c *runContext) isCrowded() bool {
	used, total := c.view.Root().Usage(), c.engine.Total()
	over := func(t int) bool { return float32(used[t])/float32(total[t]) > c.options.Utilization }
	return over(cluster.Memory) || over(cluster.Vcores)
}
