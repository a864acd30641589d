// Package treap is an ordered set in which every subtree has a summary, so that a search can pass over subtrees that hold
// nothing for it. The caller owns the nodes, so the set allocates nothing.
package treap

// A Node is an item of a [Tree]. Change it only while it is in none.
type Node[S, V any] struct {
	Key   float64 // lowest first
	Tie   int64   // decides between equal keys; no two nodes of a tree may share one
	Own   S
	Value V

	below       S // of the node and all under it
	left, right *Node[S, V]
	weight      uint64
}

// Before reports whether n comes before another node.
func (n *Node[S, V]) Before(other *Node[S, V]) bool {
	return n.Key < other.Key || n.Key == other.Key && n.Tie < other.Tie
}

// A Tree holds nodes in order.
type Tree[S, V any] struct {
	// Merge adds a summary to another; the order must not matter.
	Merge func(into, from *S)
	root  *Node[S, V]
}

// Empty reports whether the tree has no node.
func (t *Tree[S, V]) Empty() bool { return t.root == nil }

// Summary returns that of all nodes. The tree must not be empty.
func (t *Tree[S, V]) Summary() *S { return &t.root.below }

// First returns the lowest node, or nil.
func (t *Tree[S, V]) First() *Node[S, V] {
	n := t.root
	for n != nil && n.left != nil {
		n = n.left
	}
	return n
}

// Insert adds a node.
func (t *Tree[S, V]) Insert(n *Node[S, V]) {
	// A scrambled tie serves as the random weight that keeps the tree shallow.
	n.weight = uint64(n.Tie+1) * 0x9e3779b97f4a7c15
	n.weight = (n.weight ^ n.weight>>32) * 0xd6e8feb86659fd93
	link := &t.root
	for at := *link; at != nil && at.weight >= n.weight; at = *link {
		t.Merge(&at.below, &n.Own)
		if link = &at.right; n.Before(at) {
			link = &at.left
		}
	}
	n.left, n.right = t.split(*link, n)
	*link = t.summarize(n)
}

// Remove takes out a node that is in the tree.
func (t *Tree[S, V]) Remove(n *Node[S, V]) { t.root = t.remove(t.root, n) }

func (t *Tree[S, V]) remove(at, n *Node[S, V]) *Node[S, V] {
	switch {
	case at == n:
		rest := t.join(n.left, n.right)
		n.left, n.right = nil, nil
		return rest
	case n.Before(at):
		at.left = t.remove(at.left, n)
	default:
		at.right = t.remove(at.right, n)
	}
	return t.summarize(at)
}

func (t *Tree[S, V]) split(at, pivot *Node[S, V]) (low, high *Node[S, V]) {
	switch {
	case at == nil:
		return nil, nil
	case at.Before(pivot):
		at.right, high = t.split(at.right, pivot)
		return t.summarize(at), high
	}
	low, at.left = t.split(at.left, pivot)
	return low, t.summarize(at)
}

func (t *Tree[S, V]) join(low, high *Node[S, V]) *Node[S, V] {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.weight >= high.weight:
		low.right = t.join(low.right, high)
		return t.summarize(low)
	}
	high.left = t.join(low, high.left)
	return t.summarize(high)
}

func (t *Tree[S, V]) summarize(n *Node[S, V]) *Node[S, V] {
	n.below = n.Own
	if n.left != nil {
		t.Merge(&n.below, &n.left.below)
	}
	if n.right != nil {
		t.Merge(&n.below, &n.right.below)
	}
	return n
}

// Find goes through the nodes in order and returns the first that found accepts, or nil. It asks enter of each subtree's
// summary when the subtree's turn comes, and leaves out those that enter refuses.
func (t *Tree[S, V]) Find(enter func(*S) bool, found func(*Node[S, V]) bool) *Node[S, V] {
	return t.root.find(enter, found)
}

func (n *Node[S, V]) find(enter func(*S) bool, found func(*Node[S, V]) bool) *Node[S, V] {
	for ; n != nil && enter(&n.below); n = n.right {
		if first := n.left.find(enter, found); first != nil {
			return first
		}
		if found(n) {
			return n
		}
	}
	return nil
}
