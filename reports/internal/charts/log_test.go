package charts_test

import (
	"math"
	"slices"
	"testing"

	"github.com/planstep/planstep/reports/internal/charts"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result/resulttest"
)

// Both jobs start at once, and the log has the second wait until long after the run.
func TestLogIsDrawnBesideTheRun(t *testing.T) {
	figures := draw(t, resulttest.Run(t, `
cluster: {nodes: [{vcores: 4}]}
workload:
  jobs:
    - {stages: [{vcores: 1, duration: 100}], logged: {wait: 0, turnaround: 100}}
    - {stages: [{vcores: 2, duration: 50}], logged: {wait: 300, turnaround: 350}}`), charts.Selection{})
	panel := figures["log-utilization"].Panels[0]
	logged, simulated := layers[figure.Area](panel)[0].Outline, layers[figure.Line](panel)[0].Points
	near(t, "the logged work", area(panel, logged), 200)
	near(t, "the simulated work", area(panel, simulated), 200)
	if last := logged[len(logged)-1]; last != (figure.XY{X: 350, Y: 2}) || simulated[0].Y != 3 {
		t.Errorf("the log ends at %v, and the run starts at %v", last, simulated[0])
	}
	for y, row := range layers[figure.Raster](figures["log"].Panels[0])[0].Rows {
		filled := len(slices.DeleteFunc(slices.Clone(row), func(cell uint8) bool { return cell == 0 }))
		if filled > 0 && (filled != 2 || y < len(row)-3) {
			t.Errorf("row %d of the waits has %d jobs; both belong at the bottom, as neither waited", y, filled)
		}
	}
}

// The driver starts at once, as the log says, and works for a minute before its first task.
const sparkJob = `
cluster: {nodes: [{vcores: 10}]}
workload:
  jobs:
    - master: {vcores: 1}
      executors: {count: 1, vcores: 4}
      stages: [{count: 1, duration: 100, delay: 60}]
      logged: {wait: 0, turnaround: 160}`

func TestLoggedWaitOfAnApplicationEndsWithItsDriver(t *testing.T) {
	run := resulttest.Run(t, sparkJob)
	rows := layers[figure.Raster](draw(t, run, charts.Selection{})["log"].Panels[0])[0].Rows
	filled := slices.IndexFunc(rows, func(row []uint8) bool { return slices.Max(row) > 0 })
	if run.Metrics["wait_s.mean"] < 60 || run.Metrics["log.simulated_wait_s.mean"] != 0 || filled < len(rows)-3 {
		t.Errorf("the job is in row %d of %d, and the metrics are %v", filled, len(rows), run.Metrics)
	}
}

func TestBusyCoresAreInPercentToo(t *testing.T) {
	selection := charts.Selection{Percent: true, Resource: "vcores"}
	busy := layers[figure.Line](draw(t, resulttest.Run(t, sparkJob), selection)["utilization"].Panels[0])[0]
	near(t, "the driver and one task", busy.Points[len(busy.Points)-1].Y, 20)
}

// Job a misses its deadline in the warm-up, and so does c in the cool-down. Job b waits 50 s for a, and meets its own.
func TestChartsOfJobMetricsLeaveOutWarmUpAndCoolDown(t *testing.T) {
	figures := draw(t, resulttest.Run(t, `
cluster: {nodes: [{vcores: 1}]}
results: {warmup: 10, cooldown: 10}
workload:
  jobs:
    - {id: a, submit: 0, deadline: 1, stages: {vcores: 1, duration: 100}, logged: {wait: 0, turnaround: 100}}
    - {id: b, submit: 50, deadline: 900, stages: {vcores: 1, duration: 50}, logged: {wait: 50, turnaround: 100}}
    - {id: c, submit: 500, deadline: 501, stages: {vcores: 1, duration: 20}, logged: {wait: 9, turnaround: 29}}`),
		charts.Selection{})
	slowdowns := layers[figure.Line](figures["distributions"].Panels[2])[0].Points
	if first := slowdowns[1]; first.Y != 100 || math.Abs(math.Pow(10, first.X)-2) > 0.01 {
		t.Errorf("the slowdowns are %v, but the only measured one is 2", slowdowns)
	}
	if bars := layers[figure.Bar](figures["deadlines"].Panels[0]); len(bars) != 1 || bars[0].To != 100 {
		t.Errorf("the deadlines are %v, but the only measured one is met", bars)
	}
	cells := slices.Concat(layers[figure.Raster](figures["log"].Panels[0])[0].Rows...)
	if filled := len(slices.DeleteFunc(cells, func(cell uint8) bool { return cell == 0 })); filled != 1 {
		t.Errorf("the log's waits fill %d cells, but one job is measured", filled)
	}
}
