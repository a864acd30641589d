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
	// Enough is Again, and says that as things stand no later heartbeat would change anything, but those of pinned nodes. Only
	// they are offered from then on, until one of them gets the verdict Again.
	Enough
)

// A Loop gives each open node that is awake one heartbeat a step, in order of declaration.
type Loop struct {
	nodes         []*sim.Node
	awake, pinned []uint64 // a bit for each node
}

// NewLoop returns a loop over a run's nodes, all awake.
func NewLoop(e *sim.Engine) *Loop {
	words := (len(e.Nodes()) + 63) / 64
	l := &Loop{nodes: e.Nodes(), awake: make([]uint64, words), pinned: make([]uint64, words)}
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

// Pin says whether a node needs its heartbeat even after the verdict Enough, as one that is held does.
func (l *Loop) Pin(n *sim.Node, pinned bool) {
	if l.pinned[n.ID()/64] &^= 1 << (n.ID() % 64); pinned {
		l.pinned[n.ID()/64] |= 1 << (n.ID() % 64)
	}
}

// Pinned reports what Pin last said of a node.
func (l *Loop) Pinned(n *sim.Node) bool { return l.pinned[n.ID()/64]&(1<<(n.ID()%64)) != 0 }

// Run delivers one step's heartbeats. A node that is woken meanwhile has one too, unless its turn has passed.
func (l *Loop) Run(beat func(*sim.Node) Verdict) {
	due := l.awake
	for word := range due {
		for passed := uint64(0); l.awake[word]&due[word]&^passed != 0; {
			bit := bits.TrailingZeros64(l.awake[word] & due[word] &^ passed)
			passed = 2<<bit - 1
			n := l.nodes[word*64+bit]
			if !n.Open() {
				continue
			}
			switch beat(n) {
			case Again:
				due = l.awake
			case Rest:
				l.awake[word] &^= 1 << bit
			case Enough:
				due = l.pinned
			}
		}
	}
}
