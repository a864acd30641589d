package batch

import (
	"github.com/planstep/planstep/cluster"
)

// A booking is room kept for some of an entry's tasks.
type booking struct {
	start     cluster.Time // Never if the open nodes cannot take it
	only      *bin         // the one that it must use; nil if it has a choice
	series    int64        // shared by those made in a row for one demand in one partition; 0 without a count
	followers int          // so many booked right behind it have its series and start; see alikeInFront
	cursor    int          // where its start last was in that bin, to find it sooner
	demand                 // with a count of 0 it is to be worked out anew

	*entry
	partition *partition // the one that it must use; nil if it has a choice
	parts     []part
	listed    bool  // among the booked or the unbooked
	sequence  int64 // when it took its start
	checked   int64 // the calendar's clock when it was last as early as it could be
	visited   int   // the count of rebookings when its request's containers were last booked
	key       float64
}

func (b *booking) end() cluster.Time { return b.start + b.duration }

// A series is the demand of the latest booking.
type series struct {
	number    int64
	partition *partition
	demand
}

// join returns the number of the series to which the next booking belongs.
func (s *series) join(p *partition, d *demand) int64 {
	if s.partition != p || s.demand != *d {
		*s = series{s.number + 1, p, *d}
	}
	return s.number
}

// book gives a request's next wave the earliest start from a time on.
func (c *conservative) book(b *booking, from cluster.Time) {
	r, was := b.request, b.demand
	gang := r.Gang()
	b.partition = c.calendar.onlyPartition(r)
	b.demand = demand{gang, b.estimate, r.Size()}
	b.start, b.followers = cluster.Never, 0
	if c.engine.CouldFit(r) {
		b.start = c.calendar.earliest(r, &b.demand, from, cluster.Never)
	}
	if b.start == cluster.Never {
		b.count, b.series = 0, 0
		return
	}
	if r.Waiting() > gang {
		_, fit := c.calendar.choose(b.parts[:0], r, &b.demand, b.start, r.Waiting())
		b.count = fit / gang * gang
	}
	if b.demand != was {
		b.series = c.series.join(b.partition, &b.demand)
	}
	b.only, b.checked = b.partition.onlyBin(), c.calendar.clock
	c.claim(b, b.start)
}

// claim takes the room of a booking that has none, at a start at which there is enough.
func (c *conservative) claim(b *booking, start cluster.Time) {
	c.setStart(b, start)
	if b.only != nil {
		b.parts = append(b.parts[:0], part{b.only, b.count})
	} else {
		b.parts, _ = c.calendar.choose(b.parts[:0], b.request, &b.demand, start, b.count)
	}
	c.calendar.take(b.parts, &b.each, b.start, b.end())
}

func (c *conservative) setStart(b *booking, start cluster.Time) {
	c.bookings++
	b.start, b.sequence = start, c.bookings
}

// alikeInFront returns how many of some bookings have the series and the start of the first.
//
// It leaps over followers, as every walk through the booked does. So only the bookings on which such a walk lands need
// a true count of them. Whatever reorders the booked or takes some out must leave that so, or clear the counts.
func alikeInFront(bookings []*booking) int {
	first := bookings[0]
	count := 1 + first.followers
	for count < len(bookings) && bookings[count].series == first.series && bookings[count].start == first.start {
		count += 1 + bookings[count].followers
	}
	return count
}

func clearFollowers(bookings []*booking) {
	for _, b := range bookings {
		b.followers = 0
	}
}
