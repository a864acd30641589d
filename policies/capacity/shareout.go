package capacity

// This file passes a change of the nodes or of the queues down the tree (Hadoop: AbstractParentQueue and
// AbstractLeafQueue, updateClusterResource). A parent announces what it has, and each child follows that. Most follow
// at once; cache_ondemand.go tells which do so later.

// nodesChanged follows each node that joins or leaves. Hadoop shares the cluster out and admits jobs at once. Without
// quirks, or without jobs, that waits until guarantees are next needed, so that a thousand nodes that join together
// cost as one.
func (t *tree) nodesChanged() {
	t.changes++
	t.stale = true
	if t.Quirks && t.jobs > 0 {
		t.refresh()
	}
}

// refresh brings guarantees, maximums and admissions up to date with the nodes and the queues. It precedes each
// decision that reads them.
func (t *tree) refresh() {
	t.followNodes()
	t.passDownDeferred()
}

// refreshFor is refresh as far as one leaf needs it.
func (t *tree) refreshFor(leaf *queue) {
	t.followNodes()
	if t.makesQueues {
		leaf.catchUp()
	}
}

func (t *tree) followNodes() {
	if !t.stale {
		return
	}
	t.stale = false
	t.total = t.engine.Total()
	for i := range t.partitions {
		t.partitions[i].setTotal(t.partitions[i].Total())
	}
	t.root.shareOut()
}

func (p *partition) setTotal(total resources) {
	p.total = total
	p.root.fraction, p.root.maxFraction = 1, 1
	p.root.guarantee, p.root.maximum = total, total
}

// shareOut works out everything below a parent anew.
func (q *queue) shareOut() {
	q.announce(&q.tree.total)
	q.dropIdle()
	q.passDown()
}

// announce sums up what a parent's children state, and notes what it has to spare below a limit.
func (q *queue) announce(limit *resources) {
	q.tree.changes++
	q.announced++
	for i := range q.shares {
		q.shares[i].sumChildren()
	}
	sh := &q.shares[0]
	q.spare = q.tree.tighter(limit, &sh.maximum).Minus(sh.used)
}

func (q *queue) passDown() {
	for _, child := range q.children {
		child.follow()
		child.passDown()
	}
}

// follow gives a queue its guarantees and maximums by its parent's latest announcement, unless it has them. A leaf
// also gets its last limit and an admission pass.
func (q *queue) follow() {
	if q.followed == q.parent.announced {
		return
	}
	q.followed = q.parent.announced
	for i := range q.shares {
		q.shares[i].takeGuarantee()
	}
	sh := &q.shares[0]
	sh.parent.blocked = none
	sh.setLimit(new(q.parent.spare.Plus(sh.parent.used)))
	switch {
	case !q.isLeaf():
		q.announce(&sh.limit)
	case !q.tree.stale: // otherwise the run has not begun, and this is only for warnOfTraps
		q.publishGuarantee()
		q.lastLimit = sh.limit
		q.admit()
		q.users.version++
		q.needLimits(1)
	}
}

// publishGuarantee tells the tables. They show that of a leaf made on demand only while it has jobs, or else each new
// leaf would add a row for all its siblings.
func (q *queue) publishGuarantee() {
	var guarantee resources
	for i := 0; i < len(q.shares) && !q.isIdle(); i++ {
		guarantee.Add(&q.shares[i].guarantee, 1)
	}
	q.tree.engine.SetGuarantee(q.Queue, guarantee)
}
