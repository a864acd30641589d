package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/version"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/interval"
	"github.com/planstep/planstep/reports/tabulate"
	"github.com/planstep/planstep/scenario"
)

// Compare does the runs that a prepared folder lacks, and writes the comparison. If some runs fail, it returns both the
// comparison of the others and an error.
func (e *Experiment) Compare(ctx context.Context) (*reports.Comparison, error) {
	if err := e.draft.Withdraw(); err != nil {
		return nil, err
	}
	runs := runsOf(e.variants, e.seeds)
	if err := e.execute(ctx, runs, len(runs)); err != nil {
		return nil, err
	}
	if err := e.checkMetrics(); err != nil {
		return nil, fmt.Errorf("%w\nThe runs are kept in %s", err, e.draft.Name)
	}
	comparison, err := e.merge(ctx, runs)
	if err != nil {
		return nil, err
	}
	return comparison, failures(runs)
}

// merge writes the tables of runs, which come seed by seed, and then comparison.json, which shows the folder to be
// finished.
func (e *Experiment) merge(ctx context.Context, runs []run) (*reports.Comparison, error) {
	c, names := e.outline(runs), e.metricNames()
	contrasts := make([]interval.Contrast, len(e.variants)*len(names))
	described := false
	err := writeRuns(e.draft.Dir, c.Varied, names, func(addRow func(*run, []float64)) error {
		return e.eachSeed(ctx, runs, func(runs []run, summaries []*reports.Summary) {
			values := make([][]float64, len(summaries))
			for v, summary := range summaries {
				values[v] = valuesOf(summary, names)
			}
			for v, summary := range summaries {
				addRow(&runs[v], values[v])
				if summary == nil {
					continue
				}
				if described {
					c.Setup = c.Setup.Common(summary.Setup)
				} else {
					c.Setup, described = summary.Setup, true
				}
				e.late.addRun(runs[v].variant.name, summary)
				base := e.variants[v].baseline
				for m, name := range names {
					differentJobs := summaries[base] != nil && coversDifferentJobs(name, summary, summaries[base])
					contrasts[v*len(names)+m].Add(values[v][m], values[base][m], differentJobs)
				}
			}
		})
	})
	if err != nil {
		return nil, err
	}
	for i := range contrasts {
		v := i / len(names)
		c.Variants[v].Metrics[names[i%len(names)]] = contrasts[i].Estimate(v == e.variants[v].baseline)
	}
	c.Notes = append(e.notes(c), sameScenarioNotes(runs[:len(e.variants)])...)
	c.Warnings = e.late.texts(len(e.variants), nil)
	return c, e.saveComparison(c)
}

// outline returns the comparison without its figures.
func (e *Experiment) outline(runs []run) *reports.Comparison {
	c := &reports.Comparison{
		Version: version.String(), Command: e.design.Command,
		Baseline: e.variants[e.baseline].name, Varied: e.variedKeys(), Within: e.design.Within,
	}
	for _, v := range e.variants {
		c.Variants = append(c.Variants, reports.Variant{
			Name: v.name, Settings: v.values(), Runs: len(runs) / len(e.variants),
			Metrics: map[string]reports.Estimate{},
		})
		if len(c.Within) > 0 {
			c.Variants[len(c.Variants)-1].Baseline = e.variants[v.baseline].name
		}
	}
	for i, r := range runs {
		if i%len(e.variants) == 0 {
			c.Seeds = append(c.Seeds, r.seed)
		}
		if r.err != nil {
			c.Variants[i%len(e.variants)].Failed++
		}
	}
	return c
}

// eachSeed shows the runs of one seed after another, with their summaries. It reads only a few seeds ahead.
func (e *Experiment) eachSeed(ctx context.Context, runs []run, see func([]run, []*reports.Summary)) error {
	const ahead = 256
	variants := len(e.variants)
	for chunk := range slices.Chunk(runs, max(1, ahead/variants)*variants) {
		summaries := make([]*reports.Summary, len(chunk))
		err := e.parallel(ctx, len(chunk), func(_ context.Context, i int) (err error) {
			summaries[i], err = e.summaryOf(&chunk[i])
			return err
		})
		if err != nil {
			return err
		}
		for i := 0; i < len(chunk); i += variants {
			see(chunk[i:i+variants], summaries[i:i+variants])
		}
	}
	return nil
}

// summaryOf reads a run's summary, with the queues' metrics that the design names among those of the whole run. A
// failed run has none.
func (e *Experiment) summaryOf(r *run) (*reports.Summary, error) {
	if r.err != nil {
		return nil, nil
	}
	dir := filepath.Join(e.draft.Name, r.folder())
	summary, err := reports.ReadSummary(dir)
	if err == nil {
		err = completeDigests(summary, dir)
	}
	if err != nil {
		return nil, err
	}
	summary.Metrics = e.metricsOf(summary)
	summary.Queues = nil // thousands of them in each of many summaries would fill the memory
	return summary, nil
}

// valuesOf returns the named metrics, which are NaN without a summary.
func valuesOf(summary *reports.Summary, names []string) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(names))
	if summary == nil {
		return values
	}
	for i, name := range names {
		// A cause that a run does not list took no time in it.
		if value, listed := summary.Metrics[name]; listed || strings.Contains(name, causesPrefix) {
			values[i] = value
		}
	}
	return values
}

func (e *Experiment) saveComparison(c *reports.Comparison) error {
	text, err := c.JSON()
	if err != nil {
		return err
	}
	if base, noFile := scenario.Portable(e.design.Inputs.File); noFile == nil {
		err = e.draft.Save(folder.ScenarioFile, base)
	}
	err = cmp.Or(err, e.draft.Save(markdownFile, e.document(tabulate.Markdown, c)),
		e.draft.Save(latexFile, e.document(tabulate.LaTeX, c)))
	if err != nil {
		return err
	}
	if err := e.draft.Save(folder.ComparisonFile, text); err != nil {
		return err
	}
	return e.draft.Commit()
}

// document returns the tables with the runs' warnings, for a file that is read without the terminal's output.
func (e *Experiment) document(style tabulate.Style, c *reports.Comparison) []byte {
	text := style.Format(c, e.design.Metrics)
	for _, warning := range c.Warnings {
		text += "\n" + style.Remark("Warning: "+warning)
	}
	return []byte(text)
}
