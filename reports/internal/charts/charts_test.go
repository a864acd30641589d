package charts_test

import (
	"bytes"
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/charts"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
	"github.com/planstep/planstep/reports/internal/result/resulttest"
)

func draw(t *testing.T, run *result.Run, selection charts.Selection) map[string]*figure.Figure {
	t.Helper()
	set, err := charts.ForRun(run, selection)
	if err != nil {
		t.Fatal(err)
	}
	figures := map[string]*figure.Figure{}
	for _, f := range set.Figures {
		figures[f.Name] = f
	}
	return figures
}

func layers[M figure.Layer](panel figure.Panel) (found []M) {
	for _, layer := range panel.Layers {
		if m, ok := layer.(M); ok {
			found = append(found, m)
		}
	}
	return found
}

// area reads an outline as a reader would, by the labels of the axes, and returns its area in the tables' units.
func area(panel figure.Panel, outline []figure.XY) (area float64) {
	for i := 1; i < len(outline); i++ {
		area += (outline[i].X - outline[i-1].X) * outline[i].Y
	}
	for unit, factor := range map[string]float64{"(minutes)": 60, "(hours)": 3600, "(days)": 86400, "(GiB)": 1024} {
		if strings.Contains(panel.X.Label+panel.Y.Label, unit) {
			area *= factor
		}
	}
	return area
}

// used returns the resource-seconds in containers.arrow that lie in a selection.
func used(t *testing.T, run *result.Run, column string, s charts.Selection) (seconds float64) {
	chosen := map[int64]bool{}
	err := cmp.Or(run.EachJob(func(job *result.Job) {
		chosen[int64(job.Key)] = s.Queues == nil || slices.Contains(s.Queues, job.Queue)
	}),
		run.Read("containers", func(b *table.Batch) {
			start, end, count, size := b.Ints("start_ms"), b.Ints("end_ms"), b.Ints("count"), b.Floats(column)
			for i, job := range b.Ints("job") {
				if ms := min(end[i], int64(cmp.Or(s.To, cluster.Never))) - max(start[i], int64(s.From)); ms > 0 &&
					chosen[job] {
					seconds += float64(ms*count[i]) * size[i] / 1000
				}
			}
		}))
	if err != nil || seconds == 0 {
		t.Fatalf("nothing was used: %v", err)
	}
	return seconds
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*want) {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

func TestAreaOfUtilizationIsThatOfTheContainers(t *testing.T) {
	for _, settings := range [][]string{
		{"scheduler=fifo"}, resulttest.Reserving,
		{"scheduler=capacity", "preemption={name: fixpoint, action: suspend}", "until=25m"},
	} {
		run := resulttest.Run(t, resulttest.Busy, settings...)
		window := charts.Selection{From: 601_234, To: 20 * cluster.Minute}
		for _, selection := range []charts.Selection{{}, {Queues: []string{"b", "c"}}, window} {
			for i, panel := range draw(t, run, selection)["utilization"].Panels {
				column := run.Types[i].Column
				near(t, "the area of "+column, area(panel, layers[figure.Area](panel)[0].Outline),
					used(t, run, column, selection))
			}
		}
	}
}

func TestHeatMapAddsUpToTheContainers(t *testing.T) {
	run := resulttest.Run(t, resulttest.Busy)
	panel := draw(t, run, charts.Selection{Resource: "vcores"})["nodes"].Panels[0]
	raster, got, down := layers[figure.Raster](panel)[0], 0.0, 0
	full := len(raster.Palette) - 2
	for _, row := range raster.Rows {
		vcores := make([]float64, len(row))
		for i, shade := range row {
			if int(shade) > full {
				down++
			} else {
				vcores[i] = 8 * float64(shade) / float64(full)
			}
		}
		got += area(panel, figure.Steps(raster.Edges, vcores))
	}
	if want := used(t, run, "vcores", charts.Selection{}); math.Abs(got/want-1) > 0.02 || down == 0 {
		t.Errorf("the shades come to %v vcore-seconds, not %v, and %d cells are down", got, want, down)
	}
}

func TestBacklogAndDistributionsAgreeWithTheSummary(t *testing.T) {
	run := resulttest.Run(t, resulttest.Busy, "scheduler=fcfs")
	figures := draw(t, run, charts.Selection{})
	panel := figures["backlog"].Panels[0]
	near(t, "the area of the backlog", area(panel, layers[figure.Area](panel)[0].Outline),
		run.Metrics["wait_s.mean"]*run.Metrics["jobs.total"])

	lines := layers[figure.Line](figures["distributions"].Panels[2])
	all, mean := lines[len(lines)-1].Points, 0.0
	for i := 1; i < len(all); i++ {
		mean += math.Pow(10, all[i].X) * (all[i].Y - all[i-1].Y) / 100
	}
	if want := run.Metrics["bounded_slowdown.mean"]; math.Abs(mean/want-1) > 0.01 || want < 1.5 {
		t.Errorf("the curve has the mean slowdown %v, and the summary %v", mean, want)
	}
}

func TestPlanShowsEveryOccurrenceAndTheUseOfReservedJobs(t *testing.T) {
	run := resulttest.Run(t, `
cluster: {nodes: [{count: 1, memory: 8Gi, vcores: 8}]}
queues: [{name: planned, capacity: 50, reservable: true}, {name: rest, capacity: 50}]
scheduler: capacity
workload:
  reservations:
    - {id: hourly, deadline: 10m, period: 1h, stages: [{count: 2, memory: 1Gi, vcores: 1, duration: 10m}]}
  jobs:
    - {id: user, queue: planned, reservation: {use: hourly}, stages: [{memory: 1Gi, vcores: 1, duration: 5m}]}
    - {id: other, queue: rest, stages: [{memory: 1Gi, vcores: 1, duration: 3h}]}
`)
	panel := draw(t, run, charts.Selection{})["plan"].Panels[1]
	areas, lines := layers[figure.Area](panel), layers[figure.Line](panel)
	near(t, "all use", area(panel, areas[0].Outline), 3*3600+300)
	near(t, "the use under reservations", area(panel, areas[1].Outline), 300)
	near(t, "the capacity", area(panel, lines[0].Points), 8*3*3600)
	near(t, "what can be booked", area(panel, lines[1].Points), 4*3*3600)
	near(t, "the skyline", area(panel, lines[2].Points), 3*2*600)
}

func colours(f *figure.Figure) map[string]color.Color {
	byName := map[string]color.Color{}
	for _, key := range f.Legend {
		if key.Fill != nil {
			byName[key.Label] = key.Fill
		}
	}
	return byName
}

func TestManyQueuesKeepTheirColoursAndStaySmall(t *testing.T) {
	run := resulttest.Run(t, `
cluster: {nodes: [{count: 600, memory: 4Gi, vcores: 1}]}
workload: {generate: {jobs: 3000, arrivals: 1s, queues: 300, classes: [{count: 10, duration: {dist: exponential, mean: 60s}, memory: 1Gi, vcores: 1}]}}
`)
	figures := draw(t, run, charts.Selection{})
	whole := colours(figures["utilization"])
	if len(whole) != 8 || whole["293 other queues"] == nil {
		t.Fatalf("the legend has %v", whole)
	}
	for name, f := range figures {
		if svg, err := f.Encode(figure.SVG, figure.Size{Width: 500}); err != nil || len(svg) > 300_000 ||
			bytes.Contains(svg, []byte("NaN")) {
			t.Errorf("%s has %d bytes: %v", name, len(svg), err)
		}
	}
	third := figures["utilization"].Legend[3].Label
	small := map[bool]string{true: "q0", false: "q1"}[whole["q0"] == nil]
	chosen := colours(draw(t, run, charts.Selection{From: cluster.Minute, Queues: []string{small, third}})["backlog"])
	if len(chosen) != 2 || chosen[third] != whole[third] || chosen[small] == chosen[third] {
		t.Errorf("%s had the colour %v; now the colours are %v", third, whole[third], chosen)
	}
}

func TestRunsWithLittleInThemAreDrawn(t *testing.T) {
	for jobs, want := range map[string]string{
		`[]`: "There was no job",
		`[{id: a, stages: [{memory: 9Gi, duration: 1s}]}]`:                "rejected, failed, cut or unfinished",
		`[{id: a, submit: 1h, stages: [{memory: 9Gi, duration: 1s}]}]`:    "No job was measured",
		`[{id: a, stages: [{memory: 1Gi, duration: 0s}]}]`:                "No job waited",
		`[{id: a, submit: 100d, stages: [{memory: 1Gi, duration: 1ms}]}]`: "No job waited",
	} {
		var all []byte
		for _, f := range draw(t, resulttest.Run(t,
			"cluster: {nodes: [{count: 2, memory: 8Gi, vcores: 1}]}\nworkload: {jobs: "+jobs+"}"), charts.Selection{}) {
			svg, err := f.Encode(figure.SVG, figure.Size{Width: 200, Height: 72})
			all = append(all, svg...)
			if err != nil || bytes.Contains(svg, []byte("NaN,")) || bytes.Contains(svg, []byte("Inf,")) {
				t.Errorf("%s: %s is broken: %v", jobs, f.Name, err)
			}
		}
		if !bytes.Contains(all, []byte(want)) {
			t.Errorf("%s: no chart says %q", jobs, want)
		}
	}
}
