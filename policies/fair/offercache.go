package fair

import (
	"slices"

	"github.com/planstep/planstep/sim"
)

// A bookmark caches where the latest offer ended in a hold, so that the next can go on from there. A crowd of masters
// takes one full node after another so. Any change in the order, and any widening of a bound, invalidates it.
type bookmark struct {
	job    *Job        // nil while it is invalid
	passed demandBound // of all the members ahead of the job
}

// bookmarked returns the job that has just held a node, or the one behind it if that wants no more holds, provided that
// none ahead could use the node; or nil. A job that declines here is asked again, so under delay scheduling, which
// counts offers, it returns none.
func (o *offers) bookmarked(n *sim.Node) *Job {
	b := &o.caches.bounds.bookmark
	if b.job == nil || o.suspended {
		return nil
	}
	if own := &b.job.entry.Own; own.load == never {
		next := b.job.entry.Next()
		if next == nil {
			return nil
		}
		b.passed.container = b.passed.container.min(own.container)
		b.job = next.Value.job
	}
	if b.passed.container.fits(o.free) || o.caches.nodes.mayUseFull(b.passed.ofFullNode, n.ID()) {
		return nil
	}
	return b.job
}

// A misfitCache holds the sizes for which a placer found that no node has room. Room only shrinks while it is asked, so
// the cache lasts until the round ends.
type misfitCache []packedSize

// has reports whether a size is at least one of them.
func (c *misfitCache) has(size packedSize) bool {
	return slices.ContainsFunc(*c, func(misfit packedSize) bool { return misfit.fits(size) })
}

func (c *misfitCache) add(size *knownSize) {
	if size.exact && !c.has(size.packed) {
		*c = append(*c, size.packed)
	}
}
