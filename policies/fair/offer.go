package fair

import "github.com/planstep/planstep/sim"

// offers makes an offer to the jobs in order, depth first, until one does not decline (Hadoop:
// FSParentQueue.assignContainer, FSLeafQueue.assignContainer). That is the whole rule. The rest of this file, with
// walk.go and offercache.go, only avoids the offers whose answers are sure.
type offers struct {
	*runContext
	root     *Queue
	assigner *assigner
	masters  *masterLimit
	caches   *caches

	// The offer in progress.
	kind      offerKind
	node      *sim.Node  // nil unless it is ofNode or toSuspended
	suspended bool       // the node has suspended containers
	free      packedSize // on the node
	idle      packedSize // over all nodes
	next      *sim.Request

	misfits misfitCache
}

type offerKind uint8

const (
	ofNode      offerKind = iota // in a heartbeat
	toSuspended                  // a node, for its suspended containers alone
	ofAnyNode                    // whichever node the placer picks
	ofNothing                    // only to learn who is next in turn
)

// begin starts an offer that may walk the waitlists.
func (o *offers) begin(kind offerKind, n *sim.Node) {
	o.caches.refresh()
	o.kind, o.node, o.suspended = kind, n, n != nil && hasSuspended(o.runContext, n)
}

// offerNode offers the node of a heartbeat. Most offers end at the first job, or find the node full.
func (o *offers) offerNode(n *sim.Node) answer {
	first, suspended := o.caches.firstJob(), hasSuspended(o.runContext, n)
	if first == nil {
		return declined
	}
	if r := first.FirstWaiting(); r != nil && !suspended && o.surelyTakes(first, r, n) {
		o.assigner.grantSeries(r, n, o.grantsInARow(first, r, n))
		return granted
	}
	free := n.Free()
	o.free = pack(&free)
	if !suspended && !o.caches.nodes.mayUse(&o.root.entry.Own, o.free, n.ID()) {
		return declined
	}
	o.begin(ofNode, n)
	if j := o.bookmarked(n); j != nil {
		result := o.ask(j)
		if result != declined {
			return result
		}
	}
	return o.walk()
}

// offerToSuspended offers a node for the containers that are suspended there.
func (o *offers) offerToSuspended(n *sim.Node) answer {
	o.begin(toSuspended, n)
	return o.walk()
}

// offerAnyNode offers whichever node the placer picks.
func (o *offers) offerAnyNode() answer {
	o.begin(ofAnyNode, nil)
	result := o.walk()
	if result == declined { // and so the round ends
		o.misfits = o.misfits[:0]
	}
	return result
}

// nextInTurn returns the first request within the limits, whatever room there is; or nil.
func (o *offers) nextInTurn() *sim.Request {
	o.begin(ofNothing, nil)
	o.next = nil
	o.walk()
	return o.next
}

// ask makes the offer to one job.
func (o *offers) ask(j *Job) answer {
	switch o.kind {
	case ofNode:
		result := o.assigner.offerNode(j, o.node)
		if result == held {
			o.caches.heldBy(j, o.node.Holds()[0].Request())
		}
		return result
	case toSuspended:
		result, _ := o.assigner.resume(j, o.node)
		return result
	}
	r := o.assigner.pick(j, nil)
	switch {
	case r == nil:
		return declined
	case o.kind == ofNothing:
		o.next = r
		return held // which ends the walk
	}
	result := o.assigner.grantAnywhere(r)
	if result == declined && r.Gang() == 1 && !r.Strict() && !o.engine.HasRoom(r) {
		o.misfits.add(o.caches.sizes.of(r))
	}
	return result
}

// surelyTakes reports whether no rule could keep a job's first request from being granted a node.
func (o *offers) surelyTakes(j *Job, r *sim.Request, n *sim.Node) bool {
	return r.Fits(n) && !r.IsMaster() && r.Gang() == 1 && !r.Prefers() && !r.Strict() &&
		(!j.leaf.capped || j.leaf.overMaximum(&o.caches.sizes.of(r).amounts) == nil)
}

// grantsInARow returns how many offers of a node are sure to end at a request that surely takes the first: all that
// fit, if no other job waits and no limit may stop it. Under quirks each container is numbered as it starts.
func (o *offers) grantsInARow(j *Job, r *sim.Request, n *sim.Node) int {
	if !j.waitsAlone() || j.leaf.capped || o.options.limitsGrants() || o.options.Quirks {
		return 1
	}
	return min(r.Waiting(), r.RoomOn(n))
}
