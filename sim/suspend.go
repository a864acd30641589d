package sim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// isSuspendable reports whether the run's action suspends the container. Masters and the users of devices end instead.
func (c *Container) isSuspendable() bool {
	e, r := c.request.engine, c.request
	return e.cfg.Action.Suspends() && !r.IsMaster() && (e.fleet.deviceType < 0 || r.shape.size[e.fleet.deviceType] == 0)
}

func (internals) Suspends(c *Container) bool { return c.isSuspendable() }

// suspendStep returns the most that moves at a time: the action's vcores with their part of the memory. Other types
// move whole.
func (c *Container) suspendStep() cluster.Resources {
	e := c.request.engine
	size := c.request.shape.size
	vcores := int64(e.cfg.Action.SuspendStep) * e.types[cluster.Vcores].Scale()
	if vcores == 0 || vcores >= size[cluster.Vcores] {
		return size
	}
	perVcore := size[cluster.Memory] * e.types[cluster.Vcores].Scale() / size[cluster.Vcores]
	size[cluster.Memory], size[cluster.Vcores] = max(perVcore, 1)*int64(e.cfg.Action.SuspendStep), vcores
	return size
}

// YieldOf returns what the run's action would free of each container of a victim. Wanted is as in [Victim].
func (e *Engine) YieldOf(c *Container, wanted cluster.Resources) cluster.Resources {
	allocated := c.Allocation()
	if e.cfg.Action.SuspendStep == 0 || !c.isSuspendable() {
		return allocated
	}
	if !wanted.IsZero() {
		allocated = allocated.Min(wanted.Max(cluster.Resources{}))
	}
	return allocated.Min(c.suspendStep())
}

func (c *Container) suspend(wanted cluster.Resources) {
	amount := c.request.engine.YieldOf(c, wanted)
	if amount.IsZero() {
		return
	}
	ledger := c.Job().cuts()
	ledger.preemptedAllocation.Add(&amount, c.Count())
	if c.taken() == nil {
		ledger.preempted += c.Count()
	}
	c.resize(amount.Times(-1), Suspended)
}

func (e internals) ResumeStep(c *Container) (step cluster.Resources) {
	if c.taken() != nil {
		step = c.taken().Min(c.suspendStep())
	}
	return step
}

func (e internals) CanResume(c *Container) bool {
	return c.taken() != nil && e.fleet.enforcedPart(e.ResumeStep(c)).Times(c.Count()).Fits(c.node.free)
}

func (e internals) Resume(c *Container) {
	e.checkTurn(c.Job(), "resumes a container")
	if !e.CanResume(c) {
		e.abortOnDecision(c.Job(), "resumes a container on node %s that is not suspended, or has no room",
			c.node.Name())
	}
	c.resize(e.ResumeStep(c), Resumed)
}

// resize ends a container's row in the tables and starts another with a larger or smaller allocation.
func (c *Container) resize(change cluster.Resources, outcome Outcome) {
	e := c.request.engine
	j, p := c.Job(), c.timingToChange()
	p.done = e.progress(c)
	if p.since < e.now {
		e.recordContainer(c, outcome, p.done, 0)
		p.since, p.doneSince = e.now, p.done
	}
	if c.taken() == nil {
		p.taken = new(cluster.Resources)
		c.node.suspended = append(c.node.suspended, c)
		if !e.rules.Resumes {
			e.containers.toResume = append(e.containers.toResume, c.node)
		}
	}
	c.taken().Add(&change, -1)
	j.cuts().suspended.Add(&change, -c.Count())
	if c.taken().IsZero() {
		c.forgetSuspension()
		p.taken = nil
	}
	need := e.fleet.enforcedPart(change)
	e.room.add(c.node, &need, -c.Count())
	j.used.Add(&change, c.Count())
	e.queues.usageToChange(j.queue).Used.Add(&change, c.Count())
	c.planEnd(e.swapTime(change))
	for _, policy := range e.policies {
		policy.Resized(c, change)
	}
}

// swapTime returns how long a task stands still for a change of its allocation.
func (e *Engine) swapTime(change cluster.Resources) cluster.Time {
	if e.cfg.Action.SwapRate == 0 {
		return 0
	}
	ms := math.Abs(float64(change[cluster.Memory])) / e.cfg.Action.SwapRate * float64(cluster.Second)
	return cluster.Time(min(math.Ceil(ms), float64(cluster.MaxTime)))
}

func (c *Container) forgetSuspension() {
	c.Job().cuts().suspended.Add(c.taken(), -c.Count())
	c.node.suspended = without(c.node.suspended, c)
}

// resumeLeftovers gives suspended containers the room that a scheduler without a rule for them has left.
func (e internals) resumeLeftovers() {
	nodes := distinct(e.containers.toResume, nodeOrder)
	for _, n := range nodes {
		for _, c := range slices.Clone(n.suspended) {
			for e.CanResume(c) {
				e.Resume(c)
			}
		}
	}
	e.containers.toResume = slices.DeleteFunc(nodes, func(n *Node) bool { return len(n.suspended) == 0 })
}
