package scenario_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

// A key that no policy declares would be named in every run, and a misspelt one would hide nothing.
func TestPoliciesDeclareExactlyTheKeysOfAQueue(t *testing.T) {
	declared := []string{"name", "queues", "max_allocation", "default_label"}
	for _, policies := range []string{"scheduler: easy", "scheduler: slots",
		"scheduler: capacity\npreemption: fixpoint",
		"scheduler: fair\npreemption: fair-timeout"} {
		cfg, err := simtest.Load(t, policies+"\nworkload: {jobs: {stages: {duration: 1}}}").Config()
		if err != nil {
			t.Fatal(err)
		}
		declared = append(declared, cfg.Scheduler.(sim.QueueReader).QueueKeys()...)
		for _, p := range cfg.Preemptions {
			declared = append(declared, p.(sim.QueueReader).QueueKeys()...)
		}
	}
	var keys []string
	for _, field := range conf.Fields(reflect.TypeFor[cluster.Queue]()) {
		keys = append(keys, field.Key)
	}
	slices.Sort(keys)
	slices.Sort(declared)
	declared = slices.Compact(declared)
	if !slices.Equal(declared, keys) {
		t.Errorf("the policies read\n%v, but a queue has\n%v", declared, keys)
	}
}
