package policies_test

import (
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies"
	"github.com/planstep/planstep/sim"
)

func init() {
	policies.RegisterScheduler("least-used-queue", "serves the queue that has had least",
		func(policies.NoOptions) (sim.Scheduler, error) {
			return policies.Ranking(func(j policies.JobView) float64 { return j.Queue().PastUsage()[cluster.Vcores] }), nil
		})
}

// While the first job runs, nothing happens to the second, but its queue's usage grows. So the third passes it.
func TestRankingFollowsTheQueue(t *testing.T) {
	const text = `
scheduler: least-used-queue
usage_half_life: 7d
cluster: {nodes: {vcores: 1}}
workload:
  jobs:
    - {id: first, queue: a, stages: {vcores: 1, duration: 10}}
    - {id: second, queue: a, stages: {vcores: 1, duration: 10}}
    - {id: third, queue: b, stages: {vcores: 1, duration: 10}}`
	want := map[string]float64{"first": 0, "third": 10, "second": 20}
	for _, job := range simtest.Run(t, simtest.Load(t, text)).Jobs {
		if job.Start.Seconds() != want[job.ID] {
			t.Errorf("job %s starts at %v, want %vs", job.ID, job.Start, want[job.ID])
		}
	}
}
