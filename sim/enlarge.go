package sim

import "github.com/planstep/planstep/cluster"

// A batch system's controller may give a job more than it asks for, such as whole nodes.

func (e internals) Enlarge(c *Container, extra cluster.Resources) {
	r, need := c.request, e.fleet.enforcedPart(extra)
	e.checkTurn(r.job, "enlarges a container")
	if !c.occupies {
		return
	}
	if !e.rules.Enlarges || !c.node.free.Holds(&need) || c.extra() != nil {
		e.abortOnDecision(r.job, "adds %s to a container on node %s, which has %s free", e.types.Format(extra),
			c.node.Name(), e.types.Format(c.node.free))
	}
	if c.count > 1 {
		c = c.split(1)
	}
	c.timingToChange().extra = &extra
	e.room.occupy(c.node, &need, 1, anyDevice)
	e.queues.usageToChange(r.job.queue).Used.Add(&extra, 1)
	r.job.used.Add(&extra, 1)
}

// extra returns what the container has beyond its size, or nil.
func (c *Container) extra() *cluster.Resources {
	if c.timing == nil {
		return nil
	}
	return c.timing.extra
}

// recordExtra adds that to the record of an enlarged container.
func (c *Container) recordExtra(record *ContainerRecord) {
	record.Allocation = new(record.Allocation.Plus(*c.extra()))
	for t, amount := range c.extra() {
		c.Job().cuts().shrunkMS[t] += float64(c.request.engine.now-record.Start) * float64(amount)
	}
}

// releaseExtra frees it.
func (c *Container) releaseExtra() {
	e := c.request.engine
	need := e.fleet.enforcedPart(*c.extra())
	e.room.vacate(c.node, &need, 1, 0)
	e.queues.usageToChange(c.Job().queue).Used.Add(c.extra(), -1)
	c.Job().used.Add(c.extra(), -1)
}
