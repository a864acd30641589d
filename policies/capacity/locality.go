package capacity

import (
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// delays are the rules of delay scheduling: a request takes a node that it does not prefer only once it has missed
// enough offers.
type delays struct {
	tree  *tree
	steps *quietStepCache
	asks  heartbeat.Asks
}

// A delay is one request's part in that.
type delay struct {
	missed             heartbeat.Counter
	offeredIn, resetIn int         // the latest steps in which missed rose and was reset
	reason             *sim.Reason // why it turned a node down in the step offeredIn, if it did
}

var (
	nodeDelay = &sim.Reason{Cause: sim.NotLocal, Setting: "scheduler.node_delay"}
	rackDelay = &sim.Reason{Cause: sim.NotLocal, Setting: "scheduler.rack_delay"}
)

// countMissedOffer counts an offer to a request with preferences as missed, until a proposal says otherwise
// (Hadoop: SchedulerApplicationAttempt.addSchedulingOpportunity).
func (r *request) countMissedOffer(steps *quietStepCache) {
	if !r.prefers || r.Strict() {
		return
	}
	steps.counters.Add(&r.delay.missed, 1)
	if now := steps.tree.step; r.delay.offeredIn != now {
		r.delay.offeredIn, r.delay.reason = now, nil
		steps.missed = append(steps.missed, r)
	}
}

// offer returns whether a request with preferences takes a node, and as what. A strict one takes the places that it
// names at once, and no other (Hadoop: RegularContainerAllocator.canAssign).
func (d *delays) offer(r *request, n *sim.Node) (locality sim.Locality, accepted bool) {
	locality = d.asks.Locality(r.Request, n)
	if r.Strict() {
		return locality, r.MayUse(n)
	}
	r.countMissedOffer(d.steps)
	missed, nodes := float64(r.delay.missed.Value()), float64(d.tree.engine.NodesUp())
	switch {
	case d.takenAs(r, locality) != sim.Anywhere:
		return locality, true
	case d.asks.Places(r.Request) == 0, missed > min(nodes, d.beforeAnyNode(r, nodes)):
		return sim.Anywhere, true
	case locality == sim.RackLocal || d.tree.RackDelay == 0:
		r.delay.reason = nodeDelay
	case r.delay.reason == nil:
		r.delay.reason = rackDelay
	}
	return locality, false
}

// takenAs returns as what a request would take a node: one in a preferred rack is any node until the node delay is over.
func (d *delays) takenAs(r *request, locality sim.Locality) sim.Locality {
	if locality == sim.RackLocal && r.delay.missed.Value() <= int64(min(d.tree.engine.NodesUp(), d.tree.NodeDelay)) {
		return sim.Anywhere
	}
	return locality
}

// grantHeld grants a request the node that was held for it, which no delay forbids.
func (d *delays) grantHeld(r *request, n *sim.Node) {
	d.asks.Grant(d.tree.engine.Engine, r.Request, n, d.takenAs(r, d.asks.Locality(r.Request, n)))
}

// beforeAnyNode returns how many offers a request passes up before it takes any node. Unless that is set, it is its
// count times the part of the cluster that it names.
func (d *delays) beforeAnyNode(r *request, nodesUp float64) float64 {
	t := d.tree
	if t.RackDelay >= 0 {
		return float64(t.NodeDelay) + float64(t.RackDelay)
	}
	return t.calc.Times(float64(r.Waiting()), min(1, t.calc.Over(float64(d.asks.Places(r.Request)), nodesUp)))
}

// proposed starts the count again after a proposal in a preferred place
// (Hadoop: RegularContainerAllocator.doAllocation).
func (d *delays) proposed(r *request, locality sim.Locality) {
	if locality == sim.NodeLocal || locality == sim.RackLocal && d.tree.RackReset {
		d.steps.counters.Set(&r.delay.missed, 0)
		r.delay.resetIn = d.tree.step
	}
}
