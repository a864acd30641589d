package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A sizeCache holds what is known of each size that has been asked for. Whether a size is large enough to hold a node
// depends on the cluster and on the smallest size; a change of either invalidates that, and renew works it out again.
type sizeCache struct {
	*runContext
	sizes    []knownSize       // by [sim.Request.Shape]
	smallest cluster.Resources // in each type
}

type knownSize struct {
	amounts cluster.Resources
	packed  packedSize
	exact   bool // packed says all about it, so comparing that tells where it fits
	seen    bool
	large   [policies]bool
}

func newSizeCache(ctx *runContext) sizeCache {
	return sizeCache{runContext: ctx, smallest: cluster.Unlimited()}
}

// of returns the size of a request that has asked for something.
func (c *sizeCache) of(r *sim.Request) *knownSize { return &c.sizes[r.Shape()] }

// add takes in the size of a request, and reports whether that lowered the smallest.
func (c *sizeCache) add(r *sim.Request) (lowered bool) {
	for len(c.sizes) <= r.Shape() {
		c.sizes = append(c.sizes, knownSize{})
	}
	known := c.of(r)
	if known.seen {
		return false
	}
	size := r.Size()
	packed := pack(&size)
	*known = knownSize{amounts: size, packed: packed, exact: size == packed.unpack(), seen: true}
	lowered = !size.Holds(&c.smallest)
	c.smallest = c.smallest.Min(size)
	known.large = c.largeUnder(&size)
	return lowered
}

// renew reports whether some size has become large, or ceased to be.
func (c *sizeCache) renew() (changed bool) {
	for i := range c.sizes {
		if known := &c.sizes[i]; known.seen {
			large := c.largeUnder(&known.amounts)
			changed = changed || large != known.large
			known.large = large
		}
	}
	return changed
}

func (c *sizeCache) largeUnder(size *cluster.Resources) (large [policies]bool) {
	for p := range policies {
		large[p] = isLarge(c.runContext, p, size, &c.smallest)
	}
	return large
}
