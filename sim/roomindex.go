package sim

import "github.com/planstep/planstep/cluster"

// A roomIndex finds the next node with enough free room without looking at each. It is a binary tree over a
// partition's nodes, in which every entry holds, per type, the most that is free on any node below it.
type roomIndex struct {
	most   []int64 // entry i is most[i*types:][:types]; the root is entry 1
	slots  []Slots // likewise; nil until a search asks for slots
	leaves int
	types  int
}

// closed is the room of a node that takes nothing, not even a request for nothing.
const closed = -1

func (x *roomIndex) init(nodes, types int) {
	x.leaves, x.types = 1, types
	for x.leaves < nodes {
		x.leaves *= 2
	}
	x.most = make([]int64, 2*x.leaves*types)
	for i := range x.most {
		x.most[i] = closed
	}
}

// set records a node's room, and reports whether that has grown in any type.
func (x *roomIndex) set(place int, free *cluster.Resources, open bool) (gained bool) {
	most, types := x.most, x.types
	for t := range types {
		i, room := x.leaves+place, free[t]
		if !open {
			room = closed
		}
		gained = gained || room > most[i*types+t]
		for ; i > 0 && most[i*types+t] != room; i /= 2 {
			most[i*types+t] = room
			room = max(room, most[(i^1)*types+t])
		}
	}
	return gained
}

func (x *roomIndex) addSlots(nodes []*Node) {
	x.slots = make([]Slots, 2*x.leaves)
	for place, n := range nodes {
		x.setSlots(place, n.freeSlots)
	}
}

func (x *roomIndex) setSlots(place int, free Slots) {
	for i := x.leaves + place; x.slots != nil && i > 0 && x.slots[i] != free; i /= 2 {
		x.slots[i] = free
		free = Slots{max(free[0], x.slots[i^1][0]), max(free[1], x.slots[i^1][1])}
	}
}

func (x *roomIndex) mayHold(i int, need *cluster.Resources, slots Slots) bool {
	for t, most := range x.most[i*x.types : (i+1)*x.types] {
		if most < need[t] {
			return false
		}
	}
	return slots == Slots{} || x.slots[i].holds(slots)
}

// next returns the first place from the given one on that holds need and slots, or -1.
func (x *roomIndex) next(from int, need *cluster.Resources, slots Slots) int {
	if from >= x.leaves || !x.mayHold(1, need, slots) {
		return -1
	}
	i := x.leaves + from
	if from == 0 {
		i = 1
	}
	for {
		if x.mayHold(i, need, slots) {
			if i >= x.leaves {
				return i - x.leaves
			}
			i *= 2
			continue
		}
		for i%2 == 1 {
			i /= 2
		}
		if i == 0 {
			return -1
		}
		i++
	}
}
