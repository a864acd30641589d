package traces

import (
	"context"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/traces/spool"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/survey"
)

// DefaultSettings returns the options of a scenario that states none.
func DefaultSettings() Settings { return conf.Defaults[Settings]() }

// A Trace is a workload that was read from files.
type Trace struct {
	Format                  string
	Rows, Skipped, Repaired int // as counted in Report, which has the reasons
	Report                  Report
	Survey                  survey.Survey
	Cluster                 *cluster.Spec // as the trace states it; nil if it does not
	Offset                  cluster.Time  // what was subtracted from the times in the files

	// NodesInferred says that Cluster is the nodes on which the jobs ran. Their labels keep the jobs to their
	// partitions' nodes, and so fit no other cluster: see [Trace.WithoutNodes].
	NodesInferred bool

	// PoolNodes is how many nodes the machine had, if Cluster is one pool of its processors and the trace tells; or 0.
	PoolNodes int

	jobs       *spool.Jobs
	unlabelled bool
}

// Options are the settings that every format has.
type Options struct {
	Format string // a name from `simulate list`; empty recognizes it from the content
	Strict bool   // a row that would be skipped or repaired is an error
}

// Load reads the files as the parts of one trace, with each format's own settings at their defaults. The path "-" is
// standard input. Close the trace when done.
func Load(ctx context.Context, paths []string, options Options) (*Trace, error) {
	settings := DefaultSettings()
	settings.Format, settings.Strict = options.Format, options.Strict
	return LoadWith(ctx, paths, settings)
}

// LoadWith is [Load] with all the settings of a scenario's workload.
func LoadWith(ctx context.Context, paths []string, options Settings) (*Trace, error) {
	r, err := Read(ctx, paths, options, false)
	if err != nil {
		return nil, err
	}
	t := &Trace{Report: r.Report, Survey: r.Survey, Cluster: r.Cluster, Offset: r.Offset, jobs: &r.Jobs}
	t.NodesInferred, t.PoolNodes = r.NodesInferred, r.PoolNodes
	t.Format = r.Format
	t.Rows, t.Skipped, t.Repaired = r.Rows, r.Skipped.Rows, r.Repaired.Rows
	t.Survey.First, t.Survey.Last = t.Survey.First-t.Offset, t.Survey.Last-t.Offset
	return t, nil
}

// Source returns the jobs from the first. Several sources may be in use at once, on different goroutines.
func (t *Trace) Source() workload.Source {
	jobs := t.jobs.Source()
	return workload.SourceFunc(func() (*workload.Job, error) {
		job, err := jobs.Next()
		if err == nil && t.Offset != 0 {
			job.Move(job.Submit - t.Offset)
		}
		if err == nil && t.unlabelled {
			job.Stages[0].Label = "" // such a job has one stage, which is the source's own
		}
		return job, err
	})
}

// WithoutNodes returns the trace without a cluster that was inferred, and without the labels that go with that. The
// two share their jobs, so close only one.
func (t *Trace) WithoutNodes() *Trace {
	bare := *t
	if t.NodesInferred {
		bare.Cluster, bare.Survey.Labels = nil, nil
		bare.NodesInferred = false
		bare.unlabelled = true
	}
	return &bare
}

// Close drops the trace's temporary file, if it has one. Its sources must not be used afterwards.
func (t *Trace) Close() { t.jobs.Close() }
