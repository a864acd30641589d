package sim

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/internal/prefetch"
)

// containerTable is the containers' ends, and the containers that can be used again.
type containerTable struct {
	ends            endQueue
	spare           pool.Pool[Container]
	listsByNode     bool // the nodes' lists of containers are kept up
	keepsSeries     bool // see series.go
	suspendedCount  int
	needsStep       bool // something has changed that the scheduler has yet to see, such as a job that a policy ended
	containerRecord ContainerRecord
	taskRecord      TaskRecord
	executorEvents  executorAgenda
	prefetched      prefetch.Sink
}

// launch starts count waiting tasks of a request on a node that has room for them. The first has the given order.
func (e *Engine) launch(r *Request, n *Node, count int, order int64) {
	j := r.job
	j.waiting.served = e.now
	j.ledger.start = min(j.ledger.start, e.now)
	j.ledger.containers += count
	switch {
	case r.IsMaster():
		e.newMasters = append(e.newMasters, j)
	case r.pool != nil:
		r.pool.launch(n, count, order)
		count = 0
	default:
		j.ledger.firstTask = min(j.ledger.firstTask, e.now)
	}
	for count > 0 {
		most := count
		if r.shape.share > 0 {
			most = 1 // each has a device of its own choosing
		}
		var first rerun
		var taken int
		locality := Anywhere
		if r.places != nil && r.places.byTask == nil {
			locality = r.Locality(n)
		}
		switch t := r.byTask(); {
		case t != nil:
			first, taken, locality = t.take(n, most)
		case r.life == nil:
			first, taken = r.takeTasks(most)
		default:
			first, taken = r.takeServiceTasks(most, e.now)
		}
		count -= taken
		for taken > 0 {
			alike := taken
			if r.executes() {
				alike = r.runAlike(first.task, taken)
			}
			e.admitContainer(e.newContainer(r, n, first, alike, order, locality))
			first.task += alike
			taken -= alike
		}
	}
	if r.awaited && !r.opportunistic { // an opportunistic one could be killed again
		e.endWithholding(r)
	}
	if r.waiting == 0 || r.gang > 1 {
		e.Regroup(j)
	}
}

// newContainer makes the container of count like tasks, and plans its end.
func (e *Engine) newContainer(r *Request, n *Node, first rerun, count int, order int64, locality Locality) *Container {
	for _, spare := range e.spare.Coming() {
		e.prefetched.Take(spare.order + int64(spare.count)) // a word of each of its two cache lines
	}
	c := e.spare.Take()
	c.Tag, c.request, c.node, c.count, c.task = nil, r, n, int32(count), int32(first.task)
	c.start, c.work, c.pace = e.now, first.work, nil
	c.order, c.launched = order, e.order
	c.device, c.ended = 0, false
	c.locality, c.prefers = locality, r.places != nil && r.places.prefers(first.task)
	workFrom := e.now + first.overhead
	if first.overhead > 0 {
		c.pace = &pace{overhead: first.overhead, since: e.now, workFrom: workFrom}
	}
	if r.executes() {
		e.beginRun(c)
		workFrom = c.pace.workFrom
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
	usage := e.usageToChange(r.job.queue)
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
		c.device = uint16(e.occupy(c.node, &r.shape.need, count, e.deviceFor(r, c.node)))
	}
	if e.listsByNode {
		c.node.containers.push(c, byNode)
	}
	for _, p := range e.policies {
		p.Started(c)
	}
}

// listByNode starts to keep the nodes' lists of containers. Most runs never ask for one, and in a large cluster
// each link is a cache miss.
func (e *Engine) listByNode() {
	if e.listsByNode {
		return
	}
	e.listsByNode = true
	var all []*Container
	for j := e.firstJob; j != nil; j = j.next {
		for _, r := range j.served {
			all = slices.AppendSeq(all, r.containers.all(byRequest))
		}
	}
	slices.SortStableFunc(all, func(a, b *Container) int { return cmp.Compare(a.launched, b.launched) })
	for _, c := range all {
		c.node.containers.push(c, byNode)
	}
}

// endContainers finishes the tasks that are due, then the jobs that are done, and has the others ask for their next
// stages.
func (e *Engine) endContainers() {
	for e.ends.next() <= e.now {
		b := e.ends.peek()
		if b.from == 0 && b.to > 1 {
			e.prefetchEnding(b.containers[:b.to])
		}
		c := b.containers[b.from]
		r := c.request
		switch c.ending() {
		case failsItself:
			e.failTask(c)
			continue
		case reachesLimit:
			r.reachedLimit = true
		}
		r.job.lastStart = max(r.job.lastStartAt(e.now), c.start)
		r.forecast.ran = max(r.forecast.ran, c.work)
		e.release(c, Finished, true)
		e.tasksFinished(r, c.Count())
	}
	for due := true; due; due = e.executorEvents.next() <= e.now { // a task of no length ends as it starts
		e.executorEvents.fire(e.now)
		e.fireTimers()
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
	e.prefetched.Take(sum)
}

// lastStartAt returns the latest start among the job's tasks that have ended at this instant.
func (j *Job) lastStartAt(now cluster.Time) cluster.Time {
	if j.lastEnd != now {
		j.lastEnd, j.lastStart = now, 0
	}
	return j.lastStart
}

// release ends containers and frees their allocations. Unless their work is kept, it is booked as lost.
func (e *Engine) release(c *Container, outcome Outcome, keep bool) {
	r, count, allocated := c.request, c.Count(), &c.request.shape.size
	if r.pool != nil {
		r.pool.remove(c, outcome, keep)
	}
	done := e.progress(c)
	lost := done
	if keep {
		lost = 0
		r.keptMS += float64(done) * float64(count)
	} else if r.IsMaster() {
		r.job.cuts().lose(r, float64(e.now-c.start))
	} else {
		r.job.cuts().lose(r, float64(done)*float64(count))
	}
	e.recordContainer(c, outcome, done, lost)
	need := &r.shape.need
	if c.taken() != nil {
		rest := c.Allocation()
		restNeeded := e.enforcedPart(rest)
		allocated, need = &rest, &restNeeded
		e.forgetSuspension(c)
	}
	e.clearEnd(c)
	r.containers.remove(c, byRequest)
	if c.isSeries {
		c.endSeries()
	}
	r.running -= count
	usage := e.usageToChange(r.job.queue)
	e.spare.Give(c)
	e.released = e.now
	if r.opportunistic {
		usage.Used.Add(allocated, -count)
		c.node.opportunistic.remove(c)
		c.occupies, c.ended = false, true
		return
	}
	for t, size := range allocated[:len(e.types)] {
		usage.Used[t] -= size * int64(count)
		r.job.used[t] -= size * int64(count)
	}
	if c.extra() != nil {
		e.releaseExtra(c)
	}
	if c.occupies {
		e.vacate(c.node, need, count, int(c.device))
	}
	c.occupies, c.ended = false, true
	if e.listsByNode {
		c.node.containers.remove(c, byNode)
	}
	for _, p := range e.policies {
		p.Ended(c, outcome)
	}
}

// split takes the last count containers out of a group, and returns them as a group of their own.
func (e *Engine) split(c *Container, count int) *Container {
	part := e.spare.Take()
	*part = *c
	c.count -= int32(count)
	part.count, part.task = int32(count), int32(c.request.taskAfter(int(c.task), c.Count()))
	c.request.containers.insertAfter(c, part, byRequest)
	if c.request.opportunistic {
		c.node.opportunistic.running.insertAfter(c, part, byNode)
	} else if e.listsByNode {
		c.node.containers.insertAfter(c, part, byNode)
	}
	if c.bucket != nil {
		e.ends.insertAfter(c, part)
		part.countWorking(1)
	}
	if c.pace != nil {
		part.pace = new(*c.pace)
	}
	if c.taken() != nil {
		part.pace.taken = new(*c.taken())
		c.node.suspended = append(c.node.suspended, part)
		e.suspendedCount++
	}
	return part
}
