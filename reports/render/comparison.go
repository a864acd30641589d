package render

import (
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/explain"
	"github.com/planstep/planstep/reports/internal/charts"
	"github.com/planstep/planstep/reports/internal/result"
)

// mostDetailed is the number of variants whose queues, jobs and scenarios the page lists.
const mostDetailed = 8

func comparisonPage(ctx context.Context, dir string, o Options) (*page, error) {
	c, err := result.OpenComparison(ctx, dir)
	if err != nil {
		return nil, err
	}
	set, err := charts.ForComparison(c, o.Selection)
	if err != nil {
		return nil, err
	}
	p := &page{
		Title: "Planstep comparison", Version: c.Version, Notes: c.Notes, Warnings: c.Warnings,
		Answer: comparisonAnswer(c, o.Shown),
		Facts: append(c.Setup.Facts(), reports.Fact{
			Label: "Runs",
			Text:  human.Counted(len(c.Variants), "variant") + ", each with " + human.Counted(len(c.Seeds), "seed"),
		}),
		Lead:   []*grid{estimateTable(c), differenceTable(c), groupTable(o.Split)},
		Tables: []*grid{variantTable(c, o.Out == dir), failureTable(c)},
	}
	if len(c.Varied) > 0 {
		p.Facts = append(p.Facts, reports.Fact{Label: "Varied", Text: strings.Join(c.Varied, ", ")})
	}
	if len(c.Failed) > 0 {
		p.Warnings = append(p.Warnings, human.Counted(len(c.Failed), "run")+" failed; the figures leave them out.")
	}
	p.addCharts(set, o.Selection)
	if c.Command != "" {
		p.Listings = append(p.Listings, listing{Title: "The command", Text: c.Command})
	}
	return p, p.addRuns(c)
}

func orNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}

// A column shows one metric of all variants, in one unit.
type column struct {
	result.Metric
	result.Unit
}

func newMetricTable(c *result.Comparison, id, title, note string) (*grid, []column) {
	g, columns := &grid{ID: id, Title: title, Note: note, Columns: []string{"Variant"}}, []column{}
	for _, metric := range result.HeadlinesOf(c.Variants, c.Resources) {
		unit := metric.UnitFor(c.Variants)
		g.Columns = append(g.Columns, unit.Title)
		columns = append(columns, column{metric, unit})
	}
	return g, columns
}

// estimate shows a mean with half the width of its interval.
func (col column) estimate(e reports.Estimate) cell {
	c := number(result.Number, col.Factor*orNaN(e.Mean))
	if e.Low != nil && e.High != nil {
		c.Detail = "± " + human.Number(col.Factor*(*e.High-*e.Low)/2)
	}
	return c
}

func (col column) difference(d *reports.Estimate) cell {
	if d == nil {
		d = new(reports.Estimate)
	}
	c := col.estimate(*d)
	if orNaN(d.Mean) > 0 {
		c.Text = "+" + c.Text
	}
	c.Text += d.Symbol()
	return c
}

func estimateTable(c *result.Comparison) *grid {
	g, columns := newMetricTable(c, "metrics", "Metrics",
		"Means over the seeds, with the 95% confidence interval where the seeds differ. Click a heading to sort by it.")
	for _, v := range c.Variants {
		row := []cell{text(v.Label())}
		for _, col := range columns {
			row = append(row, col.estimate(v.Metrics[col.Key]))
		}
		g.add(row...)
	}
	return g
}

func differenceTable(c *result.Comparison) *grid {
	g, columns := newMetricTable(c, "differences", "Differences from "+human.Printable(c.BaselineLabel()),
		"Each variant less the baseline, seed by seed; shares differ by percentage points. A star denotes a difference whose 95% interval leaves out 0, "+
			"and a dagger one between different sets of jobs.")
	for _, v := range c.Variants {
		row := []cell{text(v.Label())}
		for _, col := range columns {
			row = append(row, col.difference(v.Metrics[col.Key].Difference))
		}
		if !c.IsBaseline(&v) {
			g.add(row...)
		}
	}
	return g
}

// variantTable links to the report of a run that has one, if the page will lie beside the runs.
func variantTable(c *result.Comparison, beside bool) *grid {
	g := &grid{
		ID: "variants", Title: "Variants",
		Note:    "Each run is a result of its own, which simulate report draws and simulate explain explains.",
		Columns: []string{"Variant", "Settings", "Runs", "Failed", "First run"},
	}
	for _, v := range c.Variants {
		var settings []string
		for _, key := range c.Varied {
			if value, set := v.Settings[key]; set {
				settings = append(settings, key+" = "+value)
			}
		}
		first := text(human.None)
		if runs := c.Runs[v.Name]; len(runs) > 0 {
			first = text(runs[0].Folder)
			if _, err := os.Stat(filepath.Join(c.Path(runs[0]), folder.PageFile)); err == nil && beside {
				first.Link = path.Join(runs[0].Folder, folder.PageFile)
			}
		}
		g.add(text(v.Label()), text(strings.Join(settings, "; ")), count(v.Runs), count(v.Failed), first)
	}
	return g
}

func failureTable(c *result.Comparison) *grid {
	g := &grid{ID: "failures", Title: "Failed runs", Columns: []string{"Variant", "Seed", "Error"}}
	if len(c.Failed) > mostRows {
		g.Note = fmt.Sprintf("These are the first %d; runs.arrow has all.", mostRows)
	}
	for _, trial := range c.Failed[:min(mostRows, len(c.Failed))] {
		g.add(text(trial.Variant), count(trial.Seed), text(trial.Error))
	}
	return g
}

// addRuns joins the tables of each variant's first run, and lists its scenario.
func (p *page) addRuns(c *result.Comparison) error {
	trials, joined := c.FirstRuns(), []*grid{}
	scope := "From the first run of each variant. "
	if len(trials) > mostDetailed {
		trials = trials[:mostDetailed]
		scope = fmt.Sprintf("From the first run of each of the first %d variants. ", mostDetailed)
	}
	for i, trial := range trials {
		run, err := c.Open(trial)
		if err != nil {
			return err
		}
		overview, err := explain.Run(run)
		if err != nil {
			return err
		}
		const worstOfEach = 10
		overview.Worst = overview.Worst[:min(worstOfEach, len(overview.Worst))]
		for k, g := range []*grid{
			queueTable(shownFigures(run), queueMetrics(c.Resources, c.Setup), overview), causeTable(overview),
			worstTable(overview),
		} {
			if i == 0 {
				joined = append(joined, &grid{
					ID: g.ID, Title: g.Title, Note: scope + g.Note,
					Columns: append([]string{"Variant"}, g.Columns...),
				})
			}
			for _, row := range g.Rows {
				joined[k].add(append([]cell{text(c.Label(trial.Variant))}, row...)...)
			}
		}
		if i == 0 {
			p.addInput(run.Summary)
		}
		if c.Warnings == nil { // a comparison of format 1 need not list them
			p.addWarnings(trial.Variant, run.Summary)
		}
		if err := p.addScenario(fmt.Sprintf("The scenario of %s with seed %d, with every default",
			human.Printable(trial.Variant), trial.Seed), run.Dir); err != nil {
			return err
		}
	}
	p.Tables = append(p.Tables, joined...)
	return nil
}

// shownFigures returns the metrics of a run's queues, less those of guarantees that its scheduler does not give.
func shownFigures(run *result.Run) map[string]reports.Metrics {
	for _, metrics := range run.Queues {
		if run.Setup.NoGuarantees {
			delete(metrics, "guarantee.below_s")
		}
	}
	return run.Queues
}

// addWarnings tells each warning once, with the first variant that had it.
func (p *page) addWarnings(variant string, s *reports.Summary) {
	for _, alert := range append(coverage(s), warnings(s)...) {
		if !slices.ContainsFunc(p.Warnings, func(known string) bool { return strings.HasSuffix(known, alert) }) {
			p.Warnings = append(p.Warnings, "In "+human.Printable(variant)+": "+alert)
		}
	}
}
