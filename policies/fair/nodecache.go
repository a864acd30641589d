package fair

import (
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A nodeCache holds the nodes whose heartbeat could change something, so that a round can leave out the others. Each
// set may have too many nodes, but never too few: a node leaves a set only after its heartbeat, and the methods below
// put it back whenever it may belong there again.
type nodeCache struct {
	*runContext
	sizes   *sizeCache
	holds   *holds
	claims  *claims
	dormant claimCache

	due      *heartbeat.NodeSet // whatever is asked for: those with a suspension, or a hold or claim that may end
	withRoom *heartbeat.NodeSet // while some job wants room: those that are not held, and fit the smallest size
	unheld   *heartbeat.NodeSet // while some job can use a full node: those that are not held, nor filled by masters

	room []packedSize // by node, at least what is free there, unless the node is due
}

func newNodeCache(ctx *runContext, sizes *sizeCache, holds *holds, claims *claims) nodeCache {
	e := ctx.engine.Engine
	due := heartbeat.AllNodes(e)
	return nodeCache{
		runContext: ctx, sizes: sizes, holds: holds, claims: claims, dormant: claimCache{claims: claims, due: due},
		due: due, withRoom: heartbeat.AllNodes(e), unheld: heartbeat.AllNodes(e),
		room: make([]packedSize, len(e.Nodes())),
	}
}

// next returns the first node from an id on that needs a heartbeat, or nil. wanted bounds what all jobs could do with
// an offer, and is nil if none is made.
func (c *nodeCache) next(from int, wanted *demandBound) *sim.Node {
	also := c.due
	switch {
	case wanted == nil:
	case wanted.load == always:
		also = c.unheld
	case wanted.grant.fits(idleRoom(c.runContext)):
		also = c.withRoom
	}
	return c.due.NextWith(also, from, func(id int) bool { return c.mayUse(wanted, c.room[id], id) })
}

// mayUse reports whether the offer of a node with some room could matter to the jobs within a queue's bound.
func (c *nodeCache) mayUse(wanted *demandBound, room packedSize, node int) bool {
	return wanted.container.fits(room) || wanted.load == always && c.mayUseFull(wanted.ofFullNode, node)
}

// idleRoom returns what is free over all nodes.
func idleRoom(ctx *runContext) packedSize {
	idle := ctx.engine.Partitions()[0].Free()
	return pack(&idle)
}

// mayUseFull reports whether a request of some size could hold a node, or would count it as passed up.
func (c *nodeCache) mayUseFull(size packedSize, node int) bool {
	return size.fits(pack(&c.holds.holdable[node])) || c.options.delaysScheduling()
}

// afterHeartbeat takes a node out of the sets that it no longer belongs in.
func (c *nodeCache) afterHeartbeat(n *sim.Node) {
	holds, free := n.Holds(), n.Free()
	c.room[n.ID()] = pack(&free)
	full := !free.Holds(&c.sizes.smallest)
	if full || len(holds) > 0 {
		c.withRoom.Remove(n)
		if c.options.AvoidDeadlock && !c.mayUseFull(pack(&c.sizes.smallest), n.ID()) {
			c.unheld.Remove(n)
		}
	}
	if hasSuspended(c.runContext, n) || len(holds) > 0 && !isSettled(holds[0]) {
		return
	}
	settled := len(c.claims.on(n)) == 0
	if !settled && full && !c.options.delaysScheduling() {
		settled = c.dormant.makeDormant(n)
	}
	if settled {
		c.due.Remove(n)
	}
}

// isSettled reports whether a hold will last until room is freed on its node, or its request has all that it asked for.
func isSettled(h *sim.Hold) bool {
	r := h.Request()
	return !r.IsMaster() && r.Waiting() > 0 && !JobOf(r.Job()).leaf.capped && !r.Fits(h.Node())
}

// roomChanged follows an end, a suspension or a resumption on a node.
func (c *nodeCache) roomChanged(n *sim.Node) {
	c.withRoom.Add(n)
	c.room[n.ID()] = anyRoom
	if len(n.Holds()) > 0 || hasSuspended(c.runContext, n) || len(c.claims.on(n)) > 0 {
		c.due.Add(n)
	}
}

func (c *nodeCache) masterEnded(n *sim.Node) {
	if len(n.Holds()) == 0 {
		c.unheld.Add(n)
	}
}

func (c *nodeCache) held(n *sim.Node) {
	c.unheld.Remove(n)
	c.due.Add(n)
}

func (c *nodeCache) holdEnded(n *sim.Node) {
	c.unheld.Add(n)
	c.withRoom.Add(n)
}

// unsettleHolds has the nodes that are held for a request look at it again.
func (c *nodeCache) unsettleHolds(r *sim.Request) {
	for _, h := range r.Holds() {
		c.due.Add(h.Node())
	}
}

func (c *nodeCache) addAll() {
	c.due.AddAll()
	c.withRoom.AddAll()
	c.unheld.AddAll()
}
