package sim

// launch starts count waiting tasks of a request on a node that has room for them. The first has the given order.
func (e *Engine) launch(r *Request, n *Node, count int, order int64) {
	j := r.job
	j.waiting.served = e.now
	j.ledger.start = min(j.ledger.start, e.now)
	j.ledger.containers += count
	switch {
	case r.IsMaster():
		e.deferred.newMasters = append(e.deferred.newMasters, attempt{j, j.attempt})
		e.startTasks(r, n, count, order)
	case r.pool != nil:
		r.pool.launch(n, count, order)
	default:
		j.ledger.firstTask = min(j.ledger.firstTask, e.now)
		e.startTasks(r, n, count, order)
	}
	if r.awaited && !r.opportunistic { // an opportunistic one could be killed again
		r.endWithholding()
	}
	if r.waiting == 0 || r.gang > 1 {
		e.Regroup(j)
	}
}

// startTasks makes one [Container] of each run of like tasks.
func (e *Engine) startTasks(r *Request, n *Node, count int, order int64) {
	for count > 0 {
		first, taken, locality := r.takeTasksFor(n, count)
		count -= taken
		for taken > 0 {
			alike := taken
			if r.executes {
				alike = r.runAlike(first.task, taken)
			}
			e.admitContainer(e.newContainer(r, n, first, alike, order, locality))
			first.task += alike
			taken -= alike
		}
	}
}

// newContainer makes the container of count like tasks, and plans its end.
func (e *Engine) newContainer(r *Request, n *Node, first rerun, count int, order int64, locality Locality) *Container {
	for _, spare := range e.containers.spare.Coming() {
		e.containers.prefetched.Take(spare.order + int64(spare.count)) // a word of each of its two cache lines
	}
	c := e.containers.spare.Take()
	c.Tag, c.request, c.node, c.count, c.task = nil, r, n, int32(count), int32(first.task)
	c.start, c.work, c.timing = e.now, first.work, nil
	c.order, c.launched = order, e.order
	c.device, c.ended = 0, false
	c.locality, c.prefers = locality, r.places != nil && r.places.prefers(first.task)
	workFrom := e.now + first.overhead
	if first.overhead > 0 {
		c.timing = &timing{overhead: first.overhead, since: e.now, workFrom: workFrom}
	}
	if r.executes {
		c.beginRun()
		workFrom = c.timing.workFrom
	}
	c.occupies = true
	if !r.IsMaster() && !r.Blocked() {
		c.occupies = workFrom+c.work > e.now
		e.setEnd(c, workFrom+c.work)
	}
	return c
}

func (e *Engine) admitContainer(c *Container) {
	r, count := c.request, c.Count()
	r.addWaiting(-count)
	r.running += count
	r.containers.push(c, byRequest)
	usage := e.queues.usageToChange(r.job.queue)
	if r.opportunistic {
		usage.Pending.Add(&r.shape.size, -count)
		usage.Used.Add(&r.shape.size, count)
		c.node.opportunistic.add(c)
		return
	}
	for t, size := range r.shape.size[:len(e.types)] {
		amount := size * int64(count)
		usage.Pending[t] -= amount
		usage.Used[t] += amount
		r.job.used[t] += amount
	}
	if c.occupies {
		c.device = uint16(e.room.occupy(c.node, &r.shape.need, count, r.chooseDevice(c.node)))
	}
	if e.containers.listsByNode {
		c.node.containers.push(c, byNode)
	}
	for _, p := range e.policies {
		p.Started(c)
	}
}
