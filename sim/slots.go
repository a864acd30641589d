package sim

import "math"

// Slots count two kinds of place on a node, such as Hadoop 1's map slots and reduce slots. A scheduler that allows less
// on a node than its room would take does the counting, and states the result with [Engine.SetFreeSlots] and
// [Request.SetSlots]. Then [Request.RoomOn], and with it every placer, keeps to the slots as well as to the room.
// [Engine.Grant], [Engine.HasRoom], [Engine.CountFitting] and [Request.Fits] look at the room alone, and neither a
// grant nor an end changes a node's free slots.
type Slots [2]int32

func (s Slots) cover(need Slots) bool { return s[0] >= need[0] && s[1] >= need[1] }

func (s Slots) overlap(other Slots) bool { return s[0] > 0 && other[0] > 0 || s[1] > 0 && other[1] > 0 }

// count returns how many times need fits.
func (s Slots) count(need Slots) int {
	count := int32(math.MaxInt32)
	for kind, each := range need {
		if each > 0 {
			count = min(count, s[kind]/each)
		}
	}
	return int(count)
}

// SetFreeSlots states what a node has free from now on.
func (e *Engine) SetFreeSlots(n *Node, free Slots) {
	n.freeSlots = free
	e.room.touch(n)
}

// FreeSlots returns what the scheduler has stated, or none.
func (n *Node) FreeSlots() Slots { return n.freeSlots }

// SetSlots states what each of the request's containers takes.
func (r *Request) SetSlots(each Slots) { r.slots = each }

// Slots returns what the scheduler has stated, or none.
func (r *Request) Slots() Slots { return r.slots }

func (r *Request) countInSlots(n *Node) int {
	if !n.freeSlots.cover(r.slots) {
		return 0
	}
	for _, h := range n.holds {
		if h.request != r && h.request.slots.overlap(r.slots) {
			return 0
		}
	}
	return max(0, min(n.count(r.shape), n.freeSlots.count(r.slots)-r.engine.placement.placedOn(n)))
}
