// Package traces reads the field's job traces as they are published, for programs that want the jobs themselves. To run a
// trace, give it to planstep.Load instead.
package traces

import (
	"context"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/trace"
	"github.com/planstep/planstep/workload"
)

// Options say how to read a trace. Each format's own settings have their defaults.
type Options struct {
	Format string // a name from `simulate list`; empty recognizes it from the content
	Strict bool   // a row that would be skipped or repaired is an error
}

// A Trace is a workload that was read from files. A large one is kept in a temporary file.
type Trace struct {
	Format                  string
	Rows, Skipped, Repaired int
	Cluster                 *cluster.Spec // as the trace states it; nil if it does not
	Offset                  cluster.Time  // what was subtracted from the times in the files

	loaded *trace.Trace
}

// Load reads the files as the parts of one trace. The path "-" is standard input. Close the trace when done.
func Load(ctx context.Context, paths []string, options Options) (*Trace, error) {
	all := trace.DefaultOptions()
	all.Format, all.Strict = options.Format, options.Strict
	t, err := trace.Load(ctx, paths, all)
	if err != nil {
		return nil, err
	}
	return &Trace{t.Report.Format, t.Report.Rows, t.Report.Skipped.Rows, t.Report.Repaired.Rows, t.Cluster, t.Offset, t}, nil
}

// Source returns the jobs from the first. Several sources may be in use at once, on different goroutines.
func (t *Trace) Source() workload.Source { return t.loaded.Source() }

// Close drops the trace's temporary file, if it has one. Its sources must not be used afterwards.
func (t *Trace) Close() { t.loaded.Close() }
