package charts

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// packedType returns the type that a packing experiment fills, or -1 for another run.
func (s *runData) packedType() int { return slices.Index(s.Resources, s.Metrics.Packed()) }

// A packingCurve is what is allocated against what has arrived, both in percent of the cluster and rising.
type packingCurve []figure.XY

// packingCurve goes by the use of the queues, since all that has arrived is either used or pending.
func (s *runData) packingCurve() packingCurve {
	t := s.packedType()
	used, pending := total(s.grid, s.used[t]), total(s.grid, s.pending[t])
	percent, curve := 100/slices.Max(s.capacity[t].means()), packingCurve{{}}
	for i := range used {
		if x := (used[i] + pending[i]) * percent; x > curve[len(curve)-1].X {
			curve = append(curve, figure.XY{X: x, Y: used[i] * percent})
		}
	}
	return curve
}

// at interpolates, and is level past the end.
func (c packingCurve) at(x float64) float64 {
	i := sort.Search(len(c), func(i int) bool { return c[i].X > x })
	if i == len(c) {
		return c[i-1].Y
	}
	return c[i-1].Y + (c[i].Y-c[i-1].Y)*(x-c[i-1].X)/(c[i].X-c[i-1].X)
}

// A packingLine is the mean of the curves of some runs.
type packingLine struct {
	figure.Key
	curves []packingCurve
}

func (l *packingLine) end() (x float64) {
	for _, c := range l.curves {
		x = max(x, c[len(c)-1].X)
	}
	return x
}

func (l *packingLine) points() (allocated, lost []figure.XY) {
	const intervals = 260
	for i := range intervals + 1 {
		x, y := l.end()*float64(i)/intervals, 0.0
		for _, c := range l.curves {
			y += c.at(x) / float64(len(l.curves))
		}
		allocated = append(allocated, figure.XY{X: x, Y: y})
		lost = append(lost, figure.XY{X: x, Y: min(x, 100) - y})
	}
	return allocated, lost
}

func packingFigure(resource string, lines []packingLine) *figure.Figure {
	var allocated, lost []figure.Layer
	var end, mostLost float64
	f := &figure.Figure{
		Name: "packing", Title: "Packing", SharedX: true, PanelHeight: panelHeight(1),
		Caption: "Jobs arrive one by one, and none ends. What is lost to fragmentation has been asked for and is free, " +
			"but lies where the jobs that wait cannot use it.",
	}
	for _, l := range lines {
		above, below := l.points()
		allocated = append(allocated, figure.Line{Points: above, Style: l.Line})
		lost = append(lost, figure.Line{Points: below, Style: l.Line})
		for _, p := range below {
			end, mostLost = max(end, p.X), max(mostLost, p.Y)
		}
		f.Legend = append(f.Legend, l.Key)
	}
	ideal := figure.Line{Points: []figure.XY{{}, {X: min(end, 100), Y: min(end, 100)}, {X: end, Y: min(end, 100)}},
		Style: dashed}
	f.Legend = append(f.Legend, figure.Key{Label: "without fragmentation", Line: dashed})
	x := figure.Axis{Max: max(end, 1), Label: "Arrived (% of the cluster's " + resource + ")"}
	f.Panels = []figure.Panel{
		{X: x, Y: amountAxis("Allocated (%)", min(end, 100)), Layers: append([]figure.Layer{ideal}, allocated...)},
		{X: x, Y: amountAxis("Lost to fragmentation (%)", max(mostLost, 1)), Layers: lost},
	}
	return f
}

// packing returns the figure of a packing experiment, or none for another run.
func (s *runData) packing() []*figure.Figure {
	if s.packedType() < 0 || s.windowed() || len(s.Queues) > 0 {
		return nil
	}
	line := packingLine{figure.Key{Label: "this run", Line: lookOf(0).line}, []packingCurve{s.packingCurve()}}
	return []*figure.Figure{packingFigure(s.Types[s.packedType()].Name, []packingLine{line})}
}

// packingOfVariants is packing for a comparison, with the mean of each variant's first seeds.
func packingOfVariants(c *result.Comparison, firsts []reports.Trial, data []*runData) ([]*figure.Figure, error) {
	if slices.ContainsFunc(data, func(s *runData) bool { return s.packedType() < 0 }) {
		return nil, nil
	}
	var lines []packingLine
	for _, first := range firsts {
		trials := c.Runs[first.Variant]
		runs, err := readAll(c, trials[:min(mostPooled, len(trials))], Selection{})
		if err != nil {
			return nil, err
		}
		style := lookOf(c.Index(first.Variant)).line
		line := packingLine{Key: figure.Key{Label: c.Label(first.Variant), Line: style}}
		for _, s := range runs {
			line.curves = append(line.curves, s.packingCurve())
		}
		lines = append(lines, line)
	}
	return []*figure.Figure{packingFigure(data[0].Types[data[0].packedType()].Name, lines)}, nil
}
