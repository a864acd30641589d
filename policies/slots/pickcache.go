package slots

import (
	"math"

	"github.com/planstep/planstep/sim"
)

// A failedPickCache holds, after a pick has given nothing, how many slots a tracker needs for another to give it
// something. So a step need not visit all the trackers with a few free slots. It is invalidated by a new step, by any
// grant or reservation, and by a change of the active users or of the request that the guard keeps room for.
type failedPickCache struct {
	valid bool
	kept  *sim.Request
	least offer // that some job could use
}

func (c *failedPickCache) invalidate() { c.valid = false }

func (c *failedPickCache) isValid(p *pool) bool { return c.valid && c.kept == p.placing.guard.Kept() }

// fill follows a pick that gave nothing, and that began while the guard kept room for the given request.
func (c *failedPickCache) fill(p *pool, kept *sim.Request) {
	if c.isValid(p) || p.repeats { // then a tracker may have spent its allowance, which the causes must learn
		return
	}
	*c = failedPickCache{valid: true, kept: kept, least: offer{math.MaxInt, math.MaxInt}}
	for _, sh := range p.order.asking.Items() {
		for _, g := range sh.waiting.Groups() {
			if g.Key.slots >= max(c.least.toStart, c.least.toReserve) {
				continue
			}
			st := g.First()
			if st.ganged || st.oversized || st.account.limit(st.slots, 0) != nil || p.placing.guard.Blocks(st.Request) {
				continue
			}
			if !g.Key.early {
				c.least.toStart = min(c.least.toStart, st.slots)
			}
			if st.slots < c.least.toReserve && firstToReserve(g) != nil {
				c.least.toReserve = st.slots
			}
		}
	}
}

// nextToBeat returns the first id from one on of a tracker whose heartbeat could change something, or one past all.
func (c *failedPickCache) nextToBeat(p *pool, from int) int {
	if !c.isValid(p) {
		return from
	}
	return p.trackers.offers.next(from, c.least)
}
