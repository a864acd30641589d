package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/reports/outcome"
	"github.com/planstep/planstep/sim"
)

// A jobTally keeps, while the run goes on, what the summary needs to know of its jobs and containers.
type jobTally struct {
	types cluster.Types
	spill *spillFile

	queues   []*queueTally // in order of appearance
	byName   map[string]*queueTally
	latest   *queueTally
	programs []reports.Program
	outcomes outcome.Tally
	users    map[string]int32

	settings     map[reports.Setting]bool // that waits were booked to
	latestReason *sim.Reason              // whose setting is among those

	// locality counts, for live jobs with preferences, the containers that ended at each distance.
	locality map[int]*[len(localityNames)]int
}

type queueTally struct {
	name string
	counts
	samples spillList[jobstats.Sample] // of the jobs that finished or had a deadline
	waited  map[sim.Cause]cluster.Time
}

// counts are the figures of a set of jobs that add up.
type counts struct {
	jobs                  jobstats.Counts
	containers, preempted int
	dependents            int
	dependencyMS          float64
	estimates             estimateCounts
	locality              [len(localityNames)]int
	executors             executorTimes
	preemptedMS, lostMS   [cluster.MaxTypes]float64

	firstSubmit cluster.Time
	lastEnd     cluster.Time // of the jobs that started; -1 if none did, and Never if one is unfinished
}

func noCounts() counts { return counts{firstSubmit: cluster.Never, lastEnd: -1} }

func (c *counts) add(other *counts) {
	c.jobs.Merge(&other.jobs)
	for i, n := range other.locality {
		c.locality[i] += n
	}
	for t := range c.lostMS {
		c.preemptedMS[t] += other.preemptedMS[t]
		c.lostMS[t] += other.lostMS[t]
	}
	c.executors.add(&other.executors)
	c.dependents += other.dependents
	c.dependencyMS += other.dependencyMS
	c.estimates.add(other.estimates)
	c.containers += other.containers
	c.preempted += other.preempted
	c.firstSubmit = min(c.firstSubmit, other.firstSubmit)
	c.lastEnd = max(c.lastEnd, other.lastEnd)
}

func newJobTally(types cluster.Types, spill *spillFile) *jobTally {
	return &jobTally{
		types: types, spill: spill, byName: map[string]*queueTally{}, users: map[string]int32{},
		settings: map[reports.Setting]bool{}, locality: map[int]*[len(localityNames)]int{},
	}
}

func (t *jobTally) queue(name string) *queueTally {
	if t.latest != nil && t.latest.name == name {
		return t.latest
	}
	q := t.byName[name]
	if q == nil {
		q = &queueTally{name: name, counts: noCounts(), waited: map[sim.Cause]cluster.Time{}}
		q.samples.file = t.spill
		t.byName[name] = q
		t.queues = append(t.queues, q)
	}
	t.latest = q
	return q
}

func (t *jobTally) addContainers(c *sim.ContainerRecord) {
	if !c.Prefers || c.Outcome == sim.Suspended || c.Outcome == sim.Resumed {
		return
	}
	placed := t.locality[c.Job]
	if placed == nil {
		placed = new([len(localityNames)]int)
		t.locality[c.Job] = placed
	}
	placed[c.Locality] += c.Count
}

func (t *jobTally) add(j *sim.JobRecord, stats *jobstats.Job) {
	q := t.queue(j.Queue)
	q.addJob(j, stats, len(t.types))
	t.outcomes.Add(j.ID, stats.State, j.Reason)
	if placed := t.locality[j.Number]; placed != nil {
		for i, n := range placed {
			q.locality[i] += n
		}
		delete(t.locality, j.Number)
	}
	for _, wait := range j.Waits {
		q.waited[wait.Reason.Cause] += wait.Time
		t.noteSetting(wait.Reason)
	}
	if j.Sizing != nil && len(t.programs) < programsListed {
		t.programs = append(t.programs, programOf(j))
	}
	if stats.Finished() || j.Deadline != cluster.Never {
		sample := stats.Sample()
		sample.User, sample.Reserves = t.userNumber(j.User), j.Reserves
		q.samples.add(sample)
	}
}

func (c *counts) addJob(j *sim.JobRecord, stats *jobstats.Job, types int) {
	c.jobs.Add(stats)
	c.estimates.addJob(j)
	if j.Executors != nil {
		c.executors.add(executorTimesOf(j))
	}
	if j.Dependence != nil {
		c.dependents++
		c.dependencyMS += float64(j.Dependence.Wait)
	}
	c.containers += j.Containers
	c.preempted += j.Preempted
	for t := range types {
		c.preemptedMS[t] += j.PreemptedMS[t]
		c.lostMS[t] += j.LostMS[t]
	}
	c.firstSubmit = min(c.firstSubmit, j.Submit)
	if j.Start != cluster.Never || stats.Finished() {
		c.lastEnd = max(c.lastEnd, j.End)
	}
}

func (t *jobTally) noteSetting(reason *sim.Reason) {
	if reason != t.latestReason && reason.Setting != "" {
		t.settings[reports.Setting{Key: reason.Setting, Value: reason.Value}] = true
		t.latestReason = reason
	}
}

func (t *jobTally) sortedSettings() []reports.Setting {
	return slices.SortedFunc(maps.Keys(t.settings), func(a, b reports.Setting) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
	})
}

func (t *jobTally) userNumber(name string) int32 {
	number, known := t.users[name]
	if !known {
		number = int32(len(t.users))
		t.users[name] = number
	}
	return number
}

// programsListed bounds the summary. The table of jobs has them all.
const programsListed = 100

func programOf(j *sim.JobRecord) reports.Program {
	p := reports.Program{ID: j.ID, Heaps: j.Sizing.Heaps}
	if j.Sizing.Estimated != cluster.Never {
		p.Estimated = new(j.Sizing.Estimated.Seconds())
	}
	if j.State == sim.JobFinished {
		p.Simulated = new((j.End - j.Submit).Seconds())
	}
	return p
}
