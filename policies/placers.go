package policies

import (
	"github.com/planstep/planstep/policies/internal/placer"
	"github.com/planstep/planstep/sim"
)

func init() {
	register := func(name, doc string, build func() sim.Placer) {
		RegisterPlacer(name, doc, func(NoOptions) (sim.Placer, error) { return build(), nil })
	}
	register("heartbeat", "nodes are offered in turn, as in YARN; under a scheduler without limits that comes to first fit", func() sim.Placer { return nil })
	register("first-fit", "the first node with room, in order of declaration", placer.FirstFit)
	register("best-fit", "the node with the least free room that is enough", placer.BestFit)
	register("spread", "the node with the most free room, container by container", placer.Spread)
	register("tetris", "the node whose free room is best aligned with the container: the largest dot product", placer.Tetris)
	register("random", "any node with room, all equally likely", placer.Random)
	RegisterPlacer("formula", "the node with the highest score by a formula of your own, container by container", placer.Formula)
}
