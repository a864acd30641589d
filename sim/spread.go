package sim

import (
	"cmp"
	"slices"
)

// A Span is a number of nodes and a number of racks.
type Span struct{ Nodes, Racks int }

// A spanKey is all that [Request.Fewest] depends on, so nothing invalidates the cache of its answers.
type spanKey struct {
	shape *shape
	gang  int
}

// Fewest returns the fewest nodes, and the fewest racks, in which one of the request's gangs would fit if all the nodes
// that its label allows were up and empty.
func (r *Request) Fewest() Span {
	e, key := r.engine, spanKey{r.shape, r.gang}
	if span, known := e.execution.spanCache[key]; known {
		return span
	}
	byNode, byRack := make([]int, len(e.fleet.nodes)), make([]int, len(e.fleet.racks))
	for _, n := range e.fleet.nodes {
		if r.shape.mayUse(n.partition) {
			byNode[n.id] = e.fleet.countOnEmpty(r.shape, &n.spec.Capacity)
			byRack[n.rack.id] += byNode[n.id]
		}
	}
	e.execution.spanCache[key] = Span{fewestToReach(r.gang, byNode), fewestToReach(r.gang, byRack)}
	return e.execution.spanCache[key]
}

// fewestToReach returns how many of the counts, the largest first, add up to the total.
func fewestToReach(total int, counts []int) (taken int) {
	slices.Sort(counts)
	for ; total > 0 && taken < len(counts); taken++ {
		total -= counts[len(counts)-1-taken]
	}
	return taken
}

// slowGangs ends a grant: each of its gangs works at the pace of its slowest member, and slower still if it is spread.
func (r *Request) slowGangs() {
	e := r.engine
	gangOf := func(c *Container) int { return int(c.task) / r.gang }
	rest := e.execution.gangMembers
	slices.SortStableFunc(rest, func(a, b *Container) int {
		return cmp.Or(gangOf(a)-gangOf(b), a.node.rack.id-b.node.rack.id, a.node.id-b.node.id)
	})
	for len(rest) > 0 {
		size := 1
		for size < len(rest) && gangOf(rest[size]) == gangOf(rest[0]) {
			size++
		}
		r.slowGang(rest[:size])
		rest = rest[size:]
	}
	e.execution.gangMembers = e.execution.gangMembers[:0]
}

// slowGang takes the members in order of rack and node.
func (r *Request) slowGang(members []*Container) {
	var span Span
	slowdown := 0.0
	for i, c := range members {
		slowdown = max(slowdown, c.Slowdown())
		if i == 0 || c.node != members[i-1].node {
			span.Nodes++
		}
		if i == 0 || c.node.rack != members[i-1].node.rack {
			span.Racks++
		}
	}
	slowdown *= r.spreadFactor(span)
	for _, c := range members {
		if c.Slowdown() != slowdown {
			c.work = r.planRun(&c.timing.run, int(c.task), slowdown)
			c.planEnd(0)
		}
	}
}

func (r *Request) spreadFactor(span Span) float64 {
	spread, factor := r.engine.cfg.Execution.Spread, 1.0
	if spread.Nodes > 0 && span.Nodes > r.Fewest().Nodes {
		factor = spread.Nodes
	}
	if spread.Racks > 0 && span.Racks > r.Fewest().Racks {
		factor = max(factor, spread.Racks)
	}
	return factor
}
