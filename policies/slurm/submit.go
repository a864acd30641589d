package slurm

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/internal/human"
)

// submit accepts a job, or has the engine reject it.
func (s *Scheduler) submit(j *job) {
	if j.left {
		j.phase = ended
		return
	}
	if refusal := s.examine(j); refusal != "" {
		j.phase, j.left = ended, true
		s.engine.Reject(j.Sim, refusal)
		return
	}
	if j.Limit == 0 && j.prediction == never && len(s.options.Partitions) == 0 && s.options.Backfill {
		s.engine.Warn("job %q has no time limit, so backfill takes it to run for a year; give estimates, "+
			"or set workload.estimates to perfect", j.Sim.ID())
	}
	if j.Begin > 0 && j.Begin-s.now <= endlessLimit { // a date that is further off stands for a hold
		s.engine.ExpectWork(s.engineTime(j.Begin))
	}
	s.enterOutcomes(j)
	delete(s.newTasks, arrayOf(j.Sim.ID()))
	s.jobs = append(s.jobs, j)
	s.listForTicks(j)
	s.makePending(j)
	s.findOthersEligible(j)
}

// makePending follows the acceptance of a job, and its requeueing.
func (s *Scheduler) makePending(j *job) {
	j.phase, j.accrues, j.seen = pending, false, false
	j.array.countPending(1)
	s.accounting.submitted(j, s.now)
	s.watch(j)
	s.show(j)
	s.wanted = true
}

// examine makes Slurm's tests of a new job, and returns why it is rejected.
func (s *Scheduler) examine(j *job) (refusal string) {
	if refusal := s.accounting.identify(j); refusal != "" {
		return refusal
	}
	if refusal := s.enforcePartitionLimits(j); refusal != "" {
		return refusal
	}
	hasLimit := j.Limit != 0
	if !hasLimit {
		j.Limit = j.places[0].DefaultTime
	}
	s.findNeeds(j)
	j.Asked = s.askedAmounts(j, &j.places[0])
	j.Expected = j.Asked
	refusal = s.accounting.admit(j, s.submittedWith(j))
	if refusal == "" && !hasLimit { // it may have been given one
		refusal = s.enforcePartitionLimits(j)
	}
	if refusal != "" {
		return refusal
	}
	s.warnOfJob(j)
	j.sortPartitions()
	s.findDependencies(j)
	s.change()
	s.testEligible(j)
	first := j.places[0].partition
	if len(j.places) == 1 && first.brokenBy(j) != nil {
		s.setReason(j, &first.reasons.config)
		return ""
	}
	accepted := !s.testEarly(j, first) || s.couldRun(j) // Slurm looks for no nodes for a job that is over a limit
	if accepted {
		return ""
	}
	return s.describeMisfit(j)
}

// enforcePartitionLimits applies EnforcePartLimits. Queues that stand in for partitions always enforce theirs.
func (s *Scheduler) enforcePartitionLimits(j *job) (refusal string) {
	rule := s.options.EnforcePartLimits
	if len(s.options.Partitions) == 0 && j.places[0].brokenBy(j) != nil {
		return s.describeMisfit(j)
	}
	takesJobs := func(p place) bool { return p.options.State == "up" || p.options.State == "down" }
	if p := j.places[0]; !slices.ContainsFunc(j.places, takesJobs) {
		return fmt.Sprintf("%s is %s, so the partition takes no job", p.key("state"), p.options.State)
	}
	within := func(p place) bool { return p.limitBrokenBy(j) == nil }
	if rule == "no" || rule == "any" && slices.ContainsFunc(j.places, within) {
		return ""
	}
	for _, p := range j.places {
		if broken := p.limitBrokenBy(j); broken != nil {
			return fmt.Sprintf("it is beyond %s (%s), and scheduler.enforce_part_limits is %s", broken.Setting,
				broken.Word, rule)
		}
	}
	return ""
}

// couldRun reports whether a partition of the job has enough nodes that it fits when they are empty.
func (s *Scheduler) couldRun(j *job) (could bool) {
	rule, sets := s.options.EnforcePartLimits, &s.attempts
	for i := range j.places {
		p := j.places[i].partition
		if rule == "any" && p.limitBrokenBy(j) != nil {
			continue
		}
		d := j.places[i].need
		s.lookAt(j, d, p.nodes)
		copy(sets.usable, sets.looked)
		s.removeClosed(d, sets.usable)
		s.probe(j, d, sets.looked, sets.usable)
		s.expectUnderLinear(j, d)
		enough := d.able.Count() >= j.nodes
		if rule != "all" && enough {
			return true
		}
		could = could || bitset.CountBoth(d.able, sets.usable) >= j.nodes || enough && i == len(j.places)-1
	}
	return could
}

func (s *Scheduler) describeMisfit(j *job) string {
	s.findNeeds(j)
	p := j.places[len(j.places)-1]
	each := human.Counted(p.need.cpus, "CPU")
	if j.ask.memory > 0 {
		each += fmt.Sprintf(", %d MiB", j.ask.memory)
	}
	if j.ask.gpus > 0 {
		each += ", " + human.Counted(j.ask.gpus, "GPU")
	}
	for _, wish := range []string{j.flags.gpuType, j.flags.constraint, j.request.Label()} {
		if wish != "" {
			each += ", " + wish
		}
	}
	return fmt.Sprintf("it needs %d x (%s) on different nodes, but partition %s has %s", j.nodes, each,
		p.Name, human.Counted(p.need.able.Count(), "such node"))
}
