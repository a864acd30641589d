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
}
