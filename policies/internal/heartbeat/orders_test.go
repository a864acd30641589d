package heartbeat_test

import (
	"math/rand/v2"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// A drift is a job order whose keys take a random step, of any sign, whenever they are asked for. As a preemption
// policy it checks that each container goes to the waiting job of its queue whose latest key is the lowest.
type drift struct {
	sim.BasePreemption
	t       *testing.T
	random  *rand.Rand
	keys    map[*sim.Job]float64
	checked int
}

var drifting *drift

func init() {
	order.Jobs.Register("drift", order.Func(func(j *sim.Job) float64 {
		drifting.keys[j] += drifting.random.NormFloat64()
		return drifting.keys[j]
	}))
}

func (*drift) Victims() []sim.Victim { return nil }
func (d *drift) JobLeft(j *sim.Job)  { delete(d.keys, j) }

func (d *drift) Started(c *sim.Container) {
	served := c.Job()
	for j, key := range d.keys {
		if j.Queue() != served.Queue() || j.FirstWaiting() == nil {
			continue
		}
		d.checked++
		if key < d.keys[served] {
			d.t.Fatalf("at %v job %s with the key %v is served before %s with %v",
				j.Engine().Now(), served.ID(), d.keys[served], j.ID(), key)
		}
	}
}

func TestJobsAreServedByTheirLatestKeys(t *testing.T) {
	for _, scheduler := range []string{"fair, reservable_nodes: 0", "slots"} {
		drifting = &drift{t: t, random: rand.New(rand.NewPCG(1, 1)), keys: map[*sim.Job]float64{}}
		s := simtest.Load(t, `
cluster: {nodes: {count: 3, memory: 8Gi, vcores: 4}}
queues: [a, b]
scheduler: {name: `+scheduler+`, job_order: drift}
workload:
  generate:
    jobs: 150
    arrivals: 500ms
    classes:
      - {queue: a, count: 3, memory: 1Gi, vcores: 1, duration: {dist: uniform, min: 2, max: 20}}
      - {queue: a, count: 2, memory: 2Gi, vcores: 1, duration: 7}
      - {queue: b, count: 4, memory: 2Gi, vcores: 1, duration: {dist: uniform, min: 2, max: 20}}`)
		simtest.Run(t, s, func(cfg *sim.Config) { cfg.Preemptions = []sim.Preemption{drifting} })
		if drifting.checked < 5000 {
			t.Errorf("under %s only %d pairs of jobs have waited together", scheduler, drifting.checked)
		}
	}
}
