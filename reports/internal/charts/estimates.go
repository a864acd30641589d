package charts

import (
	"cmp"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// A scale shows one metric of all variants in one unit.
type scale struct {
	metric result.Metric
	result.Unit
	axis figure.Axis
}

// newScale has 0 on the axis, so that it does not magnify a small difference.
func newScale(metric result.Metric, variants []reports.Variant) scale {
	s, lowest, highest := scale{metric: metric, Unit: metric.UnitFor(variants)}, 0.0, 0.0
	for _, v := range variants {
		if e := v.Metrics[metric.Key]; e.Mean != nil {
			low, high := s.ends(e)
			lowest, highest = min(lowest, low), max(highest, high)
		}
	}
	s.axis = amountAxis("", highest-lowest)
	top := lowest + s.axis.Max
	s.axis.Min, s.axis.Max = lowest-s.axis.Max/25, top // the lowest point stays clear of the other axis
	s.axis.Ticks = func(most int) []figure.Tick { return figure.Multiples(lowest, top, most) }
	return s
}

// ends returns those of an estimate's interval in the scale's unit, cut to the values that the metric can take.
func (s scale) ends(e reports.Estimate) (low, high float64) {
	least, most := 0.0, math.Inf(1)
	switch key := s.metric.Key; {
	case key == "log.wait_rank_correlation":
		least, most = -1, 1
	case *e.Mean < 0: // a policy's own figure
		least = math.Inf(-1)
	case s.metric.Kind == result.Share && *e.Mean <= 1 && !strings.HasPrefix(key, "log.turnaround_error."):
		most = 1
	}
	return max(least, *cmp.Or(e.Low, e.Mean)) * s.Factor, min(most, *cmp.Or(e.High, e.Mean)) * s.Factor
}

// layers returns a variant's mean, and its interval if it has one. Place puts a value on the panel.
func (s scale) layers(
	v reports.Variant, symbol draw.GlyphStyle, place func(value float64) figure.XY,
) (layers []figure.Layer) {
	e := v.Metrics[s.metric.Key]
	if e.Low != nil && e.High != nil {
		low, high := s.ends(e)
		style := draw.LineStyle{Color: symbol.Color, Width: 1.3}
		layers = append(layers, figure.Line{Points: []figure.XY{place(low), place(high)}, Style: style})
	}
	if e.Mean != nil {
		layers = append(layers, figure.Symbols{Points: []figure.XY{place(*e.Mean * s.Factor)}, Style: symbol})
	}
	return layers
}

func intervalNote(c *estimates) string {
	for _, v := range c.Variants {
		for _, metric := range c.metrics {
			if v.Metrics[metric.Key].Low != nil {
				return "Points are means over " + human.Counted(len(c.Seeds), "seed") +
					", and lines through them 95% confidence intervals, " +
					"cut to the values that are possible. There is no interval where the seeds all gave the same."
			}
		}
	}
	if len(c.Seeds) > 1 {
		return "There are no intervals, since the seeds all gave the same."
	}
	return "There are no intervals, since each variant ran once."
}

func metricsFigure(c *estimates) *figure.Figure {
	variants, names := c.Variants[:min(mostListed, len(c.Variants))], []string{}
	for _, v := range variants {
		names = append(names, v.Label())
	}
	f := &figure.Figure{
		Name: "metrics", Title: "Metrics", Caption: intervalNote(c),
		Columns: 3, Wraps: true, SharedY: true, PanelHeight: vg.Length(12 * len(variants)),
	}
	for _, metric := range c.metrics {
		s := newScale(metric, variants)
		panel := figure.Panel{Title: s.Title, X: s.axis, Y: figure.RowAxis(names)}
		for row, v := range variants {
			at := func(value float64) figure.XY { return figure.XY{X: value, Y: float64(row)} }
			if v.Metrics[metric.Key].Mean == nil {
				panel.Layers = append(panel.Layers, figure.Label{At: at(0), Text: "no value"})
			}
			panel.Layers = append(panel.Layers, s.layers(v, lookOf(row).symbol, at)...)
		}
		f.Panels = append(f.Panels, panel)
	}
	if f.Panels == nil {
		f.Panels = []figure.Panel{{
			X: figure.Axis{Max: 1, Ticks: figure.NoTicks}, Y: figure.RowAxis(names),
			Empty: "There was no job",
		}}
	}
	return f
}
