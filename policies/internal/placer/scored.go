package placer

import (
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/formula"
	"github.com/planstep/planstep/sim"
)

type scored struct {
	searcher
	score func(e *sim.Engine, r *sim.Request, n *sim.Node) float64
}

// Scored returns the placer that puts each container on the node with room that scores highest, the first on a tie. It asks of
// every such node each time.
func Scored(score func(*sim.Engine, *sim.Request, *sim.Node) float64) sim.Placer {
	return &scored{score: score}
}

func (p *scored) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	best := p.engine.NextNode(r, nil)
	if best == nil || p.engine.NextNode(r, best) == nil {
		return fill(r, best, wanted)
	}
	highest := p.score(p.engine, r, best)
	for n := p.engine.NextNode(r, best); n != nil; n = p.engine.NextNode(r, n) {
		if score := p.score(p.engine, r, n); score > highest {
			best, highest = n, score
		}
	}
	return best, 1
}

// FormulaOptions are those of the placer whose score is a formula.
type FormulaOptions struct {
	Score string `key:"score,required" doc:"a formula such as free_memory / node_memory; the node with the highest value wins"`
}

// nodeValues are what a score's formula may use. Memory is in MiB.
type nodeValues struct {
	Memory     float64 `expr:"memory"`
	Vcores     float64 `expr:"vcores"`
	GPU        float64 `expr:"gpu"`
	FreeMemory float64 `expr:"free_memory"`
	FreeVcores float64 `expr:"free_vcores"`
	FreeGPU    float64 `expr:"free_gpu"`
	NodeMemory float64 `expr:"node_memory"`
	NodeVcores float64 `expr:"node_vcores"`
	NodeGPU    float64 `expr:"node_gpu"`
	Node       float64 `expr:"node"`
	Rack       string  `expr:"rack"`
	Label      string  `expr:"label"`
}

// Formula returns the placer that scores nodes by a formula.
func Formula(options FormulaOptions) (sim.Placer, error) {
	f, err := formula.Compile[nodeValues](options.Score)
	if err != nil {
		return nil, fault.Under(err, "score")
	}
	return Scored(func(e *sim.Engine, r *sim.Request, n *sim.Node) float64 {
		value, size, free, capacity := e.Cluster().Types.Value, r.Size(), n.Free(), n.Capacity()
		f.Values = nodeValues{
			value(size, "memory"), value(size, "vcores"), value(size, "gpu"),
			value(free, "memory"), value(free, "vcores"), value(free, "gpu"),
			value(capacity, "memory"), value(capacity, "vcores"), value(capacity, "gpu"),
			float64(n.ID()), n.Rack().Name(), n.Group().Label,
		}
		score, err := f.Eval()
		if err != nil {
			e.Abort(fault.Key("placer.score", "node %s at %v: %v", n.Name(), e.Now(), err))
		}
		return score
	}), nil
}
