package capacity_test

import (
	"testing"

	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// A groupCounter counts the containers that start together with others.
type groupCounter struct {
	sim.BasePreemption
	grouped int
}

func (*groupCounter) Victims() []sim.Victim { return nil }

func (g *groupCounter) Started(c *sim.Container) {
	if c.Count() > 1 {
		g.grouped += c.Count()
	}
}

// The comparison with the model shows that the series of this case change nothing.
func TestSeriesAreKeptOnlyIfEachPolicyAllowsThem(t *testing.T) {
	s := simtest.Load(t, rareCases(t)["model-series.txtar"], "preemption.skip_futile=false")
	plain, allowing := &groupCounter{}, &struct {
		groupCounter
		builtin.AllowsSeries
	}{}
	for _, p := range []sim.Preemption{plain, allowing} {
		simtest.Run(t, s, func(cfg *sim.Config) { cfg.Preemptions = append(cfg.Preemptions, p) })
	}
	if plain.grouped > 0 || allowing.grouped == 0 {
		t.Errorf("a plain policy saw %d containers in series, and one that allows them %d", plain.grouped, allowing.grouped)
	}
}
