package fair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

var generators = []struct {
	name  string
	write func(seed uint64) string
	rare  []uint64 // further seeds, each of which needs an invalidation that the first ones do not
}{
	{"mix", randomMix, nil},
	{"backlog", randomBacklog, nil},
	{"plans", randomPlans, []uint64{83}},
	{"contention", randomContention, []uint64{80, 184, 254, 270, 566, 684}},
}

func TestAgreesWithModel(t *testing.T) {
	for _, g := range generators {
		t.Run(g.name, func(t *testing.T) {
			forSeeds(t, g.write, compareWithModel)
			for _, seed := range g.rare {
				checkSeed(t, seed, g.write, compareWithModel)
			}
		})
	}
}

// Two gangs lose their node. One has lost a member before, so it fits beside the other on the smaller node.
func TestAgreesWithModelOnShortGangs(t *testing.T) {
	for _, durations := range []string{"5, 90, 90, 90, 90, 90", "90, 90, 90, 5, 90, 90"} {
		compareWithModel(t, `
scheduler: {name: fair, }
cluster: {nodes: [{memory: 6Gi, vcores: 6, leave: 20}, {memory: 5Gi, vcores: 5, join: 20}]}
workload: {jobs: [{stages: [{count: 6, gang: 3, memory: 1Gi, vcores: 1, duration: [`+durations+`]}]}]}`)
	}
}

// Under quirks the jobs that starve in vain are followed one by one, but not while their leaf has more than a hundred.
func TestAgreesWithModelOnALongBacklog(t *testing.T) {
	compareWithModel(t, `
scheduler: {name: fair, quirks: true}
preemption: {name: fair-timeout, fair_share_timeout: 2, wait: 2, pause: 2}
cluster: {nodes: [{count: 3, memory: 8Gi, vcores: 8}]}
queues: [{name: a}, {name: b}, {name: c}]
workload:
  generate:
    jobs: 140
    arrivals: 200ms
    classes:
      - {queue: a, weight: 20, count: 1, memory: 1Gi, vcores: 1, duration: {dist: uniform, min: 20, max: 40}}
      - {queue: b, count: 6, memory: 2Gi, vcores: 1, duration: 9}
      - {queue: c, count: 6, memory: 1Gi, vcores: 2, duration: 9}`)
}

// compareWithModel compares every container, and each job's end and causes of waiting.
// The model marks victims as Hadoop does; package reclaim has tests of its own.
func compareWithModel(t *testing.T, text string) {
	compareWithModelAfter(t, text, func(*sim.Config) {})
}

// compareWithModelAfter first makes a change to the configuration of both runs.
func compareWithModelAfter(t *testing.T, text string, change func(*sim.Config)) {
	if !strings.Contains(text, "skip_futile") {
		text = strings.Replace(text, "name: fair-timeout,", "name: fair-timeout, skip_futile: false,", 1)
	}
	if !strings.Contains(text, "preemption:") {
		text = "preemption: none\n" + text
	}
	run := func(text string, changes ...func(*sim.Config)) string {
		record := simtest.Run(t, simtest.Load(t, text), append(changes, change, lastToHorizon)...)
		return record.Schedule(true) + record.Outcomes() + orderOfRows(record)
	}
	toModel := strings.NewReplacer("name: fair,", "name: fair-model,", "name: fair-timeout,", "name: fair-model,")
	if diff := cmp.Diff(run(toModel.Replace(text), simtest.EveryStep), run(text)); diff != "" {
		t.Errorf("-model +scheduler:\n%s", diff)
	}
}

// orderOfRows shows that a series is recorded as the model's single grants are.
func orderOfRows(record *simtest.Record) string {
	var text strings.Builder
	for _, row := range record.Rows {
		fmt.Fprintln(&text, row.Job, row.Stage, row.Task, row.Count, row.Node)
	}
	return text.String()
}

const horizon = 4 * cluster.Minute

// lastToHorizon makes a run end at the horizon, so that the model goes on where the scheduler thinks itself stuck.
func lastToHorizon(cfg *sim.Config) {
	cfg.Until = horizon
	if cfg.Gate == nil {
		cfg.Gate = &openGate{}
	}
	cfg.Gate = &lastingGate{cfg.Gate}
}

type lastingGate struct{ sim.Gate }

func (*lastingGate) Horizon() cluster.Time { return horizon }

// ForgetsJobs lets the engine reuse the memory of jobs, as it does in a run without a gate.
func (g *lastingGate) ForgetsJobs() bool {
	_, open := g.Gate.(*openGate)
	return open
}

type openGate struct{ sim.Base }

func (*openGate) Receive(*sim.Job) bool { return false }
func (*openGate) Step()                 {}
func (*openGate) Horizon() cluster.Time { return 0 }
