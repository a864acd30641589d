package batch

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A profile is free room over time, from now on, in the resource types that matter.
type profile struct{ columns []column }

// A demand is some containers of one size for a duration.
type demand struct {
	count    int
	duration cluster.Time
	each     cluster.Resources
}

func (p *profile) reset(types []int, now cluster.Time, capacity *cluster.Resources) {
	p.columns = slices.Grow(p.columns[:0], len(types))[:len(types)]
	for k, t := range types {
		p.columns[k].reset(t, now, capacity[t])
	}
}

// add changes the room over an interval by count containers. It forgets what lies before now.
func (p *profile) add(now, from, to cluster.Time, each *cluster.Resources, count int) {
	from = max(from, now)
	for k := range p.columns {
		c := &p.columns[k]
		if amount := each[c.typ] * int64(count); amount != 0 && from < to {
			c.forget(now)
			c.add(from, to, amount)
		}
	}
}

// earliest returns the result of a search for count containers, or else its limit.
func (p *profile) earliest(d *demand, count int, s search) cluster.Time {
	// Each column in turn moves the start to where it has room, until all agree.
	for k, agreed := 0, 0; agreed < len(p.columns) && s.from < s.limit; agreed++ {
		if c := &p.columns[k]; d.each[c.typ] > 0 {
			if next := c.earliest(d.each[c.typ]*int64(count), d.duration, s); next > s.from {
				s.from, agreed = next, 0
			}
		}
		k++
		if k == len(p.columns) {
			k = 0
		}
	}
	return min(s.from, s.limit)
}

// fit returns how many containers of a demand fit for its duration from a start.
func (p *profile) fit(d *demand, start cluster.Time) int {
	count := int64(math.MaxInt32)
	for k := range p.columns {
		c := &p.columns[k]
		if need := d.each[c.typ]; need > 0 {
			least := c.least(start, start+d.duration)
			if least < need {
				return 0
			}
			count = min(count, least/need)
		}
	}
	return int(count)
}

// fitUntil is fit, and also returns the first later start for which the answer differs, or may.
func (p *profile) fitUntil(d *demand, start, limit cluster.Time) (count int, until cluster.Time) {
	if first := p.earliest(d, 1, search{start, limit, cluster.Never}); first > start {
		return 0, first
	}
	count = p.fit(d, start)
	rises, falls := start, cluster.Never
	for k := range p.columns {
		c := &p.columns[k]
		need := d.each[c.typ]
		if need == 0 {
			continue
		}
		i := c.at(start)
		for ; c.segments[i].start < start+d.duration; i++ {
			if c.segments[i].free-need < need*int64(count) {
				rises = max(rises, c.segments[i+1].start) // the tightest segment is left behind
			}
		}
		for ; c.segments[i].start-d.duration < falls; i++ {
			if c.segments[i].free < need*int64(count) {
				falls = c.segments[i].start - d.duration + 1 // a tighter one is reached
			}
		}
	}
	if rises == start { // more fit than can be counted
		return count, falls
	}
	return count, min(rises, falls)
}
