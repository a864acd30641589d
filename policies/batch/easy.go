package batch

import (
	"math"

	"github.com/planstep/planstep/sim"
)

// strict starts the first waiting request, the head, for as long as it fits. With a backfill order it is EASY: later
// jobs may then start if that does not delay the head.
type strict struct {
	scheduler
	backfillOrder    *Order
	waiting, fillers *waitlist // the same list where the orders agree
	blocked          *sim.Request
	shadow           shadow
}

// FCFS returns the scheduler that serves jobs in order, and blocks behind what does not fit.
func FCFS(options Options) (sim.Scheduler, error) {
	s := &strict{}
	return s, s.init(options, s, false)
}

// EASY returns the scheduler that backfills around a reservation for the first waiting job.
func EASY(options BackfillOptions) (sim.Scheduler, error) {
	s := &strict{}
	err := s.init(options.Options, s, true)
	if err == nil {
		s.backfillOrder, err = s.findBackfillOrder(options)
	}
	return s, err
}

func (s *strict) Start(e *sim.Engine) error {
	err := s.scheduler.Start(e)
	s.waiting = s.newWaitlist(s.order)
	s.fillers = s.waiting
	if s.backfillOrder != nil && s.backfillOrder != s.order {
		s.fillers = s.newWaitlist(s.backfillOrder)
	}
	s.shadow.scheduler = &s.scheduler
	return err
}

func (s *strict) submit(e *entry, perEvent bool) {
	s.update(e)
	if perEvent && (s.passesOnEachArrival() || s.fits(e.request)) {
		s.pass()
	}
}

// passesOnEachArrival is false where pyss makes a pass only for a job that fits: in its plain EASY, but not in the one
// with a backfill order. The two differ once a correction has moved the shadow time.
func (s *strict) passesOnEachArrival() bool {
	return s.backfillOrder == nil || s.order == arrival && s.backfillOrder != arrival
}

func (s *strict) complete(_ completion, perEvent bool) {
	if perEvent {
		s.pass()
	}
}

func (s *strict) act(perEvent bool) {
	// A node that starts to drain is no news, but may leave the head too large for the rest.
	if s.hasNews(perEvent) || s.blocked != nil && !s.engine.CouldFit(s.blocked) {
		s.pass()
	}
}

func (s *strict) pass() {
	s.blocked = nil
	for e := s.waiting.first(); e != nil; e = s.waiting.first() {
		filled := s.fits(e.request) && s.fill(e.request)
		if !filled {
			s.blocked = e.request
			break
		}
		s.update(e)
	}
	if s.blocked != nil && s.backfillOrder != nil {
		s.shadow.begin(s.blocked)
		s.fillers.scan(s, s.shadow.widest())
	}
	if s.blocked != nil && s.onlyIdleIn(s.engine.Partitions()) {
		s.waiting.scan(whateverFits{&s.scheduler}, math.MaxInt)
	}
}

func (s *strict) mayServe(least *bounds) bool { return s.shadow.mayAdmit(least) }

// eligible accepts a request that fits now, and either ends by the shadow time or leaves the head its room then.
func (s *strict) eligible(b *bucket) *bucketNode {
	if !s.shadow.fitsNow(b) {
		return nil
	}
	if b.first.Own <= s.shadow.window() || s.shadow.spares(b) {
		return b.first
	}
	return b.within(s.shadow.window())
}

func (s *strict) serve(e *entry) bool {
	granted := s.shadow.start(e)
	if granted {
		s.update(e)
	}
	return granted
}

func (s *strict) Passed(*sim.Request) *sim.Reason {
	if s.blocked != nil && s.blocked.Waiting() > 0 && !s.engine.HasRoom(s.blocked) {
		return othersTurn
	}
	return nil
}
