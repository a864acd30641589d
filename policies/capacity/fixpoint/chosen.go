package fixpoint

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// A victim is a container that a round has chosen or, without one, a hold.
type victim struct {
	container *sim.Container
	leaf      *share
	frees     resources
	wanted    resources // of each of its containers, under suspension in steps
	wait      cluster.Time
}

// victimOf returns what choosing a container of a leaf would come to.
func (r *round) victimOf(c *sim.Container, q *queue, wait cluster.Time) victim {
	v := victim{container: c, leaf: q.shareOn(c.Node()), wait: wait}
	if r.chosen.endsGang(c) {
		v.frees = c.Allocation().Times(c.Gang().Size())
		return v
	}
	if r.action.Suspends() && r.action.SuspendStep > 0 {
		v.wanted = cluster.Unlimited() // of the types that the calculator does not look at
		n, take := int64(c.Count()), calc.NonNegative(v.leaf.take)
		for t := range r.calc.Types {
			v.wanted[t] = (take[t] + n - 1) / n
		}
	}
	v.frees = r.engine.YieldOf(c, v.wanted).Times(c.Count())
	return v
}

// chosen is what a round has marked so far.
type chosen struct {
	engine builtin.Engine

	victims    []victim // in order of choice
	containers map[*sim.Container]bool
	gangs      map[sim.Gang]bool

	drops []*sim.Hold        // to be dropped, whether or not they count as victims
	holds map[*sim.Hold]bool // of those, whether each does
}

func newChosen(e builtin.Engine) chosen {
	return chosen{engine: e,
		containers: map[*sim.Container]bool{}, gangs: map[sim.Gang]bool{}, holds: map[*sim.Hold]bool{}}
}

func (ch *chosen) clear() {
	ch.victims, ch.drops = ch.victims[:0], slices.Delete(ch.drops, 0, len(ch.drops))
	clear(ch.containers)
	clear(ch.gangs)
	clear(ch.holds)
}

// endsGang reports whether others would end with a container.
func (ch *chosen) endsGang(c *sim.Container) bool {
	return c.Gang().Size() > 1 && !ch.engine.Suspends(c)
}

// has reports whether a container is a victim, or would end with one.
func (ch *chosen) has(c *sim.Container) bool {
	return ch.containers[c] || len(ch.gangs) > 0 && ch.gangs[c.Gang()]
}

func (ch *chosen) add(v *victim) {
	ch.victims = append(ch.victims, *v)
	if c := v.container; c != nil {
		ch.containers[c] = true
		if ch.endsGang(c) {
			ch.gangs[c.Gang()] = true
		}
	}
}

// drop marks a hold to be dropped.
func (ch *chosen) drop(h *sim.Hold) {
	if _, marked := ch.holds[h]; !marked {
		ch.holds[h] = false
		ch.drops = append(ch.drops, h)
	}
}
