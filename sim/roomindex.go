package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A roomIndex finds the next node with enough free room without looking at each. Its axes are the resource types and
// then the two kinds of slot. For some of the amounts that requests need on an axis, it keeps the set of the nodes that
// have that much free, and a search goes through the intersection of such sets, 64 nodes at a time. So a node that has
// much left of one type and nothing of another costs next to nothing, as it would not under a tree of the most that is
// free.
type roomIndex struct {
	nodes  int
	types  int
	free   []int64   // by node, and then by axis
	levels [][]level // by axis, lowest first
	gains  int       // rises whenever a node gains on any axis
}

// A level is the nodes that have at least some amount free.
type level struct {
	least int64
	nodes *nodeSet
}

// closed is what a node has free of every type while it takes nothing, not even a request for nothing.
const closed = -1

func (x *roomIndex) init(nodes, types int) {
	x.nodes, x.types, x.levels = nodes, types, make([][]level, types+len(Slots{}))
	x.free = slices.Repeat([]int64{closed}, nodes*len(x.levels))
	x.addLevel(cluster.Memory, 0, 0) // the open nodes
}

func (x *roomIndex) freeOn(id int) []int64 { return x.free[id*len(x.levels):][:len(x.levels)] }

func (x *roomIndex) addLevel(axis, place int, least int64) {
	nodes := newNodeSet(x.nodes, func(id int) bool { return x.freeOn(id)[axis] >= least })
	x.levels[axis] = slices.Insert(x.levels[axis], place, level{least, nodes})
}

// set records a node's room.
func (x *roomIndex) set(n *Node) {
	known := x.freeOn(n.id)
	for t, free := range n.free[:x.types] {
		if !n.open {
			free = closed
		}
		if free != known[t] {
			x.move(n.id, t, known[t], free)
			known[t] = free
		}
	}
	for kind, slots := range n.freeSlots {
		if axis, free := x.types+kind, int64(slots); free != known[axis] {
			x.move(n.id, axis, known[axis], free)
			known[axis] = free
		}
	}
}

// move puts a node into the levels that it has reached on an axis, or takes it out of those that it has left.
func (x *roomIndex) move(id, axis int, was, free int64) {
	if free > was {
		x.gains++
	}
	low, high := min(was, free), max(was, free)
	for _, l := range x.levels[axis] {
		if l.least > high {
			return
		}
		if l.least > low {
			l.nodes.flip(id)
		}
	}
}

// atLeast returns a set with every node that has an amount free, or nil for all nodes. Each level makes updates dearer.
// So the more an axis has, the further below an amount may lie the level that it makes do with; and a small cluster
// gets few.
func (x *roomIndex) atLeast(axis int, amount int64) *nodeSet {
	const few, many, nodesForOne = 8, 24, 4
	below, place := x.levelAt(axis, amount)
	gap, count := amount-below.least, len(x.levels[axis])
	if gap == 0 || count >= few && gap < amount/8 || count >= many && gap < amount/2 || count >= x.nodes/nodesForOne {
		return below.nodes
	}
	x.addLevel(axis, place, amount)
	return x.levels[axis][place].nodes
}

// levelAt returns the highest level that is not above an amount, which may be the zero level, and the place after it.
func (x *roomIndex) levelAt(axis int, amount int64) (highest level, place int) {
	for levels := x.levels[axis]; place < len(levels) && levels[place].least <= amount; place++ {
		highest = levels[place]
	}
	return highest, place
}

// A probe searches the index for one need.
type probe struct {
	slots Slots
	need  []int64    // by axis
	sets  []*nodeSet // a node that meets the need is in all of them

	noneBefore, gains int // no node below that met it when the index had counted so many gains
}

// newProbe returns a probe of some nodes, or with nil of all.
func (x *roomIndex) newProbe(need *cluster.Resources, slots Slots, among *nodeSet) *probe {
	p := &probe{slots: slots, need: slices.Concat(need[:x.types], []int64{int64(slots[0]), int64(slots[1])})}
	for axis, amount := range p.need {
		if set := x.atLeast(axis, amount); set != nil {
			p.sets = append(p.sets, set)
		}
	}
	if among != nil {
		p.sets = append(p.sets, among)
	}
	return p
}

// within returns a probe for the same need among fewer nodes.
func (p *probe) within(nodes *nodeSet) *probe {
	return &probe{slots: p.slots, need: p.need, sets: append(slices.Clip(p.sets), nodes)}
}

// first returns the first node that meets a probe's need, or -1. Until a node gains room, it goes on where it last
// ended.
func (x *roomIndex) first(p *probe) int {
	if p.gains != x.gains {
		p.noneBefore, p.gains = 0, x.gains
	}
	id := x.next(p, p.noneBefore)
	p.noneBefore = id
	if id < 0 {
		p.noneBefore = x.nodes
	}
	return id
}

// next returns the first node from an id on that meets a probe's need, or -1.
func (x *roomIndex) next(p *probe, from int) int {
	for {
		id := nextInAll(p.sets, uint(from))
		if id < 0 || x.meets(id, p.need) {
			return id
		}
		from = id + 1
	}
}

func (x *roomIndex) meets(id int, need []int64) bool {
	for axis, free := range x.freeOn(id) {
		if free < need[axis] {
			return false
		}
	}
	return true
}
