package slots

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// placing starts tasks without a tracker's heartbeat: gangs, and under a placer all. Hadoop 1 has neither. The order
// and the limits are those of a pick. No tracker is reserved; the guard keeps large requests from starving.
type placing struct {
	pool      *pool
	guard     *heartbeat.Guard
	round     int          // counts the steps
	skipEnds  cluster.Time // when the first skipCache expires that the latest step relied on
	occupants occupantCache
}

func newPlacing(p *pool) placing {
	return placing{pool: p, guard: heartbeat.NewGuard(p.engine, p.options.GuardOptions), skipEnds: cluster.Never}
}

// begin starts a step.
func (pl *placing) begin() {
	pl.round++
	pl.skipEnds = cluster.Never
	pl.guard.Begin()
}

func (pl *placing) wake() cluster.Time { return min(pl.guard.Wake(), pl.skipEnds) }

// placeAll is a step under a placer.
func (pl *placing) placeAll() {
	for placed := pl.placeNext(); placed; placed = pl.placeNext() {
		pl.pool.recountUsers()
	}
}

// placeNext serves the first job that fits on some node, and reports whether there was one.
func (pl *placing) placeNext() bool {
	p := pl.pool
	p.sort()
	now, tooWide := p.engine.Now(), pl.tooWide()
	for i, sh := range p.order.asking.Items() {
		switch kept := pl.guard.Kept(); {
		case sh.queue.limited: // it is tried in any case, since meeting a limit ends a wait under the guard
		case kept == nil && now < sh.skip.until && sh.skip.narrowest >= tooWide:
			pl.skipEnds = min(pl.skipEnds, sh.skip.until)
			continue
		case kept != nil && len(kept.Partitions()) == len(p.engine.Partitions()) && stageOf(kept).account.share != sh:
			continue // the guard blocks all its stages
		}
		placed := pl.placeIn(sh, i == 0)
		if placed {
			return true
		}
		sh.skip = newSkipCache(sh)
	}
	return false
}

// placeIn is placeNext within one queue.
func (pl *placing) placeIn(sh *share, firstQueue bool) (placed bool) {
	for i, g := range sh.waiting.Groups() {
		switch st := g.First(); {
		case st.account.limit(st.need(), 0) != nil:
			pl.forget(st)
		case !st.oversized && !pl.guard.Blocks(st.Request):
			placed = pl.place(st, firstQueue && i == 0)
		}
		if placed {
			break
		}
	}
	return placed
}

// place starts a stage's next gang or task wherever there are slots, or else tells the guard. A stage that leads, as
// the first of the first queue, gets at once what it would be given one by one.
func (pl *placing) place(st *stage, leads bool) (placed bool) {
	g, engine := st.group, pl.pool.engine
	if g.Tag == pl.round {
		return false
	}
	count, fit := st.Gang(), within(st.Request, st.fits.unreserved)
	if leads && !st.ganged {
		count = picksInARow(st, fit)
	}
	if fit >= count {
		placed = engine.Fill(st.Request, count) > 0
	}
	if !placed {
		g.Tag = pl.round
	}
	if placed || !pl.occupants.working() {
		pl.forget(st)
		return placed
	}
	st.due = min(st.due, engine.Now()+pl.pool.options.Patience)
	pl.guard.Missed(st.Request)
	return false
}

// forget ends a stage's wait under the guard.
func (pl *placing) forget(st *stage) {
	st.due = cluster.Never
	st.account.share.skip = skipCache{}
	pl.guard.Forget(st.Request)
}

// tooWide returns the least number of slots that tasks take and no tracker has free, while waiting may yet bring them.
func (pl *placing) tooWide() int {
	least := math.MaxInt
	for _, c := range pl.pool.trackers.fits {
		if c.slots < least && slices.Max(c.unreserved) == 0 {
			least = c.slots
		}
	}
	if least < math.MaxInt && pl.pool.order.asking.Len() > 1 && pl.occupants.working() {
		return least
	}
	return math.MaxInt
}
