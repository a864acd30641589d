package experiment_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planstep/planstep/experiment"
)

// Each mean wait of a backfilled workload serves as a target, against which a run of every size gives the answer.
func TestSearchAgreesWithTryingEverySize(t *testing.T) {
	const least, most = 12, 40
	in := inputs(t, "step=1s", "scheduler=easy", "workload.generate.jobs=40",
		"workload.generate.classes=[{kind: gang, vcores: 1, "+
			"count: {dist: uniform, min: 1, max: 12}, duration: {dist: exponential, mean: 50s}, estimate_factor: 2}]")
	var sizes []string
	for nodes := least; nodes <= most; nodes++ {
		sizes = append(sizes, strconv.Itoa(nodes))
	}
	design := experiment.Design{Inputs: in, Seeds: 1, Vary: []string{"cluster.size.nodes=" + strings.Join(sizes, ",")}}
	all, err := compare(t, design, t.TempDir())
	must(t, err)
	var waits []float64
	for _, v := range all.Variants {
		waits = append(waits, v.Mean("wait_s.p95"))
	}
	dips := 0
	for i, bound := range waits[:len(waits)-1] {
		if waits[i+1] <= bound || waits[len(waits)-1] > bound || dips == 3 {
			continue
		}
		dips++
		first, allFrom := slices.IndexFunc(waits, func(w float64) bool { return w <= bound }), len(waits)
		for waits[allFrom-1] <= bound {
			allFrom--
		}
		z := search(t, design, experiment.Goal{
			Targets: []string{fmt.Sprint("wait_s.p95<=", bound)}, Least: 1,
			Most: most, Tries: 128,
		})
		if *z.Nodes != least+first || *z.AllFrom != least+allFrom || z.Monotonic || z.Scanned[0] != 1 {
			t.Errorf("want %d nodes, and all from %d: %q", least+first, least+allFrom, z.Notes)
		}
	}
	if dips == 0 {
		t.Fatalf("the curve has no dip to find: %v", waits)
	}
}

func TestSearchStaysWithinItsTries(t *testing.T) {
	in := inputs(t, "workload={jobs: {stages: {count: 100, vcores: 1, duration: 1m}}}")
	z := search(t, experiment.Design{Inputs: in, Seeds: 1},
		experiment.Goal{Targets: []string{"makespan_s<=1m"}, Least: 1, Most: 256, Tries: 20})
	if *z.Nodes != 100 || len(z.Curve) != 20 || !strings.Contains(z.Notes[1], "A smaller one may meet them too") {
		t.Errorf("%d sizes were tried: %q", len(z.Curve), z.Notes)
	}
}

func TestSearchGoesPastAnAmpleSizeOnlyWhileThatHelps(t *testing.T) {
	defer func(before int) { *experiment.AmpleNodes = before }(*experiment.AmpleNodes)
	*experiment.AmpleNodes = 256
	const tasks = "{stages: {count: 600, vcores: 1, duration: 1m}}"
	const gangs = "{stages: {count: 200, gang: true, vcores: 1, duration: 1m}}, " +
		"{stages: {count: 300, gang: true, vcores: 1, duration: 1m}}"
	for _, c := range []struct {
		jobs, target   string
		nodes, largest int // no size meets the target if nodes is 0
	}{
		{tasks, "makespan_s<=10m", 60, 256},
		{tasks, "makespan_s<=1m", 600, 1024},
		{tasks, "makespan_s<=1s", 0, 2048},
		{gangs, "makespan_s<=1h", 300, 512}, // 256 nodes reject the second gang, and must not be excused for it
	} {
		z := search(t, experiment.Design{Inputs: inputs(t, "workload={jobs: ["+c.jobs+"]}"), Seeds: 1},
			experiment.Goal{Targets: []string{c.target}, Least: 1, Most: 1 << 20})
		nodes, largest := *cmp.Or(z.Nodes, new(0)), z.Curve[len(z.Curve)-1].Nodes
		if nodes != c.nodes || largest != c.largest || !strings.Contains(z.Notes[2], "did not go on to 1048576") {
			t.Errorf("%s: %d nodes of at most %d, want %d of %d: %q",
				c.target, nodes, largest, c.nodes, c.largest, z.Notes)
		}
	}
}

func search(t *testing.T, design experiment.Design, goal experiment.Goal) *experiment.Sizing {
	t.Helper()
	s, err := experiment.OpenSearch(t.Context(), design, goal)
	must(t, err)
	defer s.Close()
	z, err := s.Find(t.Context(), t.TempDir())
	must(t, err)
	return z
}
