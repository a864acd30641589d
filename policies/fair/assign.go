package fair

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// An answer is what a job does with an offer.
type answer uint8

const (
	declined answer = iota
	granted         // it got a container, or one of its own resumed
	held            // it holds the node
)

// An assigner answers offers for jobs (Hadoop: FSAppAttempt.assignContainer).
type assigner struct {
	*runContext
	masters *masterLimit
	delays  *delays
	holds   *holds
	guard   *heartbeat.Guard
	resumer *heartbeat.Resumer
	waiting int // containers, of all jobs
}

// offerNode offers a node to one job. A suspended container there comes before the job's new ones. Otherwise the job
// picks one request and tries no other: it is granted a container if that fits, and else may hold the node. A gang that
// could begin on the node is placed on any nodes, and holds none.
func (a *assigner) offerNode(j *Job, n *sim.Node) answer {
	if hasSuspended(a.runContext, n) {
		result, hasSome := a.resume(j, n)
		if hasSome {
			return result
		}
	}
	r := a.pick(j, n)
	switch {
	case r == nil:
	case r.Fits(n) && r.Gang() > 1:
		return a.grantAnywhere(r)
	case r.Fits(n):
		a.grant(r, n)
		return granted
	case r.Gang() == 1 && a.holds.mayHold(j, r, n, a.delays.asks.Locality(r, n)):
		a.engine.Hold(r, n)
		return held
	}
	return declined
}

// pick returns the request for which a job would use a node, or nil: the first that is eligible, and to which delay
// scheduling allows the node. With a nil node, any will do.
func (a *assigner) pick(j *Job, n *sim.Node) *sim.Request {
	if !a.masters.passes(j) {
		return nil
	}
	for r := range j.WaitingRequests() {
		if !a.isEligible(j, r, n) {
			continue
		}
		closeEnough := n == nil || a.delays.countOffer(r, n)
		if closeEnough {
			return r
		}
	}
	return nil
}

// isEligible reports whether a request has a task waiting that its queues' maxima allow, and that would fit the node if
// that were empty (Hadoop: FSAppAttempt.hasContainerForNode). With a nil node, any will do.
func (a *assigner) isEligible(j *Job, r *sim.Request, n *sim.Node) bool {
	switch {
	case r.Waiting() == 0:
		return false
	case n != nil && (!r.FitsEmpty(n) || r.Strict() && !r.MayUse(n)):
		return false
	case (n == nil || r.Gang() > 1) && !a.engine.CouldFit(r):
		return false
	case !j.leaf.capped:
		return true
	}
	whole := r.Size().Times(r.Gang())
	return j.leaf.overMaximum(&whole) == nil
}

// grant starts one container on a node.
func (a *assigner) grant(r *sim.Request, n *sim.Node) {
	a.delays.grant(r, n)
	a.guard.Forget(r)
}

// grantSeries is count calls of grant, for a request that prefers no place.
func (a *assigner) grantSeries(r *sim.Request, n *sim.Node, count int) {
	a.engine.GrantSeries(r, n, count)
	a.guard.Forget(r)
}

// grantAnywhere starts a request's next gang, or next container, wherever the engine finds room.
func (a *assigner) grantAnywhere(r *sim.Request) answer {
	if r.Gang() > 1 && !a.engine.HasRoom(r) {
		return declined
	}
	spots := a.place(r)
	if spots == nil {
		return declined
	}
	a.engine.Grant(r, spots...)
	a.guard.Forget(r)
	return granted
}

// place asks the engine. Where its choice has a node on which a suspended container of the job comes first, the first
// other nodes with room serve instead. It is then asked only when a grant is certain: otherwise a step that changes
// nothing would use up a placer's random numbers.
func (a *assigner) place(r *sim.Request) []sim.Spot {
	left := r.Gang()
	if !a.suspends || r.Job().Suspended().IsZero() {
		return a.engine.Place(r, left)
	}
	ofJob := func(c *sim.Container) bool { return c.Job() == r.Job() }
	var first []sim.Spot
	for n := a.engine.NextNode(r, nil); n != nil && left > 0; n = a.engine.NextNode(r, n) {
		if !heartbeat.Withholds(n, ofJob) {
			count := min(left, r.RoomOn(n))
			first = append(first, sim.Spot{Node: n, Count: count})
			left -= count
		}
	}
	if left > 0 {
		return nil
	}
	chosen := a.engine.Place(r, r.Gang())
	if slices.ContainsFunc(chosen, func(spot sim.Spot) bool { return heartbeat.Withholds(spot.Node, ofJob) }) {
		return first
	}
	return chosen
}

func hasSuspended(ctx *runContext, n *sim.Node) bool { return ctx.suspends && len(n.Suspended()) > 0 }

// resume gives room back to the job's longest-suspended container on a node, within the maxima, and reports whether the
// job has any there. It passes up no chance while no job waits for a new container.
func (a *assigner) resume(j *Job, n *sim.Node) (result answer, hasSome bool) {
	ofJob := func(c *sim.Container) bool { return c.Job() == j.Job }
	allowed := func(_ *sim.Container, more cluster.Resources) bool { return j.leaf.overMaximum(&more) == nil }
	outcome := a.resumer.OfferTo(n, ofJob, a.waiting == 0, allowed)
	a.busy = a.resumer.Busy() || a.busy
	if outcome == heartbeat.Resumed {
		return granted, true
	}
	return declined, outcome == heartbeat.Withheld
}
