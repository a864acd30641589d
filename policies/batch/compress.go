package batch

import "github.com/planstep/planstep/cluster"

// compress goes once through the bookings, and moves each as far forward as it goes while the others stay put.
func (c *conservative) compress() {
	if !c.sorted {
		c.sorted = c.sortBy(c.booked, c.compressOrder)
		clearFollowers(c.booked)
	}
	c.compressDue = false
	if c.compressed == c.calendar.clock { // no room has come free
		return
	}
	c.next, c.compressed = cluster.Never, c.calendar.clock
	c.calendar.beginCompression()
	var previous *booking
	for rest := c.booked; len(rest) > 0; {
		b, done := rest[0], 1
		switch {
		case b.start == cluster.Never:
		case b.only == nil:
			c.advance(b)
		default:
			done = c.advanceSeries(rest, previous)
		}
		c.next = min(c.next, b.start)
		previous, rest = b, rest[done:]
	}
}

// advance moves a booking to the earliest start, on any nodes.
func (c *conservative) advance(b *booking) {
	from := c.calendar.soonestMove(b)
	b.checked = c.calendar.clock
	if from >= b.start {
		return
	}
	c.calendar.lift(b.parts, &b.each, b.start, b.end())
	if start := c.calendar.earliest(b.request, &b.demand, from, b.start); start < b.start {
		c.calendar.released(b.parts, &b.each, b.start, b.end())
		c.claim(b, start)
	} else {
		c.calendar.take(b.parts, &b.each, b.start, b.end())
	}
}

// advanceSeries is advance for the first of some bookings, which has no choice of bins, as on a pool of processors. It
// returns how many it has dealt with.
//
// Logs have long series of jobs that are all alike, which saves work in two ways. If the previous booking is of the
// series and starts no later, this one cannot get ahead of it. And those that follow with the same start fare as this
// one does, for as long as there is room.
func (c *conservative) advanceSeries(bookings []*booking, previous *booking) (done int) {
	b, from := bookings[0], c.engine.Now()
	if previous != nil && previous.series == b.series && previous.start <= b.start {
		from = max(from, previous.start)
	}
	start := b.earliestInBin(from)
	alike := alikeInFront(bookings)
	done = alike
	if start < b.start && alike > 1 {
		gained := demand{b.count, min(b.duration, b.start-start), b.each}
		done = min(alike, b.only.fit(&gained, start)/b.count)
	}
	b.followers = done - 1
	if done < alike {
		bookings[done].followers = alike - done - 1
	}
	if start == b.start {
		return done
	}
	c.moveInBin(bookings[:done], start)
	return done
}

// earliestInBin returns the earliest start, from a time on, to which a booking without a choice of bins can move.
func (b *booking) earliestInBin(from cluster.Time) cluster.Time {
	slid := from // the earliest from which there is room all the way to its present start
	for k := range b.only.columns {
		if c := &b.only.columns[k]; b.each[c.typ] > 0 && slid < b.start {
			c.cursor = b.cursor
			slid = c.freeSince(b.each[c.typ]*int64(b.count), slid, b.start)
			b.cursor = c.cursor
		}
	}
	const fewSteps = 4 // a search takes about one for each time that the duration fits in its range
	leap := search{from, slid - b.duration, cluster.Never}
	if length := leap.limit - from; length > fewSteps*b.duration {
		leap.from = max(from, b.only.partition.firstGap(&b.demand, int(length/b.duration)))
	}
	if leap.from < leap.limit {
		if start := b.only.earliest(&b.demand, b.count, leap); start < leap.limit {
			return start
		}
	}
	return min(slid, b.start)
}

// moveInBin gives an earlier start to bookings that are alike, and have one start and no choice of bins.
func (c *conservative) moveInBin(bookings []*booking, start cluster.Time) {
	b := bookings[0]
	end := start + b.duration // where the new interval overlaps the old, nothing changes
	for k := range b.only.columns {
		column, gaps := &b.only.columns[k], &b.only.partition.gaps[k]
		if amount := b.each[column.typ] * int64(len(bookings)*b.count); amount > 0 {
			column.add(start, min(end, b.start), -amount)
			before, most := column.add(max(end, b.start), b.end(), amount)
			gaps.releases = append(gaps.releases, release{max(end, b.start), b.end(), before, most + amount, column.cursor})
		}
	}
	c.calendar.clock++
	b.only.markFreed(c.calendar.clock)
	for _, moved := range bookings {
		c.setStart(moved, start)
	}
}
