package batch

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// A column is the free amount of one resource type over time, from now on.
//
// Its segments have spare memory on both sides, so that inserting or deleting one moves the shorter side.
type column struct {
	segments []segment // neighbours differ; the last starts after any time, and only ends the one before it
	typ      int
	cursor   int // in memory: where the latest search ended, and the next one or a change is likely to begin

	memory []segment
	offset int // of the first segment in memory
}

// A segment lasts until the next one starts.
type segment struct {
	start cluster.Time
	free  int64
}

func (c *column) reset(typ int, now cluster.Time, capacity int64) {
	c.typ, c.segments, c.offset = typ, nil, len(c.memory)/2
	c.shift(0, 2)
	c.segments[0], c.segments[1] = segment{now, capacity}, segment{math.MaxInt64, math.MinInt64}
}

// at returns the segment that includes a time.
func (c *column) at(t cluster.Time) int {
	segments := c.segments
	if t < segments[1].start {
		return 0
	}
	const near = 8
	i, n := c.cursor-c.offset-near/2, near
	if i < 0 || i+n >= len(segments) || segments[i].start > t || segments[i+n].start <= t {
		i, n = 0, len(segments)
	}
	for ; n > 1; n -= n / 2 {
		i += n / 2 &^ int((t-segments[i+n/2].start)>>63) // a branch here would go the wrong way half of the time
	}
	return i
}

// lastBefore returns the last segment that starts before a time, or the given one if that is later.
func (c *column) lastBefore(t cluster.Time, i int) int {
	segments := c.segments
	if segments[i+1].start >= t {
		return i
	}
	for i+64 < len(segments) && segments[i+64].start < t {
		i += 64
	}
	for i+8 < len(segments) && segments[i+8].start < t {
		i += 8
	}
	for segments[i+1].start < t {
		i++
	}
	return i
}

// least returns the least that is free in an interval.
func (c *column) least(from, to cluster.Time) int64 {
	i := c.at(from)
	least := c.segments[i].free
	for i++; c.segments[i].start < to && least > 0; i++ {
		least = min(least, c.segments[i].free)
	}
	return least
}

// A search is for the first start in [from, limit) with room for the duration, or at least until a time.
//
// With limit and until at the start of a booking, it finds where that could move without lifting it out: from there on
// the booking has its room already.
type search struct{ from, limit, until cluster.Time }

// earliest returns the result of a search, or else its limit. It checks each interval from its end: no start up to the
// last segment without room can do, so most segments are never looked at.
func (c *column) earliest(need int64, duration cluster.Time, s search) cluster.Time {
	segments := c.segments
	start, unchecked := s.from, c.at(s.from)
	c.cursor = c.offset + unchecked
	for last := unchecked; ; {
		last = c.lastBefore(min(start+duration, s.until), last)
		i := last
		for i >= unchecked && segments[i].free >= need {
			i--
		}
		if i < unchecked {
			return start
		}
		c.cursor = c.offset + i + 1
		if segments[i+1].start >= s.limit {
			return s.limit
		}
		start, unchecked = segments[i+1].start, last+1
		last = max(last, i+1)
	}
}

// freeSince returns the earliest time, from one on, since which an amount is free all the way to an end.
func (c *column) freeSince(need int64, from, end cluster.Time) cluster.Time {
	i := c.at(end - 1)
	for ; end > from && c.segments[i].free >= need; i-- {
		end = c.segments[i].start
	}
	c.cursor = c.offset + i + 1
	return max(end, from)
}

// forget drops what lies before now.
func (c *column) forget(now cluster.Time) {
	past := c.at(now)
	c.segments, c.offset = c.segments[past:], c.offset+past
	c.segments[0].start = now
}

// add changes what is free over an interval, and returns the least and the most that was free in it before.
func (c *column) add(from, to cluster.Time, amount int64) (least, most int64) {
	first := c.at(from)
	segments, last := c.segments, first
	least = math.MaxInt64
	for ; segments[last].start < to; last++ {
		least, most = min(least, segments[last].free), max(most, segments[last].free)
		segments[last].free += amount
	}
	c.mendEnds(first, last, from, to, amount)
	return least, most
}

// mendEnds follows a change of the segments in [first, end) by an amount. At either end it splits the segment if that
// reaches beyond the interval (1), or merges it with a neighbour of the same room (-1). It does both ends at once, so
// that the other segments move once at most.
func (c *column) mendEnds(first, end int, from, to cluster.Time, amount int64) {
	segments, inner, later, head, tail := c.segments, first, end, 0, 0
	if segments[first].start < from {
		head = 1
	} else if first > 0 && segments[first-1].free == segments[first].free {
		head, inner = -1, first+1
	}
	outside := segment{to, segments[end-1].free - amount}
	if segments[end].start > to {
		tail = 1
	} else if segments[end-1].free == segments[end].free {
		tail, later = -1, end+1
	}
	gain := head + tail
	if gain > 0 {
		c.shift(later, gain)
	}
	if head != 0 && inner < end {
		c.move(inner, end, head)
	}
	if gain < 0 {
		c.shift(later, gain)
	}
	if head > 0 {
		c.segments[first].free -= amount
		c.segments[first+1].start = from
	}
	if tail > 0 {
		c.segments[end+head] = outside
	}
	c.cursor = c.offset + first
}

// move copies the segments in [from, end) so many places on, which may be into the spare memory.
func (c *column) move(from, end, by int) {
	copy(c.memory[c.offset+from+by:], c.memory[c.offset+from:c.offset+end])
}

// shift inserts so many undefined segments before one or, if the number is negative, deletes them there.
func (c *column) shift(at, by int) {
	count := len(c.segments)
	if c.offset < by || c.offset+count+by > len(c.memory) {
		c.makeSpare(count/2 + 2*by)
	}
	if at <= count/2 {
		c.move(0, at+min(by, 0), -by)
		c.offset -= by
	} else {
		c.move(at, count, by)
	}
	c.segments = c.memory[c.offset:][:count+by]
}

// makeSpare moves the segments to the middle of their memory, which grows unless that leaves space for so many more on
// either side.
func (c *column) makeSpare(spare int) {
	if size := len(c.segments) + 2*spare; size > len(c.memory) {
		c.memory = make([]segment, size)
	}
	c.offset = (len(c.memory) - len(c.segments)) / 2
	copy(c.memory[c.offset:], c.segments)
}
