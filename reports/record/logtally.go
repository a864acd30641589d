package record

import (
	"iter"
	"math"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// A logTally measures how far a run is from the log that it replays.
type logTally struct {
	differences []string // see [Log]
	samples     spillList[logSample]
	lastEnd     cluster.Time // in the log
	undone      int          // logged jobs that did not finish in the run
	notBatch    bool         // some logged job has several stages
}

// A logSample is a job that finished in the run, and of which the log tells something.
type logSample struct {
	submit, wait, turnaround     cluster.Time
	loggedWait, loggedTurnaround workload.Span
}

func (l *logTally) add(j *sim.JobRecord, stats *jobstats.Job) {
	if j.Logged.Wait == 0 && j.Logged.Turnaround == 0 {
		return
	}
	l.notBatch = l.notBatch || len(j.Stages) > 1
	if j.State != sim.JobFinished {
		l.undone++
		return
	}
	if end := after(j.Submit, j.Logged.Turnaround); end != cluster.Never {
		l.lastEnd = max(l.lastEnd, end)
	}
	wait := stats.Wait()
	if j.Executors != nil { // its logged start is that of its driver, which may work long before the first task
		wait = min(j.Start, j.End) - j.Submit
	}
	l.samples.add(logSample{j.Submit, wait, j.End - j.Submit, j.Logged.Wait, j.Logged.Turnaround})
}

// A pairing sums up one time of the jobs for which the log has it.
type pairing struct{ logged, simulated jobstats.Moments }

func (p *pairing) add(logged workload.Span, simulated cluster.Time) {
	if t, known := logged.Get(); known {
		p.logged.Add(float64(t))
		p.simulated.Add(float64(simulated))
	}
}

func (p *pairing) describe(m reports.Metrics, name string) {
	m["log."+name+".mean"] = p.logged.Mean() / msPerSecond
	m["log.simulated_"+name+".mean"] = p.simulated.Mean() / msPerSecond
	m["log."+name+".max"] = p.logged.Max() / msPerSecond
}

// measure returns the figures log.* and their notes.
func (l *logTally) measure(submitted span) (m reports.Metrics, notes []string) {
	chunks := chunksWhere(func(s *logSample) bool { return submitted.contains(s.submit) }, &l.samples)
	var waits, turnarounds pairing
	jobs := 0
	for chunk := range chunks {
		jobs += len(chunk)
		for i := range chunk {
			waits.add(chunk[i].loggedWait, chunk[i].wait)
			turnarounds.add(chunk[i].loggedTurnaround, chunk[i].turnaround)
		}
	}
	m = reports.Metrics{"log.jobs": float64(jobs), "log.last_end_s": l.lastEnd.Seconds()}
	waits.describe(m, "wait_s")
	turnarounds.describe(m, "turnaround_s")
	turnaroundErrors(chunks).Measure(m, "log.turnaround_error", 1)
	m["log.wait_rank_correlation"] = waitCorrelation(chunks, &waits)
	return m, l.notes(m)
}

func waitCorrelation(chunks iter.Seq[[]logSample], waits *pairing) float64 {
	if waits.logged.Count == 0 {
		return math.NaN()
	}
	return rankCorrelation(waits.logged.Max(), waits.simulated.Max(), func(see func(logged, simulated cluster.Time)) {
		for chunk := range chunks {
			for i := range chunk {
				if logged, known := chunk[i].loggedWait.Get(); known {
					see(logged, chunk[i].wait)
				}
			}
		}
	})
}

// turnaroundErrors leaves out the jobs that took no time in the log, whose relative error has no value.
func turnaroundErrors(chunks iter.Seq[[]logSample]) *jobstats.Percentiles {
	var errors []float64
	scan := func(see func(metric int, values []float64)) {
		for chunk := range chunks {
			errors = errors[:0]
			for i := range chunk {
				if logged, _ := chunk[i].loggedTurnaround.Get(); logged > 0 {
					errors = append(errors, math.Abs(float64(chunk[i].turnaround-logged))/float64(logged))
				}
			}
			see(0, errors)
		}
	}
	var sum jobstats.Moments
	scan(func(_ int, values []float64) { sum.Add(values...) })
	return &jobstats.FindPercentiles([]jobstats.Moments{sum}, scan)[0]
}

// notes say what is known of the gap between the run and the log.
func (l *logTally) notes(m reports.Metrics) (notes []string) {
	const closeShare, closeSeconds, closeCorrelation = 0.15, 1, 0.8
	if l.differences != nil {
		notes = append(notes, "The run is not the logged system: it has "+strings.Join(l.differences, ", and ")+".")
	}
	if l.undone > 0 {
		notes = append(notes, "The run did not finish "+human.Counted(l.undone, "job")+" that the log has, "+
			"so the others may have met less load than they really did.")
	}
	logged := m["log.wait_s.mean"]
	gap := math.Abs(m["log.simulated_wait_s.mean"] - logged)
	far := gap > closeShare*logged || m["log.wait_rank_correlation"] < closeCorrelation
	if far && gap > closeSeconds && !l.notBatch && notes == nil {
		notes = append(notes, "A batch log does not record the site's own priorities, limits, holds, reservations "+
			"and downtime, which are the likely cause of the gap in the waits.",
			"--scheduler logged starts each job when the log says.")
	}
	return notes
}
