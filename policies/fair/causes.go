package fair

import (
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// causes tells the engine why requests wait. It decides nothing.
type causes struct {
	*runContext
	admission *admission
	masters   *masterLimit
	delays    *delays
	guard     *heartbeat.Guard

	grantLimit  *sim.Reason // the setting that bounds the grants of a heartbeat
	unseenGroup byte        // its address is the wait group of new requests below no maximum

	// Of the latest round: the most that was free on a node when that setting, or the serving of a hold, ended its
	// heartbeat.
	leftByGrantLimit, leftByHold cluster.Resources
	freedOnHeld                  bool // since the round began, so some room waits for the next step whoever gets it
}

// queueReasons are a queue's own, each made when it is first needed.
type queueReasons struct {
	masterLimit, maximum *sim.Reason
	groups               [4]byte // their addresses are the leaf's wait groups
}

var (
	tooManyMasters = sim.Reason{Cause: sim.MasterLimit, Setting: "scheduler.avoid_deadlock"}
	nodesHeld      = sim.Reason{Cause: sim.AnotherJobsTurn, Setting: "scheduler.reservable_nodes"}
	holdServed     = sim.Reason{Cause: sim.Heartbeat, Setting: "scheduler.reservation_ends_heartbeat"}
	notLocal       = [...]sim.Reason{
		sim.NodeLocal: {Cause: sim.NotLocal, Setting: "scheduler.node_locality"},
		sim.RackLocal: {Cause: sim.NotLocal, Setting: "scheduler.rack_locality"},
	}
)

func grantLimitOf(o *Options) *sim.Reason {
	setting := "scheduler.max_assign"
	if !o.AssignMultiple {
		setting = "scheduler.assign_multiple"
	} else if o.DynamicMaxAssign {
		setting = "scheduler.dynamic_max_assign"
	}
	return &sim.Reason{Cause: sim.Heartbeat, Setting: setting}
}

// limit names the limit on running jobs, on masters or on a queue that stops a request, or returns nil. A limit
// that only restates that the cluster is full is not named, since lifting it would not help.
func (c *causes) limit(r *sim.Request) *sim.Reason {
	j := JobOf(r.Job())
	if !j.runnable {
		return c.admission.limits.Limit(j.Job)
	}
	if r.IsMaster() {
		if reason := c.limitOnMaster(j.leaf, r); reason != nil {
			return reason
		}
	}
	if !j.leaf.capped {
		return nil
	}
	whole := r.Size().Times(r.Gang())
	for q := j.leaf.overMaximum(&whole); q != nil; q = q.parent.overMaximum(&whole) {
		above := &c.calc.total
		if q.parent != nil {
			above = &q.parent.usable
		}
		for t := range c.calc.types {
			if q.usage[t]+whole[t] > q.max[t] && q.max[t] < above[t] {
				return maximumReason(q)
			}
		}
	}
	return nil
}

func (c *causes) limitOnMaster(leaf *Queue, master *sim.Request) *sim.Reason {
	size, used := master.Size(), &c.masters.root.usage
	if !c.engine.HasRoom(master) {
		used = &cluster.Resources{} // the limit follows what is idle, in the types of which the leaf has no share
	}
	switch {
	case !c.masters.fitsShare(leaf, &size, used):
		return masterLimitReason(leaf)
	case !c.masters.isSafe(leaf, &size):
		return &tooManyMasters
	}
	return nil
}

func maximumReason(q *Queue) *sim.Reason {
	if q.reasons.maximum == nil {
		q.reasons.maximum = &sim.Reason{Cause: sim.QueueMaximum, Queue: q.Path(), Setting: q.maxSetting.key}
	}
	return q.reasons.maximum
}

func masterLimitReason(leaf *Queue) *sim.Reason {
	if leaf.reasons.masterLimit == nil {
		leaf.reasons.masterLimit = &sim.Reason{
			Cause: sim.MasterLimit, Queue: leaf.Path(), Setting: leaf.masterSetting,
			Value: strconv.FormatFloat(leaf.masterPart, 'f', -1, 32),
		}
	}
	return leaf.reasons.masterLimit
}

// passed tells why a request within the limits did not get the room that there is. Nil means the plan step.
func (c *causes) passed(r *sim.Request) *sim.Reason {
	size := r.Size()
	level, passedUp := c.delays.passedUp(r)
	switch {
	case c.guard.Blocks(r):
		return heartbeat.Kept
	case passedUp:
		return &notLocal[level]
	case !c.freedOnHeld && c.engine.CountUnheld(r, r.Gang()) < r.Gang():
		return &nodesHeld
	case r.Unseen():
	case c.leftByGrantLimit.Holds(&size):
		return c.grantLimit
	case c.leftByHold.Holds(&size):
		return &holdServed
	}
	return nil
}

// groupOf tells apart the non-runnable jobs of each user and leaf, each stage that may be waiting for locality, each
// leaf's masters, the tasks of each leaf below a maximum, and among the last three the new requests.
func (c *causes) groupOf(r *sim.Request) any {
	type nonRunnable struct {
		leaf *Queue
		user string
	}
	j, group := JobOf(r.Job()), 0
	switch {
	case !j.runnable:
		return nonRunnable{j.leaf, j.User()}
	case c.delays.appliesTo(r):
		return r
	case r.IsMaster():
		group = 2
	case !j.leaf.capped && r.Unseen():
		return &c.unseenGroup
	case !j.leaf.capped:
		return nil
	}
	if r.Unseen() {
		group++
	}
	return &j.leaf.reasons.groups[group]
}

// mergedGroupOf joins the sizes of a group, unless the cause depends on the very request. The limit on masters is left
// out since it changes where they cease to have room.
func (c *causes) mergedGroupOf(r *sim.Request) any {
	if r.IsMaster() || c.delays.appliesTo(r) || c.guard.Kept() == r {
		return nil
	}
	if group := c.groupOf(r); group != nil {
		return group
	}
	return c
}

// setUnseen has a job wait for the plan step until a heartbeat has seen all that it asks for.
func setUnseen(ctx *runContext, j *sim.Job) {
	if r := j.FirstWaiting(); r != nil {
		ctx.engine.SetUnseen(r)
	}
}

func (c *causes) beginRound() {
	c.leftByGrantLimit, c.leftByHold, c.freedOnHeld = cluster.Resources{}, cluster.Resources{}, false
}

func (c *causes) endedByGrantLimit(n *sim.Node) { c.noteFree(n, &c.leftByGrantLimit) }
func (c *causes) endedByHold(n *sim.Node)       { c.noteFree(n, &c.leftByHold) }

func (c *causes) noteFree(n *sim.Node, most *cluster.Resources) {
	free := n.Free()
	for t := range c.calc.types {
		most[t] = max(most[t], free[t])
	}
}

// released follows a change in a node's free room other than by a grant.
func (c *causes) released(n *sim.Node) { c.freedOnHeld = c.freedOnHeld || len(n.Holds()) > 0 }
