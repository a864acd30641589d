package reservation

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A part is some of what the plan gives a reservation now, with the requests that it is for.
type part struct {
	room     cluster.Resources
	requests []*sim.Request
}

// parts divides a leaf's entitlement. A request that was derived from a job has booked each stage for a time of its
// own. Any other is for whatever its jobs ask.
func (l *leaf) parts(now cluster.Time) []part {
	b := l.booking
	if !b.derived {
		all := part{room: l.entitled}
		for _, j := range l.jobs {
			all.requests = append(all.requests, j.Requests()...)
		}
		return []part{all}
	}
	if len(l.jobs) == 0 || l.entitled.IsZero() {
		return nil
	}
	var parts []part
	j := l.jobs[0]
	if j.Master() != nil {
		parts = append(parts, part{b.master.size, []*sim.Request{j.Master()}})
	}
	now -= b.shift(b.firstEndingAfter(now))
	if i := slices.IndexFunc(b.stages, func(s stage) bool { return now < s.end }); i >= 0 {
		parts = append(parts, part{l.entitled.Minus(b.master.size), b.stages[i].requests})
	}
	return parts
}

// countLeft returns how many more containers of a request the part would cover.
func (p *part) countLeft(r *sim.Request) int {
	room, need := p.room, r.Need()
	for _, other := range p.requests {
		room.Add(new(other.Need()), -other.Running())
	}
	room = room.Max(nothing)
	return room.Count(&need)
}

// cover notes how many containers of each group the part covers: masters first, then the oldest, and gangs whole.
func (p *part) cover(counts map[*sim.Container]int) {
	var running []*sim.Container
	gangs := map[sim.Gang]int{} // their running members
	for _, r := range p.requests {
		for c := range r.Containers() {
			running = append(running, c)
			gangs[c.Gang()] += c.Count()
		}
	}
	age := func(c *sim.Container) cluster.Time {
		if c.Request().IsMaster() {
			return -1
		}
		return c.Start()
	}
	slices.SortStableFunc(running, func(a, b *sim.Container) int { return cmp.Compare(age(a), age(b)) })
	room, covered := p.room, map[sim.Gang]bool{}
	for _, c := range running {
		need, gang := c.Request().Need(), c.Gang()
		switch _, decided := covered[gang]; {
		case gang.Size() == 1:
			counts[c] = min(c.Count(), room.Count(&need))
			room.Add(&need, -counts[c])
		case !decided:
			covered[gang] = room.Count(&need) >= gangs[gang]
			if covered[gang] {
				room.Add(&need, -gangs[gang])
			}
		}
		if covered[gang] {
			counts[c] = c.Count()
		}
	}
}

// A coverCache holds how many containers of each of a leaf's groups are covered. Any change in the leaf
// invalidates it, and so does a new instant.
type coverCache struct {
	at     cluster.Time
	counts map[*sim.Container]int
}

func (p *promises) coverOf(l *leaf) map[*sim.Container]int {
	cache, now := &l.cover, p.engine.Now()
	if cache.at != now || cache.counts == nil {
		*cache = coverCache{now, map[*sim.Container]int{}}
		for _, part := range l.parts(now) {
			part.cover(cache.counts)
		}
	}
	return cache.counts
}

func (p *promises) countCovered(c *sim.Container) int {
	if l := p.leaves[c.Job().Queue()]; l != nil && !l.entitled.IsZero() {
		return p.coverOf(l)[c]
	}
	return 0
}
