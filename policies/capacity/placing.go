package capacity

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// Hadoop has neither gangs nor placers, so the rules of this file are Planstep's own.

// tryAnywhere grants a request's next gang, or under a placer its next container, whole or not at all. No node is held
// for it; the guard keeps it from starving.
func (t *turn) tryAnywhere(r *request, userIsOver bool) heartbeat.Next {
	sh, n := t.leaf, r.Gang()
	if userIsOver {
		return heartbeat.NextGroup
	}
	if n > 1 && len(r.Partitions()) == 1 {
		if sh.userLimit.stopsGang(r, n) {
			return heartbeat.NextGroup
		}
		if sh.statedMaximum(new(r.size.Times(n))) != nil {
			t.blocks = t.isWorthBlockingFor(r, n)
			if t.blocks {
				return heartbeat.Stop
			}
			return heartbeat.NextGroup
		}
	}
	spots := t.place(r, n)
	if spots == nil {
		t.miss(r)
		return heartbeat.NextGroup
	}
	t.result = granted
	t.tree.guard.Forget(r.Request)
	t.tree.engine.Grant(r.Request, spots...)
	r.app.fairKeyIsDue()
	if n > 1 {
		r.app.regroup() // the next gang may be a smaller one that runs again
	}
	return heartbeat.Stop
}

// miss tells the guard of a request that was next in turn and found no room.
func (t *turn) miss(r *request) {
	guard := t.tree.guard
	if r.isOwed() {
		guard.Owed(r.Request)
	}
	guard.Missed(r.Request)
}

// overrideGuardIfOwed puts a reservation's promise before the patience of a request that only borrows.
func (t *turn) overrideGuardIfOwed(r *request) {
	guard := t.tree.guard
	if guard.Blocks(r.Request) && r.isOwed() && !requestOf(guard.Kept()).isOwed() {
		guard.Forget(guard.Kept())
	}
}

// place finds room for n containers within the limits, or returns nil. The placer knows no limits, so where its choice
// breaks one, or has a node that is withheld, the first nodes with room serve instead. It is asked only when a grant is
// certain: otherwise a step that changes nothing would use up its random numbers.
func (t *turn) place(r *request, n int) []sim.Spot {
	e := t.tree.engine.Engine
	if !e.HasRoom(r.Request) {
		if n == 1 && !r.Strict() {
			r.noRoomIn = t.tree.step
		}
		return nil
	}
	isLimited := func(p *sim.Partition) bool { return !t.allows(r, p, n) }
	if t.tree.suspended == 0 && !slices.ContainsFunc(r.Partitions(), isLimited) {
		return e.Place(r.Request, n)
	}
	first := t.firstFit(r, n)
	if first == nil {
		return nil
	}
	chosen := e.Place(r.Request, n)
	if slices.ContainsFunc(chosen, func(spot sim.Spot) bool { return t.isWithheld(spot.Node) }) {
		return first
	}
	for _, p := range r.Partitions() {
		if count := countIn(p, chosen); count > 0 && !t.allows(r, p, count) {
			return first
		}
	}
	return chosen
}

// isWithheld reports whether a suspended container of the turn's leaf comes first on a node.
func (t *turn) isWithheld(n *sim.Node) bool {
	return heartbeat.Withholds(n, func(c *sim.Container) bool { return c.Job().Queue() == t.leaf.queue.Queue })
}

func countIn(p *sim.Partition, spots []sim.Spot) (count int) {
	for _, spot := range spots {
		if spot.Node.Partition() == p {
			count += spot.Count
		}
	}
	return count
}

// allows reports whether the limits let a request have n more containers in a partition.
func (t *turn) allows(r *request, p *sim.Partition, n int) bool {
	sh, all := &r.app.leaf.shares[p.ID()], r.size.Times(n)
	return t.mayPlaceIn(sh, r) && !sh.passesMaximum(&all) && (sh != t.leaf || t.tree.calc.Fits(&all, &t.headroom)) &&
		(len(r.Partitions()) == 1 || !sh.userLimit.stopsGang(r, n))
}

// firstFit puts n containers on the first nodes with room, as many in each partition as the limits allow, beginning
// with the turn's. It returns nil unless all fit.
func (t *turn) firstFit(r *request, n int) (spots []sim.Spot) {
	fill := func(p *sim.Partition) {
		allowed := sort.Search(n, func(i int) bool { return !t.allows(r, p, i+1) })
		for node := (*sim.Node)(nil); allowed > 0; {
			node = t.tree.engine.NextNode(r.Request, node)
			if node == nil {
				return
			}
			if node.Partition() == p && !t.isWithheld(node) {
				count := min(allowed, r.RoomOn(node))
				spots = append(spots, sim.Spot{Node: node, Count: count})
				allowed -= count
				n -= count
			}
		}
	}
	own := t.leaf.partition.Partition
	fill(own)
	for _, p := range r.Partitions() {
		if p != own {
			fill(p)
		}
	}
	if n > 0 {
		return nil
	}
	return spots
}
