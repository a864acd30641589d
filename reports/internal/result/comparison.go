package result

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports"
)

// A Comparison is the result of running variants of a scenario.
type Comparison struct {
	*reports.Comparison
	Dir       string
	Runs      map[string][]reports.Trial // by variant, those that did not fail, in the order of the seeds
	Failed    []reports.Trial
	Resources []string // the names of the types in any variant

	ctx context.Context
}

// IsComparison reports whether a folder holds many runs, and not one.
func IsComparison(dir string) bool { return exists(filepath.Join(dir, folder.ExperimentFile)) }

// OpenComparison reads a comparison's figures and the list of its runs.
func OpenComparison(ctx context.Context, dir string) (*Comparison, error) {
	figures, err := reports.ReadComparison(dir)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Comparison: figures, Dir: dir, Runs: map[string][]reports.Trial{}, ctx: ctx}
	trials, err := reports.ReadTrials(dir)
	if err != nil {
		return nil, err
	}
	for _, trial := range trials {
		if trial.Error != "" {
			c.Failed = append(c.Failed, trial)
		} else {
			c.Runs[trial.Variant] = append(c.Runs[trial.Variant], trial)
		}
	}
	return c, c.readResources()
}

// Alone returns the result of one run as a comparison of one variant, without a name or figures, under one seed.
func Alone(ctx context.Context, dir string) *Comparison {
	figures := &reports.Comparison{Seeds: []int64{0}, Variants: []reports.Variant{{Runs: 1}}}
	return &Comparison{Comparison: figures, Dir: dir, Runs: map[string][]reports.Trial{"": {{}}}, ctx: ctx}
}

// readResources asks the runs, which alone know the types.
func (c *Comparison) readResources() error {
	for _, trial := range c.FirstRuns() {
		summary, err := reports.ReadSummary(c.Path(trial))
		if err != nil {
			return err
		}
		for _, name := range summary.Resources {
			if !slices.Contains(c.Resources, name) {
				c.Resources = append(c.Resources, name)
			}
		}
	}
	return nil
}

// Open opens one of the runs.
func (c *Comparison) Open(trial reports.Trial) (*Run, error) { return Open(c.ctx, c.Path(trial)) }

// Path returns the folder of one of the runs.
func (c *Comparison) Path(trial reports.Trial) string { return filepath.Join(c.Dir, trial.Folder) }

// FirstRuns returns the first run of each variant that has one.
func (c *Comparison) FirstRuns() (trials []reports.Trial) {
	for _, variant := range c.Variants {
		if runs := c.Runs[variant.Name]; len(runs) > 0 {
			trials = append(trials, runs[0])
		}
	}
	return trials
}

// AllRuns opens each run that did not fail, variant by variant.
func (c *Comparison) AllRuns(yield func(*Run, error) bool) {
	for _, variant := range c.Variants {
		for _, trial := range c.Runs[variant.Name] {
			if !yield(c.Open(trial)) {
				return
			}
		}
	}
}
