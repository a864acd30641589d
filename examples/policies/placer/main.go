// Placer is simulate with one more placer, made of a single function.
package main

import (
	"github.com/planstep/planstep/cmd/simulate/cli"
	"github.com/planstep/planstep/policies"
	"github.com/planstep/planstep/sim"
)

// rackmates counts a request's containers in a node's rack.
func rackmates(r *sim.Request, n *sim.Node) (count float64) {
	for c := range r.Containers() {
		if c.Node().Rack() == n.Rack() {
			count += float64(c.Count())
		}
	}
	return count
}

func init() {
	policies.RegisterPlacer("same-rack", "keeps the tasks of a stage in as few racks as it can",
		func(policies.NoOptions) (sim.Placer, error) { return policies.Scoring(rackmates), nil })
}

func main() { cli.Main() }
