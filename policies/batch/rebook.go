package batch

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/sim"
)

// rebook builds the calendar anew, after a change that the bookings did not foresee. In the order of their starts they
// keep start and nodes if those are still free, and otherwise get the next start that is.
func (c *conservative) rebook() {
	c.calendar.reset()
	c.bookRunning()
	c.next, c.stale = cluster.Never, false
	var byStart minheap.Heap[cluster.Time, []*booking]
	for i := 0; i < len(c.booked); i += 1 + c.booked[i].followers {
		b := c.booked[i]
		byStart.Push(b.start, int64(i), c.booked[i:][:1+b.followers])
	}
	for len(byStart) > 0 {
		c.rebookAlike(byStart.Pop())
	}
}

// rebookAlike deals with a booking and its followers.
func (c *conservative) rebookAlike(bookings []*booking) {
	for len(bookings) > 0 {
		b := bookings[0]
		from, kept := c.engine.Now(), 0
		if b.start >= from && b.count > 0 {
			from, kept = b.start, c.keep(bookings)
		}
		if kept == 0 {
			c.book(b, from)
		}
		done := max(kept, 1)
		b.followers, b.checked = done-1, -1
		c.next = min(c.next, b.start)
		bookings = bookings[done:]
	}
}

// keep takes the room of the first of some like bookings again, if it is free, and within one bin that of the others
// too. It returns how many keep theirs.
func (c *conservative) keep(bookings []*booking) (kept int) {
	b := bookings[0]
	only := b.partition.onlyBin()
	if !c.calendar.has(b.parts) {
		return 0
	}
	if only == nil || only != b.only {
		if !admits(b.parts, &b.demand, b.start) {
			return 0
		}
		b.only = only
		c.calendar.take(b.parts, &b.each, b.start, b.end())
		return 1
	}
	kept = min(len(bookings), only.fit(&b.demand, b.start)/b.count)
	only.add(c.engine.Now(), b.start, b.end(), &b.each, -kept*b.count)
	return kept
}

// bookRunning takes the room of all containers until their expected ends; at once for those in a row that are alike.
func (c *conservative) bookRunning() {
	var size cluster.Resources
	var end cluster.Time
	take := func() {
		c.calendar.take(c.parts, &size, c.engine.Now(), end)
		c.parts = c.parts[:0]
	}
	c.parts = c.parts[:0]
	c.rebookings++
	for _, each := range slices.Backward(slices.Collect(c.running.all)) { // so that each changes one segment
		r := each.request
		b := r.Tag.(*entry).booking
		if b.visited == c.rebookings { // for an earlier run
			continue
		}
		b.visited = c.rebookings
		for container := range r.Containers() {
			if until := container.Tag.(*run).end; until != end || r.Size() != size {
				take()
				size, end = r.Size(), until
			}
			c.parts = c.calendar.appendPart(c.parts, sim.Spot{Node: container.Node(), Count: container.Count()})
		}
	}
	take()
}
