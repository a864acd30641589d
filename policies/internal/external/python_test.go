package external_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/planstep/planstep/internal/scenario"
	"github.com/planstep/planstep/internal/simtest"
)

// python names an example as a scenario's program.
func python(t *testing.T, name string, s *scenario.Scenario) *scenario.Scenario {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	s.Inputs.External = "python3 -B ../../../examples/python/" + name + ".py"
	return s
}

// compare runs a scenario under a built-in scheduler and under the Python example of the same name.
func compare(t *testing.T, name string, load func(settings ...string) *scenario.Scenario) {
	t.Helper()
	external := python(t, name, load("scheduler=external"))
	got, want := simtest.Run(t, external), simtest.Run(t, load("scheduler="+name, "scheduler.max_master_share=1"))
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

func TestPythonExamplesOnRandomScenarios(t *testing.T) {
	t.Parallel()
	// The examples do not know that a container has no length, nor pass over what the open nodes could never hold.
	features, noLength := simtest.Features{Labels: true, GPUs: true, Gangs: true, DAGs: true, NoMasters: true}, regexp.MustCompile(`duration: (0|\[[^\]]*\])([,}])`)
	for seed := range uint64(16) {
		text := noLength.ReplaceAllString(simtest.Random(seed, features), "duration: 3$2")
		compare(t, []string{"fcfs", "easy"}[seed%2], func(settings ...string) *scenario.Scenario {
			return simtest.Load(t, text, append(settings, "workload.estimates=perfect")...)
		})
	}
}

func TestPythonClientFollowsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	for seed := range uint64(16) {
		simtest.Audit(t, python(t, "easy", simtest.Load(t, simtest.Random(seed, simtest.AllFeatures()), "scheduler=external")))
	}
}
