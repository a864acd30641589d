package transform_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/demand"
	"github.com/planstep/planstep/workload/generate"
	"github.com/planstep/planstep/workload/internal/jobtest"
	"github.com/planstep/planstep/workload/transform"
)

func fourCores(t *testing.T) *cluster.Cluster {
	var spec cluster.Spec
	jobtest.Decode(t, "nodes: {count: 2, memory: 8Gi, vcores: 2}", &spec)
	c, err := cluster.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func offeredLoad(c *cluster.Cluster, jobs []workload.Job) float64 {
	total := demand.New(c)
	for i := range jobs {
		total.Add(&jobs[i])
	}
	return slices.Max(append(total.Loads(), 0))
}

func apply(t *testing.T, text string, jobs []workload.Job) []workload.Job {
	t.Helper()
	var transforms transform.Transforms
	jobtest.Decode(t, "{"+text+"}", &transforms)
	if transforms.Check() != nil {
		t.Fatal(transforms.Check())
	}
	c := fourCores(t)
	return jobtest.Collect(t, transforms.Retime(transforms.Reshape(workload.List(jobs), 1), 1, c, offeredLoad(c, jobs)))
}

func jobsOf(t *testing.T, lines ...string) (jobs []workload.Job) {
	jobtest.Decode(t, "["+strings.Join(lines, ",")+"]", &jobs)
	return jobs
}

func TestTransforms(t *testing.T) {
	const (
		a = "{id: a, submit: 10, user: ann, stages: {count: 2, gang: true, duration: 90, estimate: 60}}"
		b = "{id: b, submit: 20, queue: q, stages: [{name: m, count: 9, duration: 10}, {after: m, duration: [5], vcores: 2}]}"
		c = "{id: c, submit: 40, deadline: 100, reservation: {arrival: 50}, master: {vcores: 1}, stages: {duration: 10}}"
	)
	with := func(job string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(job) }
	for text, want := range map[string][]string{
		"":                                                       {a, b, c},
		"window: {from: 20, to: 40}":                             {b},
		"first: 1, window: {from: 11}":                           {b},
		"filter: tasks == 10 && vcores == 2":                     {b},
		"filter: duration > 10":                                  {a, b},
		`filter: "user != 'ann'", sample: 1`:                     {b, c},
		"first: 2, assign: {queues: [other]}":                    {with(a, "user:", "queue: other, user:"), b},
		"first: 1, assign: {users: 1, replace: true}":            {with(a, "ann", "u0")},
		"first: 2, estimate_factor: 2":                           {with(a, "90", "60", "60", "120"), with(b, "10}", "10, estimate: 20}", "[5]", "[5], estimate: 10")},
		"filter: id != 'b', split_gangs: true, master: {gpu: 1}": {with(a, "gang: true, ", "", "user:", "master: {gpu: 1}, user:"), c},
		"arrival_scale: 0.5":                                     {a, with(b, "20", "15"), with(c, "40", "25", "100", "85", "50", "35")},
		// Nine tasks take three waves on four cores.
		"deadlines: {slack: 2, reserve: true, queue: r}": {
			with(a, "user:", "queue: r, deadline: 130, reservation: {deadline: 130}, user:"),
			with(b, "queue: q", "queue: r, deadline: 90, reservation: {deadline: 90}"), c},
	} {
		jobs := jobsOf(t, a, b, c)
		if diff := cmp.Diff(jobsOf(t, want...), apply(t, text, jobs)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
		if diff := cmp.Diff(jobsOf(t, a, b, c), jobs); diff != "" {
			t.Errorf("%s changed its input:\n%s", text, diff)
		}
	}
}

func TestFilterReadsAttributesAndTheLog(t *testing.T) {
	jobs := jobsOf(t,
		"{id: a, stages: {duration: 1}, attributes: {qos: high, nice: 10, rack: 7}, logged: {wait: 60, state: failed}}",
		"{id: b, user: low, stages: {duration: 1}, attributes: {qos: low, nice: 9}, logged: {wait: 0}}",
		"{id: c, stages: {duration: 1}}")
	for filter, want := range map[string]string{
		"attributes.qos == 'high'":          "a",
		"attributes.qos in ['high', 'low']": "ab",
		"attributes['qos'] != ''":           "ab",
		"attributes.qos == user":            "b",
		"attributes.nice > 9":               "a",
		"attributes.nice + 1 < 11":          "bc",
		"attributes.rack == '7'":            "a",
		"attributes.rack in [7]":            "a",
		"logged_state == 'failed'":          "a",
		"logged_wait != 60":                 "bc",
		"attributes.nice in 1..9":           "b",
		"logged_wait < 60":                  "b",
	} {
		got := ""
		for _, job := range apply(t, `filter: "`+filter+`"`, jobs) {
			got += job.ID
		}
		if got != want {
			t.Errorf("%s keeps %q, want %q", filter, got, want)
		}
	}
	transforms := transform.Transforms{Filter: "attributes.qos > 1"}
	_, err := transforms.Reshape(workload.List(jobs), 1).Next()
	if err == nil || !strings.Contains(err.Error(), `attributes.qos is "high", not a number`) {
		t.Errorf("text as a number gave %v", err)
	}
}

func TestRandomTransforms(t *testing.T) {
	var g generate.Generator
	jobtest.Decode(t, "{jobs: 5000, start: 1h, arrivals: 10s, users: 40, classes: {duration: {dist: exponential, mean: 20}}}", &g)
	jobs := jobtest.Collect(t, g.Source(1))
	jobtest.Near(t, "the sample", float64(len(apply(t, "sample: 0.3", jobs))), 1500, 100)
	jobtest.Near(t, "the load", offeredLoad(fourCores(t), jobs), 0.5, 0.03)
	jobtest.Near(t, "the scaled load", offeredLoad(fourCores(t), apply(t, "load: 0.9", jobs)), 0.9, 1e-6)
	jobtest.Near(t, "the deadlines", jobtest.Share(apply(t, "deadlines: {share: 0.25}", jobs), func(job workload.Job) bool { return job.Deadline > 0 }), 0.25, 0.02)

	queueOf := map[string]string{}
	for _, job := range apply(t, "assign: {queues: 3, by_user: true}", jobs) {
		if earlier, seen := queueOf[job.User]; seen && earlier != job.Queue || job.Queue == "" {
			t.Fatalf("user %s is in queues %q and %q", job.User, earlier, job.Queue)
		}
		queueOf[job.User] = job.Queue
	}

	moves := map[string]float64{}
	for _, job := range jobs {
		moves[job.ID] = -job.Submit.Seconds()
	}
	total := 0.0
	for _, job := range apply(t, "jitter: 1m", jobs) { // which checks their order
		moves[job.ID] += job.Submit.Seconds()
	}
	for id, move := range moves {
		jobtest.Near(t, "the move of "+id, move, 0, 60)
		total += math.Abs(move)
	}
	jobtest.Near(t, "the mean move", total/float64(len(jobs)), 30, 1)
}

func TestJitterKeepsAJobBehindThoseThatItsSbatchLineNames(t *testing.T) {
	var lines []string
	for i := range 40 {
		option := []string{"--dependency=", "-d "}[i%2]
		lines = append(lines, fmt.Sprintf("{id: j%d, submit: %d, stages: {duration: 1}, "+
			"attributes: {submit_line: 'sbatch %safterok:j%d run.sh'}}", i, 100+i, option, i-1))
	}
	for i, job := range apply(t, "jitter: 1m", jobsOf(t, lines...)) {
		if job.ID != fmt.Sprint("j", i) {
			t.Fatalf("job %s arrives in place %d", job.ID, i)
		}
		jobtest.Near(t, "the move of "+job.ID, job.Submit.Seconds()-float64(100+i), 0, 60)
	}
}

func TestLoadHeedsTheBoundsOfADistribution(t *testing.T) {
	// Capped at its mean m, an exponential has the mean m(1 - 1/e). The span is 100 s on four cores.
	jobs := jobsOf(t, "{stages: {count: 4, duration: {dist: exponential, mean: 100, max: 100}}}", "{submit: 100, stages: {duration: 0}}")
	jobtest.Near(t, "the load", offeredLoad(fourCores(t), jobs), 1-1/math.E, 0.001)
}

func TestSenselessTransformsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"window: {from: 5, to: 5}":  "window: the window ends",
		"load: 1, arrival_scale: 2": "load: load and arrival_scale",
		"assign: {replace: true}":   "assign: there is nothing to assign",
		"filter: width > 3":         `filter: formula "width > 3": unknown name width`,
		"filter: tasks":             `filter: formula "tasks": it gives a number and not a condition`,
	} {
		var transforms transform.Transforms
		jobtest.Decode(t, "{"+text+"}", &transforms)
		if transforms.Check() == nil || !strings.HasPrefix(transforms.Check().Error(), want) {
			t.Errorf("%s: got %v", text, transforms.Check())
		}
	}
}

func TestLoadCountsTheSpeedOfNodes(t *testing.T) {
	var spec cluster.Spec
	jobtest.Decode(t, "nodes: [{count: 1, vcores: 1}, {count: 1, vcores: 1, speed: 3}]", &spec)
	c, err := cluster.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	// In 100 s the two nodes do 400 s of work, and 200 s are asked for.
	jobs := jobsOf(t, "{id: a, stages: [{vcores: 1, duration: 100s}]}", "{id: b, submit: 100s, stages: [{vcores: 1, duration: 100s}]}")
	jobtest.Near(t, "the load", offeredLoad(c, jobs), 0.5, 1e-9)
}

func TestFillRefusesExecutors(t *testing.T) {
	var spec cluster.Spec
	jobtest.Decode(t, "nodes: {vcores: 8}", &spec)
	c, err := cluster.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	jobs := jobsOf(t, "{id: a, executors: {count: 1, vcores: 2}, stages: {count: 100, duration: 1}}")
	_, err = new(transform.Fill).Apply(t.Context(), workload.List(jobs), c, 1)
	if err == nil || !strings.Contains(err.Error(), `job "a" has executors`) {
		t.Errorf("got %v", err)
	}
}
