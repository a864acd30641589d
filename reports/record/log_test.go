package record_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/table/tabletest"
	"github.com/planstep/planstep/reports"
)

// The first four jobs wait 0, 10, 20 and 30 s, and end 10 s later. The log has them wait 0, 30, 10 and 70 s.
const logged = `
cluster: {nodes: [{vcores: 1}]}
workload:
  jobs:
    - id: a
      stages: [{vcores: 1, duration: 10}]
      logged: {wait: 0, turnaround: 10, state: completed}
      attributes: {nice: 5, account: x, state: R, attribute_state: y, vcores_s: 1}
    - {id: b, stages: [{vcores: 1, duration: 10}], logged: {wait: 30, turnaround: 40}, attributes: {account: 7, nice: -0.5}}
    - {id: c, stages: [{vcores: 1, duration: 10}], logged: {wait: 10, turnaround: 20}}
    - {id: d, stages: [{vcores: 1, duration: 10}], logged: {wait: 70, turnaround: 80}}
    - {id: unlogged, submit: 100, stages: [{vcores: 1, duration: 10}]}
    - {id: rejected, submit: 200, stages: [{vcores: 2, duration: 10}], logged: {turnaround: 999, state: cancelled}}
`

func TestLogFiguresByHand(t *testing.T) {
	summary, _ := recordText(t, logged)
	wantMetrics(t, summary.Metrics, reports.Metrics{
		"log.jobs": 4, "log.wait_s.mean": 27.5, "log.simulated_wait_s.mean": 15, "log.wait_s.max": 70,
		"log.turnaround_s.mean": 37.5, "log.simulated_turnaround_s.mean": 25, "log.last_end_s": 80,
		"log.turnaround_error.p50": 0.5, "log.turnaround_error.p95": 0.5, "log.wait_rank_correlation": 0.8,
	})
	text := strings.Join(strings.Fields(summary.String()), " ")
	for _, want := range []string{"Mean wait 27.5 s 15 s -45.5%", "did not finish 1 job that the log has"} {
		if !strings.Contains(text, want) {
			t.Errorf("the summary lacks %q: %s", want, text)
		}
	}
}

func TestSiteIsBlamedOnlyIfTheRunDidAllOfTheLog(t *testing.T) {
	for setting, want := range map[string]bool{"workload.first=5": true, "workload.first=6": false} {
		summary, _ := recordText(t, logged, setting)
		if got := strings.Contains(strings.Join(summary.LogNotes, " "), "the site's own priorities"); got != want {
			t.Errorf("%s gives the notes %q", setting, summary.LogNotes)
		}
	}
}

func TestOnlyAnUnmovedLogIsCompared(t *testing.T) {
	for setting, want := range map[string]bool{
		"workload.load=0.5": false, "workload.jitter=1s": false, "workload.arrival_scale=2": false,
		"workload.arrival_scale=1": true, "workload.first=3": true,
	} {
		summary, dir := recordText(t, logged, setting)
		if _, got := summary.Metrics["log.jobs"]; got != want {
			t.Errorf("with %s, the log's figures are there: %v", setting, got)
		}
		if row := tabletest.Rows(t, filepath.Join(dir, "jobs.arrow"))[0]; row["logged_end_ms"] == nil {
			t.Errorf("with %s, the logged times are lost: %v", setting, row)
		}
	}
}

func TestLogAndAttributesAreColumns(t *testing.T) {
	_, dir := recordText(t, logged)
	rows := map[any]tabletest.Row{}
	for _, row := range tabletest.Rows(t, filepath.Join(dir, "jobs.arrow")) {
		rows[row["id"]] = row
	}
	for id, want := range map[string]tabletest.Row{
		"a": {
			"logged_start_ms": 0.0, "logged_end_ms": 10e3, "logged_state": "completed", "nice": 5.0, "account": "x",
			"state": "finished", "attribute_state": "y", "attribute_attribute_state": "R", "attribute_vcores_s": 1.0,
		},
		"b":        {"logged_start_ms": 30e3, "logged_state": nil, "nice": -0.5, "account": "7"},
		"unlogged": {"logged_start_ms": nil, "logged_end_ms": nil, "nice": nil, "account": nil},
		"rejected": {"logged_start_ms": nil, "logged_end_ms": 1199e3, "logged_state": "cancelled"},
	} {
		for column, value := range want {
			if got, has := rows[id][column]; !has || got != value {
				t.Errorf("job %s has %v in %s, want %v", id, got, column, value)
			}
		}
	}
	_, dir = recordText(t, byHand)
	if _, has := tabletest.Rows(t, filepath.Join(dir, "jobs.arrow"))[0]["logged_state"]; has {
		t.Error("a run without a log has its columns")
	}
}
