package record_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/table/tabletest"
	"github.com/planstep/planstep/reports"
)

func TestSlowdownDividesByTheIdealTime(t *testing.T) {
	for name, c := range map[string]struct {
		scenario string
		want     float64
	}{
		"four waves of a task each": {`
cluster: {nodes: [{vcores: 1}]}
workload: {jobs: [{stages: [{count: 4, vcores: 1, duration: 100}]}]}`, 4},
		"a node fails after 50 s, for 50 s": {`
cluster: {nodes: [{vcores: 1, outages: {from: 50, to: 100}}]}
workload: {jobs: [{stages: [{vcores: 1, duration: 100}]}]}`, 2},
		// The longest path is 5 + 40, then 20, and the master's 15. On one free vcore, the 30 and the 10 add to it.
		"a graph with a delay and a master": {`
cluster: {nodes: [{vcores: 2}]}
workload:
  jobs:
    - master: {vcores: 1, linger: 15}
      stages:
        - {name: last, after: [long, short], vcores: 1, duration: 20}
        - {name: long, count: 2, delay: 5, vcores: 1, duration: [10, 40]}
        - {name: short, delay: 5, vcores: 1, duration: 30}`, 120.0 / 80},
	} {
		t.Run(name, func(t *testing.T) {
			summary, _ := recordText(t, c.scenario)
			wantMetrics(t, summary.Metrics, reports.Metrics{"bounded_slowdown.max": c.want})
		})
	}
}

// The owner takes the GPUs from the victim, which needs 100 s, for 10,000 s.
const preempted = `
cluster: {nodes: [{count: 1, gpu: 8}]}
queues: [{name: a, capacity: 1}, {name: b, capacity: 99}]
scheduler: capacity
preemption: fixpoint
workload:
  jobs:
    - {id: victim, queue: a, stages: [{count: 8, gang: 8, gpu: 1, duration: 100s}]}
    - {id: owner, queue: b, submit: 10s, stages: [{count: 7, gpu: 1, duration: 10000s}]}`

func TestTimeSpentPreemptedIsSlowdown(t *testing.T) {
	summary, _ := recordText(t, preempted)
	if got := summary.Queues["a"]["bounded_slowdown.max"]; got < 101 || got > 102 {
		t.Errorf("the victim's slowdown is %v", got)
	}
	if text := summary.String(); !strings.Contains(text, "GPU-seconds of work lost") {
		t.Errorf("the lost work is not told in GPUs:\n%s", text)
	}
}

func TestCutJobMissesItsDeadline(t *testing.T) {
	summary, _ := recordText(t, `
cluster: {nodes: [{memory: 8Gi, vcores: 8}]}
queues: [{name: sla, reservable: true}]
scheduler: capacity
workload:
  jobs:
    - {queue: sla, stages: [{memory: 1Gi, duration: 60m, estimate: 10m}], deadline: 30m, reservation: {deadline: 20m}}
    - {queue: sla, stages: [{memory: 1Gi, duration: 10m, estimate: 10m}], deadline: 30m, reservation: {deadline: 20m}}`)
	wantMetrics(t, summary.Metrics, reports.Metrics{
		"jobs.finished": 2, "jobs.cut": 1, "deadlines.jobs": 2, "deadlines.met": 1, "reservations.deadlines_met": 1,
	})
	if text := summary.String(); !strings.Contains(text, "2 finished (1 cut at the time limit)") {
		t.Errorf("the cut is not counted in\n%s", text)
	}
}

func TestRefusedJobIsNotBestEffort(t *testing.T) {
	summary, _ := recordText(t, `
cluster: {nodes: {memory: 1Gi, vcores: 1}, profiles: {default: {memory: 1Gi, vcores: 1}}}
scheduler: capacity
queues: {name: plan, reservable: true}
workload:
  jobs:
    - {id: plain, queue: plan, stages: {duration: 100}}
    - {id: refused, submit: 10, queue: plan, stages: {duration: 50}, reservation: {deadline: 20}}`)
	wantMetrics(t, summary.Metrics, reports.Metrics{
		"reservations.refused": 1, "wait_s.max": 90, "reservations.best_effort_wait_s.mean": 0,
	})
}

func TestUtilizationWhileJobsArrive(t *testing.T) {
	summary, _ := recordText(t, byHand) // the last job arrives at 190 s
	wantMetrics(t, summary.Metrics, reports.Metrics{"utilization_arriving.vcores": (80 + 40 + 2) / 360.0})

	// Many batches of records, in which the engine has read only some of the jobs; then one job runs on alone.
	const steady = `
cluster: {nodes: [{vcores: 4}]}
workload:
  jobs: [{stages: [{vcores: 1, duration: 100000}]}]
  generate: {jobs: 2000, arrivals: {kind: periodic, every: 10}, classes: [{duration: 10, vcores: 2}]}`
	summary, _ = recordText(t, steady, "results.cooldown=1h")
	wantMetrics(t, summary.Metrics, reports.Metrics{"utilization_arriving.vcores": 0.75})
	summary, _ = recordText(t, steady)
	wantMetrics(t, summary.Metrics, reports.Metrics{"utilization_arriving.vcores": 0.75, "utilization.vcores": 0.35})
	if text := summary.String(); !strings.Contains(text, "75.0% vcores while jobs arrive") {
		t.Errorf("the drain hides the load in\n%s", text)
	}
}

func TestUseAboveCapacityIsCalledOversubscription(t *testing.T) {
	const scenario = `
cluster: {nodes: [{memory: 4Gi, vcores: 1}]}
scheduler: {name: capacity, calculator: memory}
workload: {jobs: [{stages: [{count: 4, memory: 1Gi, vcores: 1, duration: 1h}]}]}`
	for calculator, want := range map[string]bool{"memory": true, "dominant": false} {
		summary, _ := recordText(t, scenario, "scheduler.calculator="+calculator)
		if text := summary.String(); strings.Contains(text, "Oversubscription  vcores") != want {
			t.Errorf("under the calculator %s the summary is\n%s", calculator, text)
		}
	}
}

func TestTrueDurationsAreCounted(t *testing.T) {
	const scenario = `
cluster: {nodes: [{vcores: 1}]}
scheduler: easy
workload: {generate: {jobs: 30, arrivals: 1s, classes: [{duration: {dist: uniform, min: 10s, max: 1m}, vcores: 1}]}}`
	for settings, want := range map[string]float64{
		"": 30, "scheduler=fifo": 0, "workload.estimate_factor=2": 0, "workload.estimate_factor=0.5": 0,
		"workload.estimate_factor=1": 30, "workload.estimate_factor=2 workload.estimates=perfect": 30,
	} {
		summary, _ := recordText(t, scenario, strings.Fields(settings)...)
		if got := summary.Metrics[reports.ToldTrueDuration]; got != want {
			t.Errorf("with %q, %v jobs are counted, want %v", settings, got, want)
		}
	}
}

func TestJobFiguresByHand(t *testing.T) {
	_, dir := recordText(t, `
cluster: {nodes: [{vcores: 4}]}
workload:
  jobs:
    - stages: [{vcores: 4, duration: 10}]
    - stages:
        - {name: a, count: 2, vcores: 1, duration: 10, estimate: 15}
        - {name: b, after: [a], count: 3, vcores: 1, duration: 10, estimate: 20}
    - stages: [{vcores: 5, duration: 1}]
    - {submit: 1h, stages: [{vcores: 2, duration: 1}]}`, "until=10m")
	columns := []string{"wait_ms", "run_ms", "bounded_slowdown", "measured", "tasks", "estimate_ms", "requested_vcores"}
	want := map[string]string{
		"0": "[0 10000 1 true 1 <nil> 4]", "1": "[10000 20000 1.5 true 5 35000 3]",
		"2": "[<nil> <nil> <nil> false 1 <nil> 5]", "3": "[<nil> <nil> <nil> false 1 <nil> <nil>]",
	}
	for _, row := range tabletest.Rows(t, filepath.Join(dir, "jobs.arrow")) {
		var got []any
		for _, column := range columns {
			got = append(got, row[column])
		}
		if job := fmt.Sprint(row["job"]); fmt.Sprint(got) != want[job] {
			t.Errorf("job %s has %v, want %s", job, got, want[job])
		}
	}
}

func TestMeasuredRowsGiveTheSummary(t *testing.T) {
	summary, dir := recordText(t, `
cluster: {nodes: [{vcores: 4}]}
results: {warmup: 10m, cooldown: 20m}
workload: {generate: {jobs: 2000, arrivals: 10s, classes: [{duration: {dist: exponential, mean: 35s}, vcores: 1}]}}`)
	rows := tabletest.Rows(t, filepath.Join(dir, "jobs.arrow"))
	first, last := math.Inf(1), 0.0
	for _, row := range rows {
		first, last = min(first, row["submit_ms"].(float64)), max(last, row["submit_ms"].(float64))
	}
	var jobs, waits, slowdowns float64
	for _, row := range rows {
		submit := row["submit_ms"].(float64)
		if want := submit >= first+600_000 && submit <= last-1_200_000; row["measured"] != want {
			t.Fatalf("the job of %v ms has measured = %v", submit, row["measured"])
		} else if want {
			jobs++
			waits += row["wait_ms"].(float64) / 1000
			slowdowns += row["bounded_slowdown"].(float64)
		}
	}
	wantMetrics(t, summary.Metrics, reports.Metrics{
		"jobs.total": float64(len(rows)), "measured.jobs": jobs, "wait_s.mean": waits / jobs,
		"bounded_slowdown.mean": slowdowns / jobs,
	})
}
