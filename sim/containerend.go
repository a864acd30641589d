package sim

import "github.com/planstep/planstep/cluster"

// endContainers finishes the tasks that are due, then the jobs that are done, and has the others ask for their next
// stages.
func (e *Engine) endContainers() {
	for ends := &e.containers.ends; ends.next() <= e.now; {
		b := ends.peek()
		if b.from == 0 && b.to > 1 {
			e.prefetchEnding(b.containers[:b.to])
		}
		c := b.containers[b.from]
		r := c.request
		switch c.ending() {
		case failsItself:
			c.fail()
			continue
		case reachesLimit:
			r.reachedLimit = true
		}
		r.job.noteTaskEnd(c.start)
		r.forecast.ran = max(r.forecast.ran, c.work)
		e.release(c, Finished, true)
		r.tasksFinished(c.Count())
	}
	for due := true; due; due = e.executorEvents.next() <= e.now { // a task of no length ends as it starts
		e.executorEvents.fire(e.now)
		e.timers.fire()
		e.finishJobs()
		e.settle()
	}
}

// prefetchEnding loads the containers that are about to end, and the first two cache lines of their nodes.
func (e *Engine) prefetchEnding(containers []*Container) {
	var sum int64
	for _, c := range containers {
		if c != nil {
			sum += c.order + c.node.free[0] + int64(c.node.id)
		}
	}
	e.containers.prefetched.Take(sum)
}

// noteTaskEnd follows the end of a task that had started at a time.
func (j *Job) noteTaskEnd(start cluster.Time) {
	if now := j.engine.now; j.lastEnd != now {
		j.lastEnd, j.lastStart = now, 0
	}
	j.lastStart = max(j.lastStart, start)
}

// release ends containers and frees their allocations. Unless their work is kept, it is booked as lost.
func (e *Engine) release(c *Container, outcome Outcome, keep bool) {
	r := c.request
	if r.pool != nil {
		r.pool.remove(c, outcome, keep)
	}
	done, lost := e.progress(c), cluster.Time(0)
	switch {
	case keep:
		r.keptMS += float64(done) * float64(c.count)
	case r.IsMaster():
		r.job.cuts().lose(r, float64(e.now-c.start))
	default:
		lost = done
		r.job.cuts().lose(r, float64(done)*float64(c.count))
	}
	e.recordContainer(c, outcome, done, lost)
	e.clearEnd(c)
	r.containers.remove(c, byRequest)
	r.running -= c.Count()
	if c.isSeries {
		c.endSeries()
	}
	e.freeAllocation(c)
	c.occupies, c.ended = false, true
	e.containers.spare.Give(c)
	if !r.opportunistic {
		for _, p := range e.policies {
			p.Ended(c, outcome)
		}
	}
}

// freeAllocation takes what containers have out of the books of their queue, their job and their node.
func (e *Engine) freeAllocation(c *Container) {
	r, count := c.request, c.Count()
	allocated, need := &r.shape.size, &r.shape.need
	if c.taken() != nil {
		rest := c.Allocation()
		restNeeded := e.fleet.enforcedPart(rest)
		allocated, need = &rest, &restNeeded
		c.forgetSuspension()
	}
	e.waits.released = e.now
	usage := e.queues.usageToChange(r.job.queue)
	if r.opportunistic {
		usage.Used.Add(allocated, -count)
		c.node.opportunistic.remove(c)
		return
	}
	for t, size := range allocated[:len(e.types)] {
		usage.Used[t] -= size * int64(count)
		r.job.used[t] -= size * int64(count)
	}
	if c.extra() != nil {
		c.releaseExtra()
	}
	if c.occupies {
		e.room.vacate(c.node, need, count, int(c.device))
	}
	if e.containers.listsByNode {
		c.node.containers.remove(c, byNode)
	}
}
