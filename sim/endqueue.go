package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
)

// An endQueue orders containers by their end, and then by when that was set. Containers that end together share one
// entry of the heap, which keeps it small.
type endQueue struct {
	eventQueue[*endBucket]
	// recent caches the last bucket of a chain, by a hash of its time. A miss only costs a second entry for that time.
	recent [1 << recentBits]*endBucket
	spare  pool.Pool[endBucket]
	opened int64
}

const recentBits = 10

// An endBucket is a link in a chain of containers that end together. It fills two cache lines.
type endBucket struct {
	at         cluster.Time
	next       *endBucket
	from, to   int32 // the part of containers that is in use; those that were removed are nil, but not the first
	containers [13]*Container
}

func (b *endBucket) push(c *Container) {
	b.containers[b.to], c.bucket = c, b
	b.to++
}

func (q *endQueue) slot(at cluster.Time) **endBucket {
	return &q.recent[uint64(at)*0x9e3779b97f4a7c15>>(64-recentBits)]
}

func (q *endQueue) add(c *Container, end cluster.Time) {
	slot := q.slot(end)
	if b := *slot; b == nil || b.at != end {
		*slot = q.newBucket(end, nil)
		q.opened++
		q.Push(end, q.opened, *slot)
	} else if int(b.to) == len(b.containers) {
		q.extend(b)
	}
	(*slot).push(c)
}

func (q *endQueue) newBucket(at cluster.Time, next *endBucket) *endBucket {
	b := q.spare.Take()
	b.at, b.next, b.from, b.to = at, next, 0, 0
	return b
}

// extend puts an empty bucket behind another.
func (q *endQueue) extend(b *endBucket) {
	b.next = q.newBucket(b.at, b.next)
	if slot := q.slot(b.at); *slot == b {
		*slot = b.next
	}
}

// insertAfter adds a container right behind one that is in.
func (q *endQueue) insertAfter(prev, c *Container) {
	b := prev.bucket
	q.extend(b)
	b.next.push(c)
	rest := b.containers[slices.Index(b.containers[:], prev)+1 : b.to]
	for _, later := range rest {
		if later != nil {
			b.next.push(later)
		}
	}
	clear(rest)
	b.to -= int32(len(rest))
}

// remove takes out a container that is in. A bucket that empties stays until it comes first.
func (q *endQueue) remove(c *Container) {
	b := c.bucket
	i := b.from
	for b.containers[i] != c {
		i++
	}
	b.containers[i], c.bucket = nil, nil
	for b.from < b.to && b.containers[b.from] == nil {
		b.from++
	}
	if b.from == b.to {
		q.dropEmpty()
	}
}

func (q *endQueue) dropEmpty() {
	for len(q.Heap) > 0 && q.peek().from == q.peek().to {
		b := q.peek()
		q.Heap[0].Item = b.next
		if b.next == nil {
			q.Pop()
		}
		if slot := q.slot(b.at); *slot == b {
			*slot = nil
		}
		q.spare.Give(b)
	}
	q.spare.Recycle()
}
