package fixpoint

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// claims are a round under skip_futile, in the place of Hadoop's selectors and warnings. They tell a
// [reclaim.Reclaimer] which requests are owed room, and lenders.go tells it who may lose containers.
//
// A leaf is owed the waiting containers that fit in what it is due: its guarantee or, where what is borrowed is evened
// out, its ideal share. While it is below that, it is owed one more container that does not fit, but no such gang.
type claims struct {
	*round
	reclaimer *reclaim.Reclaimer

	// A set of timers for each pass.
	forGuarantees, forBalance, withinLeaves *reclaim.Timers

	busy bool // the next round may do something even if nothing changes until then
}

func newClaims(r *round) *claims {
	wait := max(r.Wait, 1) // even a wait of 0 takes two rounds, as in Hadoop
	balanceWait := cmp.Or(r.BalanceWait, wait)
	if r.classic {
		wait = r.Wait + 1
		balanceWait = wait
	}
	return &claims{round: r, reclaimer: reclaim.New(r.engine, r.view),
		forGuarantees: reclaim.NewTimers(wait), forBalance: reclaim.NewTimers(balanceWait),
		withinLeaves: reclaim.NewTimers(wait)}
}

// serve is one round.
func (c *claims) serve() {
	all := [...]*reclaim.Timers{c.forGuarantees, c.forBalance, c.withinLeaves}
	for _, timers := range all {
		timers.Begin(c.engine.Now())
	}
	c.busy = false
	begun := c.begin()
	if !begun {
		return
	}
	c.findTakes(pass{gross: true, pastGuarantee: c.classic})
	c.serveLeaves(c.forGuarantees, func(sh *share) resources { return *sh.guarantee })
	if c.Balance || c.classic {
		c.copyQueues()
		c.findTakes(pass{gross: true, pastGuarantee: true, everywhere: true})
		c.serveLeaves(c.forBalance, func(sh *share) resources { return sh.ideal.Max(*sh.guarantee) })
	}
	if c.Within {
		c.serveWithinLeaves()
	}
	for _, timers := range all {
		c.busy = c.busy || timers.Next() < cluster.Never
	}
}

// serveLeaves serves the leaves that are below what they are due, the furthest below first.
func (c *claims) serveLeaves(timers *reclaim.Timers, due func(*share) resources) {
	for p := range c.partitions() {
		if !c.root.shares[p].exposed {
			continue
		}
		lenders := newLenders(c.round, p, due)
		var short []*share
		for _, leaf := range c.leaves {
			if sh := &leaf.shares[p]; sh.source.Wants() && c.isBelow(sh, due(sh)) {
				short = append(short, sh)
			}
		}
		slices.SortStableFunc(short, func(a, b *share) int { return cmp.Compare(a.source.Load(), b.source.Load()) })
		for _, sh := range short {
			c.serveLeaf(sh, timers, lenders)
		}
		c.budget = lenders.budgetLeft()
	}
}

// allocated returns what a share uses, holds aside.
func (sh *share) allocated() resources { return sh.used.Minus(*sh.source.Reserved()) }

func (r *round) isBelow(sh *share, due resources) bool {
	return !r.calc.Fits(&due, new(sh.allocated()))
}

// newDebt returns one for what a usage lacks of a target.
func (c *claims) newDebt(sh *share, timers *reclaim.Timers, usage func() resources, target resources) *reclaim.Debt {
	return &reclaim.Debt{
		Partition: sh.partition, Timers: timers, Failures: reclaim.FailureCache{}, Left: max(1-c.Damping, 0),
		Count: func(size resources) int { return c.calc.Count(&size, new(target.Minus(usage()))) },
		Last: &reclaim.Last{
			Failures: reclaim.FailureCache{},
			IsOwed:   func(more resources) bool { return sh.source.UseScale().Less(usage().Plus(more), target) },
		},
	}
}

func (c *claims) serveJob(j *sim.Job, debt *reclaim.Debt) {
	hasRoom := c.reclaimer.Serve(j, debt)
	c.busy = c.busy || hasRoom
}

func (c *claims) serveLeaf(sh *share, timers *reclaim.Timers, lenders *lenders) {
	debt := c.newDebt(sh, timers, sh.allocated, lenders.due(sh))
	debt.Lenders, debt.Last.Lenders = lenders.forLeaf(sh, false), lenders.forLeaf(sh, true)
	if sh.queue.OrdersByUse() && !c.ObserveOnly {
		c.serveInTurns(sh, debt, lenders.due(sh))
		return
	}
	for _, j := range sh.queue.AppendAdmitted(nil) {
		c.serveJob(j, debt)
	}
}

// serveInTurns serves a leaf in which a grant changes the order of the jobs. As in a heartbeat, each container goes to
// the first job that can have one.
func (c *claims) serveInTurns(sh *share, debt *reclaim.Debt, due resources) {
	debt.OneAtATime = true
	before := sh.allocated()
	owed := calc.NonNegative(due.Minus(before)).Min(*sh.source.Asked())
	enough := before.Plus(c.calc.RoundTimes(owed, c.Damping))
	done := map[*sim.Job]bool{}
	for served := true; served; {
		served = false
		sh.queue.UpdateOrder()
		for _, j := range sh.queue.AppendAdmitted(nil) {
			if done[j] {
				continue
			}
			used := j.Used()
			c.serveJob(j, debt)
			served = j.Used() != used
			if served {
				break
			}
			done[j] = true
		}
		if c.Damping < 1 && !sh.source.UseScale().Less(sh.allocated(), enough) {
			debt.Left = 1 // the other jobs only have their timers run
		}
	}
}

// serveWithinLeaves has each job that an [intraQueue] finds in need take from the jobs that give.
func (c *claims) serveWithinLeaves() {
	c.copyQueues()
	c.findTakes(pass{gross: true})
	c.addLeavesAtLimits()
	for _, in := range planWithinLeaves(c.round) {
		lendersTo := in.lenders()
		for _, j := range in.jobs {
			if c.calc.IsZero(j.gets) {
				continue
			}
			debt := c.newDebt(in.leaf, c.withinLeaves, j.Used, j.Used().Plus(j.gets))
			debt.Lenders = lendersTo(j)
			debt.Last.Lenders = debt.Lenders
			c.serveJob(j.Job.Job, debt)
		}
	}
}

// addLeavesAtLimits counts as under-served also the leaves that have no demand only because they or their users may
// have no more. Their jobs can still take from each other, though in Hadoop they do not.
func (c *claims) addLeavesAtLimits() {
	for _, leaf := range c.leaves {
		for p := range c.partitions() {
			if sh := &leaf.shares[p]; sh.source.Wants() && !sh.underServed {
				c.underServed = append(c.underServed, sh)
			}
		}
	}
}
