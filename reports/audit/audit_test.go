package audit_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/internal/table/tabletest"
	"github.com/planstep/planstep/reports/audit"
)

// Job 0 has a master on n0 from 0 s to 21 s, a map on n0 from 1 s to 11 s, and then a reduce until 21 s. Job 1 has a
// gang that fills n1 and n2 from 0 s to 30 s. Job 2 is rejected. Job 3 waits for a whole node from 2 s to 21 s.
const sound = `
cluster: {nodes: [{count: 3, vcores: 2}, {vcores: 2, join: 40s}]}
workload:
  jobs:
    - master: {vcores: 1}
      stages: [{name: map, vcores: 1, duration: 10s}, {after: map, vcores: 1, duration: 10s}]
    - stages: [{count: 2, gang: true, vcores: 2, duration: 30s}]
    - stages: [{vcores: 3, duration: 1s}]
    - {submit: 2s, stages: [{vcores: 2, duration: 20s}]}
`

type (
	row     = tabletest.Row
	forgery func([]row) []row
)

// find returns the first row that has the given values.
func find(rows []row, values row) int {
	return slices.IndexFunc(rows, func(r row) bool {
		for key, value := range values {
			if r[key] != float64(value.(int)) {
				return false
			}
		}
		return true
	})
}

func change(where, to row) forgery {
	return func(rows []row) []row {
		maps.Copy(rows[find(rows, where)], to)
		return rows
	}
}

func repeat(where row) forgery {
	return func(rows []row) []row { return append(rows, rows[find(rows, where)]) }
}

func remove(where row) forgery {
	return func(rows []row) []row { return slices.Delete(rows, find(rows, where), find(rows, where)+1) }
}

func TestEachForgeryBreaksItsRule(t *testing.T) {
	master, mapper, reducer := row{"stage": -1}, row{"job": 0, "stage": 0}, row{"stage": 1}
	member, late := row{"job": 1}, row{"job": 3}
	s := simtest.Load(t, sound)
	for name, c := range map[string]struct {
		table string
		forge forgery
		rule  audit.Rule
	}{
		"on a full node":        {"containers", change(mapper, row{"node": 1}), audit.Capacity},
		"opportunistic too":     {"containers", change(mapper, row{"node": 1, "opportunistic": true}), audit.Capacity},
		"a smaller node":        {"nodes", change(row{"node": 1}, row{"vcores": 1.999}), audit.Capacity},
		"before the node joins": {"containers", change(mapper, row{"node": 3}), audit.NodesUp},
		"after the node leaves": {"nodes", change(row{"node": 1}, row{"end_ms": 29_999}), audit.NodesUp},
		"a node up twice":       {"nodes", repeat(row{"node": 1}), audit.NodesUp},
		"an unknown node":       {"containers", change(mapper, row{"node": 9}), audit.Keys},
		"an unknown stage":      {"containers", change(mapper, row{"stage": 2}), audit.Keys},
		"an unknown outcome":    {"containers", change(mapper, row{"outcome": "gone"}), audit.Keys},
		"an unknown locality":   {"containers", change(mapper, row{"locality": "near"}), audit.Keys},
		"a local master":        {"containers", change(master, row{"locality": "node"}), audit.Keys},
		"no end":                {"containers", change(mapper, row{"end_ms": nil}), audit.Keys},
		"a job removed":         {"jobs", remove(row{"job": 2}), audit.Keys},
		"a larger container":    {"containers", change(mapper, row{"memory_mb": 1}), audit.Sizes},
		"ahead of its parent": {
			"containers", change(reducer, row{"start_ms": 10_000, "end_ms": 20_000}),
			audit.StageOrder,
		},
		"a parent added": {"stages", change(mapper, row{"after": []int{1}}), audit.StageOrder},
		"slow start ends early": {
			"stages", change(mapper, row{"after": []int{1}, "slow_start": true}),
			audit.StageOrder,
		},
		"before it is asked for": {"stages", change(reducer, row{"ready_ms": 12_000}), audit.StageOrder},
		"a late master":          {"containers", change(master, row{"start_ms": 2000}), audit.Masters},
		"two masters":            {"containers", repeat(master), audit.Masters},
		"half a gang":            {"containers", change(member, row{"start_ms": 1000, "end_ms": 31_000}), audit.Gangs},
		"half a gang cut": {
			"containers", change(member, row{"end_ms": 5000, "outcome": "preempted"}),
			audit.Gangs,
		},
		"a task twice":          {"containers", repeat(mapper), audit.Work},
		"a task missing":        {"containers", remove(member), audit.Work},
		"a short task":          {"containers", change(mapper, row{"end_ms": 10_999}), audit.Work},
		"a long task":           {"containers", change(member, row{"end_ms": 30_001}), audit.Work},
		"more work":             {"stages", change(member, row{"work_ms": 60_001}), audit.Work},
		"a job twice":           {"jobs", repeat(late), audit.States},
		"an unknown state":      {"jobs", change(late, row{"state": "running"}), audit.States},
		"rejected, and ran":     {"jobs", change(late, row{"state": "rejected", "reason": "none"}), audit.States},
		"finished, and did not": {"jobs", change(row{"job": 2}, row{"state": "finished"}), audit.Work},
		"an earlier start":      {"jobs", change(late, row{"first_task_ms": 2000}), audit.States},
		"an earlier end":        {"jobs", change(late, row{"end_ms": 40_000}), audit.States},
		"a later end":           {"jobs", change(late, row{"end_ms": 42_000}), audit.States},
		"before its submit":     {"jobs", change(late, row{"submit_ms": 22_000}), audit.States},
		"more resource-seconds": {"jobs", change(late, row{"vcores_s": 40.01}), audit.ResourceSeconds},
		"less usage":            {"usage", change(row{"start_ms": 0}, row{"used_vcores": 0}), audit.ResourceSeconds},
		"a shorter wait":        {"waits", change(late, row{"wait_ms": 1}), audit.Waits},
		"an unknown cause":      {"waits", change(late, row{"cause": "weather"}), audit.Waits},
		"a later submit":        {"jobs", change(late, row{"submit_ms": 20_000}), audit.Waits},
	} {
		t.Run(name, func(t *testing.T) {
			dir := simtest.Audit(t, s)
			tabletest.Rewrite(t, filepath.Join(dir, c.table+".arrow"), c.forge)
			wantBreach(t, dir, c.rule)
		})
	}
}

func wantBreach(t *testing.T, dir string, rule audit.Rule) {
	t.Helper()
	report, err := audit.Folder(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(report.Faults, func(f audit.Fault) bool { return f.Rule == rule }) {
		t.Errorf("no breach of %s: %v", rule, report.Err())
	}
}

func TestRewritingAloneBreaksNothing(t *testing.T) {
	dir := simtest.Audit(t, simtest.Load(t, sound))
	for _, name := range []string{"jobs", "stages", "containers", "nodes", "usage", "waits"} {
		tabletest.Rewrite(t, filepath.Join(dir, name+".arrow"), func(rows []row) []row { return rows })
	}
	if err := audit.Check(t.Context(), dir); err != nil {
		t.Error(err)
	}
}

func TestAMasterWithoutAContainerMayLinger(t *testing.T) {
	dir := simtest.Audit(t, simtest.Load(t,
		"{scheduler: slots, workload: {jobs: {master: {memory: 1Gi, linger: 9}, stages: {duration: 5}}}}"))
	tabletest.Rewrite(t, filepath.Join(dir, "jobs.arrow"), change(row{"end_ms": 14_000}, row{"end_ms": 4000}))
	wantBreach(t, dir, audit.States)
}

// Job 0 has no label. It fills node 0 and borrows node 1, whose label is shared. Job 1 asks for the label of node 2.
func TestOnlySharedLabelsMayBeBorrowed(t *testing.T) {
	s := simtest.Load(t, `
cluster:
  nodes: [{vcores: 1}, {vcores: 2, label: core}, {vcores: 2, label: gpu}]
  shared_labels: [core]
workload: {jobs: [{stages: {count: 2, vcores: 1, duration: 10s}}, {stages: {label: gpu, vcores: 1, duration: 10s}}]}`)
	for _, forge := range []forgery{
		change(row{"job": 0, "node": 1}, row{"node": 2}),
		change(row{"job": 1}, row{"node": 1}),
	} {
		dir := simtest.Audit(t, s)
		tabletest.Rewrite(t, filepath.Join(dir, "containers.arrow"), forge)
		wantBreach(t, dir, audit.Labels)
	}
}

func TestPlanMustFit(t *testing.T) {
	dir := simtest.Audit(t, simtest.Load(t, sound))
	book := func(secondStart int64) {
		w := table.NewWriter(filepath.Join(dir, "plan.arrow"))
		start, end, memory, vcores := w.Int64("start_ms"), w.Int64("end_ms"), w.Float("memory_mb"), w.Float("vcores")
		for _, from := range []int64{0, secondStart} {
			start.Add(from)
			end.Add(from + 1000)
			memory.Add(0)
			vcores.Add(5)
			w.EndRow()
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
	}
	book(1000)
	if err := audit.Check(t.Context(), dir); err != nil {
		t.Error(err)
	}
	book(999)
	wantBreach(t, dir, audit.Plan)
}

func TestRandomRunsPass(t *testing.T) {
	for seed := range uint64(60) {
		simtest.Audit(t, simtest.Load(t, simtest.Random(seed, simtest.AllFeatures())))
	}
}
