package scenario

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/version"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/record"
	"github.com/planstep/planstep/traces"
)

// A Recording says how to run a scenario into a result folder.
type Recording struct {
	Dir      string                                // see [record.Record]
	Command  string                                // for the summary
	Progress func(now cluster.Time, jobsEnded int) // may be nil
}

// Record runs the scenario into a result folder. The summary's warnings start with the scenario's own.
func (s *Scenario) Record(ctx context.Context, how Recording) (*reports.Summary, error) {
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	cfg.Progress = how.Progress
	resolved := sync.OnceValue(s.variant)
	text := sync.OnceValue(func() []byte { return resolved().YAML() })
	go text() // beside the run, since a scenario may list thousands of jobs
	defer text()
	out := record.Output{Dir: how.Dir, Options: s.Doc.Results, Log: s.log(), Scenario: text}
	out.Describe = func(summary *reports.Summary) error {
		summary.Version, summary.Command = version.String(), how.Command
		summary.Warnings = slices.Concat(s.Warnings, summary.Warnings)
		s.describeSettings(summary.Settings, resolved())
		summary.Setup, summary.Cluster = s.setup(&cfg), cmp.Or(s.ChosenCluster(), s.ClusterOrigin())
		summary.Trace = s.describeTrace()
		inputs, err := s.settingsInputs()
		summary.Inputs = append(inputs, s.workloadInputs()...)
		return err
	}
	summary, err := record.Record(ctx, cfg, out)
	return summary, s.Locate(err)
}

// Text returns a result's scenario.yaml, which reruns this one variant.
func (s *Scenario) Text() []byte { return s.variant().YAML() }

func (s *Scenario) variant() *conf.Node {
	resolved := s.Resolved()
	resolved.Delete("variants")
	return resolved
}

func (s *Scenario) describeSettings(settings []reports.Setting, resolved *conf.Node) {
	const longest = 120 // a list of a thousand node groups explains nothing
	for i := range settings {
		setting := &settings[i]
		if s.hadoop != nil {
			setting.Hadoop = s.OriginalName(setting.Key)
		} else {
			setting.Slurm = s.OriginalName(setting.Key)
		}
		if node := resolved.Find(setting.Key); node != nil && setting.Value == "" {
			setting.Value = strings.Join(strings.Fields(cmp.Or(node.Name(), node.String())), " ")
			if len(setting.Value) > longest {
				setting.Value = strings.ToValidUTF8(setting.Value[:longest], "") + "..."
			}
		}
	}
}

func (s *Scenario) describeTrace() reports.Trace {
	var report traces.Report
	if s.Trace() != nil {
		report = s.Trace().Report
	}
	return reports.Trace{
		Format: report.Format, Rows: report.Rows, Skipped: report.Skipped.Rows, Repaired: report.Repaired.Rows,
		SkippedByReason: rowsByReason(report.Skipped), RepairedByReason: rowsByReason(report.Repaired),
	}
}

func rowsByReason(tally traces.Tally) map[string]int {
	rows := map[string]int{}
	for _, reason := range tally.Reasons {
		rows[reason.Text] = reason.Rows
	}
	return rows
}
