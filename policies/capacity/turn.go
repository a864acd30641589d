package capacity

import (
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A turn is one offer of a node down the tree, which ends with the first proposal. Under a placer it has no node.
//
// Each queue is handed a limit by its parent. The lower of that and its maximum is its ceiling, and it is open while it
// uses less. If the next request of an open leaf is larger than the headroom under the ceiling, the leaf blocks that
// room: it is kept from the later queues of this turn, so that smaller requests do not take it for ever.
type turn struct {
	tree    *tree
	holds   holds
	delays  delays
	resumer *heartbeat.Resumer

	node       *sim.Node
	suspended  bool // the node has such containers
	result     result
	locality   sim.Locality // of the proposal
	holdsNode  bool         // the proposal is to hold the node
	anyBlocked bool
	failure    failedTurn // for the cache
	series     series     // likewise
	borrowers  []*share   // while it lends, a stack with the children of each parent on the way down

	// In the leaf at hand.
	leaf     *share
	headroom resources
	blocks   bool      // the leaf blocks its headroom
	excess   resources // by which the user at hand is over their limit
}

type result uint8

const (
	nothingProposed result = iota
	granted
	held
	void // proposed, but past a limit
)

func (t *turn) run(n *sim.Node, p *partition, suspended bool) {
	t.begin(n, suspended)
	t.offerToChildren(p.root, &p.total)
}

func (t *turn) begin(n *sim.Node, suspended bool) {
	t.node, t.suspended = n, suspended
	t.result, t.locality = nothingProposed, sim.Anywhere
	t.holdsNode, t.anyBlocked = false, false
	t.series.turns = 1
}

// offerToChildren gives the turn to the children of an open parent in order
// (Hadoop: AbstractParentQueue.assignContainersToChildQueues).
func (t *turn) offerToChildren(parent *share, ceiling *resources) {
	parent.blocked = none
	if !parent.isBelow(ceiling) && !parent.isOpenWithout(reservedBelow(parent), ceiling) {
		return
	}
	if t.tree.Quirks && parent.parent != nil {
		ceiling = t.tree.tighter(&parent.limit, &parent.maximum) // here Hadoop settles a tie the other way
	}
	nothingLeft := false
	for _, child := range parent.wantingChildren() {
		if nothingLeft && !needsEveryOffer(child) {
			continue
		}
		child.setLimit(ceiling)
		t.offer(child)
		if t.result != nothingProposed {
			return
		}
		nothingLeft = nothingLeft || t.hasNothingLeft(parent, ceiling)
	}
}

// offer gives the turn to a queue that has been handed its limit. If nothing is proposed there, the room that it blocks
// is kept from its later siblings.
func (t *turn) offer(sh *share) {
	ceiling := &sh.limit
	if t.tree.Quirks {
		ceiling = t.tree.tighter(&sh.maximum, &sh.limit)
	}
	if !sh.queue.isLeaf() {
		t.offerToChildren(sh, ceiling)
		if t.result == nothingProposed {
			sh.parent.block(&sh.blocked)
		}
		return
	}
	t.offerToLeaf(sh, ceiling)
	if t.blocks {
		sh.parent.block(&t.headroom)
		logBlocked(sh, !t.anyBlocked)
		t.anyBlocked = true
	}
}

// offerToLeaf gives the turn to a leaf's suspended containers, and then to its admitted jobs in order
// (Hadoop: AbstractLeafQueue.assignContainers).
func (t *turn) offerToLeaf(sh *share, ceiling *resources) {
	leaf := sh.queue
	t.leaf, t.blocks = sh, false
	for i := range t.tree.calc.Types {
		t.headroom[i] = ceiling[i] - sh.used[i]
	}
	if len(leaf.order.due) > 0 || leaf.order.chosen != nil {
		leaf.order.updateKeys(t.tree)
	}
	if t.suspended {
		ends := t.offerToSuspended()
		if ends {
			return
		}
	}
	if !sh.isBelow(ceiling) {
		t.offerAtCeiling(ceiling)
		return
	}
	if t.tree.Quirks && leaf.order.admitted.Len() > 0 {
		leaf.lastLimit = sh.limit
		sh.needLimit()
	}
	switch {
	case t.tree.lending:
		t.askingShare().asking.Walk(t.offerToJob)
	case t.isAllKept() && !leaf.planned && !t.tree.Quirks: // under quirks, asking a job may renew its user's limit
		t.offerToKeptJob(sh)
	case t.node == nil:
		t.offerToJobsUnlessFutile(sh)
	default:
		sh.asking.Walk(t.offerToJob)
	}
}

// offerAtCeiling serves a leaf that is open only to the jobs with enough reserved. Hadoop takes all jobs in order, and
// stops at the first that has not. Without quirks each job with holds is asked, from the one that has had any longest.
func (t *turn) offerAtCeiling(ceiling *resources) {
	sh, jobs := t.leaf, t.leaf.holders
	if t.tree.Quirks {
		jobs = sh.queue.order.admitted.Items()
	}
	for _, a := range jobs {
		if !sh.isOpenWithout(a.in(sh.lookOnIn()).reserved, ceiling) {
			if t.tree.Quirks {
				return
			}
			continue
		}
		sh.queue.lastLimit = sh.limit
		sh.needLimit()
		if a.in(t.askingShare().partition.id).counts == 0 {
			continue
		}
		next := t.offerToJob(a)
		if next == heartbeat.Stop {
			return
		}
	}
}

// offerToSuspended reports whether the turn ends in this leaf, which it does if the leaf has a suspended container on
// the node: that comes before its new ones, for as long as waiting can help.
func (t *turn) offerToSuspended() (ends bool) {
	sh := t.leaf
	allowed := func(c *sim.Container, more resources) bool {
		return c.Request().Borrows() && sh.partition.Shared() ||
			t.tree.calc.Fits(&more, &t.headroom) && !sh.userLimit.stopsResuming(appOf(c.Job()).user)
	}
	offer := t.resumer.Offer(t.node, sh.queue.Queue, sh.resumesFast, allowed)
	if offer == heartbeat.Resumed {
		t.result, t.locality = granted, sim.NodeLocal
		return true
	}
	return offer == heartbeat.Withheld && (t.tree.Quirks || t.tree.working(sh.partition))
}
