package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// delays is delay scheduling (Hadoop: FSAppAttempt.getAllowedLocalityLevel). A stage with preferred places at first
// accepts only those. Once it has been offered more than node_locality of the nodes it accepts their racks too, and
// after a further rack_locality any node.
type delays struct {
	*runContext
	asks     heartbeat.Asks
	counters heartbeat.Counters
	offered  []*delay // in the latest round
	round    int
}

// A delay is the tag of a stage that has had an offer.
type delay struct {
	level  sim.Locality // the farthest that it accepts
	offers heartbeat.Counter
	round  int // of its latest offer

	// The latest round in which it passed up a node with room, and its level then.
	passedUpIn int
	passedUpAt sim.Locality
}

func (d *delays) areOn() bool { return d.options.delaysScheduling() }

func (o *Options) delaysScheduling() bool { return o.NodeLocality >= 0 && o.RackLocality >= 0 }

// appliesTo reports whether a request is delayed. A gang, and a placer, try the preferred places first instead.
func (d *delays) appliesTo(r *sim.Request) bool {
	return d.areOn() && r.Prefers() && r.Gang() == 1 && !d.engine.HasPlacer()
}

// countOffer counts an offer, even of a full node, and reports whether the node is close enough by now.
func (d *delays) countOffer(r *sim.Request, n *sim.Node) (closeEnough bool) {
	if !d.appliesTo(r) {
		return true
	}
	stage, offeredBefore := r.Tag.(*delay)
	if !offeredBefore {
		stage = &delay{}
		if nodes, _ := r.PlaceCounts(); nodes == 0 {
			stage.level = sim.RackLocal
		}
		r.Tag = stage
	}
	if stage.round != d.round {
		stage.round = d.round
		d.offered = append(d.offered, stage)
	}
	d.counters.Add(&stage.offers, 1)
	if offeredBefore && stage.level < sim.Anywhere && stage.offers.Value() > d.offersAt(stage.level) {
		stage.level++
		d.counters.Set(&stage.offers, 0)
		d.busy = true
	}
	closeEnough = d.asks.Locality(r, n) <= stage.level || d.asks.Places(r) == 0
	if !closeEnough && r.Fits(n) {
		stage.passedUpIn, stage.passedUpAt = d.round, stage.level
	}
	return closeEnough
}

// offersAt returns how many offers a stage takes before it leaves a level.
func (d *delays) offersAt(level sim.Locality) int64 {
	threshold := d.options.NodeLocality
	if level == sim.RackLocal {
		threshold = d.options.RackLocality
	}
	return int64(math.Floor(float64(d.engine.NodesUp()) * float64(min(threshold, 1))))
}

// grant starts a container, and has the stage insist again on what it has just got. Its count goes on (Hadoop:
// FSAppAttempt.allocate).
func (d *delays) grant(r *sim.Request, n *sim.Node) {
	locality := d.asks.Locality(r, n)
	d.asks.Grant(d.engine.Engine, r, n, locality)
	if stage, ok := r.Tag.(*delay); ok {
		stage.level = min(stage.level, locality)
	}
}

// passedUp reports whether a request has passed up a node with room in the latest round, and at which level.
func (d *delays) passedUp(r *sim.Request) (level sim.Locality, did bool) {
	if stage, ok := r.Tag.(*delay); ok && stage.passedUpIn == d.round {
		return stage.passedUpAt, true
	}
	return 0, false
}

// asked follows a rise in a request's count. One that begins to wait anew has passed up nothing yet.
func (d *delays) asked(r *sim.Request, n int) {
	if stage, ok := r.Tag.(*delay); ok && r.Waiting() == n {
		stage.passedUpIn = 0
	}
}

func (d *delays) beginRound() {
	d.counters.Begin()
	clear(d.offered)
	d.offered = d.offered[:0]
	d.round++
}

// nextRelaxation returns the step in which some stage leaves its level, if each step until then repeats this one.
func (d *delays) nextRelaxation() cluster.Time {
	next := cluster.Never
	for _, stage := range d.offered {
		if gain := d.counters.Gain(&stage.offers); stage.level < sim.Anywhere && gain > 0 {
			steps := max(d.offersAt(stage.level)-stage.offers.Value(), 0)/gain + 1
			next = min(next, d.engine.Now()+cluster.Time(steps)*d.engine.Step())
		}
	}
	return next
}
