package hashorder

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/sim"
)

func ofQueue(q *sim.Queue) int32 { return String("root." + q.Path()) }

// Leaves returns the wanted leaves below a queue in the order in which the Capacity Scheduler's preemption takes them:
// that of a set of the paths of all, made from the sets of the children
// (Hadoop: ProportionalCapacityPreemptionPolicy.getLeafQueueNames).
func Leaves(root *sim.Queue, wanted func(*sim.Queue) bool) (leaves []*sim.Queue) {
	var add func(q *sim.Queue) (all int)
	add = func(q *sim.Queue) (all int) {
		if len(q.Children()) == 0 {
			if wanted(q) {
				leaves = append(leaves, q)
			}
			return 1
		}
		first := len(leaves)
		for _, child := range q.Children() {
			all += add(child)
		}
		Sort(leaves[first:], all, ofQueue)
		return all
	}
	add(root)
	return leaves
}

// A Creation is the order in which a scheduler has made its queues. The zero value is that of declaration, as under the
// Capacity Scheduler.
type Creation struct {
	children map[*sim.Queue][]*sim.Queue // the declared ones
	places   map[*sim.Queue]int          // likewise, all below 0
}

// FairCreation returns the order of the Fair Scheduler, which makes the declared leaves as a set of their paths yields
// them, and each parent with its first leaf (Hadoop: QueueManager.updateAllocationConfiguration).
func FairCreation(root *sim.Queue) Creation {
	var leaves, parents []*sim.Queue
	var list func(*sim.Queue)
	list = func(q *sim.Queue) {
		for _, child := range q.Children() {
			list(child)
		}
		if spec := q.Spec(); len(q.Children()) > 0 || spec.Parent || spec.Reservable {
			parents = append(parents, q)
		} else {
			leaves = append(leaves, q)
		}
	}
	list(root)
	Sort(leaves, len(leaves), ofQueue)
	Sort(parents, len(parents), ofQueue)
	c, all := Creation{map[*sim.Queue][]*sim.Queue{}, map[*sim.Queue]int{}}, slices.Concat(leaves, parents)
	for i, q := range all {
		for ; q != root && c.places[q] == 0; q = q.Parent() {
			c.places[q] = i - len(all)
			c.children[q.Parent()] = append(c.children[q.Parent()], q)
		}
	}
	return c
}

// Compare orders two leaves. Those that were added during the run come last, and tie.
func (c Creation) Compare(a, b *sim.Queue) int { return c.places[a] - c.places[b] }

// Children yields a queue's children: the declared ones, and then those that were added during the run.
func (c Creation) Children(q *sim.Queue) iter.Seq[*sim.Queue] {
	return func(yield func(*sim.Queue) bool) {
		declared := c.children[q]
		for i, child := range q.Children() {
			if i < len(declared) {
				child = declared[i]
			}
			if !yield(child) {
				return
			}
		}
	}
}
