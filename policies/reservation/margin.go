package reservation

import (
	"fmt"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/sim"
)

// shieldedIn returns the first leaf, from a queue down, from which no promise can take room; or nil.
func (s *System) shieldedIn(q *sim.Queue) *sim.Queue {
	if len(q.Children()) == 0 && s.promises.Shields(q) {
		return q
	}
	for _, child := range q.Children() {
		if leaf := s.shieldedIn(child); leaf != nil {
			return leaf
		}
	}
	return nil
}

// marginOf returns what a derived request adds to the time of a task of some size.
func (s *System) marginOf(size cluster.Resources) cluster.Time {
	if s.promises != nil && s.cfg.Margin == nil {
		return s.promises.delay(size)
	}
	return s.margin
}

// setMargin finds the time that a task may have to wait for room that it is entitled to, and warns if it may be longer.
func (s *System) setMargin() {
	doubt := "there is no preemption; use fixpoint under capacity, or fair-timeout under fair"
	switch reclaimer := s.reclaimer(); {
	case s.promises != nil:
		doubt = ""
		if leaf := s.shieldedIn(s.engine.Root()); leaf != nil {
			doubt = fmt.Sprintf("queue %q is shielded", leaf.Path())
		}
	case reclaimer != nil:
		s.margin, doubt = reclaimer.ReclaimDelay()
		// Twice, as the room that is freed for one reservation may go to another that has begun to ask meanwhile.
		s.margin = 2*s.margin.Up(s.engine.Step()) + s.engine.Step()
	}
	s.margin = conf.ValueOr(s.cfg.Margin, s.margin)
	if doubt != "" && s.cfg.JobsReserve && len(s.queues) > 0 {
		s.engine.Warn("room that is lent may not be won back in time, so reservations can miss their deadlines: %s",
			doubt)
	}
}

// reclaimer returns the run's preemption policy that is one, or nil.
func (s *System) reclaimer() Reclaimer {
	for _, p := range s.engine.Preemptions() {
		if reclaimer, ok := sim.As[Reclaimer](p); ok {
			return reclaimer
		}
	}
	return nil
}
