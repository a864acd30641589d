package charts

import (
	"fmt"

	"gonum.org/v1/plot/vg"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// Limits on the groups that are drawn.
const (
	mostGroups      = 20 // as rows
	mostGroupCurves = 10
)

// addGroups adds a figure with a row for each group of the selection's split, if it has one, and a symbol for each
// variant. whole is nil for a run.
func (set *Set) addGroups(s Selection, whole *estimates) {
	if s.Split == nil || len(s.Split.Groups) == 0 {
		return
	}
	groups := s.Split.Groups[:min(mostGroups, len(s.Split.Groups))]
	variants := min(mostOverlaid, len(s.Split.Of.Variants))
	var names []string
	var all []reports.Variant
	for _, group := range groups {
		names, all = append(names, group.Name), append(all, group.Variants[:variants]...)
	}
	f := &figure.Figure{
		Name: "groups", Title: "Metrics by " + s.Split.By, Columns: 3, Wraps: true, SharedY: true,
		PanelHeight: vg.Length(len(groups) * (7 + 5*variants)),
	}
	if whole != nil {
		f.Caption = intervalNote(whole)
		for v, variant := range s.Split.Of.Variants[:variants] {
			f.Legend = append(f.Legend, figure.Key{Label: variant.Label(), Symbol: lookOf(v).symbol})
		}
	}
	if len(groups) < len(s.Split.Groups) {
		f.Caption += fmt.Sprintf(" These are the first %d of %d groups.", len(groups), len(s.Split.Groups))
	}
	axis := figure.RowAxis(names)
	axis.Label = s.Split.By
	for _, metric := range groupMetrics(s.Shown, all) {
		scale := newScale(metric, all)
		panel := figure.Panel{Title: scale.Title, X: scale.axis, Y: axis}
		for i, variant := range all {
			v := i % variants
			y := float64(i/variants) + 0.7*(float64(v)-float64(variants-1)/2)/float64(variants)
			panel.Layers = append(panel.Layers,
				scale.layers(variant, lookOf(v).symbol, func(x float64) figure.XY { return figure.XY{X: x, Y: y} })...)
		}
		f.Panels = append(f.Panels, panel)
	}
	set.Figures = append(set.Figures, f)
}

// groupMetrics returns those of the named metrics that groups have, or else the usual ones.
func groupMetrics(names []string, variants []reports.Variant) (metrics []result.Metric) {
	for _, name := range names {
		if metric, err := knownMetric(name, variants[0].Metrics); err == nil {
			metrics = append(metrics, metric)
		}
	}
	if metrics == nil {
		return []result.Metric{
			result.Describe("wait_s.mean"), result.Describe("wait_s.p95"), result.Describe("bounded_slowdown.mean"),
		}
	}
	return metrics
}

// groupCurves returns the distributions of the first groups of the selection's split.
func (s *runData) groupCurves() ([]curve, error) {
	labels, err := s.By.Labels(s.Run)
	if err != nil {
		return nil, err
	}
	curves, places := []curve{}, map[string]int{}
	for i, group := range s.Split.Groups[:min(mostGroupCurves, len(s.Split.Groups))] {
		curves, places[group.Name] = append(curves, curve{label: group.Name, style: lookOf(i).line}), i
	}
	row := 0
	return curves, s.EachJob(func(job *result.Job) {
		if i, shown := places[labels[row].Name]; shown && s.measures(job, s.measured) {
			curves[i].add(job)
		}
		row++
	})
}
