package slurm

import (
	"github.com/planstep/planstep/internal/bitset"
)

// A search tries a job from each time at which a booking ends. In most of those gaps too few of the nodes that stay open
// are free before the next gap, and that takes no forecast to find out.

// An outlook caches when a need comes to fit each node, as running jobs end. A change of a node invalidates it.
// A corrected prediction does not: that only puts an end off, so the outlook then rules out fewer gaps than it could.
type outlook struct {
	gains       []gain // in order of time
	nodeChanges int    // of [version]
}

// A gain is some nodes that a need fits from a second on.
type gain struct {
	bitset.Word
	second int64
}

// A gapFilter follows an outlook through one search.
type gapFilter struct {
	begun   bool
	fitting bitset.Set // the nodes that the job fits by the latest horizon
	later   []gain
}

// gainsOf returns the nodes that a need does not fit now, but will.
func (s *Scheduler) gainsOf(d *need) []gain {
	o, f := &d.outlook, &s.backfill.forecaster
	if o.nodeChanges == s.version().nodes {
		return o.gains
	}
	*o = outlook{o.gains[:0], s.version().nodes}
	s.beginForecast(d, d.planned, d.planned)
	known := f.wanted
	copy(known, f.fitting)
	for _, r := range s.byEnd {
		s.takeAway(d, r.job)
		for _, w := range r.job.nodeSet {
			if gained := f.fitting[w.Index] &^ known[w.Index]; gained != 0 {
				known[w.Index] |= gained
				o.gains = append(o.gains, gain{bitset.Word{Index: w.Index, Bits: gained}, r.planned})
			}
		}
	}
	s.putBack()
	return o.gains
}

// fittingBy returns at least the nodes that the job of the search in progress fits by a second.
func (s *Scheduler) fittingBy(d *need, second int64) bitset.Set {
	g := &s.backfill.gaps
	if !g.begun {
		g.begun, g.later = true, s.gainsOf(d)
		fitting, _ := s.fittingNow(d)
		g.fitting = append(g.fitting[:0], fitting...)
	}
	for len(g.later) > 0 && g.later[0].second <= second {
		g.fitting[g.later[0].Index] |= g.later[0].Bits
		g.later = g.later[1:]
	}
	return g.fitting
}

// skipGaps goes on with a search past the gaps in which it is sure to fail. It returns the beginning of the first other
// one, or 0 if the search ends before.
func (s *Scheduler) skipGaps(j *job, p *place, from int64, record *search) int64 {
	if s.uncached || !s.leavesNoTrace(j) {
		return from
	}
	b, t := &s.backfill, &s.backfill.timeline
	for first := t.firstAfter(from); first < len(t.slots); {
		base := s.quirks.lastInTheWay(from)
		to := base + p.length
		next, later, same := t.nextGap(p.nodes, first, to)
		candidates := p.nodes
		if record.tested { // until then it matters whether enough nodes are open, even if they are busy
			candidates = s.fittingBy(p.need, s.horizonFor(j, later))
		}
		closing, closes := t.closesAt(candidates, b.left, j.nodes, first, to)
		if !closes {
			break
		}
		record.lengths.narrow(span{max(same.from, closing) - base, same.to - base})
		if later == 0 {
			return 0
		}
		first, from = next, later
	}
	return from
}

// nextGap is the part of [timeline.scan] that finds the next gap, from the first slot on. It also returns that gap's slot.
func (t *timeline) nextGap(nodes bitset.Set, first int, to int64) (slot int, later int64, same span) {
	same = span{0, never}
	for i := first; i < len(t.slots); i++ {
		here := &t.slots[i]
		if here.opens && opensAny(nodes, here.open, t.slots[i+1].open) {
			return i + 1, here.end, same
		}
		if here.begin > to {
			return 0, 0, span{0, here.begin}
		}
		same.from = here.begin
	}
	return 0, 0, span{0, never}
}

// closesAt reports whether fewer than count of some nodes stay open from the first slot up to those that begin at a
// second, and returns the beginning of a slot by which that is so. It overwrites left.
func (t *timeline) closesAt(nodes, left bitset.Set, count, first int, to int64) (second int64, closes bool) {
	for i := first; i < len(t.slots) && t.slots[i].begin <= to; i++ {
		here := &t.slots[i]
		if i > first && !here.opens && here.end <= to && i+1 < len(t.slots) { // the next has no more open
			continue
		}
		if left.SetAnd(nodes, here.open) < count {
			return here.begin, true
		}
		nodes = left
	}
	return 0, false
}
