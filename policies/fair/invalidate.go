package fair

import "github.com/planstep/planstep/sim"

// caches tells each cache what an event invalidates. Most are renewed only at the next refresh.
type caches struct {
	*runContext
	tree    *queueTree
	shares  *shares
	holds   *holds
	masters *masterLimit

	resized   bool // the cluster, or the smallest size, has changed since the last refresh
	orders    chosenOrders
	waitlists waitlistCache
	bounds    boundCache
	nodes     nodeCache
	sizes     sizeCache
}

// refresh brings the caches up to date. No waitlist may be walked meanwhile.
func (c *caches) refresh() {
	if c.resized || c.orders.pending || len(c.bounds.staleJobs)+len(c.waitlists.leaves) > 0 {
		c.renew()
	}
}

// firstJob returns the waiting job that comes first, or nil. The root's bound is then up to date too, but it takes a
// refresh to walk the waitlists.
func (c *caches) firstJob() *Job {
	if c.waitlists.first == nil {
		c.refresh()
	}
	return c.waitlists.first
}

func (c *caches) renew() {
	c.waitlists.endTurns()
	if c.resized {
		c.resize()
	}
	c.bounds.refresh()
	allKeys := false
	if c.orders.Jobs != nil {
		allKeys = c.beginRenewal()
		if !allKeys {
			c.keyChangedJobs()
		}
	}
	if len(c.waitlists.leaves) == 0 {
		return
	}
	c.bounds.bookmark.job = nil
	c.waitlists.refresh()
	if allKeys {
		c.keyAllJobs()
	}
	if c.orders.Queues != nil {
		c.keyQueues(c.tree.root)
	}
	if c.tree.root.waitlist.size > 0 {
		c.waitlists.findFirst()
	}
}

// resize renews all that depends on the size of the cluster. Waiting for a refresh does that once for all the nodes
// that join in an instant.
func (c *caches) resize() {
	c.resized = false
	c.calc.total = c.engine.Total()
	c.tree.resize(c.tree.root, c.calc.total)
	c.tree.steadyStale = true
	c.invalidateTree(c.tree.root)

	noneCouldHold := c.holds.perJob == 0
	c.holds.perJob = c.holds.mostAmong(c.engine.NodesUp())
	largeChanged := c.sizes.renew()
	allJobs := largeChanged || noneCouldHold && c.holds.perJob > 0
	for _, leaf := range c.tree.leaves {
		c.waitlists.invalidateLeaf(leaf)
		for m := range leaf.waitlist.all {
			if j := m.job; allJobs || j.holds > 0 || leaf.policy == drf && !j.usage.IsZero() {
				c.waitlists.invalidateJob(j)
				c.bounds.invalidateJob(j)
			}
		}
	}
}

func (c *caches) invalidateTree(q *Queue) {
	for _, child := range q.children {
		c.invalidateTree(child)
	}
	q.demandMiB.valid = false
	c.shares.childrenChanged(q)
	c.bounds.invalidateQueue(q)
}

func (c *caches) beginRound() {
	c.refresh()
	c.bounds.beginRound()
	c.nodes.dormant.checkAll()
}

// nextNode returns the first node from an id on that needs a heartbeat, or nil. offered tells whether heartbeats offer
// their nodes to all jobs in this round.
func (c *caches) nextNode(from int, offered bool) *sim.Node {
	first := c.firstJob()
	if offered && first != nil {
		return c.nodes.next(from, &c.tree.root.entry.Own)
	}
	return c.nodes.next(from, nil)
}

// admitted follows a job's becoming runnable.
func (c *caches) admitted(j *Job) {
	c.shares.jobsChanged(j.leaf, 1)
	c.waitlists.invalidateJob(j)
	c.bounds.invalidateJob(j)
}

// removed follows a runnable job's leaving its leaf.
func (c *caches) removed(j *Job) {
	c.shares.jobsChanged(j.leaf, -1)
	c.waitlists.remove(j)
	c.bounds.invalidateQueue(j.leaf)
	if oldest := j.leaf.oldest(); oldest != nil && j.leaf.policy == fifo {
		c.bounds.invalidateJob(oldest) // the whole share may have passed to it
	}
}

// moved follows the move of a job's usage and demand to another leaf.
func (c *caches) moved(j *Job, from *Queue) {
	for _, leaf := range [...]*Queue{from, j.leaf} {
		invalidateDemand(leaf)
		c.waitlists.invalidateLeaf(leaf)
	}
	for _, r := range j.Requests() {
		c.nodes.unsettleHolds(r)
	}
}

// reweighed follows a change in the weight of a leaf.
func (c *caches) reweighed(leaf *Queue) {
	c.shares.childrenChanged(leaf.parent)
	c.waitlists.invalidateLeaf(leaf)
}

func (c *caches) asked(j *Job, r *sim.Request) {
	lowered := c.sizes.add(r)
	if lowered {
		c.resized = true
		c.nodes.addAll()
	}
	c.demandChanged(j)
	c.waitlists.invalidateJob(j)
	c.bounds.invalidateJob(j)
}

func (c *caches) demandChanged(j *Job) {
	invalidateDemand(j.leaf)
	if c.options.SizeBasedWeight {
		j.leaf.shares.division.valid = false
		c.bounds.invalidateQueue(j.leaf)
	}
}

func (c *caches) started(j *Job, container *sim.Container) {
	r := container.Request()
	j.boundLoose = true
	if j == c.waitlists.first && j.isWaiting() && !c.orders.changeWithGrants {
		c.waitlists.moveFirst()
	} else {
		c.waitlists.invalidateJob(j)
	}
	if c.hasGangs && container.Gang().Size() > 1 { // the next gang may be smaller, if it was cut short
		c.bounds.invalidateJob(j)
	}
	if j.claims > 0 {
		c.nodes.dormant.check(j)
	}
	if r.Waiting() == 0 {
		c.nodes.unsettleHolds(r)
	}
}

func (c *caches) resizedContainer(j *Job, n *sim.Node) {
	c.waitlists.invalidateJob(j)
	c.bounds.invalidateJob(j)
	c.nodes.dormant.check(j)
	c.nodes.roomChanged(n)
}

func (c *caches) ended(j *Job, container *sim.Container) {
	isMaster := container.Request().IsMaster()
	c.demandChanged(j)
	if j.leaf.capped || isMaster { // a limit may have been lifted
		c.bounds.invalidateQueue(j.leaf)
	}
	if !j.listed {
		c.waitlists.invalidateLeaf(j.leaf)
	} else {
		c.waitlists.invalidateJob(j)
		if j.entry.Own.dependsOnUsage() {
			c.bounds.invalidateJob(j)
		}
	}
	if isMaster {
		c.nodes.masterEnded(container.Node())
	}
	c.nodes.roomChanged(container.Node())
}

// heldBy follows a job's holding a node for a request. If it can hold no more, a narrower bound spares it the next
// offer.
func (c *caches) heldBy(j *Job, r *sim.Request) {
	j.boundLoose = true
	if j.holds == c.holds.perJob || !c.holds.needsHold(j, r) {
		c.bounds.renewJob(j)
	}
}

// dropped follows the end of a hold, which became a container if it was used.
func (c *caches) dropped(j *Job, h *sim.Hold, used bool) {
	r := h.Request()
	switch {
	case !used && r.IsMaster() && !c.masters.passes(j): // so its leaf has no more to gain in this round
		c.bounds.invalidateJobAlone(j)
		c.bounds.addDependency(j.leaf, onOtherQueues)
	case j.holds == c.holds.perJob-1 || !used && len(r.Holds()) == r.Waiting()-1: // it may hold a node again
		c.bounds.invalidateJob(j)
	}
	c.nodes.holdEnded(h.Node())
}
