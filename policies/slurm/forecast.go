package slurm

import (
	"math/bits"

	"github.com/planstep/planstep/internal/bitset"
)

// A forecaster has the state of the forecast in progress, which changes the nodes' room and then puts it back.
type forecaster struct {
	kept, fitting bitset.Set
	count         int // of fitting
	preemptable   []*job
	emptying      emptyingCache
	wanted        bitset.Set // the kept nodes that are able; see emptyUntilRoom

	takenAway []*part    // from nodes that hold several jobs
	emptied   bitset.Set // nodes whose only job has been taken away, and whose room does not show that yet
	wereFree  []nodeRoom // those whose room does
}

type nodeRoom struct {
	node *node
	free room
}

// firstBatch is the time in which the first running jobs end that a forecast takes away together.
const firstBatch = 30

// forecast returns when a job could start on some of the given nodes, and on which, or nil. It takes the running jobs
// away in the order in which they are expected to end, until there is room. It gives up on any that ends after the
// horizon.
func (s *Scheduler) forecast(j *job, d *need, given bitset.Set, horizon int64) (when int64, nodes bitset.Set) {
	f, now := &s.backfill.forecaster, s.backfill.now
	s.beginForecast(d, given, d.planned)
	if nodes := s.chooseInForecast(j, d); nodes != nil {
		return now, nodes
	}
	defer s.putBack()
	if s.mayPreempt(j, d.partition) {
		f.preemptable = s.preemptable(j, d.partition)
		for _, victim := range f.preemptable {
			victim.takenAway = true
			s.takeAway(d, victim)
		}
		if nodes := s.chooseInForecast(j, d); nodes != nil {
			return now, nodes
		}
	}
	when, nodes = s.takeAwayUntilRoom(j, d, horizon)
	if when > now {
		return when, nodes
	}
	if !s.linear { // the last of those jobs is past its limit
		when += s.overTime + seconds(s.options.KillWait)
	}
	return max(when, now+1), nodes
}

// beginForecast keeps the nodes that are in both sets, with the room that they have now.
func (s *Scheduler) beginForecast(d *need, given, suitable bitset.Set) {
	f := &s.backfill.forecaster
	fitting, _ := s.fittingNow(d)
	f.kept.SetAnd(given, suitable)
	f.count = f.fitting.SetAnd(f.kept, fitting)
}

// putBack ends a forecast.
func (s *Scheduler) putBack() {
	f := &s.backfill.forecaster
	for _, p := range f.takenAway {
		s.nodes[p.node].take(p, 1)
	}
	for _, was := range f.wereFree {
		was.node.free = was.free
	}
	for _, j := range f.preemptable {
		j.takenAway = false
	}
	clear(f.emptied)
	f.takenAway, f.wereFree, f.preemptable = f.takenAway[:0], f.wereFree[:0], nil
}

func (s *Scheduler) chooseInForecast(j *job, d *need) bitset.Set {
	f := &s.backfill.forecaster
	if f.count < j.nodes && !s.offsetsWeights(d) {
		return nil
	}
	if s.leastLoaded(d) || s.offsetsWeights(d) { // other choices read only offers, which heed the set
		for i := range f.emptied.All() {
			n := &s.nodes[i]
			f.wereFree = append(f.wereFree, nodeRoom{n, n.free})
			n.free = n.all
		}
		clear(f.emptied)
	}
	return s.choose(j, d, f.kept, f.fitting)
}

func (s *Scheduler) takeAwayUntilRoom(j *job, d *need, horizon int64) (when int64, nodes bitset.Set) {
	if s.ignoresRoom(j, d) {
		return s.emptyUntilRoom(j, d, horizon)
	}
	f, inBatches := &s.backfill.forecaster, s.quirks.endsInBatches && !s.linear
	var batchFrom, batchLength int64
	untried := false
	for i := range s.byEnd {
		r := &s.byEnd[i]
		if r.planned > horizon && (!untried || f.count < j.nodes) {
			return 0, nil
		}
		if r.onlyNode >= 0 && !f.kept.Has(r.onlyNode) || r.job.takenAway {
			continue
		}
		relevant := s.takeAway(d, r.job)
		if !relevant {
			continue
		}
		if r.planned > horizon {
			return 0, nil
		}
		when, untried = r.planned, true
		if batchLength == 0 {
			batchFrom, batchLength = when-when%firstBatch+firstBatch, firstBatch
		}
		if inBatches && i+1 < len(s.byEnd) {
			following := s.byEnd[i+1].planned
			if following <= batchFrom+batchLength {
				continue
			}
			for following > batchFrom+batchLength {
				batchLength *= 2
			}
		}
		untried = false
		if nodes := s.chooseInForecast(j, d); nodes != nil {
			return when, nodes
		}
	}
	if untried {
		return when, s.chooseInForecast(j, d)
	}
	return 0, nil
}

// takeAway frees a running job's part of the kept nodes, and reports whether it has any. Nodes that it has to itself
// are freed a word at a time.
func (s *Scheduler) takeAway(d *need, j *job) (relevant bool) {
	f, next := &s.backfill.forecaster, 0
	for _, w := range j.nodeSet {
		first := next // of the word's parts
		next += bits.OnesCount64(w.Bits)
		kept := w.Bits & f.kept[w.Index]
		if kept == 0 {
			continue
		}
		shared := kept & s.shared[w.Index]
		if s.uncached {
			shared = kept
		}
		relevant = true
		f.emptied[w.Index] |= kept &^ shared
		gained := kept &^ shared & d.able[w.Index] &^ f.fitting[w.Index]
		f.fitting[w.Index] |= gained
		f.count += bits.OnesCount64(gained)
		for ; shared != 0; shared &= shared - 1 {
			below := shared&-shared - 1
			s.takeAwayPart(d, &j.parts[first+bits.OnesCount64(w.Bits&below)])
		}
	}
	return relevant
}

func (s *Scheduler) takeAwayPart(d *need, p *part) {
	f := &s.backfill.forecaster
	s.nodes[p.node].take(p, -1)
	f.takenAway = append(f.takenAway, p)
	if !f.fitting.Has(p.node) && s.fits(d, p.node) {
		f.fitting.Add(p.node)
		f.count++
	}
}
