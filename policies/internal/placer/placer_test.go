package placer_test

import (
	"math"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies"
	"github.com/planstep/planstep/sim"
)

func TestScenarios(t *testing.T) { simtest.Golden(t, "testdata/*.txtar") }

// TestIndexesMatchAScanOfAllNodes holds each placer to the score that defines it.
func TestIndexesMatchAScanOfAllNodes(t *testing.T) {
	features := simtest.AllFeatures()
	features.Labels = false // tetris breaks ties partition by partition
	for seed := range uint64(60) {
		text := simtest.Random(seed, features)
		for _, name := range []string{"first-fit", "best-fit", "spread", "tetris"} {
			s := simtest.Load(t, text, "placer="+name)
			var largest cluster.Resources
			for _, n := range s.Cluster.Nodes {
				largest = largest.Max(n.Capacity)
			}
			twin := policies.Scoring(func(r *sim.Request, n *sim.Node) float64 {
				var room, alignment float64
				for i := range s.Cluster.Types {
					scale := 1 / float64(max(largest[i], 1))
					room += float64(float64(n.Free()[i]) * scale)
					alignment += float64(float64(r.Size()[i]) * scale * float64(n.Free()[i]) * scale)
				}
				return map[string]float64{"best-fit": -room, "spread": room, "tetris": alignment + room*1e-9}[name]
			})
			got, want := simtest.Run(t, s), simtest.Run(t, s, func(cfg *sim.Config) { cfg.Placer = twin })
			if got.Schedule(false) != want.Schedule(false) {
				t.Fatalf("seed %d:\n%s\n%s:\n%s\nits twin:\n%s", seed, text, name, got.Schedule(false), want.Schedule(false))
			}
		}
	}
}

// TestRandomIsUniform makes most nodes too small, so that both of the placer's ways to draw are used.
func TestRandomIsUniform(t *testing.T) {
	const tasks = 6000
	s := simtest.Load(t, `
placer: random
cluster: {nodes: [{vcores: 100000}, {count: 50, vcores: 1}, {count: 2, vcores: 100000}]}
workload: {jobs: [{stages: [{count: 6000, vcores: 2, duration: 1}]}]}`)
	counts := map[int]float64{}
	for _, row := range simtest.Run(t, s).Rows {
		counts[row.Node] += float64(row.Count)
	}
	for _, node := range []int{0, 51, 52} {
		if deviation := math.Sqrt(tasks * 2.0 / 9); math.Abs(counts[node]-tasks/3) > 4*deviation {
			t.Errorf("the nodes got %v, want about %d each", counts, tasks/3)
		}
	}
}
