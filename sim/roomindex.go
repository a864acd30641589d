package sim

import (
	"math/bits"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A roomIndex finds the next node with enough free room without looking at each. It is a binary tree over a
// partition's nodes, in which every entry holds, per type, the most that is free on any node below it. The root is entry 1.
type roomIndex struct {
	most   []commonRoom
	others [][]int64 // for each further type
	leaves int
}

// commonRoom is the part of a node's room that every cluster has.
type commonRoom struct {
	memory, vcores int64
	slots          Slots
}

const commonTypes = 2

// closed is the room of a node that takes nothing, not even a request for nothing.
var closed = commonRoom{memory: -1, vcores: -1}

func (x *roomIndex) init(nodes, types int) {
	for x.leaves = 1; x.leaves < nodes; {
		x.leaves *= 2
	}
	x.most = slices.Repeat([]commonRoom{closed}, 2*x.leaves)
	for range types - commonTypes {
		x.others = append(x.others, make([]int64, 2*x.leaves))
	}
}

// set records a node's room, and reports whether that has grown in any type.
func (x *roomIndex) set(n *Node) (gained bool) {
	leaf, room := x.leaves+int(n.place), closed
	if n.open {
		room = commonRoom{n.free[cluster.Memory], n.free[cluster.Vcores], n.freeSlots}
	}
	most := x.most
	gained = room.memory > most[leaf].memory || room.vcores > most[leaf].vcores
	for i := leaf; i > 0 && most[i] != room; i /= 2 {
		most[i] = room
		other := &most[i^1]
		room.memory, room.vcores = max(room.memory, other.memory), max(room.vcores, other.vcores)
		room.slots = Slots{max(room.slots[0], other.slots[0]), max(room.slots[1], other.slots[1])}
	}
	for t, most := range x.others {
		room := int64(0)
		if n.open {
			room = n.free[commonTypes+t]
		}
		gained = gained || room > most[leaf]
		for i := leaf; i > 0 && most[i] != room; i /= 2 {
			most[i], room = room, max(room, most[i^1])
		}
	}
	return gained
}

func (r *commonRoom) holds(need *commonRoom) bool {
	return r.memory >= need.memory && r.vcores >= need.vcores && r.slots.holds(need.slots)
}

func (x *roomIndex) othersHold(i int, need *cluster.Resources) bool {
	for t, most := range x.others {
		if most[i] < need[commonTypes+t] {
			return false
		}
	}
	return true
}

// next returns the first place from the given one on that holds need and slots, or -1.
func (x *roomIndex) next(from int, need *cluster.Resources, slots Slots) int {
	common := commonRoom{need[cluster.Memory], need[cluster.Vcores], slots}
	if from >= x.leaves || !x.most[1].holds(&common) {
		return -1
	}
	i := x.leaves + from
	if from == 0 {
		i = 1
	}
	for {
		if x.most[i].holds(&common) && x.othersHold(i, need) {
			if i >= x.leaves {
				return i - x.leaves
			}
			i *= 2
			continue
		}
		if i >>= bits.TrailingZeros(^uint(i)); i == 0 { // up past every right child
			return -1
		}
		i++
	}
}
