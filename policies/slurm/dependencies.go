package slurm

// An outcome is how the jobs with one id have ended so far: a job, or the tasks of an array.
type outcome struct {
	id    string
	open  int // that have not ended
	badly bool
	array array // if it is one
}

// A dependency is a condition on a job that had not ended well when the dependent one was submitted.
type dependency struct {
	on       *outcome
	needWell bool
}

// enterOutcomes lets later jobs depend on an accepted one. The task 12_3 is also a part of the array 12.
func (s *Scheduler) enterOutcomes(j *job) {
	id := j.Sim.ID()
	delete(s.outcomes, id) // a log has a row for each run of a job, and the last one counts
	ids := []string{id}
	if array := arrayOf(id); array != "" {
		ids = append(ids, array)
	}
	for _, id := range ids {
		o := s.outcomes[id]
		if o == nil {
			o = &outcome{id: id}
			s.outcomes[id] = o
		}
		o.open++
		j.outcomes = append(j.outcomes, o)
	}
	if len(ids) > 1 {
		j.array = &j.outcomes[1].array
		j.array.throttle = j.flags.throttle
	}
}

// releaseDependents follows the end of a job, once it has left its nodes.
func (s *Scheduler) releaseDependents(j *job) {
	for _, o := range j.outcomes {
		o.open--
		o.badly = o.badly || j.failed
		if o.open == 0 && !o.badly && s.outcomes[o.id] == o {
			delete(s.outcomes, o.id)
		}
	}
}

// findDependencies drops the conditions on jobs that the controller does not know.
func (s *Scheduler) findDependencies(j *job) {
	for _, c := range j.flags.after {
		if o := s.outcomes[c.id]; o != nil {
			j.dependencies = append(j.dependencies, dependency{o, c.needWell})
		}
	}
	j.Eligible = max(j.Submit, j.Begin)
	if j.dependencies != nil {
		j.Eligible = never
	}
}

// testEligible reports whether a job's dependencies are met and its begin time has come. If not, that is its reason.
func (s *Scheduler) testEligible(j *job) bool {
	open := false
	for _, d := range j.dependencies {
		if d.needWell && d.on.badly && d.on.open == 0 {
			s.setReason(j, &neverSatisfied)
			return false
		}
		open = open || d.on.open > 0
	}
	switch {
	case open:
		s.setReason(j, &dependent)
		return false
	case j.Begin > s.now:
		j.Eligible = j.Begin
		s.setReason(j, &beforeBegin)
		return false
	case j.reason == &dependent || j.reason == &beforeBegin:
		s.setReason(j, nil)
	}
	j.dependencies, j.Eligible = nil, min(j.Eligible, s.now)
	return true
}

// findOthersEligible follows the acceptance of a job. Slurm then looks for an eligible job that should go before it, and
// on the way finds out whose dependencies are met, so that they begin to age.
func (s *Scheduler) findOthersEligible(j *job) {
	if s.options.Defer || !s.options.Priority.Multifactor() || j.dependencies != nil || j.Begin > s.now {
		return
	}
	last := -1 // the number of the last job that a test could change
	for _, other := range s.watched {
		if other.reason == &dependent || other.reason == &beforeBegin {
			last = other.Number
		}
	}
	for _, other := range s.jobs {
		if other.Number > last {
			return
		}
		skipped := other.phase != pending || other.left || other.reason != nil && other.reason.Plain
		if skipped {
			continue
		}
		eligible := s.testEligible(other)
		if eligible && s.firstPriority(other) > j.Priorities[0] {
			return
		}
	}
}
