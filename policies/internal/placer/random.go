package placer

import (
	"math"
	"math/rand/v2"

	"github.com/planstep/planstep/sim"
)

type random struct {
	searcher
	rand *rand.Rand
}

// Random returns the placer that draws each container's node from those with room, all equally likely.
func Random() sim.Placer { return &random{} }

func (p *random) Start(e *sim.Engine) error {
	p.rand = e.Rand("placer")
	return p.searcher.Start(e)
}

// Place tries nodes blindly, which is quick while many have room, and else draws from the few that the index finds.
func (p *random) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	first, choice := p.choice(r)
	if !choice {
		return fill(r, first, wanted)
	}
	nodes := p.engine.Nodes()[first.ID():]
	for range 1 + int(math.Sqrt(float64(len(nodes)))) {
		if n := nodes[p.rand.IntN(len(nodes))]; r.RoomOn(n) > 0 {
			return n, 1
		}
	}
	chosen := first
	for n, seen := first, 1; n != nil; n, seen = p.engine.NextNode(r, n), seen+1 {
		if p.rand.IntN(seen) == 0 {
			chosen = n
		}
	}
	return chosen, 1
}
