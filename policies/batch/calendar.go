package batch

import (
	"maps"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A calendar is the free room of the open nodes over time, less what running containers and bookings take.
//
// Room is booked in bins. A bin is one node, as a rule. But while all the containers that may use a partition have one
// size, it cannot matter which of its nodes they get, and the whole partition is one bin.
type calendar struct {
	engine     *sim.Engine
	types      []int       // that some node has
	partitions []partition // by id
	byNode     []*bin      // nil for a node that is not open
	clock      int64       // counts the times that room is given back
	outdated   bool        // some partition is one bin, and may not be
	candidates []candidate // of the latest request
	changes    changeHeap
}

// A partition is the calendar's part for the nodes with one label.
type partition struct {
	*sim.Partition
	total     bin        // the sum of its bins; not kept up for a single node
	bins      []*bin     // its open nodes, or just the total if it is pooled
	nodes     []bin      // the memory of the nodes' bins
	lastFreed *bin       // heads a list of its bins, by when room was last given back there
	gaps      []gapCache // by column, while it has one bin

	sizes  map[cluster.Resources]int // how many requests of the live jobs have each
	picky  int                       // those that name their nodes, or share devices
	pooled bool                      // it has several nodes, and is one bin
	size   cluster.Resources         // of the containers for which it is that
}

// A bin is room within which any container can take the place of any other.
type bin struct {
	profile
	partition    *partition
	node         *sim.Node // nil if it stands for several
	freed        int64     // the clock when room was last given back here
	older, newer *bin      // see lastFreed
}

// A part is the containers that a booking has in one bin.
type part struct {
	bin   *bin
	count int
}

func newCalendar(e *sim.Engine) calendar {
	c := calendar{engine: e, partitions: make([]partition, len(e.Partitions())), byNode: make([]*bin, len(e.Nodes()))}
	for t := range e.Cluster().Types {
		if slices.ContainsFunc(e.Nodes(), func(n *sim.Node) bool { return n.Capacity()[t] > 0 }) {
			c.types = append(c.types, t)
		}
	}
	for i, p := range e.Partitions() {
		c.partitions[i] = partition{Partition: p, sizes: map[cluster.Resources]int{}}
	}
	return c
}

// count notes a request of a job that has entered or, with -1, left.
func (c *calendar) count(r *sim.Request, sign int) {
	for _, usable := range r.Partitions() {
		if len(usable.Nodes()) == 1 {
			continue
		}
		p, size := &c.partitions[usable.ID()], r.Size()
		picky := r.Strict() || c.sharesDevice(&size)
		if picky {
			p.picky += sign
		}
		p.sizes[size] += sign
		if p.sizes[size] == 0 {
			delete(p.sizes, size)
		}
		c.outdated = c.outdated || p.pooled && (picky || size != p.size)
	}
}

func (c *calendar) sharesDevice(size *cluster.Resources) bool {
	for t, typ := range c.engine.Cluster().Types {
		if typ.Devices && size[t]%typ.Scale() != 0 {
			return true
		}
	}
	return false
}

func (p *partition) poolable() bool { return len(p.sizes) == 1 && p.picky == 0 }

// couldPool reports whether reset would make one bin of some partition's many.
func (c *calendar) couldPool() bool {
	for i := range c.partitions {
		if p := &c.partitions[i]; !p.pooled && p.poolable() {
			return true
		}
	}
	return false
}

// reset lays the bins out afresh, all empty.
func (c *calendar) reset() {
	c.outdated = false
	c.clock++
	clear(c.byNode)
	for i := range c.partitions {
		p := &c.partitions[i]
		p.pooled, p.bins, p.gaps = p.poolable(), p.bins[:0], p.gaps[:0]
		if p.pooled {
			c.layOutPool(p)
		} else {
			c.layOutNodes(p)
		}
		p.lastFreed = nil
		for _, b := range p.bins {
			b.older, b.newer = nil, nil
			b.markFreed(c.clock)
		}
		if len(p.bins) == 1 {
			columns := len(p.bins[0].columns)
			p.gaps = slices.Grow(p.gaps, columns)[:columns]
		}
		for k := range p.gaps {
			p.gaps[k].reset()
		}
	}
}

func (c *calendar) layOutPool(p *partition) {
	p.size = slices.Collect(maps.Keys(p.sizes))[0]
	var room cluster.Resources
	for _, n := range p.Nodes() {
		if capacity := n.Capacity(); n.Open() {
			room.Add(&p.size, capacity.Count(&p.size))
			c.byNode[n.ID()] = &p.total
		}
	}
	types := c.types[:0]
	if k := slices.IndexFunc(c.types, func(t int) bool { return p.size[t] > 0 }); k >= 0 {
		types = c.types[k : k+1] // the others are in proportion
	}
	c.resetBin(&p.total, p, types, &room)
	p.bins = append(p.bins, &p.total)
}

func (c *calendar) layOutNodes(p *partition) {
	if p.nodes == nil {
		p.nodes = make([]bin, len(p.Nodes()))
	}
	var total cluster.Resources
	for k, n := range p.Nodes() {
		if b, capacity := &p.nodes[k], n.Capacity(); n.Open() {
			total.Add(&capacity, 1)
			c.resetBin(b, p, c.types, &capacity)
			b.node, c.byNode[n.ID()], p.bins = n, b, append(p.bins, b)
		}
	}
	c.resetBin(&p.total, p, c.types, &total)
}

func (c *calendar) resetBin(b *bin, p *partition, types []int, room *cluster.Resources) {
	b.partition = p
	b.reset(types, c.engine.Now(), room)
}

// appendPart adds containers on a node to a list of parts. Those on a node that is not open take nobody's room.
func (c *calendar) appendPart(parts []part, spot sim.Spot) []part {
	b, last := c.byNode[spot.Node.ID()], len(parts)-1
	switch {
	case b == nil:
	case last >= 0 && parts[last].bin == b:
		parts[last].count += spot.Count
	default:
		parts = append(parts, part{b, spot.Count})
	}
	return parts
}

// take books room over an interval.
func (c *calendar) take(parts []part, each *cluster.Resources, from, to cluster.Time) {
	c.change(parts, each, from, to, -1)
}

// lift undoes take, for a moment after which the same is taken again or released is called.
func (c *calendar) lift(parts []part, each *cluster.Resources, from, to cluster.Time) {
	c.change(parts, each, from, to, 1)
}

// released notes that what was lifted over an interval has come free, so that bookings may move there.
func (c *calendar) released(parts []part, each *cluster.Resources, from, to cluster.Time) {
	c.clock++
	for _, part := range parts {
		part.bin.markFreed(c.clock)
		for k := range part.bin.partition.gaps {
			column, gaps := &part.bin.columns[k], &part.bin.partition.gaps[k]
			before := column.least(from, to) - each[column.typ]*int64(part.count)
			gaps.releases = append(gaps.releases, release{from, to, before, math.MaxInt64, column.cursor})
		}
	}
}

// markFreed puts a bin first in its partition's list.
func (b *bin) markFreed(clock int64) {
	p := b.partition
	b.freed = clock
	if p.lastFreed == b {
		return
	}
	if b.newer != nil {
		b.newer.older = b.older
	}
	if b.older != nil {
		b.older.newer = b.newer
	}
	if p.lastFreed != nil {
		p.lastFreed.newer = b
	}
	b.older, b.newer, p.lastFreed = p.lastFreed, nil, b
}

func (c *calendar) change(parts []part, each *cluster.Resources, from, to cluster.Time, sign int) {
	now, sum := c.engine.Now(), 0
	for i, part := range parts {
		p := part.bin.partition
		part.bin.add(now, from, to, each, sign*part.count)
		if len(p.bins) == 1 {
			continue
		}
		sum += part.count
		if i+1 == len(parts) || parts[i+1].bin.partition != p {
			p.total.add(now, from, to, each, sign*sum)
			sum = 0
		}
	}
}

// has reports whether the bins of some parts are still in use.
func (c *calendar) has(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool {
		if p.bin.node == nil {
			return !p.bin.partition.pooled
		}
		return c.byNode[p.bin.node.ID()] != p.bin
	})
}
