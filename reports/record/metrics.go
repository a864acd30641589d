package record

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// A measurement works out the metrics once the run has ended.
type measurement struct {
	*recorder
	end       cluster.Time
	offeredMS [cluster.MaxTypes]float64 // by the nodes, over the measured time
	usedMS    map[string][cluster.MaxTypes]float64
	below     map[string]shortfalls
}

func (r *recorder) summarize(result *sim.Result) *reports.Summary {
	s := r.newMeasurement(result.End)
	summary := &reports.Summary{
		Resources: r.types.Names(), Stopped: result.Stopped,
		Warnings: slices.Concat(result.Warnings, r.jobs.outcomes.Lines("")),
		Settings: r.jobs.sortedSettings(), Programs: r.jobs.programs, Queues: map[string]reports.Metrics{},
		FinishedDigests: map[string]reports.Digest{},
	}
	var logFigures reports.Metrics
	var measuring sync.WaitGroup
	if r.log != nil {
		measuring.Go(func() { logFigures, summary.LogNotes = r.log.measure(s.measured) })
	}
	var slowdowns jobstats.Moments
	for _, q := range r.jobs.queues {
		m := s.measure([]*queueTally{q})
		summary.Queues[q.name] = m
		summary.FinishedDigests[q.name] = q.jobs.Digest
		if m["measured.jobs"] > 0 {
			slowdowns.Add(m["bounded_slowdown.mean"])
		}
	}
	if len(r.jobs.queues) == 1 {
		summary.Metrics = maps.Clone(summary.Queues[r.jobs.queues[0].name])
	} else {
		summary.Metrics = s.measure(r.jobs.queues)
	}
	summary.Metrics["fairness.queues"] = slowdowns.Jain()
	s.measureCluster(summary.Metrics)
	s.measurePlans(summary)
	r.packing.measure(summary.Metrics)
	measuring.Wait()
	maps.Copy(summary.Metrics, logFigures)
	addFigures(summary, result.Figures)
	if summary.Metrics["measured.jobs"] == 0 && summary.Metrics["jobs.finished"] > 0 {
		summary.Warnings = append(summary.Warnings,
			"results.warmup and results.cooldown leave no finished job to measure; shorten them")
	}
	return summary
}

func (r *recorder) newMeasurement(end cluster.Time) *measurement {
	all := sumCounts(r.jobs.queues)
	s := &measurement{
		recorder: r, end: end,
		usedMS: map[string][cluster.MaxTypes]float64{}, below: map[string]shortfalls{},
	}
	within := span{s.measured.from, min(all.lastEnd, end)}
	if r.options.CoolDown > 0 {
		within.to = min(within.to, s.measured.to)
	}
	s.offeredMS = r.nodes.offeredMS(within)
	for key, used := range r.usage.usedMS(within) {
		if q := r.usage.queues[key]; q.Queue != "" {
			s.usedMS[q.Queue], s.below[q.Queue] = used, q.below
			r.jobs.queue(q.Queue) // a queue without jobs is listed too
		}
	}
	return s
}

func sumCounts(queues []*queueTally) counts {
	sum := noCounts()
	for _, q := range queues {
		sum.add(&q.counts)
	}
	return sum
}

// measure returns the metrics that one queue has as well as the whole run.
func (s *measurement) measure(queues []*queueTally) reports.Metrics {
	m := reports.Metrics{"reservations.submitted": 0, "reservations.accepted": 0, "reservations.deadlines_met": 0}
	c := sumCounts(queues)
	c.jobs.Measure(m)
	m[reports.ToldTrueDuration] = float64(c.estimates.toldTrueDuration())
	c.estimates.predictions.measure(m)
	if s.has.dependencies {
		m["dependency.jobs"] = float64(c.dependents)
		m["dependency.wait_s.mean"] = jobstats.Ratio(c.dependencyMS/msPerSecond, float64(c.dependents))
	}
	if s.has.executors {
		c.executors.measure(m, s.types)
	}
	m["containers"] = float64(c.containers)
	m["preemption.containers"] = float64(c.preempted)
	m["makespan_s"] = math.NaN()
	if c.lastEnd >= 0 {
		m["makespan_s"] = (min(c.lastEnd, s.end) - c.firstSubmit).Seconds()
	}
	for i, name := range localityNames {
		m["locality."+name] = jobstats.Ratio(c.locality[i],
			c.locality[sim.NodeLocal]+c.locality[sim.RackLocal]+c.locality[sim.Anywhere])
	}
	for i, t := range s.types {
		used, unit := 0.0, msPerSecond*float64(t.Scale())
		for _, q := range queues {
			used += s.usedMS[q.name][i]
		}
		m["utilization."+t.Name] = jobstats.Ratio(used, s.offeredMS[i])
		m["preemption.lost_"+t.Column()+"_s"] = c.preemptedMS[i] / unit
		m["failures.lost_"+t.Column()+"_s"] = c.lostMS[i] / unit
	}
	m["fairness.jobs"] = jobstats.Measure(m, s.measuredJobs(queues)).Jain()
	m["measured.left_out"] = m["jobs.total"] - m["measured.jobs"]
	s.measureWaits(m, queues)
	return m
}

// measuredJobs yields the samples of some queues' measured jobs, a chunk at a time.
func (s *measurement) measuredJobs(queues []*queueTally) iter.Seq[[]jobstats.Sample] {
	var lists []*spillList[jobstats.Sample]
	for _, q := range queues {
		lists = append(lists, &q.samples)
	}
	return chunksWhere(func(job *jobstats.Sample) bool { return s.measured.contains(job.Submit) }, lists...)
}

func (s *measurement) measureWaits(m reports.Metrics, queues []*queueTally) {
	var below shortfalls
	byCause, total := map[sim.Cause]cluster.Time{}, cluster.Time(0)
	for _, q := range queues {
		below.add(s.below[q.name])
		for cause, waited := range q.waited {
			byCause[cause] += waited
			total += waited
		}
	}
	for cause, waited := range byCause {
		m["pending_by_cause_s."+string(cause)] = float64(waited) / msPerSecond
	}
	m["fragmentation.pending_share"] = jobstats.Ratio(float64(byCause[sim.Fragmentation]), float64(total))
	m["guarantee.below_s"] = below.total.Seconds()
	m["guarantee.spells"] = float64(below.count)
	m["guarantee.regain_s.mean"] = jobstats.Ratio(below.total.Seconds(), float64(below.count))
	m["guarantee.regain_s.max"] = math.NaN()
	if below.count > 0 {
		m["guarantee.regain_s.max"] = below.longest.Seconds()
	}
}

// measureCluster adds the metrics that only the whole run has.
func (s *measurement) measureCluster(m reports.Metrics) {
	byUser := make([]jobstats.Moments, len(s.jobs.users))
	for chunk := range s.measuredJobs(s.jobs.queues) {
		for i := range chunk {
			if job := &chunk[i]; job.Finished {
				byUser[job.User].Add(job.Slowdown)
			}
		}
	}
	var users jobstats.Moments
	for _, user := range byUser {
		if user.Count > 0 {
			users.Add(user.Mean())
		}
	}
	m["fairness.users"] = users.Jain()
	offered := s.nodes.offeredMS(span{sumCounts(s.jobs.queues).firstSubmit, s.end})
	usedWhileArriving, offeredWhileArriving := s.usage.usedWhileArriving(), s.nodes.offeredMS(s.usage.arrivals)
	for i, t := range s.types {
		m["utilization_arriving."+t.Name] = jobstats.Ratio(usedWhileArriving[i], offeredWhileArriving[i])
		m["fragmentation.idle."+t.Name] = jobstats.Ratio(s.usage.idleMS[i], offered[i])
	}
}

// addFigures takes in the policies' figures. One named queues.PATH.NAME belongs to that queue.
func addFigures(s *reports.Summary, figures map[string]float64) {
	for name, value := range figures {
		metrics, key := s.Metrics, name
		if rest, ok := strings.CutPrefix(name, "queues."); ok {
			for i, c := range rest {
				if queue := s.Queues[rest[:i]]; c == '.' && queue != nil {
					metrics, key = queue, rest[i+1:]
				}
			}
		}
		metrics[key] = value
	}
}
