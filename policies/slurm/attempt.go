package slurm

import (
	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/policies/slurm/state"
)

// A result is how an attempt to start a job ends.
type result uint8

const (
	hasStarted  result = iota
	isOverLimit        // of an association or a QOS
	cannotRun          // not on the nodes that it may use now, even if they were empty
	findsNoRoom
)

// attemptSets are the sets that an attempt reuses.
type attemptSets struct {
	looked     bitset.Set // the suitable ones of the given nodes
	usable     bitset.Set // those that are not blocked
	candidates bitset.Set // those that are not closed either
	favoured   bitset.Set
	inPlay     bitset.Set
	blocked    bitset.Set // in the main pass
	first      []int      // see firstAble
}

func (s *Scheduler) newAttemptSets() attemptSets {
	return attemptSets{s.newSet(), s.newSet(), s.newSet(), s.newSet(), s.newSet(), s.newSet(), nil}
}

// attempt tries to start a job on the given nodes of a partition, less the blocked ones.
func (s *Scheduler) attempt(j *job, p *place, given, blocked bitset.Set) result {
	passed := s.testEarly(j, p.partition)
	if !passed {
		return isOverLimit
	}
	d, sets := p.need, &s.attempts
	s.lookAt(j, d, given)
	usable := sets.usable.SetAndNot(sets.looked, blocked)
	copy(sets.candidates, sets.usable)
	s.removeClosed(d, sets.candidates)
	chosen := s.chooseToStart(j, d)
	var victims []*job
	if chosen == nil && s.mayPreempt(j, p.partition) {
		sets.inPlay.SetAndNot(sets.usable, s.clearing)
		chosen, victims = s.chooseVictims(j, d, sets.inPlay)
	}
	nodes := s.chooser.list(chosen)
	if nodes != nil {
		s.expect(j, d, nodes)
	} else {
		s.probe(j, d, sets.looked, sets.usable)
		s.expectUnderLinear(j, d)
	}
	passed = !j.limited || s.testLate(j, p.partition, s.amountsToTest(j, d, nodes), nodes)
	if !passed {
		return isOverLimit
	}
	if len(victims) > 0 {
		for _, victim := range victims {
			s.preempt(victim)
		}
		s.setReason(j, nil)
		return findsNoRoom
	}
	if nodes != nil {
		s.start(j, p.partition, d, nodes)
		return hasStarted
	}
	s.setReason(j, nil)
	switch {
	case bitset.CountBoth(sets.looked, d.able) < j.nodes:
		return cannotRun
	case bitset.CountBoth(sets.usable, d.able) < j.nodes && sets.candidates.Count() == usable:
		s.setReason(j, &p.reasons.unavailable)
		s.change()
		return cannotRun
	}
	return findsNoRoom
}

// lookAt leaves the suitable ones of some nodes in the set looked, and sets their weights for the job. Under a limit on
// nodes, those that count already go before the others of their line.
func (s *Scheduler) lookAt(j *job, d *need, given bitset.Set) {
	sets := &s.attempts
	sets.looked.SetAnd(given, d.suitable)
	s.lookWithQuirks(j, d, sets.looked)
	if sets.looked.Meets(s.raised) {
		for i := range sets.looked.All() {
			s.raised.Remove(i)
			s.rerank(i)
		}
	}
	clear(sets.favoured)
	found := j.limited && j.books.limits.Favoured(&d.partition.Partition, sets.favoured)
	if !found {
		return
	}
	sets.favoured.Keep(sets.looked)
	for _, line := range s.lines {
		if !line.nodes.Meets(sets.favoured) {
			continue
		}
		sets.inPlay.SetAnd(line.nodes, sets.looked)
		sets.inPlay.RemoveAll(sets.favoured)
		for i := range sets.inPlay.All() {
			s.raised.Add(i)
			s.rerank(i)
		}
	}
}

// chooseToStart chooses among the candidates. Under select/linear and select/cons_res they come into play line by
// line; for a job that shares nodes, all the lines of one weight together.
func (s *Scheduler) chooseToStart(j *job, d *need) bitset.Set {
	sets := &s.attempts
	fitting, _ := s.fittingNow(d)
	if !s.byLines {
		return s.choose(j, d, sets.candidates, fitting)
	}
	clear(sets.inPlay)
	for i, line := range s.lines {
		sets.inPlay.AddAll(line.nodes)
		if !d.whole && i+1 < len(s.lines) && s.lines[i+1].Weight == line.Weight {
			continue
		}
		sets.inPlay.Keep(sets.candidates)
		if nodes := s.choose(j, d, sets.inPlay, fitting); nodes != nil {
			return nodes
		}
	}
	return nil
}

// amountsToTest returns what the limits are tested with: what the job would be allocated on its nodes or, without any,
// what it is expected to have. A whole job then counts all the GPUs of its first able nodes.
func (s *Scheduler) amountsToTest(j *job, d *need, nodes []int) state.Amounts {
	amounts := j.Expected
	if nodes != nil {
		return s.amountsOn(j, d, nodes)
	}
	if d.whole && s.types.gpu >= 0 {
		amounts[state.GPU] = 0
		for _, i := range s.firstAble(j, d) {
			amounts[state.GPU] += s.nodes[i].all.gpus
		}
	}
	return amounts
}

// expectUnderLinear follows the test of whether a job could ever run, which under select/linear finds nodes too.
func (s *Scheduler) expectUnderLinear(j *job, d *need) {
	if !s.linear {
		return
	}
	if first := s.firstAble(j, d); len(first) == j.nodes {
		s.expect(j, d, first)
	}
}

// firstAble returns as many as a job needs of the able nodes that were just looked at. They last until the next call.
func (s *Scheduler) firstAble(j *job, d *need) []int {
	sets := &s.attempts
	sets.first = sets.first[:0]
	for i := range d.able.All() {
		if len(sets.first) == j.nodes {
			break
		}
		if sets.looked.Has(i) {
			sets.first = append(sets.first, i)
		}
	}
	return sets.first
}
