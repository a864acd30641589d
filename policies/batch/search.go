package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/sim"
)

// A candidate is a bin in a search, with the containers that fit there from the start being tried.
type candidate struct {
	*bin
	fit int
}

// A changeHeap holds the indexes of candidates, by the next start for which each must be asked again.
type changeHeap = minheap.Heap[cluster.Time, int]

// bins yields those that a request may use: by partition, and then in order of declaration.
func (c *calendar) bins(r *sim.Request) func(yield func(*bin) bool) {
	return func(yield func(*bin) bool) {
		strict := r.Strict()
		for _, p := range r.Partitions() {
			for _, b := range c.partitions[p.ID()].bins {
				if (!strict || b.takes(r)) && !yield(b) {
					return
				}
			}
		}
	}
}

// takes reports whether a bin is one of the places of a strict request.
func (b *bin) takes(r *sim.Request) bool { return b.node != nil && r.MayUse(b.node) }

// onlyPartition returns the partition that a request must use, or nil if it has a choice.
func (c *calendar) onlyPartition(r *sim.Request) *partition {
	if usable := r.Partitions(); len(usable) == 1 {
		return &c.partitions[usable[0].ID()]
	}
	return nil
}

// onlyBin returns the bin of a partition that has just one, or nil. The partition may be nil.
func (p *partition) onlyBin() *bin {
	if p != nil && len(p.bins) == 1 {
		return p.bins[0]
	}
	return nil
}

// earliest returns the first start in [from, limit) at which the bins have room for a demand, or else limit.
func (c *calendar) earliest(r *sim.Request, d *demand, from, limit cluster.Time) cluster.Time {
	p := c.onlyPartition(r)
	if only := p.onlyBin(); only != nil {
		return only.earliest(d, d.count, search{from, limit, cluster.Never})
	}
	if p != nil {
		from = p.total.earliest(d, d.count, search{from, limit, cluster.Never})
		if from == limit {
			return from
		}
	}
	if d.count == 1 {
		for b := range c.bins(r) {
			limit = b.earliest(d, 1, search{from, limit, cluster.Never})
			if limit == from {
				break
			}
		}
		return limit
	}
	return c.sweep(r, d, from, limit)
}

// sweep is earliest for containers that may be spread over the bins. It moves the start from one change in any bin's
// fit to the next, until the fits add up.
func (c *calendar) sweep(r *sim.Request, d *demand, start, limit cluster.Time) cluster.Time {
	c.candidates, c.changes = c.candidates[:0], c.changes[:0]
	sum := 0
	ask := func(i int) {
		b := &c.candidates[i]
		fit, until := b.fitUntil(d, start, limit)
		sum += fit - b.fit
		b.fit = fit
		if until < limit {
			c.changes.Push(until, 0, i)
		}
	}
	for b := range c.bins(r) {
		c.candidates = append(c.candidates, candidate{bin: b})
		ask(len(c.candidates) - 1)
		if sum >= d.count {
			return start
		}
	}
	for len(c.changes) > 0 {
		for start = c.changes[0].Key; len(c.changes) > 0 && c.changes[0].Key == start; {
			ask(c.changes.Pop())
		}
		if sum >= d.count {
			return start
		}
	}
	return limit
}

// choose appends the parts for up to most containers of a demand from a start, first fit, and returns their number.
func (c *calendar) choose(parts []part, r *sim.Request, d *demand, start cluster.Time, most int) ([]part, int) {
	left := most
	for b := range c.bins(r) {
		if count := min(left, b.fit(d, start)); count > 0 {
			parts = append(parts, part{b, count})
			left -= count
		}
		if left == 0 {
			break
		}
	}
	return parts, most - left
}

// admits reports whether some parts have room from a start. No bin may be among them twice.
func admits(parts []part, d *demand, start cluster.Time) bool {
	for _, part := range parts {
		if part.bin.fit(d, start) < part.count {
			return false
		}
	}
	return true
}

// soonestMove returns a time before which a booking over several bins cannot start. It saves most searches of a
// compression: the partition as a whole must have the room, and some bin must fit a container that has gained room
// since the booking was last as early as it could be.
func (c *calendar) soonestMove(b *booking) cluster.Time {
	r := b.request
	s := search{c.engine.Now(), b.start, b.start}
	if b.partition != nil {
		s.from = b.partition.total.earliest(&b.demand, b.count, s)
	}
	for _, p := range r.Partitions() {
		bin := c.partitions[p.ID()].lastFreed
		for ; bin != nil && bin.freed > b.checked && s.from < s.limit; bin = bin.older {
			if r.Strict() && !bin.takes(r) {
				continue
			}
			s.until = cluster.Never
			if len(b.parts) > 1 || b.parts[0].bin == bin {
				s.until = b.start
			}
			s.limit = bin.earliest(&b.demand, 1, s)
		}
	}
	return s.limit
}
