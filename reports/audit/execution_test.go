package audit_test

import (
	"path/filepath"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/internal/table/tabletest"
	"github.com/planstep/planstep/reports/audit"
)

// Job 0 has a master on n0, and from 2 s a task beside it that is not in its rack. Job 1 has a gang on n0 and n1 that
// would fit on one. Job 2 is cut at its limit on the slow n2. Job 3 is rejected. Job 4 follows that, and job 5
// follows job 0, which ends at 24 s.
const executed = `
cluster:
  nodes:
    - {vcores: 4, rack: a}
    - {vcores: 4, rack: a}
    - {vcores: 1, rack: b, speed: 0.5, label: slow}
execution: {launch_delay: 2, slowdown: {rack: 1.5, any: 2}, spread: {nodes: 1.25}}
workload:
  jobs:
    - {id: first, master: {vcores: 1}, stages: {vcores: 1, duration: 10, racks: b}}
    - stages: {count: 4, gang: true, vcores: 1, duration: 40}
    - stages: {vcores: 1, duration: 10, estimate: 15, label: slow}
    - {id: huge, stages: {vcores: 9, duration: 1}}
    - {submit: 1, after: huge, after_any: true, think: 3, stages: {vcores: 1, duration: 1}}
    - {submit: 1, after: first, think: 6, stages: {vcores: 1, duration: 1}}
`

// Job 0 fails twice, and with that for good.
const failing = `
cluster: {nodes: {vcores: 1}}
execution: {task_failures: {probability: 1, attempts: 2}}
workload: {jobs: {stages: {count: 2, vcores: 1, duration: 10}}}
`

func TestEachForgeryOfExecutionBreaksItsRule(t *testing.T) {
	task, member, cut := row{"job": 0, "stage": 0}, row{"job": 1, "node": 1}, row{"job": 2}
	regardless, next, first := row{"job": 4}, row{"job": 5}, row{"start_ms": 0}
	for name, c := range map[string]struct {
		scenario, table string
		forge           forgery
		rule            audit.Rule
	}{
		"no slowdown":          {executed, "containers", change(task, row{"slowdown": 1}), audit.Slowdowns},
		"a slowdown of 0":      {executed, "containers", change(task, row{"slowdown": 0}), audit.Keys},
		"a closer place":       {executed, "containers", change(task, row{"locality": "rack"}), audit.Slowdowns},
		"a faster node":        {executed, "nodes", change(row{"node": 2}, row{"speed": 1}), audit.Slowdowns},
		"a gang not spread":    {executed, "containers", change(member, row{"node": 0}), audit.Slowdowns},
		"a member at its pace": {executed, "containers", change(member, row{"slowdown": 1}), audit.Slowdowns},
		"a need too large":     {executed, "stages", change(row{"job": 1}, row{"fewest_racks": 2}), audit.Slowdowns},
		"no launch":            {executed, "containers", change(task, row{"end_ms": 22_000}), audit.Work},
		"an earlier grant":     {executed, "containers", change(task, row{"granted_ms": 1999}), audit.Launches},
		"a master at once": {
			executed, "containers", change(task, row{"granted_ms": 1000, "start_ms": 1000, "end_ms": 23_000}),
			audit.Launches,
		},
		"the duration alone": {
			executed, "containers", change(task, row{"work_ms": 10_000, "end_ms": 14_000}), audit.Work,
		},
		"past its limit":       {executed, "stages", change(cut, row{"limit_ms": 14_000}), audit.Work},
		"cut before its limit": {executed, "stages", change(cut, row{"limit_ms": 16_000}), audit.Work},
		"a cut concealed":      {executed, "containers", change(cut, row{"at_limit": false}), audit.Work},

		"no thinking":       {executed, "jobs", change(next, row{"think_ms": 7000}), audit.Dependencies},
		"kept too long":     {executed, "jobs", change(next, row{"think_ms": 5000}), audit.Dependencies},
		"ahead of another":  {executed, "jobs", change(next, row{"after": []int{0, 1}}), audit.Dependencies},
		"behind a rejected": {executed, "jobs", change(regardless, row{"after_any": false}), audit.Dependencies},
		"behind no job":     {executed, "jobs", change(next, row{"after": []int{9}}), audit.Keys},
		"a wait not booked": {executed, "waits", remove(next), audit.Waits},

		"a failure too many": {failing, "containers", repeat(first), audit.Failures},
		"a failure too few":  {failing, "containers", change(first, row{"outcome": "lost"}), audit.Failures},
		"another task's":     {failing, "containers", change(first, row{"task": 1}), audit.Failures},
		"a job that goes on": {failing, "jobs", change(row{"job": 0}, row{"end_ms": 99_000}), audit.Failures},
		"without a model":    {sound, "containers", change(task, row{"outcome": "failed"}), audit.Failures},
	} {
		t.Run(name, func(t *testing.T) {
			dir := simtest.Audit(t, simtest.Load(t, c.scenario))
			tabletest.Rewrite(t, filepath.Join(dir, c.table+".arrow"), c.forge)
			wantBreach(t, dir, c.rule)
		})
	}
}

func TestRewritingAloneBreaksNoRuleOfExecution(t *testing.T) {
	for _, scenario := range []string{executed, failing} {
		dir := simtest.Audit(t, simtest.Load(t, scenario))
		for _, name := range []string{"jobs", "stages", "containers", "nodes", "waits"} {
			tabletest.Rewrite(t, filepath.Join(dir, name+".arrow"), func(rows []row) []row { return rows })
		}
		if err := audit.Check(t.Context(), dir); err != nil {
			t.Error(err)
		}
	}
}

// The second gang of the job with gangs is granted on n0. In that instant its task of no length finishes, and the
// other is preempted and granted again on n1. The two rows that finish were never one gang, so neither is slowed down.
func TestAGangThatIsGrantedTwiceInAnInstantIsNotSpread(t *testing.T) {
	simtest.Audit(t, simtest.Load(t, `
scheduler: {name: preemptive}
app_preemption: {name: tez}
execution: {spread: {nodes: 1.3}}
seed: 620561
stall_limit: 20m
cluster:
  nodes:
    - {memory: 8Gi, vcores: 8, gpu: 1, mtbf: 429, mttr: 13}
    - {count: 3, memory: 8Gi, vcores: 8, join: 64, mtbf: 775, mttr: 7}
workload:
  jobs:
    - submit: 45.5
      stages:
        - {memory: 2Gi, priority: 1, duration: 45}
        - {memory: 1Gi, duration: {dist: exponential, mean: 15}, gpu: 1}
        - {count: 3, memory: 5000, duration: 90}
    - {executors: {dynamic: {max: 3}}, stages: [{count: 4, duration: 45}]}
    - {submit: 11.5, stages: [{gang: 2, count: 4, duration: [90, 30, 0, 90]}]}
    - {stages: [{count: 5, duration: 10}, {duration: 2.5}, {duration: {dist: exponential, mean: 8}}]}
    - {executors: {dynamic: {min: 2}, memory: 2Gi}, stages: [{duration: 45}]}
  master: {}
`))
}

// At 20 s the two tasks that are left of job-3's gang of three are preempted, granted again and preempted again.
func TestAShortGangMayBeCutTwiceInAnInstant(t *testing.T) {
	simtest.Audit(t, simtest.Load(t, `
scheduler: {name: preemptive, limits: [1, 2]}
step: 10s
execution: {launch_delay: 2}
seed: 889400
stall_limit: 20m
workload:
  generate:
    jobs: 8
    arrivals: {every: 2}
    classes:
      - {count: {dist: uniform, max: 40}, duration: {dist: uniform, max: 10}}
      - {kind: gang, count: {dist: uniform, max: 5}, duration: {dist: uniform, max: 60}, per_task: true}
`))
}
