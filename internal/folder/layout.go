package folder

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// The files of a result, beside the tables of a run.
const (
	SummaryFile    = "summary.json"    // marks the result of a run
	ExperimentFile = "experiment.json" // marks that of an experiment
	ComparisonFile = "comparison.json" // the figures of an experiment whose runs have been merged
	RunsFile       = "runs.arrow"      // its runs
	ScenarioFile   = "scenario.yaml"
	PageFile       = "report.html"
	ChartsFolder   = "charts"
)

// Program is the value of the key "program" in the files that mark a result.
const Program = "planstep"

// IsResult reports whether a run or an experiment wrote the folder.
func IsResult(dir string) bool {
	return slices.ContainsFunc([]string{SummaryFile, ExperimentFile}, func(name string) bool {
		var mark struct {
			Program string `json:"program"`
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		return err == nil && json.Unmarshal(text, &mark) == nil && mark.Program == Program
	})
}
