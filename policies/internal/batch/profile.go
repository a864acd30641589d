package batch

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A profile is the cluster's free room over time, in the types that it has.
type profile struct {
	types []int
	times []cluster.Time // where each stretch starts; the last has no end
	free  []int64        // of stretch i, free[i*len(types):][:len(types)]
}

func (p *profile) reset(now cluster.Time, total cluster.Resources) {
	p.types, p.times, p.free = p.types[:0], append(p.times[:0], now), p.free[:0]
	for t, amount := range total {
		if amount > 0 {
			p.types, p.free = append(p.types, t), append(p.free, amount)
		}
	}
}

func (p *profile) room(i int) []int64 { return p.free[i*len(p.types) : (i+1)*len(p.types)] }

// stretchAt returns the stretch that holds a time.
func (p *profile) stretchAt(t cluster.Time) int {
	i, starts := slices.BinarySearch(p.times, t)
	if !starts {
		i--
	}
	return i
}

// advance forgets the past.
func (p *profile) advance(now cluster.Time) {
	i := p.stretchAt(now)
	p.times, p.free = p.times[i:], p.free[i*len(p.types):]
	p.times[0] = now
}

// add changes the room over an interval by count times a size.
func (p *profile) add(from, to cluster.Time, size cluster.Resources, count int) {
	if from = max(from, p.times[0]); from >= to {
		return
	}
	first := p.cut(from)
	end := p.cut(to)
	for k, t := range p.types {
		for i, change := first, size[t]*int64(count); i < end; i++ {
			p.free[i*len(p.types)+k] += change
		}
	}
	p.mend(end)
	p.mend(first)
}

// cut makes a stretch start at a time, and returns it.
func (p *profile) cut(t cluster.Time) int {
	i := p.stretchAt(t)
	if p.times[i] == t {
		return i
	}
	var room cluster.Resources
	copied := room[:copy(room[:], p.room(i))]
	p.times, p.free = slices.Insert(p.times, i+1, t), slices.Insert(p.free, (i+1)*len(p.types), copied...)
	return i + 1
}

// mend joins a stretch to the one before if they have the same room.
func (p *profile) mend(i int) {
	if i > 0 && slices.Equal(p.room(i-1), p.room(i)) {
		p.times, p.free = slices.Delete(p.times, i, i+1), slices.Delete(p.free, i*len(p.types), (i+1)*len(p.types))
	}
}

// earliest returns the first start before limit from which there is room for the duration, or up to limit; otherwise limit.
// So with the start of a booking as limit, it finds where that could move, without lifting it out.
func (p *profile) earliest(need cluster.Resources, duration, limit cluster.Time) cluster.Time {
	var needed cluster.Resources
	for k, t := range p.types {
		needed[k] = need[t]
	}
	start, types := limit, len(p.types)
	for i, t := range p.times {
		if t >= limit || t >= start+duration {
			break
		}
		if start == limit {
			start = t
		}
		for k := range types {
			if p.free[i*types+k] < needed[k] {
				start = limit
			}
		}
	}
	return start
}

// count returns how many times a size fits throughout an interval.
func (p *profile) count(from, to cluster.Time, size cluster.Resources) int {
	count := int64(math.MaxInt32)
	for i := p.stretchAt(from); i < len(p.times) && p.times[i] < to; i++ {
		for k, t := range p.types {
			if size[t] > 0 {
				count = min(count, p.room(i)[k]/size[t])
			}
		}
	}
	return int(count)
}
