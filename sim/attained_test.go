package sim_test

import (
	"math"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

// A visitor looks at the first live job at some times, and then takes its containers if it is told to.
type visitor struct {
	sim.BasePreemption
	engine *sim.Engine
	visits map[cluster.Time]func(*sim.Job) (preempt bool)
}

func (v *visitor) Start(e *sim.Engine) error {
	v.engine = e
	return nil
}

func (v *visitor) Victims() (victims []sim.Victim) {
	visit := v.visits[v.engine.Now()]
	for j := range v.engine.Jobs() {
		if visit == nil {
			break
		}
		delete(v.visits, v.engine.Now())
		preempt := visit(j)
		for c := range j.Requests()[0].Containers() {
			if preempt {
				victims = append(victims, sim.Victim{Container: c})
			}
		}
		break
	}
	return victims
}

// Two tasks of 20 s, predicted to take 30 s, are followed by one of 10 s. They are preempted after 5 s and rerun.
func TestAttainedAndRemainingService(t *testing.T) {
	const text = `
usage_half_life: 5s
cluster: {nodes: {vcores: 8}}
workload:
  jobs:
    - user: ann
      stages:
        - {name: a, count: 2, vcores: 2, duration: 20, estimate: 30}
        - {after: a, vcores: 1, duration: 10, estimate: 10}`
	for action, kept := range map[string]float64{"kill": 0, "checkpoint": 5} {
		expect := func(attained, remaining float64, preempt bool) func(*sim.Job) bool {
			return func(j *sim.Job) bool {
				got := [4]float64{j.Attained().Seconds(), j.AttainedService(cluster.Vcores),
					j.Remaining().Seconds(), j.RemainingService(cluster.Vcores)}
				if want := [4]float64{attained, 4 * attained, remaining + 10, 4*remaining + 10}; got != want {
					t.Errorf("%s, at %v: got %v, want %v", action, j.Engine().Now(), got, want)
				}
				faded := 4 * 5 / math.Ln2 * (1 - math.Pow(0.5, attained/5))
				ofUser, ofQueue := j.Engine().UserUsage("ann")[cluster.Vcores], j.Queue().PastUsage()[cluster.Vcores]
				if math.Abs(ofUser-faded) > 1e-9 || ofQueue != ofUser {
					t.Errorf("%s, at %v: past usage is %v and %v, want %v", action, j.Engine().Now(), ofUser, ofQueue, faded)
				}
				return preempt
			}
		}
		v := &visitor{visits: map[cluster.Time]func(*sim.Job) bool{
			0: expect(0, 30, false), 5 * cluster.Second: expect(5, 25, true),
			8 * cluster.Second: expect(8, 27-kept, false),
		}}
		simtest.Run(t, simtest.Load(t, text), simtest.EveryStep, func(cfg *sim.Config) {
			cfg.Preemptions, cfg.Action.Kind = []sim.Preemption{v}, sim.ActionKind(action)
		})
		if len(v.visits) > 0 {
			t.Errorf("%s: %d visits did not take place", action, len(v.visits))
		}
	}
}
