package capacity

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/sim"
)

// This file lends the nodes of a shared label (Hadoop: SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY). When a turn on
// such a node proposes nothing, a second offers it to the requests without a label. They are served whatever their
// queue's access, maximum and user limit factor, and count as use of the label's partition, from which preemption takes
// them first.

// mayLend reports whether a partition is shared, and some request might borrow from it.
func (t *tree) mayLend(p *partition) bool { return p.Shared() && t.partitions[0].root.wanting > 0 }

// isLent reports whether the turn at hand lends a share's partition.
func (sh *share) isLent() bool { return sh.tree.lending && sh.partition.Shared() }

// lend is the second turn (Hadoop: CapacityScheduler.allocateOrReserveNewContainers).
func (t *turn) lend(n *sim.Node, p *partition) {
	t.begin(n, false)
	t.tree.lending = true
	t.lendBelow(p.root, &t.tree.partitions[0].total)
	t.tree.lending = false
}

// lendBelow hands down limits as any turn does, since they become the leaves' last limits, but they bind nobody.
func (t *turn) lendBelow(parent *share, limit *resources) {
	total := &parent.partition.total
	if !parent.isBelow(total) && !parent.isOpenWithout(reservedBelow(parent), total) {
		return
	}
	parent.blocked = none
	above := len(t.borrowers)
	for _, child := range t.pushBorrowers(parent) {
		child.setLimit(t.tree.tighter(limit, &parent.maximum))
		if child.queue.isLeaf() {
			t.offerToLeaf(child, total)
		} else {
			t.lendBelow(child, &child.limit)
		}
		if t.result != nothingProposed {
			break
		}
	}
	t.borrowers = t.borrowers[:above]
}

// pushBorrowers returns the children that ask for unlabelled nodes, in the order of the parent's partition, but first
// those that may use it (Hadoop: PriorityUtilizationQueueOrderingPolicy.compareQueueAccessToPartition).
func (t *turn) pushBorrowers(parent *share) []*share {
	parent.childOrder.update()
	above := len(t.borrowers)
	for _, unlabelled := range parent.queue.shares[0].wantingChildren() {
		sh := &unlabelled.queue.shares[parent.partition.id]
		sh.setRank()
		t.borrowers = append(t.borrowers, sh)
	}
	slices.SortFunc(t.borrowers[above:], func(a, b *share) int {
		if a.accessible != b.accessible {
			return calc.OneIf(b.accessible) - calc.OneIf(a.accessible)
		}
		if x, y := a.queue.shares[0].place.key, b.queue.shares[0].place.key; x != y { // under a chosen order
			return cmp.Compare(x, y)
		}
		return calc.OneIf(b.rank.Before(&a.rank)) - calc.OneIf(a.rank.Before(&b.rank))
	})
	return t.borrowers[above:]
}

// askingShare returns the share of the turn's leaf whose waitlist the turn serves.
func (t *turn) askingShare() *share {
	if t.tree.lending {
		return &t.leaf.queue.shares[0]
	}
	return t.leaf
}

// serves reports whether the turn is for a request.
func (t *turn) serves(r *request) bool {
	if t.tree.lending {
		return r.borrows
	}
	return t.leaf.serves(r)
}

// countBorrowerOffer counts the offer of any node to a request that may borrow. Past the number of nodes that makes
// no difference (Hadoop: SchedulerApplicationAttempt.addMissedNonPartitionedRequestSchedulingOpportunity).
func (t *turn) countBorrowerOffer(r *request) {
	if t.node != nil && r.offers < len(t.tree.engine.Nodes()) {
		r.offers++
		t.tree.changes++
		t.failure.dependsOnNode = true
	}
}

// resetBorrowerOffers follows a proposal to a request that may borrow, if that is of an unlabelled node.
func (t *turn) resetBorrowerOffers(r *request) {
	if r.borrows && !t.tree.lending {
		r.offers = 0
		t.tree.changes++
	}
}

// passesOver reports whether a turn that lends leaves a job at one of its requests. That may borrow only after as many
// offers as there are nodes, so that unlabelled ones come first. In Hadoop a request that may not borrow at all keeps
// the job's later ones from it (Hadoop: RegularContainerAllocator.preCheckRequest).
func (t *turn) passesOver(r *request) bool {
	if !r.borrows {
		return t.tree.Quirks
	}
	return t.node != nil && r.offers < t.tree.engine.NodesUp()
}

// lendAll is the end of a step under a placer, which knows no delay.
func (h *heartbeats) lendAll() {
	for i := range h.tree.partitions {
		for p := &h.tree.partitions[i]; h.tree.mayLend(p); {
			h.turn.lend(nil, p)
			if h.turn.result != granted {
				break
			}
		}
	}
}

// mayPlaceIn reports whether a turn may put a request's containers in a share of its leaf. Only one that lends puts
// them on shared nodes, and on no others but for a gang.
func (t *turn) mayPlaceIn(sh *share, r *request) bool {
	if t.tree.lending {
		return sh.partition.Shared() || r.Gang() > 1
	}
	return sh.serves(r)
}
