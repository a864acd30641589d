package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// containerTable is the containers' ends, and the containers that can be used again.
type containerTable struct {
	ends            endQueue
	spent, spare    []*Container // ended in this instant, and earlier
	suspendedCount  int
	endedEarly      bool // a policy has ended a job in this step
	placing         bool
	spots           []Spot
	tentative       []Spot
	tentativeDevice []int
	containerRecord ContainerRecord
}

// launch starts count waiting tasks of a request on a node that has room for them. The first has the given order.
func (e *Engine) launch(r *Request, n *Node, count int, order int64) {
	j := r.job
	j.ledger.start = min(j.ledger.start, e.now)
	j.ledger.containers += count
	j.waiting.served = e.now
	if r.IsMaster() {
		e.newMasters = append(e.newMasters, j)
	} else {
		j.ledger.firstTask = min(j.ledger.firstTask, e.now)
	}
	for count > 0 {
		most := count
		if r.shape.share > 0 {
			most = 1 // each has a device of its own choosing
		}
		c := takeSpare(&e.spare)
		first, taken := r.takeTasks(most)
		c.request, c.node, c.count, c.task, c.order = r, n, taken, first.task, order
		c.start, c.since, c.work, c.overhead = e.now, e.now, first.work, first.overhead
		c.workFrom, c.end = e.now+c.overhead, cluster.Never
		if !r.IsMaster() && !r.Blocked() {
			c.end = c.workFrom + c.work
		}
		e.admitContainer(c)
		count -= taken
	}
	if r.waiting == 0 || r.gang > 1 {
		e.Regroup(j)
	}
}

func (e *Engine) admitContainer(c *Container) {
	r, size := c.request, &c.request.shape.size
	r.addWaiting(-c.count)
	r.running += c.count
	r.containers.push(c, byRequest)
	usage := e.book(r.job.queue)
	usage.Pending.Add(size, -c.count)
	usage.Used.Add(size, c.count)
	if c.end < cluster.Never {
		e.ends.add(c)
	}
	c.holding = c.end > e.now
	if r.opportunistic {
		c.node.guests.add(c)
		return
	}
	if c.holding {
		c.device = e.occupy(c.node, &r.shape.need, c.count)
	}
	c.node.containers.push(c, byNode)
	r.job.used.Add(size, c.count)
	for _, p := range e.policies {
		p.Started(c)
	}
}

// endContainers finishes the tasks that are due, then the jobs that are done, and has the others ask for their next stages.
func (e *Engine) endContainers() {
	for e.ends.next() <= e.now {
		c := e.ends.first()
		r := c.request
		r.job.lastStart = max(r.job.lastStartAt(e.now), c.start)
		e.release(c, Finished, true)
		e.tasksFinished(r, c.count)
	}
	e.fireTimers()
	e.finishJobs()
	e.settle()
}

// lastStartAt returns the latest start among the job's tasks that have ended at this instant.
func (j *Job) lastStartAt(now cluster.Time) cluster.Time {
	if j.lastEnd != now {
		j.lastEnd, j.lastStart = now, 0
	}
	return j.lastStart
}

// release ends containers and frees their room. Unless their work is kept, it is booked as lost.
func (e *Engine) release(c *Container, outcome Outcome, keep bool) {
	r, held := c.request, &c.request.shape.size
	done := e.progress(c)
	lost := done
	if keep {
		lost = 0
		r.keptMS += float64(done) * float64(c.count)
	} else if r.IsMaster() {
		r.job.cuts().lose(r, float64(e.now-c.start))
	} else {
		r.job.cuts().lose(r, float64(done)*float64(c.count))
	}
	e.recordContainer(c, outcome, done, lost)
	need := &r.shape.need
	if c.taken != nil {
		rest := c.Held()
		restNeeded := e.enforcedPart(rest)
		held, need = &rest, &restNeeded
		e.forgetSuspension(c)
	}
	e.ends.remove(c)
	r.containers.remove(c, byRequest)
	r.running -= c.count
	e.book(r.job.queue).Used.Add(held, -c.count)
	e.spent = append(e.spent, c)
	e.released = e.now
	if r.opportunistic {
		c.node.guests.remove(c)
		c.holding, c.ended = false, true
		return
	}
	if c.holding {
		e.vacate(c.node, need, c.count, c.device)
	}
	c.holding, c.ended = false, true
	c.node.containers.remove(c, byNode)
	r.job.used.Add(held, -c.count)
	for _, p := range e.policies {
		p.Ended(c, outcome)
	}
}

func (e *Engine) recycleContainers() {
	for _, c := range e.spent {
		*c = Container{}
	}
	e.spare = append(e.spare, e.spent...)
	e.spent = e.spent[:0]
}

// speed returns how fast a container works: as fast as its scarcest resource allows.
func (c *Container) speed() float64 {
	speed := 1.0
	if c.taken != nil {
		for t, size := range c.request.shape.size {
			if size > 0 {
				speed = min(speed, float64(size-c.taken[t])/float64(size))
			}
		}
	}
	return speed
}

// progress returns how much of its work a container has done.
func (e *Engine) progress(c *Container) cluster.Time {
	switch {
	case c.end <= e.now:
		return c.work
	case c.end == cluster.Never || e.now <= c.workFrom:
		return c.done
	}
	return min(c.work, c.done+cluster.Time(float64(e.now-c.workFrom)*c.speed()))
}

// setPace works out a container's end anew, once c.done is up to date. It does nothing for the time of the pause.
func (e *Engine) setPace(c *Container, pause cluster.Time) {
	e.ends.remove(c)
	c.workFrom, c.end = max(c.workFrom, e.now)+pause, cluster.Never
	if speed := c.speed(); speed > 0 && !c.request.Blocked() {
		c.end = c.workFrom + cluster.Time(min(math.Ceil(float64(c.work-c.done)/speed), lastInstant))
		e.ends.add(c)
	}
}

// split takes the last count containers out of a group, and returns them as a group of their own.
func (e *Engine) split(c *Container, count int) *Container {
	part := takeSpare(&e.spare)
	*part = *c
	c.count -= count
	part.count, part.task = count, c.task+c.count
	c.request.containers.insertAfter(c, part, byRequest)
	if c.request.opportunistic {
		c.node.guests.running.insertAfter(c, part, byNode)
	} else {
		c.node.containers.insertAfter(c, part, byNode)
	}
	if c.bucket != nil {
		c.bucket.containers.insertAfter(c, part, byEnd)
	}
	if c.taken != nil {
		part.taken = new(*c.taken)
		c.node.suspended = append(c.node.suspended, part)
		e.suspendedCount++
	}
	return part
}
