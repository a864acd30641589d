// Package traces reads the field's job traces as they are published, reshapes workloads and generates new ones.
//
// [Load] reads a trace once, into memory or, if it is large, a temporary file. [Trace.Source] then replays it in order
// of submit time, as often as needed.
package traces

import (
	"context"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/traces/internal/format"
	"github.com/planstep/planstep/traces/internal/spool"
	"github.com/planstep/planstep/traces/internal/survey"
	"github.com/planstep/planstep/workload"
)

type (
	// Options say how to read a trace. Start from [DefaultOptions].
	Options = format.Options
	// A Report names the format and the files with their hashes, and counts the rows read, skipped and repaired.
	Report = format.Report
	// A Tally counts the rows of a [Report] that were skipped, or repaired, by reason.
	Tally = format.Tally
	// A Survey counts a workload's jobs, and lists the queues, profiles, labels and resource types that they name.
	Survey = survey.Survey
)

// DefaultOptions returns the options of a scenario that states none.
func DefaultOptions() Options { return conf.Defaults[Options]() }

// A Trace is a workload that was read from files.
type Trace struct {
	Report  Report
	Survey  Survey
	Cluster *cluster.Spec // as the trace states it; nil if it does not
	Offset  cluster.Time  // what was subtracted from the times in the files

	jobs *spool.Jobs
}

// Load reads the files as the parts of one trace. The path "-" is standard input. Close the trace when done.
func Load(ctx context.Context, paths []string, options Options) (*Trace, error) {
	r, err := format.Read(ctx, paths, options, false)
	if err != nil {
		return nil, err
	}
	t := &Trace{Report: r.Report, Survey: r.Survey, Cluster: r.Cluster, Offset: r.Offset, jobs: &r.Jobs}
	t.Survey.First, t.Survey.Last = t.Survey.First-t.Offset, t.Survey.Last-t.Offset
	return t, nil
}

// Source returns the jobs from the first. Several sources may be in use at once, on different goroutines.
func (t *Trace) Source() workload.Source {
	jobs := t.jobs.Source()
	return workload.SourceFunc(func() (*workload.Job, error) {
		job, err := jobs.Next()
		if err == nil && t.Offset != 0 {
			move(job, job.Submit-t.Offset)
		}
		return job, err
	})
}

// Close drops the trace's temporary file, if it has one. Its sources must not be used afterwards.
func (t *Trace) Close() { t.jobs.Close() }

// move gives a job another submit time. Its deadline and its reservation's window keep their distance from that.
func move(job *workload.Job, submit cluster.Time) {
	by := submit - job.Submit
	shift := func(t *cluster.Time) {
		if *t != 0 { // 0 is unset
			*t = max(*t+by, 1)
		}
	}
	job.Submit = submit
	shift(&job.Deadline)
	if job.Reservation != nil {
		reservation := *job.Reservation
		shift(&reservation.Arrival)
		shift(&reservation.Deadline)
		reservation.Submit = 0 // a job's reservation is asked for when the job arrives
		job.Reservation = &reservation
	}
}

// A Format describes a kind of file that can be read.
type Format struct {
	Name, Doc string
	Machines  bool // it lists machines, not jobs
}

// Formats lists what can be read.
func Formats() (formats []Format) {
	for _, f := range format.All() {
		formats = append(formats, Format{f.Name, f.Doc, f.Machines})
	}
	return formats
}
