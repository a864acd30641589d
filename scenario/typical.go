package scenario

import (
	"context"
	"slices"

	"github.com/planstep/planstep/traces"
	"github.com/planstep/planstep/workload"
)

// loadTypical reads the trace from which placers learn what is typical, if that is not the workload itself.
func (s *Scenario) loadTypical(ctx context.Context) error {
	w := &s.workload
	paths, err := s.findFiles("workload.typical", &s.Doc.Workload.Typical)
	if err != nil || paths == nil {
		return err
	}
	options, settings := s.readOptions()
	options.Untimed = true
	w.typical, err = readOnce(w.files, &w.files.traces, paths, "typical "+settings, func() (*traces.Trace, error) {
		return traces.LoadWith(ctx, paths, options)
	})
	if err == nil && (w.trace == nil || !slices.Equal(w.typical.Report.Inputs, w.trace.Report.Inputs)) {
		s.noteReport(w.typical.Report)
	}
	return err
}

// typicalJobs returns those of workload.typical, or else the workload's own before any fill.
func (s *Scenario) typicalJobs() workload.Source {
	if s.workload.typical != nil {
		return s.workload.typical.Source()
	}
	return s.reshapedJobs()
}
