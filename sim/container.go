package sim

import (
	"iter"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/internal/prefetch"
)

// A Container is one container, or several that are identical and were granted together on one node. The engine reuses
// it after it has ended, so forget it in [Policy.Ended].
type Container struct {
	// Tag is the scheduler's to use.
	Tag any

	request     *Request
	node        *Node
	count, task int32 // the task is the first one's
	start       cluster.Time
	work        cluster.Time // to do in this run
	timing      *timing      // nil while it has worked at full speed since its start

	order    int64
	launched int64      // like order, but for the hold that it may have come from
	bucket   *endBucket // nil for a master, and while it cannot work
	device   uint16
	occupies bool // it takes room: false once it has ended, and for one of zero length
	ended    bool
	prefers  bool // its task has preferred places
	isSeries bool // it stands for single grants; see series.go
	locality Locality
	links    [2]struct{ prev, next *Container }
}

// A containerTable is the containers' ends, and the containers that can be used again.
type containerTable struct {
	ends        endQueue
	spare       pool.Pool[Container]
	toResume    []*Node // under a scheduler that does not resume: those with suspended containers, some more than once
	listsByNode bool    // the nodes' lists of containers are kept up
	keepsSeries bool    // see series.go
	prefetched  prefetch.Sink
}

// Request returns what the container was granted for.
func (c *Container) Request() *Request { return c.request }

// Job returns whose it is.
func (c *Container) Job() *Job { return c.request.job }

// Node returns where it runs.
func (c *Container) Node() *Node { return c.node }

// Count returns how many identical containers c stands for.
func (c *Container) Count() int { return int(c.count) }

// Tasks yields the number within its stage of each container's task.
func (c *Container) Tasks() iter.Seq[int] {
	return func(yield func(int) bool) {
		task := int(c.task)
		for left := c.count; yield(task) && left > 1; left-- {
			task = c.request.taskAfter(task, 1)
		}
	}
}

// Start returns when it was granted.
func (c *Container) Start() cluster.Time { return c.start }

// Order rises with each grant and hold of the run. A container that came from a hold is as old as the hold.
func (c *Container) Order() int64 { return c.order }

// Running reports whether the container takes room. One of zero length never does.
func (c *Container) Running() bool { return c.occupies }

// Allocation returns what each container has: its size, less what a suspension has taken.
func (c *Container) Allocation() cluster.Resources {
	if c.taken() == nil {
		return c.request.shape.size
	}
	return c.request.shape.size.Minus(*c.taken())
}

// split takes the last count containers out of a group, and returns them as a group of their own.
func (c *Container) split(count int) *Container {
	e := c.request.engine
	part := e.containers.spare.Take()
	*part = *c
	c.count -= int32(count)
	part.count, part.task = int32(count), int32(c.request.taskAfter(int(c.task), c.Count()))
	c.request.containers.insertAfter(c, part, byRequest)
	if c.request.opportunistic {
		c.node.opportunistic.running.insertAfter(c, part, byNode)
	} else if e.containers.listsByNode {
		c.node.containers.insertAfter(c, part, byNode)
	}
	if c.bucket != nil {
		e.containers.ends.insertAfter(c, part)
		part.countWorking(1)
	}
	if c.timing != nil {
		part.timing = new(*c.timing)
	}
	if c.taken() != nil {
		part.timing.taken = new(*c.taken())
		c.node.suspended = append(c.node.suspended, part)
	}
	return part
}

// Progress returns how long the container has worked since its grant, which is what a kill would lose. For an
// executor that is the work of its running tasks, over its cores.
func (c *Container) Progress() cluster.Time {
	if pool := c.request.pool; pool != nil {
		return pool.progress(c)
	}
	return c.request.engine.progress(c)
}
