package batch

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// conservative books nodes for every waiting request, at the earliest time that delays no other booking. After each
// completion it compresses: it moves each booking in turn as far forward as it goes. A stage that is no single gang
// books one wave at a time: as many tasks as fit when the first does.
type conservative struct {
	scheduler
	compressOrder *Order
	calendar      calendar
	booked        []*booking // in compress order, if sorted
	sorted        bool
	unbooked      []*booking
	bookings      int64 // counts them
	rebookings    int   // counts them
	series        series
	next          cluster.Time // no booking starts earlier

	stale       bool // the calendar must be built anew before it is used
	compressDue bool
	compressed  int64 // the calendar's clock when the latest compression began
	nodesSeen   int   // the engine's count of node changes
	parts       []part
	spots       []sim.Spot
}

// Conservative returns the scheduler that backfills around a reservation for every waiting job.
func Conservative(options BackfillOptions) (sim.Scheduler, error) {
	c := &conservative{next: cluster.Never, stale: true}
	c.tracksNodes = true
	err := c.init(options.Options, c, true)
	if err == nil {
		c.compressOrder, err = c.findBackfillOrder(options)
	}
	return c, err
}

func (c *conservative) Start(e *sim.Engine) error {
	c.calendar = newCalendar(e)
	return c.scheduler.Start(e)
}

func (c *conservative) JobEntered(j *sim.Job) {
	c.scheduler.JobEntered(j)
	for _, r := range j.Requests() {
		c.calendar.count(r, 1)
		e := r.Tag.(*entry)
		e.booking = &booking{entry: e}
	}
}

func (c *conservative) JobLeft(j *sim.Job) {
	for _, r := range j.Requests() {
		c.calendar.count(r, -1)
	}
	c.scheduler.JobLeft(j)
}

func (c *conservative) Schedule() {
	if changes := builtin.Of(c.engine).NodeChanges(); changes != c.nodesSeen { // a drain too
		c.nodesSeen, c.passDue = changes, true
	}
	contended := len(c.booked)+len(c.submitted) > 1
	if c.passDue || c.calendar.outdated || c.hasNews(false) && contended && c.calendar.couldPool() {
		c.stale = true
	}
	c.scheduler.Schedule()
}

func (c *conservative) Wake() cluster.Time { return c.next }

func (c *conservative) overran() { c.stale, c.compressDue = true, true }

func (c *conservative) submit(e *entry, perEvent bool) {
	switch {
	case e.request.Waiting() == 0:
		clearFollowers(c.booked)
		isIt := func(other *booking) bool { return other.entry == e }
		c.booked = slices.DeleteFunc(c.booked, isIt)
		c.unbooked = slices.DeleteFunc(c.unbooked, isIt)
		e.booking.listed = false
		c.stale = true
	case e.booking.listed: // it has tasks to run again, so its next gang may be another
		clearFollowers(c.booked)
		e.booking.count, e.booking.series = 0, 0
		c.stale = true
	default:
		e.booking.listed = true
		c.unbooked = append(c.unbooked, e.booking)
		if perEvent && !c.stale {
			c.bookNew(len(c.unbooked), false)
		}
	}
}

func (c *conservative) complete(done completion, perEvent bool) {
	c.compressDue = true
	if c.stale {
		return
	}
	c.parts = c.parts[:0]
	for _, spot := range c.endedOn[done.firstSpot:done.endSpot] {
		c.parts = c.calendar.appendPart(c.parts, spot)
	}
	each := done.run.request.Size()
	c.calendar.lift(c.parts, &each, c.engine.Now(), done.run.end)
	if done.run.end > c.engine.Now() {
		c.calendar.released(c.parts, &each, c.engine.Now(), done.run.end)
	}
	if perEvent {
		c.compress()
	}
}

func (c *conservative) act(bool) {
	now := c.engine.Now()
	if !c.hasNews(false) && c.next > now {
		return
	}
	if c.stale {
		c.rebook()
	}
	if c.compressDue || c.passDue {
		c.compress()
	}
	grants, arrived := c.grants, len(c.unbooked)
	if c.next <= now {
		c.startDue()
	}
	for c.bookNew(arrived, true); len(c.unbooked) > 0; { // what is left of the stages that have started
		c.bookNew(len(c.unbooked), true)
	}
	if c.grants == grants {
		c.breakDeadlock()
	}
}

// sortBy puts bookings in an order, and reports whether they will stay in it.
func (c *conservative) sortBy(bookings []*booking, by *Order) (lasting bool) {
	lasting = !by.FollowsUse && !by.timed
	by.setKeys(bookings)
	slices.SortFunc(bookings, func(a, b *booking) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.tie, b.tie))
	})
	return lasting
}

// bookNew books the first so many of the unbooked, in order. If it may, it starts at once those that need not wait, so
// that the placer sees the room that they take.
func (c *conservative) bookNew(count int, mayStart bool) {
	now := c.engine.Now()
	c.sortBy(c.unbooked[:count], c.order)
	for _, b := range c.unbooked[:count] {
		c.book(b, now)
		if mayStart && b.start == now {
			started := c.start(b)
			if started {
				continue
			}
		} else {
			c.next = min(c.next, b.start)
		}
		last := len(c.booked) - 1
		c.sorted = c.sorted && c.compressOrder == arrival && (last < 0 || c.booked[last].tie < b.tie)
		c.booked = append(c.booked, b)
	}
	c.unbooked = slices.Delete(c.unbooked, 0, count)
}

// Passed blames another booking, unless room has been released since the last step.
func (c *conservative) Passed(*sim.Request) *sim.Reason {
	if len(c.completions)+len(c.submitted) > 0 {
		return nil
	}
	return othersTurn
}
