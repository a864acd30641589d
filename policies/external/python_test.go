package external_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/scenario"
)

// python names an example as a scenario's program.
func python(t *testing.T, name string, s *scenario.Scenario) *scenario.Scenario {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	s.Inputs.External = "python3 -B ../../examples/python/" + name + ".py"
	return s
}

// compare runs a scenario under a built-in scheduler and under the Python example of the same name.
func compare(t *testing.T, name string, load func(settings ...string) *scenario.Scenario) {
	t.Helper()
	external := python(t, name, load("scheduler=external"))
	got, want := simtest.Run(t, external), simtest.Run(t, load("scheduler="+name))
	if got.Schedule(false) != want.Schedule(false) {
		t.Fatalf("%s.py gives\n%.2000s\nand the built-in\n%.2000s", name, got.Schedule(false), want.Schedule(false))
	}
}

func TestPythonEASYOnKTH(t *testing.T) {
	t.Parallel()
	trace := simtest.Corpus(t, "swf/KTH-SP2.easy-result.swf.gz")
	compare(t, "easy", func(settings ...string) *scenario.Scenario {
		return simtest.Load(t, "", append(settings, "workload.trace="+trace)...)
	})
}

func TestPythonEASYExtendsEstimatesAsTheBuiltInDoes(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	text := "cluster: {nodes: {vcores: 12}}\nworkload:\n  overrun: continue\n  jobs:\n"
	for i := range 300 {
		text += fmt.Sprintf("  - {submit: %d, stages: {count: %d, gang: true, vcores: 1, duration: %d, estimate: %d}}\n",
			100*i, 1+r.IntN(1+r.IntN(12)), 1+r.IntN(600), 1+r.IntN(600))
	}
	compare(t, "easy", func(settings ...string) *scenario.Scenario { return simtest.Load(t, text, settings...) })
}

func TestPythonFCFSOnRandomScenarios(t *testing.T) {
	t.Parallel()
	// The example does not know that a container has no length, and never passes over a request, whatever blocks it.
	features := simtest.Features{Labels: true, GPUs: true, Gangs: true, DAGs: true}
	noLength, master := regexp.MustCompile(`duration: (0|\[[^\]]*\])([,}])`), regexp.MustCompile(`master: \{[^}]*\}`)
	for seed := range uint64(12) {
		text := master.ReplaceAllString(noLength.ReplaceAllString(simtest.Random(seed, features), "duration: 3$2"),
			"master: null")
		compare(t, "fcfs", func(settings ...string) *scenario.Scenario { return simtest.Load(t, text, settings...) })
	}
}

func TestPythonClientFollowsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		simtest.Audit(t,
			python(t, "easy", simtest.Load(t, simtest.Random(seed, simtest.AllFeatures()), "scheduler=external")))
	}
}

func TestPythonClientSeesTheExecutionModel(t *testing.T) {
	t.Parallel()
	s := python(t, "fcfs", simtest.Load(t, `
scheduler: external
cluster: {nodes: [{vcores: 2}, {vcores: 2, speed: 3}]}
execution: {launch_delay: 2, spread: {nodes: 1.5}, task_failures: {probability: 1, attempts: 2}}
workload:
  jobs:
    - {id: a, stages: {vcores: 1, duration: 9}}
    - {id: b, after: a, after_any: true, stages: {count: 3, gang: true, vcores: 1, duration: 9}}`))
	s.Inputs.External = `python3 -B -c '
import sys
sys.path.append("../../examples/python")
from planstep import run
def schedule(c):
    for r in c.waiting():
        if r.job.after:
            c.reject(r.job, f"{r.job.after} {r.fewest} {[n.speed for n in c.nodes]} " + str(c.execution["spread_nodes"]))
        else:
            c.grant(r, 1)
run(schedule)'`
	record := simtest.Run(t, s)
	if got, want := record.Find("b").Reason, "['a'] (2, 1) [1.0, 3] 1.5"; !strings.Contains(got, want) {
		t.Errorf("the program saw %s, want %s", got, want)
	}
}

// After two shares of 0.6, a node has 0.4 free on each GPU, which holds no third share.
func TestPythonClientKeepsSharesWithinDevices(t *testing.T) {
	t.Parallel()
	const text = `
cluster: {resources: {name: gpu, devices: true}, nodes: {count: 2, vcores: 8, gpu: 2}}
workload:
  jobs:
    - {id: shares, stages: {count: 5, vcores: 1, gpu: 0.6, duration: 10, estimate: 10}}
    - {id: whole, stages: {count: 4, vcores: 1, gpu: 1, duration: 10, estimate: 10}}`
	compare(t, "fcfs", func(settings ...string) *scenario.Scenario { return simtest.Load(t, text, settings...) })
}
