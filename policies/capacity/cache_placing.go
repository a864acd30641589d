package capacity

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// A noRoomCache holds the shapes that are first in a leaf's waitlist, after a turn under a placer has found room for
// none. The guard knows those requests by then, so until one's patience runs out another turn does nothing unless a
// shape has room. On a full cluster that holds for most leaves. Any change of the waitlist invalidates it.
type noRoomCache struct {
	until  cluster.Time
	shapes []*shape
}

func (c *noRoomCache) invalidate() { c.until = 0 }

// rulesOutTurn also requires that no request would keep the headroom for itself.
func (c *noRoomCache) rulesOutTurn(t *tree, headroom *resources) bool {
	if t.engine.Now() >= c.until || t.guard.Kept() != nil {
		return false
	}
	for _, shape := range c.shapes {
		if shape.noRoomIn != t.step || !t.calc.Fits(&shape.size, headroom) {
			return false
		}
	}
	return true
}

// fill leaves the cache invalid if the leaf has gangs, or jobs that must be asked one by one.
func (c *noRoomCache) fill(asking *waitlist, guard *heartbeat.Guard) {
	until := cluster.Never
	c.shapes = c.shapes[:0]
	for _, group := range asking.Groups() {
		if group.Key.gang != 1 {
			return
		}
		r := requestOf(group.First().FirstWaiting())
		until = min(until, guard.Due(r.Request))
		if !slices.Contains(c.shapes, r.shape) {
			c.shapes = append(c.shapes, r.shape)
		}
	}
	c.until = until
}

// offerToJobsUnlessFutile gives a turn without a node to the jobs of an open leaf, unless it is known to do nothing.
func (t *turn) offerToJobsUnlessFutile(sh *share) {
	guard, leaf := t.tree.guard, sh.queue
	switch {
	case leaf.planned: // a request that is owed room needs no patience, and overrides the guard
		sh.asking.Walk(t.offerToJob)
	case t.isAllKept() && requestOf(guard.Kept()).app.leaf != leaf:
	case sh.noRoom.rulesOutTurn(t.tree, &t.headroom):
		guard.WakeBy(sh.noRoom.until)
	default:
		sh.noRoom.invalidate()
		sh.asking.Walk(t.offerToJob)
		if t.result == nothingProposed && !leaf.limitsUsers {
			sh.noRoom.fill(&sh.asking, guard)
		}
	}
}

// isAllKept reports whether the guard keeps the room of every partition for one request.
func (t *turn) isAllKept() bool {
	kept := t.tree.guard.Kept()
	return kept != nil && len(kept.Partitions()) == len(t.tree.partitions)
}

// offerToKeptJob stands for a walk in which the guard would block every other job.
func (t *turn) offerToKeptJob(sh *share) {
	if a := requestOf(t.tree.guard.Kept()).app; a.leaf == sh.queue && a.in(sh.partition.id).group != nil {
		t.offerToJob(a)
	}
}
