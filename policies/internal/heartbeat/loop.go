// Package heartbeat holds what Hadoop's schedulers have in common: offering nodes in turn, skipping quiet steps, limits on
// running jobs, the guard against starving gangs, and the resumption of suspended containers.
package heartbeat

import (
	"math/bits"

	"github.com/planstep/planstep/sim"
)

// A Verdict is what a scheduler says of a node after its heartbeat.
type Verdict uint8

// The verdicts.
const (
	// Again has the node offered in the next step too.
	Again Verdict = iota
	// Rest leaves the node out until it is woken. It suits a full node on which a heartbeat would change nothing.
	Rest
	// Enough is Again, and ends the step: no later node's heartbeat would change anything.
	Enough
)

// A Loop gives each open node that is awake one heartbeat a step, in order of declaration.
type Loop struct {
	nodes []*sim.Node
	awake []uint64 // a bit for each node
}

// NewLoop returns a loop over a run's nodes, all awake.
func NewLoop(e *sim.Engine) *Loop {
	l := &Loop{nodes: e.Nodes(), awake: make([]uint64, (len(e.Nodes())+63)/64)}
	l.WakeAll()
	return l
}

// Wake brings a resting node back. Call it when room is released there, and when a hold there ends.
func (l *Loop) Wake(n *sim.Node) { l.awake[n.ID()/64] |= 1 << (n.ID() % 64) }

// WakeAll brings every node back.
func (l *Loop) WakeAll() {
	for _, n := range l.nodes {
		l.Wake(n)
	}
}

// Run delivers one step's heartbeats. A node that is woken meanwhile has one too, unless its turn has passed.
func (l *Loop) Run(beat func(*sim.Node) Verdict) {
	for word := range l.awake {
		for passed := uint64(0); l.awake[word]&^passed != 0; {
			bit := bits.TrailingZeros64(l.awake[word] &^ passed)
			passed = 2<<bit - 1
			n := l.nodes[word*64+bit]
			if !n.Open() {
				continue
			}
			switch beat(n) {
			case Rest:
				l.awake[word] &^= 1 << bit
			case Enough:
				return
			}
		}
	}
}
