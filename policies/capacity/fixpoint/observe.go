package fixpoint

import (
	"cmp"

	"github.com/planstep/planstep/sim"
)

// An observer counts the containers that rounds choose under observe_only, each once.
type observer struct {
	running map[*sim.Container]bool // of those
	count   int
}

func (o *observer) add(victims []sim.Victim) {
	for _, v := range victims {
		if c := v.Container; !o.running[c] {
			o.running[c] = true
			o.count += cmp.Or(v.Count, c.Count())
		}
	}
}

func (o *observer) addChosen(ch *chosen) {
	for i := range ch.victims {
		if c := ch.victims[i].container; c != nil {
			o.add([]sim.Victim{{Container: c}})
		}
	}
}

// Figures tells how many containers a policy that only observes has chosen.
func (p *Policy) Figures() map[string]float64 {
	if !p.round.ObserveOnly {
		return nil
	}
	return map[string]float64{"preemption.observed": float64(p.observer.count)}
}
