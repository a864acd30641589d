package batch

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// startDue starts the bookings whose time has come.
func (c *conservative) startDue() {
	now := c.engine.Now()
	c.next = cluster.Never
	kept, from := 0, 0 // those in [from, i) stay, and are to follow the kept
	for i := 0; i < len(c.booked); {
		b := c.booked[i]
		if b.start > now {
			c.next = min(c.next, b.start)
			i += 1 + b.followers
			continue
		}
		if b.followers > 0 {
			c.booked[i+1].followers, b.followers = b.followers-1, 0
		}
		started := c.start(b)
		if started {
			kept += copy(c.booked[kept:], c.booked[from:i])
			from = i + 1
		}
		i++
	}
	c.booked = slices.Delete(c.booked, kept, from)
}

// start grants a booking that is due. What is left of its stage joins the unbooked.
//
// The calendar sees neither how shares are packed into devices, nor suspended containers that have grown again. If
// those leave no room, the booking keeps its claim and is the first to be booked again at the next event.
func (c *conservative) start(b *booking) (started bool) {
	r := b.request
	var granted int
	if b.only != nil {
		granted = c.engine.Fill(r, b.count)
		if granted > 0 && granted < b.count {
			b.parts[0].count -= granted
			c.calendar.lift(b.parts, &b.each, b.start, b.end())
			c.calendar.released(b.parts, &b.each, b.start, b.end())
		}
	} else {
		granted = c.grantOnNodes(b)
	}
	if granted == 0 {
		c.stale = true
		return false
	}
	b.listed = r.Waiting() > 0
	if b.listed {
		c.unbooked = append(c.unbooked, b)
	}
	return true
}

// grantOnNodes trades a booking for containers, gang by gang, on its own nodes or on others that are as free.
func (c *conservative) grantOnNodes(b *booking) (granted int) {
	r := b.request
	c.calendar.lift(b.parts, &b.each, b.start, b.end())
	for left := b.count; r.Waiting() > 0 && r.Gang() <= left; left = b.count - granted {
		count := left
		if b.ganged {
			count = r.Gang()
		}
		spots := c.place(b, count)
		if spots == nil {
			break
		}
		for _, spot := range spots {
			granted += spot.Count
		}
		c.calendar.take(c.partsOf(spots), &b.each, b.start, b.end())
		c.engine.Grant(r, spots...)
	}
	if granted == 0 {
		c.calendar.take(b.parts, &b.each, b.start, b.end())
	} else {
		c.calendar.released(b.parts, &b.each, b.start, b.end())
	}
	return granted
}

// place returns the placer's choice for count containers if that delays no booking, or else the first nodes that do
// not. It returns nil if those are too few for a gang.
func (c *conservative) place(b *booking, count int) []sim.Spot {
	r := b.request
	spots := c.engine.Place(r, count)
	if spots != nil && admits(c.partsOf(spots), &b.demand, b.start) {
		return spots
	}
	c.spots = c.spots[:0]
	left := count
	for bin := range c.calendar.bins(r) {
		nodes := bin.partition.Nodes()
		if bin.node != nil {
			nodes = []*sim.Node{bin.node}
		}
		fit := min(left, bin.fit(&b.demand, b.start))
		for i := 0; i < len(nodes) && fit > 0; i++ {
			if here := min(fit, r.RoomOn(nodes[i])); here > 0 {
				c.spots = append(c.spots, sim.Spot{Node: nodes[i], Count: here})
				fit -= here
				left -= here
			}
		}
		if left == 0 {
			break
		}
	}
	if count-left < r.Gang() {
		return nil
	}
	return c.spots
}

// partsOf sums spots by bin. The slice is good until the next call.
func (c *conservative) partsOf(spots []sim.Spot) []part {
	c.parts = c.parts[:0]
	for _, spot := range spots {
		b, i := c.calendar.byNode[spot.Node.ID()], -1
		if b.node == nil { // no node is among the spots twice
			i = slices.IndexFunc(c.parts, func(p part) bool { return p.bin == b })
		}
		if i < 0 {
			c.parts = append(c.parts, part{b, spot.Count})
		} else {
			c.parts[i].count += spot.Count
		}
	}
	return c.parts
}

// breakDeadlock sets the bookings aside where waiting for them cannot help. If only masters and idle reduces run on a
// request's nodes, the tasks of their jobs start if they fit. If none does, whatever fits starts.
func (c *conservative) breakDeadlock() {
	if !slices.ContainsFunc(c.engine.Partitions(),
		func(p *sim.Partition) bool { return !p.Working() && p.Free() != p.Total() }) {
		return
	}
	var begun, others []*booking
	for _, b := range c.booked {
		switch {
		case !c.onlyIdleIn(b.request.Partitions()):
		case b.request.Job().Used().IsZero():
			others = append(others, b)
		default:
			begun = append(begun, b)
		}
	}
	if len(begun) == 0 {
		return
	}
	for _, bookings := range [][]*booking{begun, others} {
		grants := c.grants
		for _, b := range bookings {
			granted := c.engine.Fill(b.request, math.MaxInt)
			if granted > 0 {
				c.submit(b.entry, false)
			}
		}
		if c.grants > grants {
			c.next = c.engine.Now() // to book again
			return
		}
	}
	if c.onlyIdleIn(c.engine.Partitions()) {
		c.next, c.stale = cluster.Never, true // only an event can help
	}
}
