package sim

import (
	"math/bits"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
)

// A sizeTree holds wait classes with one merged group that differ in one size alone: their memory, or their gang. It is
// a binary trie by that size, without the nodes that would have one child.
//
// As the free room changes, whole ranges of sizes pass from one reason to another. So each node has a clock that counts
// for all classes below it, and a range with one reason costs as much as the tree is deep. After each step exactly one
// clock runs on the way from a leaf to the root.
type sizeTree struct {
	treeKey
	index int // in allTrees
	root  *mergedClass
}

// A treeKey is what the classes of a tree have in common: a family and a gang, or else a shape.
type treeKey struct {
	group  any
	family *family
	gang   int
	shape  *shape
}

// treeKeyOf chooses the tree for a class. Either kind would give it the same reasons. A gang goes by its size if its
// family has more of those than of shapes, as in the log of a supercomputer, since that makes fewer trees.
func treeKeyOf(class *waitClass, group any) treeKey {
	s := class.shape
	if class.gang > 1 && len(s.partitions) == 1 {
		s.family.gangs[class.gang] = true
		if len(s.family.gangs) > s.family.shapes {
			return treeKey{group: group, shape: s}
		}
	}
	return treeKey{group: group, family: s.family, gang: class.gang}
}

// sizeOf returns a class's place in the tree.
func (t *sizeTree) sizeOf(class *waitClass) int64 {
	if t.shape != nil {
		return int64(class.gang)
	}
	return class.shape.size[cluster.Memory]
}

// A mergedClass is a node of a sizeTree: the classes of one size, or all those of its two halves.
type mergedClass struct {
	clock  waitClock
	tree   *sizeTree
	parent *mergedClass

	bit    int             // the highest in which the sizes of its classes differ; -1 in a leaf
	halves [2]*mergedClass // by that bit

	classes []*waitClass // of a leaf
}

func (m *mergedClass) isLeaf() bool { return m.bit < 0 }

// end returns the leaf with the least size, or with side 1 that with the greatest.
func (m *mergedClass) end(side int) *mergedClass {
	for !m.isLeaf() {
		m = m.halves[side]
	}
	return m
}

// reason returns that of the clock which runs for a leaf. The leaf may be nil.
func (m *mergedClass) reason() *Reason {
	for ; m != nil; m = m.parent {
		if m.clock.reason != nil {
			return m.clock.reason
		}
	}
	return nil
}

// addClocksTo is [waitClock.addTo] for all the clocks that count for a leaf. The leaf may be nil.
func (m *mergedClass) addClocksTo(waits []Wait, now, sign cluster.Time) []Wait {
	for ; m != nil; m = m.parent {
		waits = m.clock.addTo(waits, now, sign)
	}
	return waits
}

// setReason gives all classes below a node one reason, or with nil none. No clock above it may be running.
func (m *mergedClass) setReason(reason *Reason, now cluster.Time) {
	if m.clock.reason == nil && !m.isLeaf() {
		m.halves[0].setReason(nil, now)
		m.halves[1].setReason(nil, now)
	}
	m.clock.set(reason, now)
}

// split lets the halves of a node have different reasons.
func (m *mergedClass) split(now cluster.Time) {
	if reason := m.clock.reason; reason != nil {
		m.clock.set(nil, now)
		m.halves[0].clock.set(reason, now)
		m.halves[1].clock.set(reason, now)
	}
}

// leafFor returns the leaf for a size. If that is new, the caller must give it a class.
func (t *sizeTree) leafFor(size int64, spare *pool.Pool[mergedClass]) *mergedClass {
	if t.root == nil {
		t.root = t.newNode(-1, spare)
		return t.root
	}
	near := t.root
	for !near.isLeaf() {
		near = near.halves[size>>near.bit&1]
	}
	bit := bits.Len64(uint64(size^t.sizeOf(near.classes[0]))) - 1
	if bit < 0 {
		return near
	}
	for near.parent != nil && near.parent.bit < bit {
		near = near.parent
	}
	fork, leaf, side := t.newNode(bit, spare), t.newNode(-1, spare), size>>bit&1
	t.replace(near, fork)
	fork.halves[side], fork.halves[1-side] = leaf, near
	leaf.parent, near.parent = fork, fork
	return leaf
}

func (t *sizeTree) newNode(bit int, spare *pool.Pool[mergedClass]) *mergedClass {
	spare.Recycle()
	m := spare.Take()
	*m = mergedClass{clock: m.clock.cleared(), tree: t, bit: bit, classes: m.classes}
	return m
}

// remove takes out a leaf that has no classes. The other half of its parent takes over that one's place and clock.
func (t *sizeTree) remove(leaf *mergedClass, now cluster.Time, spare *pool.Pool[mergedClass]) {
	spare.Give(leaf)
	fork := leaf.parent
	if fork == nil {
		t.root = nil
		return
	}
	other := fork.halves[0]
	if other == leaf {
		other = fork.halves[1]
	}
	fork.split(now)
	other.clock.totals = fork.clock.addTo(other.clock.totals, now, 1)
	t.replace(fork, other)
	spare.Give(fork)
}

func (t *sizeTree) replace(old, by *mergedClass) {
	by.parent = old.parent
	switch {
	case old.parent == nil:
		t.root = by
	case old.parent.halves[0] == old:
		old.parent.halves[0] = by
	default:
		old.parent.halves[1] = by
	}
}
