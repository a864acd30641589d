package tabulate

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/result"
)

const oneSeed = "One seed"

// Format lays out a comparison: the means, their differences from the baseline, and the notes. Without metrics it shows
// the usual ones.
func (s Style) Format(c *reports.Comparison, metrics []string) string {
	if len(metrics) == 0 {
		metrics = usualMetrics(c)
	}
	var setup string
	for _, fact := range c.Setup.Facts() {
		setup += s.Remark(fact.Label + ": " + fact.Text)
	}
	if setup != "" {
		setup += "\n"
	}
	return setup + s.Page(s.variantGrids(c, c.BaselineLabel(), "variant", metrics, withLeftOut(c, metrics)), c.Notes)
}

// variantGrids returns the table of the shown metrics' means and, if there is something to compare, that of the
// compared metrics' differences. rows says what the variants are.
func (s Style) variantGrids(c *reports.Comparison, baseline, rows string, compared, shown []string) []Grid {
	meanColumns, differenceColumns := s.columns(c.Variants, shown), s.columns(c.Variants, compared)
	means := Grid{oneSeed, [][]string{s.head(rows, meanColumns)}}
	differences := Grid{"Difference from " + baseline, [][]string{s.head(rows, differenceColumns)}}
	if len(c.Seeds) > 1 {
		means.Title = fmt.Sprintf("Mean of %d seeds, ± half its 95%% interval where seeds matter", len(c.Seeds))
		differences.Title += ", paired by seed; " + reports.Significant + " denotes an interval that excludes 0"
	}
	if anyVariant(c, (*reports.Variant).HasDifferentJobs) {
		differences.Title += "; " + reports.DifferentJobs + " compares different sets of jobs"
	}
	for _, v := range c.Variants {
		row, difference := []string{v.Label()}, []string{v.Label()}
		for _, column := range meanColumns {
			row = append(row, Estimate(v.Metrics[column.metric].Times(column.factor)))
		}
		for _, column := range differenceColumns {
			difference = append(difference, Difference(v.Metrics[column.metric].Times(column.factor).Difference))
		}
		means.Rows = append(means.Rows, row)
		if !c.IsBaseline(&v) {
			differences.Rows = append(differences.Rows, difference)
		}
	}
	if len(differences.Rows) == 1 {
		return []Grid{means}
	}
	return []Grid{means, differences}
}

// usualMetrics are the report's, less those that [withLeftOut] adds to the means alone.
func usualMetrics(c *reports.Comparison) (metrics []string) {
	var types []string
	for _, v := range c.Variants {
		types = append(types, v.Means().Types()...)
	}
	slices.Sort(types)
	for _, metric := range result.HeadlinesOf(c.Variants, slices.Compact(types)) {
		if !slices.Contains(result.LeftOut, metric.Key) {
			metrics = append(metrics, metric.Key)
		}
	}
	return metrics
}

// withLeftOut adds the counts of the jobs that some variant leaves out or cuts short, whatever was asked for. In a
// packing experiment no job is meant to end.
func withLeftOut(c *reports.Comparison, metrics []string) []string {
	metrics = slices.Clone(metrics)
	for _, name := range result.LeftOut {
		counts := func(v *reports.Variant) bool { return v.Mean(name) > 0 && v.Means().Packed() == "" }
		if !slices.Contains(metrics, name) && anyVariant(c, counts) {
			metrics = append(metrics, name)
		}
	}
	return metrics
}

func anyVariant(c *reports.Comparison, is func(*reports.Variant) bool) bool {
	return slices.ContainsFunc(c.Variants, func(v reports.Variant) bool { return is(&v) })
}
