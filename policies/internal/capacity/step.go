package capacity

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// stepState is what the latest step has done.
type stepState struct {
	step     int
	counters heartbeat.Counters
	quiet    bool // every step until the next event would repeat it
	wake     cluster.Time
	turn     turn
	version  int // changes, and what else could make a turn fare otherwise

	fresh    []*request // that have asked since
	tried    []*request // those with preferences whose count of missed offers has risen
	renewed  []*request // those whose renewals have risen
	placed   []*app     // under size-based order, those that got a container for a stage with preferences
	yielding []*share   // that come last in this step
	mark     *mark      // for the containers that are being granted
}

// partitionStep is what the latest steps have shown of a partition.
type partitionStep struct {
	barrenAt int        // the state in which a turn came to nothing, and would have on any node that fits none of unmet
	unmet    []*request // one of each shape
	tried    bool       // that turn tried a request

	workingIn int // the step in which a task was last seen at work
	cutIn     int // the step in which a heartbeat last ended at a limit
	cutBy     *sim.Reason

	blockedIn    int    // the step in which a leaf last kept its headroom
	firstBlocked *share // the first that did so in the latest turn
}

// Schedule gives each node its heartbeat or, under a placer, has turns until nobody gets anything.
func (s *Scheduler) Schedule() {
	s.refresh()
	before, kept := s.changes, s.guard.Kept()
	s.beginStep()
	s.loop.Run(s.beat)
	if s.engine.HasPlacer() {
		s.placeAll()
	}
	for i, a := range s.placed {
		a.figureIsDue()
		s.placed[i] = nil
	}
	s.placed = s.placed[:0]
	s.endYielding()
	s.guard.End()
	if now := s.guard.Kept(); now != nil && now != kept {
		s.silence(requestOf(now).app.user)
	}
	s.quiet = !s.resumer.Busy() && s.changes == before && s.guard.Kept() == kept && s.delaysRepeat()
	s.wake = s.nextStep()
}

func (s *Scheduler) beginStep() {
	s.step++
	s.version++
	s.counters.Begin()
	s.guard.Begin()
	if kept := s.guard.Kept(); kept != nil && s.Limit(kept) != nil {
		s.guard.Forget(kept)
	}
	for _, r := range s.fresh {
		if r.fresh = false; r.app.state != gone {
			s.engine.Regroup(r.Job())
		}
	}
	for _, list := range []*[]*request{&s.fresh, &s.tried, &s.renewed} {
		clear(*list)
		*list = (*list)[:0]
	}
}

func (s *Scheduler) state() int { return s.changes + s.version }

// beat is one node's heartbeat.
func (s *Scheduler) beat(n *sim.Node) heartbeat.Verdict {
	p, pinned := s.partitionOf(n), s.loop.Pinned.Has(n)
	switch {
	case pinned && len(n.Holds()) > 0:
		s.serveHold(n.Holds()[0], p)
	case !pinned && (s.engine.HasPlacer() || s.isFull(n)):
		return heartbeat.Rest
	default:
		if full := s.haveTurns(n, p, pinned); full && !pinned {
			return heartbeat.Rest
		}
	}
	for i := range s.partitions {
		if p := &s.partitions[i]; p.root.wanting > 0 && (p.barrenAt != s.state() || len(p.unmet) > 0 || s.plain) {
			return heartbeat.Again
		}
	}
	return heartbeat.Enough
}

func (s *Scheduler) isFull(n *sim.Node) bool {
	free := n.Free()
	return !s.fits(&s.grain, &free)
}

// isBarren reports whether a turn is known to come to nothing on a node.
func (s *Scheduler) isBarren(p *partition, n *sim.Node) bool {
	if p.barrenAt != s.state() || s.plain && p.tried {
		return p.root.wanting == 0
	}
	for _, r := range p.unmet {
		if r.Fits(n) {
			return false
		}
	}
	return true
}

var (
	maxAssignments = &sim.Reason{Cause: sim.Heartbeat, Setting: "scheduler.max_assignments"}
	maxOffSwitch   = &sim.Reason{Cause: sim.Heartbeat, Setting: "scheduler.max_off_switch"}
)

// haveTurns offers a node that is not full, or has suspended containers, until that brings nothing or a limit ends the heartbeat.
func (s *Scheduler) haveTurns(n *sim.Node, p *partition, suspended bool) (full bool) {
	for turns, offSwitch := 1, 0; suspended || !s.isBarren(p, n); turns++ {
		result := s.haveTurn(n, p, suspended)
		if result == nothingProposed || result == reserved || result == void && (s.MaxAssignments < 0 || s.turn.reserves) {
			return false
		}
		suspended = suspended && len(n.Suspended()) > 0
		switch offSwitch += count(s.turn.locality == sim.Anywhere); {
		case s.MaxAssignments >= 0 && turns >= s.MaxAssignments:
			p.cutIn, p.cutBy = s.step, maxAssignments
		case s.MaxOffSwitch >= 0 && offSwitch >= max(s.MaxOffSwitch, 1):
			p.cutIn, p.cutBy = s.step, maxOffSwitch
		case suspended || !s.isFull(n):
			continue
		}
		return !suspended && s.isFull(n)
	}
	return false
}

// working reports whether room will come free in a partition without anybody's doing.
func (s *Scheduler) working(p *partition) bool {
	if p.Working() {
		p.workingIn = s.step
	}
	return p.workingIn == s.step
}

// delaysRepeat reports whether the offers that requests have missed in this step make no difference to the next.
func (s *Scheduler) delaysRepeat() bool {
	for _, r := range s.tried {
		gain := s.counters.Gain(&r.missed)
		if gain != 0 && (r.resetIn == s.step || r.missed.Value()-gain <= int64(s.engine.NodesUp())) {
			return false
		}
	}
	return true
}

// nextStep returns when a step could next do something new, events aside.
func (s *Scheduler) nextStep() cluster.Time {
	now, wake := s.engine.Now(), s.guard.Wake()
	if !s.quiet {
		for i := range s.partitions {
			if root := s.partitions[i].root; root.wanting > 0 || root.holds > 0 {
				return now
			}
		}
		return wake
	}
	for _, r := range s.renewed {
		if steps := s.stepsUntilWantsMore(r); steps < math.MaxInt32 {
			wake = min(wake, now+cluster.Time(steps)*min(s.engine.Step(), cluster.Day))
		}
	}
	return wake
}

// Wake asks for the step after one that was not quiet.
func (s *Scheduler) Wake() cluster.Time { return s.wake }

// Skipped repeats what the quiet step did to the counters.
func (s *Scheduler) Skipped(steps int) {
	if s.quiet {
		s.counters.Skip(steps)
	} else {
		s.step++ // nothing was wanted in those steps, so what the latest one showed holds no more
	}
}
