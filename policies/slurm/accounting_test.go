package slurm_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/slurm"
)

// The conformance test compares starts; a priority can be wrong by a little and change none.
func TestPrioritiesAreSlurms(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("PLANSTEP_CASES"), "../../conformance/slurm/[pl]*"), "*.txtar"))
	compared := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		ours := map[string][]int64{}
		simtest.Run(t, simtest.Load(t, string(text)), slurm.KeepPriorities(ours))
		_, answer, _ := strings.Cut(string(text), "-- starts.csv --\n")
		for row := range strings.FieldsSeq(answer) {
			cells := strings.Split(row, ",")
			want, err := strconv.ParseInt(cells[len(cells)-1], 10, 64)
			if err != nil { // the header, or a job without one
				continue
			}
			compared++
			if !slices.Contains(ours[cells[0]], want) {
				t.Errorf("%s: job %s started with priority %d under Slurm, and %v here", path, cells[0], want, ours[cells[0]])
				break
			}
		}
	}
	if compared == 0 {
		t.Fatal("no priority was compared")
	}
}

// rivals has ann use the only node for an hour. Then a job of hers and a later one of bob's wait for it.
const rivals = `
cluster: {nodes: {vcores: 8, memory: 8Gi}}
scheduler: {name: slurm, priority: {type: multifactor, weight_fairshare: 1000}}
workload:
  jobs:
    - {id: first, user: ann, stages: [{vcores: 8, duration: 1h, estimate: 2h}]}
    - {id: ann, user: ann, submit: 10m, stages: [{vcores: 8, duration: 1h, estimate: 2h}]}
    - {id: bob, user: bob, submit: 20m, stages: [{vcores: 8, duration: 1h, estimate: 2h}]}
`

func TestWhoGoesFirst(t *testing.T) {
	const accounts, classic = "scheduler.accounting.accounts=", "scheduler.priority.flags=NO_FAIR_TREE"
	for name, c := range map[string]struct {
		settings []string
		first    string
	}{
		"users need not be listed":         {nil, "bob"},
		"nor under the classic formula":    {[]string{classic}, "bob"},
		"no fair share without a database": {[]string{"scheduler.accounting.database=false"}, "ann"},
		// By then ann has 8 x 3600 = 28800, less a little that has faded.
		"less usage from before": {[]string{accounts + "{name: lab, users: [ann, {name: bob, usage: 25000}]}"}, "bob"},
		"more usage from before": {[]string{accounts + "{name: lab, users: [ann, {name: bob, usage: 30000}]}"}, "ann"},
		"it fades": {[]string{accounts + "{name: lab, users: [ann, {name: bob, usage: 30000}]}",
			"scheduler.priority.decay_half_life=30m"}, "bob"},
		"an account has its users' usage": {[]string{accounts +
			"[{name: a, users: ann}, {name: b, users: [bob, {name: cat, usage: 30000}]}]"}, "ann"},
		"or its own": {[]string{accounts + "[{name: a, users: ann}, {name: b, usage: 30000, users: bob}]", classic}, "ann"},
	} {
		record := simtest.Run(t, simtest.Load(t, rivals, c.settings...))
		first := "ann"
		if record.Find("bob").End < record.Find("ann").End {
			first = "bob"
		}
		if first != c.first {
			t.Errorf("%s: %s goes first", name, first)
		}
	}
}

func TestMinutesSpentBeforeCount(t *testing.T) {
	// Each job pledges 8 x 120 = 960 minutes, and spends 480.
	for spent, want := range map[string]int{"0": 3, "500": 2, "1100": 0} {
		record := simtest.Run(t, simtest.Load(t, rivals, "scheduler.priority.decay_half_life=0",
			"scheduler.accounting={enforce: safe, accounts: {name: lab, users: [ann, bob], grp_tres_mins: cpu=2000, "+
				"grp_tres_raw: cpu="+spent+"}}"))
		if len(record.Rows) != want {
			t.Errorf("with %s minutes spent, %d jobs run; want %d", spent, len(record.Rows), want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const priority, accounts = "scheduler.priority.", "scheduler.accounting.accounts="
	for settings, want := range map[string]string{
		"seed=1":                 "",
		"scheduler.bf_window=1h": `bf_window is 1h, but job "first" has a limit of 2h`,
		"scheduler.partitions={name: default, max_time: 2d}": `bf_window is 24h, but partition "default" allows 48h`,
		priority + "type=basic":                              "no effect unless its type is multifactor",
		priority + "weight_fairshare=0":                      "every weight",
		priority + "weight_age=1000000":                      "a wait of 11m earns as much",
		priority + "weight_qos=1":                            "every QOS has the same priority",
		priority + "weight_partition=1":                      "every partition has the same",
		priority + "dampening_factor=2":                      "no effect under Fair Tree",
		"scheduler.accounting.database=false":                "no effect without a database",
		accounts + "{name: lab, users: [{name: ann, fairshare: parent}, {name: bob, fairshare: parent}]}": "no two users compete",
		accounts + "{name: lab, users: [ann, bob]};" + priority + "weight_fairshare=2":                    "tell 3 users apart",
		accounts + "{name: lab, max_jobs: 1, users: [ann, bob]}":                                          "accounts.lab.max_jobs and any other limits have no effect",
		"scheduler.accounting={enforce: limits, qos: {name: normal, grp_tres_mins: cpu=9999}}":            "kills running jobs",
	} {
		screening, err := simtest.Load(t, rivals, strings.Split(settings+";scheduler.def_mem_per_cpu=1", ";")...).Screen(t.Context())
		got := strings.Join(screening.Warnings, "\n")
		if err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: the warnings are %q, with the error %v; want %q", settings, got, err, want)
		}
	}
}

// The controller has been up for 300 s when the first job comes, so with a period of ten minutes ticks come at 300 s,
// 900 s and so on. By 400 s the job that waits has aged once.
func TestTicksCountFromTheBoot(t *testing.T) {
	const text = `
cluster: {nodes: {vcores: 1}}
scheduler: {name: slurm, priority: {type: multifactor, weight_age: 600, max_age: 10m, calc_period: 10m}}
workload:
  jobs:
    - {id: a, stages: {vcores: 1, duration: 400, estimate: 1h}}
    - {id: b, stages: {vcores: 1, duration: 1, estimate: 1h}}
`
	priorities := map[string][]int64{}
	simtest.Run(t, simtest.Load(t, text), slurm.KeepPriorities(priorities))
	if got := priorities["b"]; !slices.Equal(got, []int64{300}) {
		t.Errorf("b started with the priority %v, want 300", got)
	}
}
