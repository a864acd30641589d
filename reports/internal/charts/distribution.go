package charts

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// binsPerDecade puts a value within 0.3% of its bin, which is less than a pixel.
const binsPerDecade = 400

// A histogram counts values of 1 and more, in bins that grow by a constant factor.
type histogram []int

func (h *histogram) add(value float64, count int) {
	bin := int(math.Round(binsPerDecade * math.Log10(max(1, value))))
	if bin >= len(*h) {
		*h = append(*h, make([]int, bin+1-len(*h))...)
	}
	(*h)[bin] += count
}

func valueOf(bin int) float64 { return math.Pow(10, float64(bin)/binsPerDecade) }

// A spread is the distributions of some finished jobs.
type spread struct {
	jobs       int
	wait       histogram // of one more than the milliseconds
	turnaround histogram // likewise
	slowdown   histogram
}

func (s *spread) add(job *result.Job) {
	if job.Finished() {
		s.jobs++
		s.wait.add(1+float64(job.Wait()), 1)
		s.turnaround.add(1+float64(job.End-job.Submit), 1)
		s.slowdown.add(job.Slowdown(), 1)
	}
}

func merge(spreads []spread) (all spread) {
	for _, s := range spreads {
		all.jobs += s.jobs
		for bin, count := range s.wait {
			all.wait.add(valueOf(bin), count)
		}
		for bin, count := range s.turnaround {
			all.turnaround.add(valueOf(bin), count)
		}
		for bin, count := range s.slowdown {
			all.slowdown.add(valueOf(bin), count)
		}
	}
	return all
}

// curve returns the percentage of the values that are at most each value, to the end of the axis.
func (h histogram) curve(jobs int, place func(value float64) float64, axis figure.Axis) []figure.XY {
	const visible = 0.002 // of the axis
	var points []figure.XY
	below := 0
	for bin, count := range h {
		if count == 0 {
			continue
		}
		x, before := place(valueOf(bin)), 100*float64(below)/float64(jobs)
		below += count
		if n := len(points); n == 0 || x-points[n-1].X > visible*(axis.Max-axis.Min) {
			points = append(points, figure.XY{X: x, Y: before}, figure.XY{X: x})
		}
		points[len(points)-1].Y = 100 * float64(below) / float64(jobs)
	}
	return append(points, figure.XY{X: axis.Max, Y: 100})
}

// A curve is a spread with its place in a figure.
type curve struct {
	label string
	style draw.LineStyle
	spread
}

// distributions has a curve for each queue, or for each of the selection's groups.
func (s *runData) distributions(spreads []spread) (f *figure.Figure, err error) {
	var curves []curve
	heading := "Queue:"
	for g, group := range s.groups.list {
		curves = append(curves, curve{group.name, draw.LineStyle{Color: group.color, Width: 1.3}, spreads[g]})
	}
	if s.Split != nil {
		heading = s.Split.By + ":"
		curves, err = s.groupCurves()
	}
	curves = slices.DeleteFunc(curves, func(c curve) bool { return c.jobs == 0 })
	if len(curves) > 1 {
		curves = append(curves, curve{"all", dashed, merge(spreads)})
	}
	f = distributions(curves, human.Counted(merge(spreads).jobs, "measured job"), s.Shown)
	if f.Legend != nil {
		f.Legend = slices.Insert(f.Legend, 0, figure.Key{Label: heading})
	}
	return f, err
}

// A quantity is one of which each job has a value.
type quantity struct {
	metric, label string
	in            func(*spread) histogram
}

var quantities = []quantity{
	{"wait_s", "Wait", func(s *spread) histogram { return s.wait }},
	{"turnaround_s", "Turnaround", func(s *spread) histogram { return s.turnaround }},
	{"bounded_slowdown", "Bounded slowdown", func(s *spread) histogram { return s.slowdown }},
}

// distributions has a panel for each quantity that some metrics are of, or else for all.
func distributions(curves []curve, population string, metrics []string) *figure.Figure {
	f := &figure.Figure{
		Name: "distributions", Title: "Distributions",
		Caption: "The share of the jobs at or below each value, on logarithmic axes; higher is better. The wait runs from submission " +
			"to the first task. It covers " + population + ".",
		Columns: len(quantities), Wraps: true, SharedY: true, PanelHeight: 120,
	}
	curves = slices.DeleteFunc(curves, func(c curve) bool { return c.jobs == 0 })
	for _, c := range curves {
		f.Legend = append(f.Legend, figure.Key{Label: c.label, Line: c.style})
	}
	shown := slices.DeleteFunc(slices.Clone(quantities), func(q quantity) bool {
		return !slices.ContainsFunc(metrics, func(name string) bool { return strings.HasPrefix(name, q.metric) })
	})
	if len(shown) == 0 {
		shown = quantities
	}
	for _, q := range shown {
		f.Panels = append(f.Panels, q.panel(curves))
	}
	return f
}

func (q quantity) panel(curves []curve) figure.Panel {
	bins, lowest := 0, math.MaxInt
	for _, c := range curves {
		h := q.in(&c.spread)
		bins, lowest = max(bins, len(h)), min(lowest, slices.IndexFunc(h, func(count int) bool { return count > 0 }))
	}
	if q.metric != "turnaround_s" || len(curves) == 0 { // the others have a floor at which many jobs lie
		lowest = 0
	}
	panel := figure.Panel{Y: figure.Axis{Max: 102, Label: "Jobs (cumulative %)", Grid: true}}
	place := math.Log10
	if strings.HasSuffix(q.metric, "_s") {
		panel.X, place = timesAxis(valueOf(lowest), valueOf(bins))
	} else {
		panel.X = slowdownAxis(valueOf(bins))
	}
	panel.X.Label = q.label
	for _, c := range curves {
		panel.Layers = append(panel.Layers, figure.Line{Points: q.in(&c.spread).curve(c.jobs, place, panel.X), Style: c.style})
	}
	switch {
	case len(curves) == 0:
		panel.Empty = "No job was measured"
	case bins == 1 && q.metric == "wait_s":
		panel.Title = "No job waited"
	}
	return panel
}

// inset is the part of a logarithmic axis that lies beyond its values, so that a jump at 0 is not hidden by the other
// axis.
const inset = 0.025

// timesAxis is logarithmic above a knee and nearly linear below it, so that it has a place for no wait at all.
func timesAxis(shortestMS, longestMS float64) (axis figure.Axis, place func(value float64) float64) {
	type namedTime struct {
		time  cluster.Time
		label string
	}
	knee := 300.0
	times := []namedTime{
		{0, "0"}, {cluster.Second, "1 s"}, {10 * cluster.Second, "10 s"}, {cluster.Minute, "1 min"},
		{10 * cluster.Minute, "10 min"},
		{cluster.Hour, "1 h"}, {6 * cluster.Hour, "6 h"}, {cluster.Day, "1 d"}, {7 * cluster.Day, "7 d"},
		{60 * cluster.Day, "60 d"},
	}
	if longestMS < 10_000 {
		knee = 1
		times = slices.Insert(times, 1, namedTime{10, "10 ms"}, namedTime{100, "100 ms"})
	}
	place = func(value float64) float64 { return math.Log10(1 + (value-1)/knee) }
	end := place(max(longestMS, 1001))
	var ticks []figure.Tick
	for _, m := range times {
		if 1+float64(m.time) <= shortestMS && place(1+float64(m.time)) < end-0.5 {
			ticks = nil // the axis starts at the last tick before the values
		}
		ticks = append(ticks, figure.Tick{Value: place(1 + float64(m.time)), Label: m.label})
	}
	return logAxis(end, ticks), place
}

func slowdownAxis(slowest float64) figure.Axis {
	factors, end := []float64{1}, math.Log10(max(slowest, 2))
	if end < 2 {
		factors = []float64{1, 2, 5}
	}
	var ticks []figure.Tick
	for power := 0.0; power <= end+1; power++ {
		for _, factor := range factors {
			ticks = append(ticks,
				figure.Tick{Value: power + math.Log10(factor), Label: human.Count(factor * math.Pow(10, power))})
		}
	}
	return logAxis(end, ticks)
}

// logAxis runs from its first tick to the end, with as many of the ticks as there is space for.
func logAxis(end float64, ticks []figure.Tick) figure.Axis {
	around := inset * (end - ticks[0].Value)
	axis := figure.Axis{Min: ticks[0].Value - around, Max: end + around, Grid: true}
	axis.Ticks = thinned(slices.DeleteFunc(ticks, func(t figure.Tick) bool { return t.Value > axis.Max }))
	return axis
}
