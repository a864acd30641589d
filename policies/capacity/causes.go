package capacity

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// causes tell the engine why a request waits. They decide nothing, but that the guard keeps no room past a limit.
type causes struct {
	tree    *tree
	running *heartbeat.Running
	steps   *quietStepCache
}

// A partitionLog is what the latest steps have shown of a partition.
type partitionLog struct {
	cutIn int // the step in which a heartbeat last ended at a limit
	cutBy *sim.Reason

	blockedIn    int    // the step in which a leaf last blocked its headroom
	firstBlocked *share // the first that did so in the latest such turn
}

// A leafLog is the same for a leaf in a partition.
type leafLog struct {
	blockedIn int
	reasons   *turnReasons // nil until needed
}

// turnReasons name what would bring a leaf's jobs their turn sooner.
type turnReasons struct{ inLeaf, amongQueues, noAccess sim.Reason }

func (l *partitionLog) heartbeatCut(step int, by *sim.Reason) { l.cutIn, l.cutBy = step, by }

// logBlocked follows a leaf's blocking its headroom.
func logBlocked(leaf *share, firstInTurn bool) {
	leaf.log.blockedIn = leaf.tree.step
	if l := &leaf.partition.log; firstInTurn {
		l.blockedIn, l.firstBlocked = leaf.tree.step, leaf
	}
}

var (
	heldNodes     = &sim.Reason{Cause: sim.AnotherJobsTurn, Setting: "placer"}
	nextHeartbeat = &sim.Reason{Cause: sim.Heartbeat, Setting: "step"}
	borrowerDelay = &sim.Reason{Cause: sim.NotLocal, Setting: "cluster.shared_labels"}
)

// limit returns the limit that stops a request in every partition that it may use, or nil. It leaves out what is
// reserved: a request that is at a limit through holds alone waits for room, or for its turn.
func (c *causes) limit(r *request) *sim.Reason {
	switch {
	case r.app.state == nonRunnable:
		return c.running.Limit(r.app.Job)
	case r.app.state == waiting:
		return r.homeShare().masters.fraction.reason
	case len(c.tree.capped) == 0 && !r.app.leaf.limitsUsers:
		return nil
	case len(r.Partitions()) > 1:
		return c.limitOn(r, 1) // the rest of a gang may go elsewhere
	}
	return c.limitOn(r, r.Gang())
}

// limitOn returns the limit that keeps n of a request's containers out of each partition that has nodes for it, or nil.
func (c *causes) limitOn(r *request, n int) (first *sim.Reason) {
	for _, p := range r.Partitions() {
		sh := &r.app.leaf.shares[p.ID()]
		if !sh.serves(r) || p.ID() != r.home && !c.tree.suits(r.Request, p) {
			continue
		}
		limit := limitIn(sh, r, n)
		if limit == nil && !sh.partition.total.IsZero() {
			return nil
		}
		first = cmp.Or(first, limit)
	}
	return first
}

// limitIn returns what keeps n of a request's containers out of a share of its leaf, or nil. For a label that the leaf
// may not use, that is the setting of the highest queue that may not.
func limitIn(sh *share, r *request, n int) *sim.Reason {
	if !sh.accessible {
		for sh.parent != nil && !sh.parent.accessible {
			sh = sh.parent
		}
		return &reasonsOf(sh).noAccess
	}
	limit := sh.statedMaximum(new(r.size.Times(n)))
	if limit == nil && sh.queue.limitsUsers {
		limit = userLimitOn(sh, r, n)
	}
	return limit
}

// userLimitOn returns the user limit that keeps n of a request's containers out of a partition, or nil.
func userLimitOn(sh *share, r *request, n int) *sim.Reason {
	u := r.app.user
	used := u.parts[sh.partition.id].used.Minus(u.parts[sh.partition.id].reserved)
	if !sh.userLimit.isExceededBy(u, &used) && (n == 1 || !sh.userLimit.stopsGang(r, n)) {
		return nil
	}
	used.Add(&r.size, n-1)
	return sh.userLimit.reason(u, used)
}

// passed tells why the latest step left a request waiting, although no limit applies and there is room. Nil means that
// it waits for the next step.
func (c *causes) passed(r *request) *sim.Reason {
	t, sh := c.tree, r.homeShare()
	log := &sh.partition.log
	if limit := limitWhereRoomIs(r); limit != nil {
		return limit
	}
	offered, cut := r.delay.offeredIn == t.step, log.cutIn == t.step
	switch {
	case t.guard.Blocks(r.Request):
		return heartbeat.Kept
	case r.Unseen() || t.engine.Now()%t.engine.Step() != 0 && !cut && !offered:
		return nil
	case sh.partition.root.holds > 0 && !c.hasUnheldRoom(r):
		return heldNodes
	case offered && r.delay.reason != nil:
		return r.delay.reason
	case cut:
		return log.cutBy
	case c.waitsToBorrow(r):
		return borrowerDelay
	case log.blockedIn == t.step && log.firstBlocked != sh: // a leaf that comes earlier has kept the room
		return &reasonsOf(sh).amongQueues
	case sh.log.blockedIn == t.step && !sh.passesMaximum(&r.size):
		return &reasonsOf(sh).inLeaf
	case !c.steps.isQuiet && !t.engine.HasPlacer() && !sh.passesMaximum(&r.size):
		return nextHeartbeat
	case r.Gang() > 1 && len(r.Partitions()) > 1: // the limits may let a part of it into each partition, but too few
		return cmp.Or(c.limitOn(r, r.Gang()), heldNodes)
	}
	return heldNodes
}

// limitWhereRoomIs returns nil unless a request names several labels, and lacks room on the nodes that no limit keeps it
// from. Then it returns the limit in the first partition that has some.
func limitWhereRoomIs(r *request) (first *sim.Reason) {
	isLimited := func(p *sim.Partition) bool { return limitIn(&r.app.leaf.shares[p.ID()], r, 1) != nil }
	if r.borrows || len(r.Partitions()) == 1 || !slices.ContainsFunc(r.Partitions(), isLimited) {
		return nil
	}
	missing := r.Gang()
	for _, p := range r.Partitions() {
		limit := limitIn(&r.app.leaf.shares[p.ID()], r, 1)
		if limit == nil {
			missing -= r.countFitting(p, missing)
		} else if first == nil && r.countFitting(p, 1) > 0 {
			first = limit
		}
	}
	if missing == 0 {
		return nil
	}
	return first
}

// countFitting returns how many containers fit the free room of a partition, holds aside, up to some number.
func (r *request) countFitting(p *sim.Partition, most int) (count int) {
	for i, nodes := 0, p.Nodes(); i < len(nodes) && count < most; i++ {
		if r.Fits(nodes[i]) {
			count += min(r.CountIn(nodes[i].Free()), most-count)
		}
	}
	return count
}

// waitsToBorrow reports whether a request has room only on shared nodes, and is still passing up offers before it may
// take that. A step in which it does so is never quiet.
func (c *causes) waitsToBorrow(r *request) bool {
	t := c.tree
	return r.borrows && t.anyShared && !t.engine.HasPlacer() && !c.steps.isQuiet &&
		r.homeShare().passesMaximum(&r.size) && c.hasUnheldRoom(r)
}

// hasUnheldRoom reports whether a request fits a node that is not held for another.
func (c *causes) hasUnheldRoom(r *request) bool {
	return c.tree.engine.CountUnheld(r.Request, 1) > 0 || r.fitsHeldNode()
}

func (r *request) fitsHeldNode() bool {
	return slices.ContainsFunc(r.Holds(), func(h *sim.Hold) bool { return r.Fits(h.Node()) })
}

// reasonsOf makes a leaf's reasons once, since the engine tells reasons apart by their addresses.
func reasonsOf(sh *share) *turnReasons {
	if sh.log.reasons == nil {
		q := sh.queue.declared()
		sh.log.reasons = &turnReasons{
			inLeaf:      q.orderReason(),
			amongQueues: sim.Reason{Cause: sim.AnotherJobsTurn, Queue: q.Path(), Setting: sh.key("capacity")},
			noAccess:    sim.Reason{Cause: sim.WrongLabel, Queue: q.Path(), Setting: q.Setting("labels")},
		}
	}
	return sh.log.reasons
}
