package scenario

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/recorder"
	"github.com/planstep/planstep/internal/report"
	"github.com/planstep/planstep/internal/version"
	"github.com/planstep/planstep/reports"
)

// ResultKeys are the top-level keys of a scenario that concern its results and not the run.
type ResultKeys struct {
	Results  recorder.Options `doc:"what is measured and written"`
	Variants *conf.Node       `doc:"for simulate compare: by name, the settings that make each variant, as in {easy: {scheduler: easy}}"`
}

// A Recording says how to run a scenario into a result folder.
type Recording struct {
	Dir      string
	Force    bool
	Charts   bool
	Command  string                                // for the summary
	Progress func(now cluster.Time, jobsEnded int) // may be nil
}

// Record runs the scenario into a result folder. The summary's warnings start with the scenario's own.
func (s *Scenario) Record(ctx context.Context, how Recording) (*reports.Summary, error) {
	if how.Force {
		if err := folder.Spare(how.Dir, s.InputFiles()); err != nil {
			return nil, err
		}
	}
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	cfg.Progress = how.Progress
	resolved := s.variant()
	out := recorder.Output{Dir: how.Dir, Force: how.Force, Options: s.Doc.Results, Scenario: resolved.YAML()}
	if how.Charts {
		out.Decorate = func(dir string) error { return report.Run(ctx, dir) }
	}
	out.Describe = func(summary *reports.Summary) error {
		summary.Version, summary.Command = version.String(), how.Command
		summary.Warnings = slices.Concat(s.Warnings, summary.Warnings)
		s.describeSettings(summary.Settings, resolved)
		s.describeWorkload(summary)
		return s.describeFiles(summary)
	}
	summary, err := recorder.Record(ctx, cfg, out)
	return summary, s.Locate(err)
}

// Text returns a result's scenario.yaml, which reruns this one variant.
func (s *Scenario) Text() []byte { return s.variant().YAML() }

func (s *Scenario) variant() *conf.Node {
	resolved := s.Resolved()
	resolved.Delete("variants")
	return resolved
}

// Settings returns the inputs as one tree, which need not be a whole scenario.
func Settings(in Inputs) (*conf.Node, error) {
	s := &Scenario{Inputs: in}
	if err := s.merge(); err != nil {
		return nil, err
	}
	return s.Tree, nil
}

// Fingerprint returns a text that changes with the scenario file and Hadoop's files.
func (s *Scenario) Fingerprint() (string, error) {
	var summary reports.Summary
	err := s.describeFiles(&summary)
	return fmt.Sprint(summary.Inputs), err
}

// WorkloadHashes returns the hashes of the traces and machine lists, which Text only names.
func (s *Scenario) WorkloadHashes() (hashes []string) {
	for _, report := range s.Reports() {
		for _, file := range report.Inputs {
			hashes = append(hashes, file.SHA256)
		}
	}
	return hashes
}

func (s *Scenario) describeSettings(settings []reports.Setting, resolved *conf.Node) {
	const longest = 120 // a list of a thousand node groups explains nothing
	for i := range settings {
		setting := &settings[i]
		setting.Hadoop = s.HadoopName(setting.Key)
		if node := resolved.Find(setting.Key); node != nil && setting.Value == "" {
			if setting.Value = strings.Join(strings.Fields(cmp.Or(node.Name(), node.String())), " "); len(setting.Value) > longest {
				setting.Value = strings.ToValidUTF8(setting.Value[:longest], "") + "..."
			}
		}
	}
}

// describeFiles puts the scenario file and Hadoop's files ahead of the summary's other inputs.
func (s *Scenario) describeFiles(summary *reports.Summary) error {
	var inputs []reports.Input
	for _, path := range append([]string{s.Inputs.File}, s.HadoopFiles...) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue // none was given, or it was a pipe
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		inputs = append(inputs, reports.Input{Path: path, SHA256: hex.EncodeToString(sum[:])})
	}
	summary.Inputs = append(inputs, summary.Inputs...)
	return nil
}

// describeWorkload fills in the cluster's origin, the counts of the trace, and the files that the workload and the cluster came from.
func (s *Scenario) describeWorkload(summary *reports.Summary) {
	summary.Cluster = s.ClusterOrigin()
	trace := &summary.Trace
	trace.SkippedByReason, trace.RepairedByReason = map[string]int{}, map[string]int{}
	for _, report := range s.Reports() {
		for _, file := range report.Inputs {
			summary.Inputs = append(summary.Inputs, reports.Input(file))
		}
	}
	if s.Trace() == nil {
		return
	}
	report := s.Trace().Report
	trace.Rows, trace.Skipped, trace.Repaired = report.Rows, report.Skipped.Rows, report.Repaired.Rows
	for _, reason := range report.Skipped.Reasons {
		trace.SkippedByReason[reason.Text] = reason.Rows
	}
	for _, reason := range report.Repaired.Reasons {
		trace.RepairedByReason[reason.Text] = reason.Rows
	}
}
