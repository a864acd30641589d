package experiment_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/table/tabletest"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/split"
	"github.com/planstep/planstep/reports/tabulate"
)

func TestVariantsAndSeedsShareOneCluster(t *testing.T) {
	in := inputs(t, "cluster=null", "workload.generate.classes.0.count={dist: pareto, mean: 20, shape: 1.3, max: 500}",
		"workload.generate.classes.0.kind=gang")
	dir := t.TempDir()
	c, err := compare(t, experiment.Design{Inputs: in, Vary: []string{"workload.generate.arrivals=20s,5s"}, Seeds: 4}, dir)
	must(t, err)
	tables, _ := filepath.Glob(filepath.Join(dir, "runs", "*", "nodes.arrow"))
	var sizes []int
	for _, path := range tables {
		sizes = append(sizes, len(tabletest.Rows(t, path)))
	}
	if len(sizes) != 8 || slices.Min(sizes) != slices.Max(sizes) {
		t.Errorf("the runs have %v nodes", sizes)
	}
	light, heavy := &c.Variants[0], &c.Variants[1]
	if heavy.Mean("wait_s.mean") <= light.Mean("wait_s.mean") || light.Mean("jobs.rejected") > 0 {
		t.Error("more load must wait longer, and the gangs of every seed must fit")
	}
	if !strings.Contains(c.Notes[0], "nodes with") {
		t.Errorf("the notes do not give the size: %q", c.Notes)
	}
}

// Nodes of 3 vcores reject the large jobs of queue a. Queue b has a node of its own.
func TestNoStarBetweenDifferentJobs(t *testing.T) {
	in := inputs(t, "cluster.nodes=[{count: 2, vcores: 4}, {vcores: 1, label: b}]", "workload.generate.classes=["+
		"{queue: a, vcores: 1, duration: 30s}, {queue: a, vcores: 4, duration: 90s}, {queue: b, vcores: 1, label: b, duration: 60s}]")
	metrics := []string{"wait_s.mean", "queues.a.wait_s.mean", "queues.b.wait_s.mean", "utilization.vcores"}
	design := experiment.Design{Inputs: in, Vary: []string{"cluster.nodes.0.vcores=4,5,3"}, Seeds: 5, Metrics: metrics}
	c, err := compare(t, design, t.TempDir())
	must(t, err)
	for i, want := range [][]string{{" *", " *", "", " *"}, {" †", " †", "", " *"}} {
		for k, metric := range metrics {
			if got := c.Variants[i+1].Metrics[metric].Difference.Symbol(); got != want[k] {
				t.Errorf("%s of %s gets %q, want %q", metric, c.Variants[i+1].Name, got, want[k])
			}
		}
	}
	for _, style := range []tabulate.Style{tabulate.Text, tabulate.Markdown, tabulate.LaTeX} {
		if text := style.Format(c, metrics); !strings.Contains(text, "rejected") {
			t.Errorf("the rejected jobs are not shown in\n%s", text)
		}
	}
	if len(c.Warnings) != 1 || !strings.HasPrefix(c.Warnings[0], `variant "3": job`) {
		t.Errorf("the rejections of five seeds give the warnings %q", c.Warnings)
	}
}

func TestDifferentDefaultStepsAreTold(t *testing.T) {
	in := inputs(t, "step=null", "workload={jobs: [{id: x, stages: {memory: 1, vcores: 1, duration: 50ms}}]}",
		"cluster.nodes=[{memory: 8Gi, vcores: 4}]")
	for vary, want := range map[string]string{
		"scheduler=fifo,capacity": `The step is 1s in variant "capacity", but 0.001s in variant "fifo"`,
		"scheduler=fifo,fcfs":     "",
		"step=1s,2s":              "",
	} {
		c, err := compare(t, experiment.Design{Inputs: in, Vary: []string{vary}, Seeds: 1}, t.TempDir())
		must(t, err)
		notes := strings.Join(c.Notes, "\n")
		if !strings.Contains(notes, want) || want == "" && strings.Contains(notes, "The step") {
			t.Errorf("--vary %s has the notes %q", vary, notes)
		}
	}
}

func TestEqualCountsAreNotEqualSets(t *testing.T) {
	in := inputs(t, "workload={jobs: [{id: x, stages: {vcores: 1, duration: 9}}, {id: y, stages: {vcores: 1, duration: 5}}]}")
	design := experiment.Design{Inputs: in, Vary: []string{`workload.filter="id == 'x'","id == 'y'"`}, Seeds: 1}
	c, err := compare(t, design, t.TempDir())
	must(t, err)
	if !c.Variants[1].Metrics["turnaround_s.mean"].Difference.DifferentJobs {
		t.Error("one job passes for the other")
	}
}

// The first of a and b to run ends at 10 s, in the warm-up, and the other at 20 s. So one job is measured, but which
// one hangs on the order.
func TestJobsThatWaitForJobsCanChangeWhichAreMeasured(t *testing.T) {
	const one = "stages: {vcores: 1, duration: 10}"
	in := inputs(t, "cluster.nodes=[{vcores: 1}]", "results.warmup=15s", "workload={jobs: [{id: a, "+one+"}, "+
		"{id: b, priority: 1, "+one+"}, {id: x, after: a, "+one+"}, {id: y, after: b, "+one+"}]}")
	dir, design := t.TempDir(), experiment.Design{Inputs: in, Vary: []string{"scheduler.order=arrival,priority"}, Seeds: 1}
	c, err := compare(t, design, dir)
	must(t, err)
	groups, err := split.Of(t.Context(), dir, split.Rule{By: "queue"})
	must(t, err)
	for _, v := range []reports.Variant{c.Variants[1], groups.Groups[0].Variants[1]} {
		if v.Mean("measured.jobs") != 1 || !v.Metrics["wait_s.mean"].Difference.DifferentJobs {
			t.Errorf("x passes for y, among %v measured jobs", v.Mean("measured.jobs"))
		}
	}
	if c.Variants[1].Metrics["makespan_s"].Difference.DifferentJobs {
		t.Error("the makespan covers all four jobs in both")
	}
}

func TestTrueDurationsAreShownInEveryTable(t *testing.T) {
	dir, design := t.TempDir(), experiment.Design{Inputs: inputs(t), Vary: []string{"scheduler=fifo,easy"}, Seeds: 2}
	e, err := experiment.Open(t.Context(), design)
	must(t, err)
	defer e.Close()
	draft, err := folder.Resume(dir, false)
	must(t, err)
	defer draft.Discard()
	must(t, e.Prepare(draft))
	c, err := e.Compare(t.Context())
	must(t, err)
	for _, name := range []string{"comparison.md", "comparison.tex"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		if strings.Count(string(text), "easy (true durations)") != 2 || strings.Contains(string(text), "fifo (true") {
			t.Errorf("%s is\n%s", name, text)
		}
	}
	told := slices.Concat(e.Warnings, e.LaterWarnings())
	if len(told) != 1 || !strings.Contains(told[0], "true duration") ||
		c.Variants[1].Mean(reports.ToldTrueDuration) == 0 {
		t.Errorf("the warnings are %q", told)
	}
}
