package sim

import (
	"iter"

	"github.com/planstep/planstep/cluster"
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
	pace        *pace        // nil while it has worked at full speed since its start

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

// A container is in two lists at once, each with its own pair of links.
const (
	byRequest = iota
	byNode
)

type containerList struct{ first, last *Container }

// all yields the containers as they are, without splitting a series.
func (l *containerList) all(by int) iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		for c := l.first; c != nil && yield(c); {
			c = c.links[by].next
		}
	}
}

func (l *containerList) push(c *Container, by int) {
	c.links[by].prev, c.links[by].next = l.last, nil
	if l.last == nil {
		l.first = c
	} else {
		l.last.links[by].next = c
	}
	l.last = c
}

func (l *containerList) insertAfter(prev, c *Container, by int) {
	link := &c.links[by]
	link.prev, link.next, prev.links[by].next = prev, prev.links[by].next, c
	if link.next == nil {
		l.last = c
	} else {
		link.next.links[by].prev = c
	}
}

func (l *containerList) remove(c *Container, by int) {
	link := c.links[by]
	if link.prev == nil {
		l.first = link.next
	} else {
		link.prev.links[by].next = link.next
	}
	if link.next == nil {
		l.last = link.prev
	} else {
		link.next.links[by].prev = link.prev
	}
}
