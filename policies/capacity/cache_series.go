package capacity

// A series is turns in a row that would each grant the node to the same request. The first stands for all, and the
// engine keeps their containers as one. Nothing outlasts the turn, so nothing invalidates it.
type series struct {
	most  int // turns that the heartbeat may still have, the one at hand included
	turns int // for which the latest turn has stood
}

// mayRepeat reports whether a request that is about to be granted the node would be the first to be asked in the next
// turns too, and would be judged by room and limits alone.
func (t *turn) mayRepeat(r *request) bool {
	tree, sh, a := t.tree, t.leaf, r.app
	if t.series.most == 1 || r.Waiting() == 1 || tree.Quirks || tree.lending || t.suspended || tree.guard.Kept() != nil {
		return false
	}
	order := &sh.queue.order
	isOnlyLeaf := sh.wanting == sh.partition.root.wanting
	keepsPlace := !order.fair || order.chosen == nil && sh.wanting == a.in(sh.partition.id).counts
	isFirst := sh.asking.Groups()[0].First() == a && r == &a.counted()[0]
	return isOnlyLeaf && keepsPlace && isFirst && a.holds == 0 && !r.prefers
}

// grantSeries grants such a request as many containers as are sure to follow. While no other leaf takes anything, the
// limits that are handed down stay as they are, and so each container only lowers the headroom by its size.
func (t *turn) grantSeries(r *request) {
	c, sh, u := &t.tree.calc, t.leaf, r.app.user
	count := min(t.series.most, r.Waiting(), r.RoomOn(t.node), c.Count(&r.size, &t.headroom))
	if sh.queue.limitsUsers {
		count = min(count, 1+sh.userLimit.countSurelyWithin(u, &r.size)) // the last is not counted against the limit
	}
	t.series.turns = t.tree.engine.GrantSeries(r.Request, t.node, max(count, 1))
}
