package heartbeat

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// A Resumer gives suspended containers their allocation back when their node is offered to their queue, before new
// containers (BIG-C, a fork of Hadoop 2.7.1: LeafQueue).
type Resumer struct {
	engine builtin.Engine
	passed map[*sim.Container]int // chances since its last step
	busy   bool
}

// NewResumer returns one for a run.
func NewResumer(e *sim.Engine) *Resumer {
	return &Resumer{engine: builtin.Of(e), passed: map[*sim.Container]int{}}
}

// An Offer is what became of a node that was offered to a leaf's suspended containers.
type Offer uint8

// The results of an offer.
const (
	NoneSuspended Offer = iota // the leaf may have new containers here
	Resumed                    // one got a step of its allocation back
	Withheld                   // one waits here, so the leaf gets nothing else on the node in this offer
)

// Offer tries the leaf's longest-suspended container on a node. It must fit, allowed must accept the amount, and unless
// fast is set it first passes up as many such chances as the action says.
func (r *Resumer) Offer(
	n *sim.Node, leaf *sim.Queue, fast bool, allowed func(*sim.Container, cluster.Resources) bool,
) Offer {
	return r.OfferTo(n, func(c *sim.Container) bool { return c.Job().Queue() == leaf }, fast, allowed)
}

// OfferTo is like Offer for other sets of containers than a leaf's, such as a job's.
func (r *Resumer) OfferTo(
	n *sim.Node, among func(*sim.Container) bool, fast bool, allowed func(*sim.Container, cluster.Resources) bool,
) Offer {
	for _, c := range n.Suspended() {
		if !among(c) {
			continue
		}
		if !r.engine.CanResume(c) || !allowed(c, r.engine.ResumeStep(c).Times(c.Count())) {
			return Withheld
		}
		r.busy = true
		r.passed[c]++
		if !fast && r.passed[c] <= r.engine.Action().ResumeDelay {
			return Withheld
		}
		r.Forget(c)
		r.engine.Resume(c)
		return Resumed
	}
	return NoneSuspended
}

// Withholds reports whether a gang or a placer must pass over a node, since a container of some set waits there to
// resume. That holds for as long as a task is on its way to an end, so that waiting can help.
func Withholds(n *sim.Node, among func(*sim.Container) bool) bool {
	return slices.ContainsFunc(n.Suspended(), among) && n.Partition().Working()
}

// Forget drops what is known of a container. Call it when one ends.
func (r *Resumer) Forget(c *sim.Container) {
	if len(r.passed) > 0 {
		delete(r.passed, c)
	}
}

// Busy reports whether a chance was passed up or taken since it was last asked, so that the next step cannot be
// skipped.
func (r *Resumer) Busy() (busy bool) {
	busy, r.busy = r.busy, false
	return busy
}
