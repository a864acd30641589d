package sim_test

import (
	"fmt"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/registry"
)

// twoQueues has gangs and tasks of two sizes, from two users in two queues, which all wait for most of the run.
const twoQueues = `
cluster: {nodes: {count: 10, memory: 4Gi, vcores: 4}}
queues: [{name: a}, {name: b}]
workload:
  jobs:
    - {queue: a, user: u, stages: {count: %[1]d, memory: 1Gi, vcores: 1, duration: 1, estimate: 2}}
    - {queue: a, user: v, stages: {count: %[1]d, memory: 2Gi, vcores: 2, duration: 3, estimate: 3}}
    - {queue: b, user: u, stages: {count: %[1]d, gang: 2, memory: 1Gi, vcores: 1, duration: 2, estimate: 2}}
`

func TestGrantsDoNotAllocate(t *testing.T) {
	var choices []string
	for _, entry := range registry.List(registry.Scheduler) {
		// One speaks JSON, one needs a log, and one grants each job only once.
		if entry.Name != "external" && entry.Name != "logged" && entry.Name != "slurm" {
			choices = append(choices, "scheduler="+entry.Name)
		}
	}
	for _, entry := range registry.List(registry.Placer) {
		if entry.Name != "formula" && entry.Name != "fgd" { // one needs a score, and one GPUs
			choices = append(choices, "placer="+entry.Name)
		}
	}
	for _, choice := range choices {
		allocations := func(tasks int) float64 {
			s := simtest.Load(t, fmt.Sprintf(twoQueues, tasks), choice)
			return testing.AllocsPerRun(1, func() { simtest.Run(t, s, discarding) })
		}
		// The shorter run must be long enough to need all that is allocated once, as for the first preemption.
		const slack = 50 // for slices that grow a little further, and holds, which are allocated in batches
		if few, many := allocations(4000), allocations(12000); many > few+slack {
			t.Errorf("%s: 36,000 containers take %v allocations, and 12,000 take %v", choice, many, few)
		}
	}
}
