package placer

import "github.com/planstep/planstep/sim"

type firstFit struct{ searcher }

// FirstFit returns the placer that fills the first node with room.
func FirstFit() sim.Placer { return &firstFit{} }

func (f *firstFit) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	return fill(r, f.engine.NextNode(r, nil), wanted)
}
