package slurm_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/slurm"
	"github.com/planstep/planstep/sim"
)

func TestScenarios(t *testing.T) { simtest.Golden(t, "testdata/*.txtar") }

// site returns a scenario with a long queue, limits that reach past the window, and stretches in which nothing happens.
func site(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 1))
	some := func(oneIn int, choices ...string) (text string) {
		for _, key := range simtest.SomeOf(r, oneIn, choices...) {
			text += ", " + key
		}
		return text
	}
	nodes := simtest.OneOf(r, 6, 12, 20, 70)
	gpus := some(6, "gpu: 2")
	var b strings.Builder
	fmt.Fprintf(&b, "stall_limit: 1h\ncluster: {nodes: [{count: %d, vcores: 4, memory: 8Gi%s}, {count: 3, vcores: %d, memory: 8Gi%s}]}\n",
		nodes, some(8, "mtbf: 10h, mttr: 5m"), simtest.OneOf(r, 4, 4, 8), gpus)
	fmt.Fprintf(&b, "scheduler: {name: slurm, quirks: %t, bf_window: %s%s%s", r.IntN(4) > 0,
		simtest.OneOf(r, "10m", "30m", "2h"),
		some(2, "bf_max_job_test: 4|bf_max_job_test: 12", "priority: {type: multifactor, calc_period: 2m, "+
			"weight_age: 1000, weight_fairshare: 1000, weight_job_size: 500, max_age: 1h}", "sched_interval: 45|sched_interval: 10m"),
		some(8, "select: linear|select: cons_res", "lln: true", "def_mem_per_cpu: 1000", "max_mem_per_cpu: 3000",
			"bf_node_space_size: 6", "bf_max_job_user: 3", "bf_resolution: 1|bf_resolution: 300", "bf_interval: 7",
			"bf_max_job_start: 1", "backfill: false", "over_time_limit: 2m", "bf_max_job_array_resv: 2", "order: shortest|order: wfp3",
			"preempt_type: partition_prio, preempt_mode: requeue|preempt_type: partition_prio, preempt_mode: cancel",
			"nodes: [{names: 'n[0-2]', weight: 5}, {names: 'n[3-4]', threads: 2}]"))
	fmt.Fprintf(&b, ", partitions: [{name: a}, {name: b, nodes: 'n[2-%d]'%s}]}\n", nodes+2,
		some(3, "priority_tier: 2", "exclusive: true|max_time: 1h"))
	b.WriteString(strings.TrimPrefix(some(8, "estimator: last-two\n"), ", ") + "workload:\n  jobs:\n")
	for id, submit := 0, 0; id < 30; id++ {
		submit += simtest.OneOf(r, 0, 0, 1, 20, 100, 900)
		count := simtest.OneOf(r, 1, 1, 1, 2, 3, nodes/3, nodes/2, nodes)
		minutes := simtest.OneOf(r, 1, 5, 12, 25, 45, 180)
		size := fmt.Sprintf("vcores: %d, memory: %s", simtest.OneOf(r, 1, 2, 4, 4), simtest.OneOf(r, "0", "1Gi", "1Gi", "6Gi"))
		if gpus != "" && count <= 3 {
			size += some(3, "gpu: 1")
		}
		flags := strings.ReplaceAll(some(12, "--exclusive", fmt.Sprint("--dependency=afterok:", r.IntN(id+1)),
			"--begin=now+500", "--array=0-9%2"), ",", "")
		name := fmt.Sprint(id) + simtest.OneOf(r, "_", "x", "x", "x", "x", "x", "x", "x")
		queue, user := simtest.OneOf(r, "a", "a", "a", "b", "'a,b'"), r.IntN(4)
		for task := range simtest.OneOf(r, 1, 1, 1, 3, 8) {
			fmt.Fprintf(&b, "    - {id: '%s', submit: %d, queue: %s, user: u%d, attributes: {one_per_node: %t, submit_line: 'sbatch%s x'}, "+
				"stages: {count: %d, gang: true, %s, duration: %d, estimate: %dm}}\n",
				strings.TrimSuffix(name+strconv.Itoa(task), "x0"), submit, queue, user, id%3 > 0, flags, count, size,
				r.IntN(min(minutes, 40)*70), minutes)
		}
	}
	return b.String()
}

// seeds returns how many scenarios a property is tried on: few, unless PLANSTEP_SEEDS asks for more.
func seeds(few int) uint64 {
	asked, _ := strconv.Atoi(os.Getenv("PLANSTEP_SEEDS"))
	return uint64(cmp.Or(asked, few))
}

func textOf(r *simtest.Record) string { return r.Schedule(true) + r.Outcomes() }

// compareWithUncached runs the scenarios of some seeds with and without the short cuts.
func compareWithUncached(t *testing.T, count uint64, scenario func(seed uint64) string) {
	var waited uint64
	for seed := range count {
		s := simtest.Load(t, scenario(seed))
		fast := simtest.Run(t, s)
		if diff := gocmp.Diff(textOf(simtest.Run(t, s, slurm.Uncached)), textOf(fast)); diff != "" {
			t.Fatalf("seed %d (-plain +cached):\n%s\n%s", seed, diff, scenario(seed))
		}
		waited += uint64(strings.Count(fast.Outcomes(), "another_jobs_turn"))
	}
	if waited < count {
		t.Errorf("only %d jobs waited behind others, so backfill had little to do", waited)
	}
}

func TestShortCutsChangeNothing(t *testing.T) { compareWithUncached(t, seeds(60), site) }

// quietSite returns a scenario of few jobs, whose ends come into a short window one by one while nothing else happens,
// so that pass after pass is taken from the cache. The five CPUs are nodes of their own, or one node that is never idle.
func quietSite(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 2))
	var b strings.Builder
	fmt.Fprintf(&b, "cluster: {nodes: %s}\nscheduler: {name: slurm, quirks: %t, count_memory: false, bf_window: 20m, "+
		"bf_resolution: %d, sched_interval: %s}\nworkload:\n  jobs:\n",
		simtest.OneOf(r, "{count: 5, vcores: 1}", "{vcores: 5}", "{count: 3, vcores: 2}"), r.IntN(2) > 0,
		simtest.OneOf(r, 1, 60, 300), simtest.OneOf(r, "1h", "1h", "1m", "47"))
	for id, submit := 0, 0; id < 14; id++ {
		minutes := 1 + r.IntN(45)
		submit += simtest.OneOf(r, 7, 7, 7, 400)
		fmt.Fprintf(&b, "    - {submit: %d, stages: {count: %d, gang: true, vcores: 1, duration: %d, estimate: %dm}}\n",
			submit, simtest.OneOf(r, 1, 1, 1, 2, 2, 3, 4), 60*minutes-r.IntN(60), minutes)
	}
	return b.String()
}

func TestRepeatedPassesChangeNothing(t *testing.T) { compareWithUncached(t, seeds(1000), quietSite) }

// gappedSite returns a scenario in which jobs and bookings often end in the same second, and predictions are corrected
// while no node changes.
func gappedSite(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 4))
	var b strings.Builder
	fmt.Fprintf(&b, "cluster: {nodes: {count: 8, vcores: %d}}\nestimator: %s\nscheduler: {name: slurm, bf_window: 1h, "+
		"bf_resolution: 1, batch_sched_delay: 30s, bf_max_job_test: %d}\nworkload:\n  jobs:\n",
		1+r.IntN(2), simtest.OneOf(r, "limit", "last-two"), simtest.OneOf(r, 6, 500))
	for id, submit := 0, 0; id < 40; id++ {
		minutes := 1 + r.IntN(8)
		submit += simtest.OneOf(r, 0, 0, 30, 60)
		fmt.Fprintf(&b, "    - {submit: %d, user: u%d, stages: {count: %d, gang: true, vcores: 1, duration: %dm, estimate: %dm}}\n",
			submit, r.IntN(3), 1+r.IntN(5), minutes, minutes*simtest.OneOf(r, 1, 1, 3))
	}
	return b.String()
}

func TestSkippedGapsChangeNothing(t *testing.T) { compareWithUncached(t, seeds(200), gappedSite) }

// crowdedSite returns a scenario with a backlog of like jobs, many running ones, fair share, and often limits.
func crowdedSite(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 3))
	nodes := simtest.OneOf(r, 8, 40, 70)
	limit := simtest.OneOf(r, "priority: 0", "priority: 0", "max_jobs_pu: 6", "max_jobs_pu: 1000", "max_tres_pu: cpu=20",
		"max_tres_pu: node=6", "grp_tres_run_mins: cpu=900", "max_jobs_accrue_pu: 3", "max_tres: node=2, max_jobs_pu: 9")
	var b strings.Builder
	fmt.Fprintf(&b, "stall_limit: 1h\ncluster: {nodes: {count: %d, vcores: 2, memory: 8Gi}}\n", nodes)
	fmt.Fprintf(&b, "scheduler: {name: slurm, quirks: %t, bf_window: %s, bf_max_job_test: %d, sched_interval: %s, %s, "+
		"priority: {type: multifactor, calc_period: 1m, weight_age: 100, weight_fairshare: 100, weight_job_size: 100, "+
		"max_age: 1h}, accounting: {enforce: limits, qos: {name: normal, %s}}}\nworkload:\n  jobs:\n",
		r.IntN(4) > 0, simtest.OneOf(r, "10m", "2h"), simtest.OneOf(r, 5, 30, 500), simtest.OneOf(r, "1m", "10m"),
		simtest.OneOf(r, "count_memory: true", "count_memory: false", "def_mem_per_cpu: 1000"), limit)
	for batch, submit := 0, 0; batch < 10; batch++ {
		submit += simtest.OneOf(r, 0, 20, 200)
		user, minutes, vcores := r.IntN(3), simtest.OneOf(r, 2, 5, 12, 25), 1+r.IntN(2)
		count := simtest.OneOf(r, 1, 1, 1, 3, nodes/2)
		for range 1 + r.IntN(max(3, nodes/count/2)) {
			submit += r.IntN(3)
			line := simtest.OneOf(r, "--begin=now+200", "--exclusive", "", "", "", "", "", "", "", "")
			fmt.Fprintf(&b, "    - {submit: %d, user: u%d, attributes: {submit_line: 'sbatch %s x'}, "+
				"stages: {count: %d, gang: true, vcores: %d, memory: 0, duration: %d, estimate: %dm}}\n",
				submit, user, line, count, vcores, 1+r.IntN(60*minutes), minutes)
		}
	}
	return b.String()
}

func TestShortCutsChangeNothingInABacklog(t *testing.T) {
	compareWithUncached(t, seeds(40), crowdedSite)
}

func TestSkippingSecondsChangesNothingAndTheAuditPasses(t *testing.T) {
	for seed := range seeds(60) / 4 {
		s := simtest.Load(t, site(seed), "until=2h")
		every := simtest.Audit(t, s, simtest.EveryStep)
		if err := simtest.SameTables(every, simtest.Audit(t, s)); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, site(seed))
		}
	}
}

func TestNoJobOutlivesItsLimitByMoreThanALook(t *testing.T) {
	const text = `
scheduler: slurm
cluster: {nodes: {count: 8, vcores: 1}}
workload: {generate: {jobs: 200, arrivals: {every: 20s}, classes: {kind: gang, vcores: 1, duration: {dist: uniform, max: 120}, estimate_factor: 0.5}}}
`
	cut := 0
	for _, job := range simtest.Run(t, simtest.Load(t, text)).Jobs {
		ran := (job.End - job.Start).Seconds()
		if sim.IsCut(job.Reason) {
			cut++
		}
		if ran >= 90 || sim.IsCut(job.Reason) && ran < 60 {
			t.Errorf("job %s has a limit of 60 s, and ends after %v s with the reason %q", job.ID, ran, job.Reason)
		}
	}
	if cut == 0 {
		t.Error("no job was cut off")
	}
}
