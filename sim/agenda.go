package sim

import "github.com/planstep/planstep/cluster"

// An agenda is a heap of things to come, by time and then by rank.
type agenda[T any] struct {
	entries []agendaEntry[T]
}

type agendaEntry[T any] struct {
	at   cluster.Time
	rank int64
	item T
}

func (a *agendaEntry[T]) before(b *agendaEntry[T]) bool {
	return a.at < b.at || a.at == b.at && a.rank < b.rank
}

func (a *agenda[T]) next() cluster.Time {
	if len(a.entries) == 0 {
		return cluster.Never
	}
	return a.entries[0].at
}

func (a *agenda[T]) peek() T { return a.entries[0].item }

func (a *agenda[T]) push(at cluster.Time, rank int64, item T) {
	entry := agendaEntry[T]{at, rank, item}
	a.entries = append(a.entries, entry)
	i := len(a.entries) - 1
	for ; i > 0 && entry.before(&a.entries[(i-1)/2]); i = (i - 1) / 2 {
		a.entries[i] = a.entries[(i-1)/2]
	}
	a.entries[i] = entry
}

func (a *agenda[T]) pop() T {
	first, n := a.entries[0].item, len(a.entries)-1
	last := a.entries[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && a.entries[child+1].before(&a.entries[child]) {
			child++
		}
		if !a.entries[child].before(&last) {
			break
		}
		a.entries[i], i = a.entries[child], child
	}
	a.entries[i], a.entries[n] = last, agendaEntry[T]{}
	a.entries = a.entries[:n]
	return first
}

// An endQueue orders containers by their end, and then by when that was set. Containers that end together share one
// entry of the agenda, which keeps it small.
type endQueue struct {
	agenda agenda[*endBucket]
	recent [1 << recentBits]*endBucket // by hash of the time; a miss only costs a second entry for that time
	spare  []*endBucket
	opened int64
}

const recentBits = 10

type endBucket struct {
	at         cluster.Time
	containers containerList
}

func (q *endQueue) slot(at cluster.Time) **endBucket {
	return &q.recent[uint64(at)*0x9e3779b97f4a7c15>>(64-recentBits)]
}

func (q *endQueue) add(c *Container) {
	slot := q.slot(c.end)
	if *slot == nil || (*slot).at != c.end {
		*slot = takeSpare(&q.spare)
		(*slot).at = c.end
		q.opened++
		q.agenda.push(c.end, q.opened, *slot)
	}
	c.bucket = *slot
	c.bucket.containers.push(c, byEnd)
}

// remove takes a container out if it is in. A bucket that empties stays until it comes first.
func (q *endQueue) remove(c *Container) {
	if c.bucket == nil {
		return
	}
	c.bucket.containers.remove(c, byEnd)
	emptied := c.bucket.containers.first == nil
	c.bucket = nil
	for emptied && len(q.agenda.entries) > 0 && q.agenda.peek().containers.first == nil {
		bucket := q.agenda.pop()
		if slot := q.slot(bucket.at); *slot == bucket {
			*slot = nil
		}
		q.spare = append(q.spare, bucket)
	}
}

// first returns the container that ends next, of a queue that is not empty.
func (q *endQueue) first() *Container { return q.agenda.peek().containers.first }

func (q *endQueue) next() cluster.Time { return q.agenda.next() }

// takeSpare returns an object that was used before, as it was left, or a new one.
func takeSpare[T any](spare *[]*T) *T {
	n := len(*spare) - 1
	if n < 0 {
		return new(T)
	}
	item := (*spare)[n]
	*spare = (*spare)[:n]
	return item
}
