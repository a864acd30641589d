package capacity

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// Each queue that is made on demand changes the guarantees of all its siblings. Three things keep that from costing
// time for each of them: a parent sums over peer groups; those without jobs are not among its listed children, and
// follow it only when they are next needed; and of the queues that are made at one instant, only the first and the last
// are followed by all.

// A peerGroup is children in a row that come from one template, or else a single child. The removal of a child
// invalidates its parent's groups.
type peerGroup struct {
	first *queue
	count int
}

// An onDemandCacheEntry is one queue's part in that.
type onDemandCacheEntry struct {
	peers                 []peerGroup // of its children, listed or not
	peerGroup, amongPeers int         // its own place

	listed     bool         // among its parent's children, and in the tree's lists
	passedDown cluster.Time // 1 ms after the instant at which a new child was last followed by all
	isDeferred bool         // it is in the tree's list of that name
}

// joinPeers counts a queue as its parent's last child.
func (q *queue) joinPeers() {
	peers := q.parent.peers
	if len(peers) == 0 || q.template == nil || q.key != peers[len(peers)-1].first.key {
		peers = append(peers, peerGroup{first: q})
	}
	q.peerGroup = len(peers) - 1
	q.amongPeers = peers[q.peerGroup].count
	peers[q.peerGroup].count++
	q.parent.peers = peers
}

func (q *queue) regroupPeers() {
	q.peers = nil
	for _, child := range q.Children() {
		queueOf(child).joinPeers()
	}
}

// list puts a queue among its parent's children, in order of making, and so the queues above it.
func (q *queue) list() {
	if q.listed {
		return
	}
	t := q.tree
	q.listed = true
	if q.order.fair {
		t.fairQueues = append(t.fairQueues, q)
	}
	if q.parent == nil {
		return
	}
	q.parent.list()
	q.parent.children = slices.Insert(q.parent.children, q.placeAmongSiblings(), q)
	for i := range q.shares {
		if sh := &q.shares[i]; sh.maxCapacity != nil {
			t.capped = append(t.capped, sh)
		}
	}
}

// dropIdle undoes list for the queues below a parent that have been made on demand, and have no jobs in or below them.
func (q *queue) dropIdle() {
	if !q.tree.makesQueues {
		return
	}
	dropped := q.unlistIdle()
	if t := q.tree; dropped {
		t.fairQueues = slices.DeleteFunc(t.fairQueues, func(q *queue) bool { return !q.listed })
		t.capped = slices.DeleteFunc(t.capped, func(sh *share) bool { return !sh.queue.listed })
	}
}

func (q *queue) unlistIdle() (dropped bool) {
	for _, child := range q.children {
		below := child.unlistIdle()
		child.listed = child.template == nil || child.jobs > 0 || len(child.children) > 0
		dropped = dropped || below || !child.listed
	}
	q.children = slices.DeleteFunc(q.children, func(child *queue) bool { return !child.listed })
	return dropped
}

// catchUp has a queue and those above it follow what has been announced.
func (q *queue) catchUp() {
	if q.parent != nil {
		q.parent.catchUp()
		q.follow()
	}
}

// sharedFrom returns the queue that is shared out anew when a parent's children change. Without its legacy queue mode
// Hadoop begins one level higher (Hadoop: AbstractParentQueue.updateClusterResource).
func (q *queue) sharedFrom() *queue {
	if q.tree.Vectors && q.parent != nil {
		return q.parent
	}
	return q
}

// childrenChanged follows the making of a child. Within one instant, later children only lower the guarantees of their
// siblings, whose admission passes can therefore wait.
func (q *queue) childrenChanged() {
	q = q.sharedFrom()
	t := q.tree
	if instant := t.engine.Now() + 1; q.passedDown != instant {
		q.passedDown = instant
		q.shareOut()
		return
	}
	q.announce(&t.total)
	if !q.isDeferred {
		q.isDeferred = true
		t.deferred = append(t.deferred, q)
	}
}

// passDownDeferred must precede the next change of any queue's use.
func (t *tree) passDownDeferred() {
	for _, q := range t.deferred {
		q.isDeferred = false
		q.catchUp()
		q.passDown()
	}
	t.deferred = t.deferred[:0]
}
