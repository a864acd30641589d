package capacity

import (
	"math"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A failedTurnCache holds, for each partition, the latest turn that proposed nothing, so that it is not repeated for
// each node with a fragment of room. It is invalidated by a new step, by any change of the accounts or of the request
// that the guard keeps room for, and when a request that was tried comes to want more nodes.
type failedTurnCache struct {
	tree          *tree
	invalidations int // other than by the accounts and the guard
	byPartition   []failedTurn
}

// A failedTurn is what a turn has shown about other nodes.
type failedTurn struct {
	version       int
	kept          *sim.Request       // by the guard, when it began
	lackedRoom    heartbeat.Smallest // of the requests that a node with room for them would have served
	lackedSize    heartbeat.Smallest // of those that would have held a node that is large enough
	nextWithRoom  int                // the id of the next node with room for any of lackedRoom, or 0 until needed
	triedRequest  bool               // it got as far as trying one on the node
	dependsOnNode bool               // in another way than by its room and size, so that it says nothing of others
}

func (c *failedTurnCache) version() int { return c.tree.changes + c.invalidations }

func (c *failedTurnCache) isValid(f *failedTurn) bool {
	return f.version == c.version() && f.kept == c.tree.guard.Kept()
}

// rulesOut reports whether a turn on a node is known to propose nothing.
func (c *failedTurnCache) rulesOut(p *partition, n *sim.Node) bool {
	f := &c.byPartition[p.id]
	if !c.isValid(f) {
		return p.root.wanting == 0
	}
	return !f.lackedRoom.AnyFits(n) && !f.lackedSize.AnyFitsEmpty(n)
}

const noNode = math.MaxInt

// rulesOutUntil returns the id of the first node after one for which that is not known, or which could be lent. It says
// nothing of the nodes that have holds or suspended containers.
func (c *failedTurnCache) rulesOutUntil(after *sim.Node) (id int) {
	id = noNode
	for _, p := range c.tree.wanted.Items() {
		f := &c.byPartition[p.id]
		if !c.isValid(f) || len(f.lackedSize) > 0 || p.id == 0 && c.tree.anyShared {
			return after.ID() + 1
		}
		if f.nextWithRoom <= after.ID() {
			f.findNextWithRoom(after)
		}
		id = min(id, f.nextWithRoom)
	}
	return id
}

func (f *failedTurn) findNextWithRoom(after *sim.Node) {
	f.nextWithRoom = noNode
	for _, r := range f.lackedRoom {
		if n := after.Engine().NextNode(r, after); n != nil {
			f.nextWithRoom = min(f.nextWithRoom, n.ID())
		}
	}
}

func (c *failedTurnCache) invalidate() { c.invalidations++ }

// invalidateTries forgets the turns that got as far as trying a request, since a try could now fare otherwise.
func (c *failedTurnCache) invalidateTries() {
	for _, p := range c.tree.wanted.Items() {
		c.byPartition[p.id].invalidateTry()
	}
}

func (f *failedTurn) invalidateTry() {
	if f.triedRequest {
		f.version = 0
	}
}

// beginTurn readies the record that a turn fills in.
func (c *failedTurnCache) beginTurn(f *failedTurn, suspended bool) {
	if c.tree.Quirks && len(c.byPartition) > 1 {
		c.invalidate() // a leaf's last limit is that of the latest turn in any partition
	}
	f.kept = c.tree.guard.Kept()
	f.lackedRoom, f.lackedSize = f.lackedRoom[:0], f.lackedSize[:0]
	f.nextWithRoom, f.triedRequest, f.dependsOnNode = 0, false, suspended
}

// endTurn keeps the record, if it holds for other nodes.
func (c *failedTurnCache) endTurn(p *partition, f *failedTurn, result result) {
	known := &c.byPartition[p.id]
	if result != nothingProposed || f.dependsOnNode {
		known.invalidateTry()
		return
	}
	f.version = c.version()
	*known, *f = *f, *known
}

// hasNothingLeft reports whether a parent can hand down no more than its children use already. Then the rest of a turn
// may leave out those for which [needsEveryOffer] is false, since they would all be closed.
func (t *turn) hasNothingLeft(parent *share, ceiling *resources) bool {
	for i := range t.tree.calc.Types {
		if parent.used[i]+parent.blocked[i] < ceiling[i] {
			return false
		}
	}
	return !t.suspended && parent.lookOnIn() == parent.partition.id
}

// needsEveryOffer reports whether an offer matters even to a closed child: holds may open it, and it updates fair keys.
func needsEveryOffer(child *share) bool { return child.holds > 0 || child.queue.order.fair }
