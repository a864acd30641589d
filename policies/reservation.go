package policies

import (
	"github.com/planstep/planstep/internal/registry"
	"github.com/planstep/planstep/policies/internal/planner"
	"github.com/planstep/planstep/sim"
)

// RegisterPlanner adds a choice for the scenario key `planner`. The keys step, refused and margin stand beside its own.
func RegisterPlanner[O any](name, doc string, build func(O) (sim.Planner, error)) {
	registry.Add(registry.Planner, name, doc, build)
}

func init() {
	RegisterPlanner("aligned", "YARN's default: fills the cheapest of the slots that are as long as a stage",
		func(p planner.Aligned) (sim.Planner, error) { return &p, nil })
	RegisterPlanner("greedy", "YARN's greedy agent: as many gangs as fit, from one end of the window",
		func(p planner.Greedy) (sim.Planner, error) { return &p, nil })
	RegisterPlanner("sliding", "fills the cheapest start anywhere in the window, and counts every resource type",
		func(p planner.Sliding) (sim.Planner, error) { return &p, nil })
}
