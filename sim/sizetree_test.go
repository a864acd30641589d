package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/planstep/planstep/internal/simtest"
)

// manySizes returns a scenario in which jobs of hundreds of sizes, some of them gangs, wait for three nodes.
func manySizes(seed uint64, scheduler string) string {
	r := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	fmt.Fprintf(&text, "scheduler: %s\nqueues: [{name: a, max_capacity: 60}, b]\n", scheduler)
	text.WriteString("cluster: {nodes: [{count: 2, memory: 8Gi, vcores: 8}, {memory: 12Gi, vcores: 6}]}\n")
	text.WriteString("workload:\n  jobs:\n")
	for i := range 200 {
		stage := fmt.Sprintf("count: %d, memory: %d", 1+r.IntN(2), 1+r.IntN(9000))
		if r.IntN(5) == 0 {
			stage = fmt.Sprintf("count: 3, gang: 3, memory: %d", 1+r.IntN(4000))
		}
		fmt.Fprintf(&text, "    - {submit: %dms, queue: %s, stages: [{%s, vcores: %d, duration: %dms}]}\n",
			i*700, simtest.OneOf(r, "a", "b"), stage, 1+r.IntN(2), 1+r.IntN(20_000))
	}
	return text.String()
}

// manyGangs returns a scenario in which gangs of up to 40 containers of three shapes wait for 60 vcores, of which some
// have a label and some leave for a while.
func manyGangs(seed uint64, scheduler string) string {
	r := rand.New(rand.NewPCG(seed, 2))
	var text strings.Builder
	fmt.Fprintf(&text, "scheduler: %s\nqueues: [{name: a, max_capacity: 80}, b]\n", scheduler)
	text.WriteString("cluster: {nodes: [{count: 8, memory: 16Gi, vcores: 5}, " +
		"{count: 4, memory: 7Gi, vcores: 5, outages: [{from: 100, to: 300}]}, {count: 2, memory: 8Gi, vcores: 8, label: x}]}\n")
	text.WriteString("workload:\n  jobs:\n")
	for i := range 150 {
		shape := simtest.OneOf(r, "memory: 1Gi, vcores: 1", "memory: 2Gi, vcores: 2", "memory: 1Gi, vcores: 1, label: x")
		fmt.Fprintf(&text, "    - {submit: %dms, queue: %s, user: u%d, stages: [{count: %d, gang: true, %s, duration: %dms}]}\n",
			i*900, simtest.OneOf(r, "a", "b"), r.IntN(3), 1+r.IntN(1+r.IntN(40)), shape, 1+r.IntN(20_000))
	}
	return text.String()
}

// A run that skips no step also judges each wait class by itself.
func TestRangesOfSizesWaitAsEachSizeWould(t *testing.T) {
	for _, scheduler := range []string{"fifo", "easy", "capacity", "fair", "slots"} {
		for seed, settings := range [][]string{nil, {"placer=best-fit"}} {
			for name, scenario := range map[string]func(uint64, string) string{"memory": manySizes, "gangs": manyGangs} {
				t.Run(fmt.Sprint(name, " ", scheduler, settings), func(t *testing.T) {
					s := simtest.Load(t, scenario(uint64(seed), scheduler), settings...)
					if err := simtest.SameTables(simtest.Audit(t, s), simtest.Audit(t, s, simtest.EveryStep)); err != nil {
						t.Error(err)
					}
				})
			}
		}
	}
}
