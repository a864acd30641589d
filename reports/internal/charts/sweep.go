package charts

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
)

// sweeps returns a figure for each varied key that has numbers for values.
func sweeps(c *estimates) (figures []*figure.Figure) {
	unsafe := regexp.MustCompile(`[^A-Za-z0-9_.-]`)
	for _, key := range c.Varied {
		if s := newSweep(c, key); s != nil && len(c.metrics) > 0 {
			figures = append(figures, s.figure("against-"+unsafe.ReplaceAllString(key, "_")))
		}
	}
	return figures
}

// A sweep is the variants along one numeric key, in a line for each setting of the other keys.
type sweep struct {
	*estimates
	key    string
	values map[string]float64 // of the key, by its text
	labels []string           // of the lines
	lines  map[string][]reports.Variant
}

// newSweep returns nil unless some line has two points.
func newSweep(c *estimates, key string) *sweep {
	s := &sweep{estimates: c, key: key, values: map[string]float64{}, lines: map[string][]reports.Variant{}}
	for _, v := range c.Variants {
		value, ok := numberIn(v.Settings[key])
		if !ok {
			return nil
		}
		label := v.LabelWithout(key)
		if s.lines[label] == nil {
			s.labels = append(s.labels, label)
		}
		s.values[v.Settings[key]] = value
		s.lines[label] = append(s.lines[label], v)
	}
	if len(s.labels) == len(c.Variants) {
		return nil
	}
	return s
}

// numberIn reads a plain number, a time in seconds, a percentage, or memory in MiB, as a scenario would.
func numberIn(text string) (float64, bool) {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	var t cluster.Time
	if text == strings.ToLower(text) && t.UnmarshalText([]byte(text)) == nil { // 5M is an amount
		return t.Seconds(), true
	}
	amount, err := cluster.ParseAmount("memory", text)
	return amount.Value, err == nil
}

// axis has a tick at each value that was tried, written as it was given. It is logarithmic if they span a wide range.
func (s *sweep) axis() (axis figure.Axis, place func(text string) float64) {
	const wide = 16
	var ticks []figure.Tick
	for text, value := range s.values {
		ticks = append(ticks, figure.Tick{Value: value, Label: text})
	}
	slices.SortFunc(ticks, func(a, b figure.Tick) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), strings.Compare(a.Label, b.Label))
	})
	place, axis.Label = func(text string) float64 { return s.values[text] }, s.key
	if ticks[0].Value > 0 && ticks[len(ticks)-1].Value >= wide*ticks[0].Value {
		place, axis.Label = func(text string) float64 { return math.Log10(s.values[text]) }, s.key+" (log scale)"
	}
	for i := range ticks {
		ticks[i].Value = place(ticks[i].Label)
	}
	low, high := ticks[0].Value, ticks[len(ticks)-1].Value
	around := cmp.Or(0.07*(high-low), 1)
	axis.Min = low - around
	axis.Max = high + around
	axis.Ticks = func(most int) []figure.Tick { return spaced(ticks, most) }
	return axis, place
}

// spaced returns at most that many ticks, far enough apart for their labels however their values cluster.
func spaced(ticks []figure.Tick, most int) []figure.Tick {
	least := (ticks[len(ticks)-1].Value - ticks[0].Value) / (float64(most) - 0.5)
	some := []figure.Tick{ticks[0]}
	for _, tick := range ticks[1:] {
		if len(some) < most && tick.Value-some[len(some)-1].Value > least {
			some = append(some, tick)
		}
	}
	return some
}

func (s *sweep) figure(name string) *figure.Figure {
	f := &figure.Figure{
		Name: name, Title: "Metrics against " + s.key, Caption: intervalNote(s.estimates),
		Columns: 3, Wraps: true, SharedX: true, PanelHeight: 85,
	}
	if len(s.labels) > 1 {
		f.Caption += " The lines are set a little apart."
	}
	if len(s.labels) > mostOverlaid {
		f.Caption += " Only the first " + human.Counted(mostOverlaid, "line") + " are drawn."
	}
	labels := s.labels[:min(mostOverlaid, len(s.labels))]
	axis, place := s.axis()
	for _, metric := range s.metrics {
		scale := newScale(metric, s.Variants)
		panel := figure.Panel{Title: scale.Title, X: axis, Y: scale.axis}
		for i, label := range labels {
			// The lines are set apart, so that no interval hides another.
			aside := (float64(i) - float64(len(labels)-1)/2) * (axis.Max - axis.Min) / 70
			panel.Layers = append(panel.Layers,
				s.line(label, scale, func(text string) float64 { return place(text) + aside })...)
		}
		f.Panels = append(f.Panels, panel)
	}
	for i := 0; len(labels) > 1 && i < len(labels); i++ {
		f.Legend = append(f.Legend, figure.Key{Label: labels[i], Line: lookOf(i).line, Symbol: lookOf(i).symbol})
	}
	return f
}

// line is in ink if it is the only one, and then each point has the look of its variant.
func (s *sweep) line(label string, scale scale, place func(text string) float64) []figure.Layer {
	const mostSymbols = 16 // more would cover each other, and are dots
	variants, style := slices.Clone(s.lines[label]), lookOf(slices.Index(s.labels, label))
	slices.SortStableFunc(variants, func(a, b reports.Variant) int {
		return cmp.Compare(place(a.Settings[s.key]), place(b.Settings[s.key]))
	})
	line, layers := figure.Line{Style: style.line}, []figure.Layer{}
	for _, v := range variants {
		at := func(value float64) figure.XY { return figure.XY{X: place(v.Settings[s.key]), Y: value} }
		if len(s.labels) == 1 {
			line.Style = solid
			style = lookOf(s.Index(v.Name))
		}
		if len(variants) > mostSymbols {
			style.symbol = draw.GlyphStyle{Color: line.Style.Color, Radius: 0.9, Shape: draw.CircleGlyph{}}
		}
		if mean := v.Metrics[scale.metric.Key].Mean; mean != nil {
			line.Points = append(line.Points, at(*mean*scale.Factor))
		}
		layers = append(layers, scale.layers(v, style.symbol, at)...)
	}
	return append([]figure.Layer{line}, layers...)
}
