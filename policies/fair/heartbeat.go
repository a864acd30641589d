package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// heartbeats runs a step: each node has one heartbeat, in order of declaration.
type heartbeats struct {
	*runContext
	root     *Queue
	offers   *offers
	assigner *assigner
	masters  *masterLimit
	claims   *claims
	causes   *causes
	caches   *caches
	anywhere anywhere

	step      cluster.Time // of the latest round
	claimants []*Job       // scratch
}

// round is one pass over the nodes. A step has a further one after containers of zero length.
func (h *heartbeats) round() {
	if now := h.engine.Now(); now != h.step {
		h.step, h.busy = now, false
	}
	kept := h.anywhere.serveKept()
	offered := !kept && !h.engine.HasPlacer()
	for n := h.caches.nextNode(0, offered); n != nil; n = h.caches.nextNode(n.ID()+1, offered) {
		h.beat(n, offered)
		h.caches.nodes.afterHeartbeat(n)
	}
	if !kept {
		h.anywhere.serve()
	}
}

// beat is one heartbeat (Hadoop: FairScheduler.attemptScheduling). It serves the node's claims, then its hold, and then
// offers the node to all jobs, unless a placer or the guard hands out the room. Suspended containers may resume in any
// case.
func (h *heartbeats) beat(n *sim.Node, offered bool) {
	h.masters.noteUsage()
	goesOn := n.Open()
	if goesOn {
		h.serveClaims(n)
		goesOn = h.serveHold(n)
	}
	if goesOn && offered {
		h.offerToAll(n)
	} else {
		h.offerToSuspended(n)
	}
}

// serveClaims drops the claims of jobs that no longer starve, and offers the node to each of the others alone, oldest
// claim first, for as long as the job is granted something and its claim lasts (Hadoop:
// FairScheduler.assignPreemptedContainers).
func (h *heartbeats) serveClaims(n *sim.Node) {
	if len(h.claims.on(n)) == 0 {
		return
	}
	h.claims.drop(n, func(c *claim) bool { return !h.claims.mayKeep(c.job) })
	for _, c := range h.claims.on(n) {
		h.claimants = append(h.claimants, c.job)
	}
	for _, j := range h.claimants {
		for result := granted; result == granted && j.isWaiting() && h.claims.of(j, n) != nil; {
			result = h.offerForClaim(j, n)
		}
	}
	clear(h.claimants)
	h.claimants = h.claimants[:0]
}

// offerForClaim leaves the node's hold standing, as Hadoop does even if it is for the request that is served.
func (h *heartbeats) offerForClaim(j *Job, n *sim.Node) answer {
	if len(n.Holds()) == 0 {
		return h.assigner.offerNode(j, n)
	}
	heldFor := n.Holds()[0].Request()
	result := h.assigner.offerNode(j, n)
	if len(n.Holds()) == 0 {
		h.engine.Hold(heldFor, n)
		h.tables.Restored(n.Holds()[0])
	}
	return result
}

// serveHold drops a hold that a limit has overtaken, or grants its request if that fits now. It reports whether the
// heartbeat goes on, which it does not while the hold stands (Hadoop: FSAppAttempt.assignReservedContainer).
func (h *heartbeats) serveHold(n *sim.Node) (goesOn bool) {
	if len(n.Holds()) == 0 {
		return true
	}
	hold := n.Holds()[0]
	r := hold.Request()
	if j := JobOf(r.Job()); !h.assigner.isEligible(j, r, n) || !h.masters.passes(j) || r.Gang() > 1 {
		h.engine.Drop(hold)
		return true
	}
	if !r.Fits(n) {
		return false
	}
	closeEnough := h.assigner.delays.countOffer(r, n)
	if !closeEnough {
		return false
	}
	h.assigner.grant(r, n)
	switch {
	case h.options.ReservationEndsHeartbeat:
		h.causes.endedByHold(n)
	case !h.options.AssignMultiple:
		h.causes.endedByGrantLimit(n)
	default:
		return true
	}
	return false
}

// offerToAll offers a node to the jobs in order, again after each grant. A hold ends the heartbeat.
func (h *heartbeats) offerToAll(n *sim.Node) {
	free, before := n.Free(), h.root.usage
	for grants := 1; ; grants++ {
		result := h.offers.offerNode(n)
		if result != granted {
			return
		}
		if !h.mayGrantMore(grants, &free, &before) {
			h.causes.endedByGrantLimit(n)
			return
		}
	}
}

// mayGrantMore applies the limits of one heartbeat, whose offers began with the given free room on the node and usage
// of the cluster (Hadoop: FairScheduler.shouldContinueAssigning).
func (h *heartbeats) mayGrantMore(grants int, free, before *cluster.Resources) bool {
	switch o := &h.options; {
	case !o.AssignMultiple:
		return false
	case o.DynamicMaxAssign:
		return h.root.usage.Minus(*before).Times(2).Fits(*free)
	default:
		return o.MaxAssign <= 0 || grants < o.MaxAssign
	}
}

// limitsGrants reports whether mayGrantMore is ever false.
func (o *Options) limitsGrants() bool {
	return !o.AssignMultiple || o.DynamicMaxAssign || o.MaxAssign > 0
}

// offerToSuspended offers a node that takes no new container to those that are suspended there.
func (h *heartbeats) offerToSuspended(n *sim.Node) {
	for result := granted; result == granted && hasSuspended(h.runContext, n); {
		result = h.offers.offerToSuspended(n)
	}
}
