package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/explain"
	"github.com/planstep/planstep/reports/internal/result"
)

// runAnswer says how the jobs fared, and what kept them waiting.
func runAnswer(s *reports.Summary, o *explain.Overview) string {
	m := s.Metrics
	if m.Packed() != "" {
		return m.PackingText()
	}
	text := fmt.Sprintf("%s of %s finished.", human.Count(m["jobs.finished"]), human.Counted(int(m["jobs.total"]), "job"))
	if m["measured.jobs"] > 0 {
		text += fmt.Sprintf(" They waited %s on average, and took %s in all.", human.Seconds(m["wait_s.mean"]),
			human.Seconds(m["turnaround_s.mean"]))
	}
	if main := o.LargestCause(); main.Cause != "" {
		text += fmt.Sprintf(" The largest cause of waiting, with %s of it, is %s. %s", human.Share(main.Share),
			main.Cause, main.Meaning())
	}
	return strings.TrimSpace(text)
}

// comparisonAnswer is that of the search which made the comparison, or else says which variant differs most in a metric.
func comparisonAnswer(c *result.Comparison, shown []string) string {
	for _, name := range []string{folder.SizeFile, folder.TuneFile} {
		var search struct{ Notes []string }
		text, _ := os.ReadFile(filepath.Join(c.Dir, name)) // most comparisons have neither
		if json.Unmarshal(text, &search) == nil && len(search.Notes) > 0 {
			return search.Notes[0]
		}
	}
	packing := reports.PackingHeadlines(c.Variants[0].Means())
	metric := result.Describe(slices.Concat(shown, packing, []string{"turnaround_s.mean"})[0])
	variants := slices.DeleteFunc(slices.Clone(c.Variants), func(v reports.Variant) bool {
		d := v.Metrics[metric.Key].Difference
		return d == nil || d.Mean == nil
	})
	if len(variants) == 0 {
		return ""
	}
	size := func(v reports.Variant) float64 { return math.Abs(*v.Metrics[metric.Key].Difference.Mean) }
	v := slices.MaxFunc(variants, func(a, b reports.Variant) int { return cmp.Compare(size(a), size(b)) })
	if size(v) == 0 {
		return metric.Label + " is the same in every variant as in its baseline."
	}
	d := v.Metrics[metric.Key].Difference
	text := fmt.Sprintf("%s differs most in %s: %s, against %s in %s.", metric.Label, v.Label(),
		metric.Kind.Format(v.Mean(metric.Key)), metric.Kind.Format(v.Mean(metric.Key)-*d.Mean),
		c.Label(cmp.Or(v.Baseline, c.Baseline)))
	switch symbol := strings.TrimSpace(d.Symbol()); {
	case symbol == reports.DifferentJobs:
		return text + " The two do not cover the same jobs, so that is no fair comparison."
	case symbol == reports.Significant:
		return text + " The difference is clear of the seeds' noise."
	case d.Low != nil:
		return text + " The difference is within the seeds' noise."
	}
	return text + " There is no interval to judge that by."
}

// An alertGroup is what a reader must know on one subject before trusting the figures.
type alertGroup struct {
	Title string
	Texts []string
}

// Open reports whether the group is short enough to show unfolded.
func (g alertGroup) Open() bool { return len(g.Texts) <= 3 }

var (
	aboutRows = lazy.Regexp(`\b(rows?|columns?)\b`)
	aboutJobs = lazy.Regexp(`\b(rejected|failed|stuck|unfinished|stopped|cut)\b`)
)

// Alerts groups the notes and warnings by subject.
func (p *page) Alerts() []alertGroup {
	groups := []alertGroup{
		{"What the figures cover", p.Notes}, {Title: "Jobs that did not run as asked"}, {Title: "The input"},
		{Title: "The settings"},
	}
	for _, warning := range p.Warnings {
		i := 3
		if aboutRows().MatchString(warning) {
			i = 2
		} else if aboutJobs().MatchString(warning) {
			i = 1
		}
		groups[i].Texts = append(groups[i].Texts, warning)
	}
	return slices.DeleteFunc(groups, func(g alertGroup) bool { return len(g.Texts) == 0 })
}

// groupTable has the main metrics of each group of a split, which may be nil.
func groupTable(s *reports.Split) *grid {
	if s == nil {
		return new(grid)
	}
	g := &grid{ID: "groups", Title: "By " + human.Printable(s.By), Columns: []string{"Group"}}
	compared := len(s.Of.Variants) > 1
	if compared {
		g.Columns = append(g.Columns, "Variant")
	}
	var all []reports.Variant
	for _, group := range s.Groups {
		all = append(all, group.Variants...)
	}
	var columns []column
	for _, metric := range append([]result.Metric{result.Describe("measured.jobs")}, result.HeadlinesOf(all, nil)...) {
		columns = append(columns, column{metric, metric.UnitFor(all)})
		g.Columns = append(g.Columns, metric.UnitFor(all).Title)
	}
	for i, v := range all[:min(len(all), 10*mostRows)] {
		row := []cell{text(s.Groups[i/len(s.Of.Variants)].Name)}
		if compared {
			row = append(row, text(s.Of.Label(v.Name)))
		}
		for _, col := range columns {
			row = append(row, col.estimate(v.Metrics[col.Key]))
		}
		g.add(row...)
	}
	g.Note = "groups.csv has every group and metric, with the differences from the baseline."
	return g
}
