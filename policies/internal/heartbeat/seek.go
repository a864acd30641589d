package heartbeat

import (
	"math/bits"

	"github.com/planstep/planstep/sim"
)

// Rest leaves a node out until it is woken.
func (l *Loop) Rest(n *sim.Node) { l.awake[n.ID()/64] &^= 1 << (n.ID() % 64) }

// NextWith returns the first node from an id on that is awake in either of two loops, open or not; or nil. It takes the place
// of Run where the nodes that matter change within a step.
func (l *Loop) NextWith(other *Loop, from int) *sim.Node {
	for word, wanted := from/64, ^uint64(0)<<(from%64); word < len(l.awake); word, wanted = word+1, ^uint64(0) {
		if awake := (l.awake[word] | other.awake[word]) & wanted; awake != 0 {
			return l.nodes[word*64+bits.TrailingZeros64(awake)]
		}
	}
	return nil
}
