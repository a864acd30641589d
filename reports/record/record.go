// Package record turns a run into a result folder of Arrow tables with a summary.
package record

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/sim"
)

// Options is the `results` section of a scenario.
type Options struct {
	WarmUp     cluster.Time `key:"warmup" doc:"leave this long after the first submit out of the job metrics and the utilization"`
	CoolDown   cluster.Time `key:"cooldown" doc:"leave out of them all that comes later than this long before the last submit"`
	Containers *bool        `doc:"false leaves out containers.arrow and tasks.arrow, which the audit and some charts need"`

	// Packed is the resource type that a packing experiment fills, or nothing.
	Packed string `key:"-"`
}

// An Output says where a result goes and what stands beside its tables.
type Output struct {
	Dir     string
	Options Options
	Log     Log

	// Scenario, if set, returns the text of scenario.yaml. It is called after the run.
	Scenario func() []byte
	// Describe, if set, completes the summary with what only the caller knows: the inputs, their warnings, and the
	// values and Hadoop names of the settings. It is called after the run.
	Describe func(*reports.Summary) error
}

// Record runs a simulation, whose Recorder it supplies, and writes its result. On an error, such as a cancelled context
// or a full disk, the files are unfinished: give it the folder of a [folder.Draft] if a user is to see them.
func Record(ctx context.Context, cfg sim.Config, out Output) (*reports.Summary, error) {
	if err := os.MkdirAll(out.Dir, 0o777); err != nil {
		return nil, err
	}
	summary, err := run(ctx, cfg, &out)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(out.complete(summary), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return summary, nil
}

// Measure is [Record] for a caller that wants only the metrics. It leaves no file.
func Measure(ctx context.Context, cfg sim.Config, options Options) (*reports.Summary, error) {
	return run(ctx, cfg, &Output{Options: options})
}

func run(ctx context.Context, cfg sim.Config, out *Output) (*reports.Summary, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	summary, err := newRecorder(&cfg, out, fail).run(ctx, cfg)
	if err := cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	return summary, nil
}

func (out *Output) complete(summary *reports.Summary) error {
	if out.Describe != nil {
		if err := out.Describe(summary); err != nil {
			return err
		}
	}
	text, err := summary.JSON()
	if err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(out.Dir, folder.SummaryFile), text, 0o666)
	if err != nil || out.Scenario == nil {
		return err
	}
	return os.WriteFile(filepath.Join(out.Dir, folder.ScenarioFile), out.Scenario(), 0o666)
}
