package sim

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/prefetch"
)

// freeRoom changes what the nodes have free, and answers where and how often a shape fits; see search.go and
// fitting.go.
type freeRoom struct {
	engine  *Engine
	version int     // rises whenever free room or the total changes
	dirty   []*Node // that have changed since the index and the placer last saw them
	index   roomIndex
	byLabel map[string]*nodeSet // the nodes that a label allows

	unheld      *nodeSet // the nodes without a hold
	holdChanges int      // rises whenever that set changes

	prefetched prefetch.Sink
}

// start follows the making of the nodes, none of which is up yet.
func (m *freeRoom) start() {
	nodes := len(m.engine.fleet.nodes)
	m.index.init(nodes, len(m.engine.types))
	m.byLabel, m.unheld = map[string]*nodeSet{}, newNodeSet(nodes, func(int) bool { return true })
}

// occupy takes the room of count containers from a node, and returns the device that holds a share of one.
// Shares are taken one at a time, from the chosen device or from anyDevice.
func (m *freeRoom) occupy(n *Node, need *cluster.Resources, count, chosen int) (device int) {
	m.add(n, need, -count)
	if t := m.engine.fleet.deviceType; t >= 0 && need[t] > 0 {
		device = n.devices.take(need[t]*int64(count), chosen)
		n.free[t] = n.devices.largest()
	}
	return device
}

// vacate undoes occupy.
func (m *freeRoom) vacate(n *Node, need *cluster.Resources, count, device int) {
	m.add(n, need, count)
	if t := m.engine.fleet.deviceType; t >= 0 && need[t] > 0 {
		n.devices.give(need[t]*int64(count), device)
		n.free[t] = n.devices.largest()
	}
}

func (m *freeRoom) add(n *Node, need *cluster.Resources, count int) {
	inPartition := int64(0)
	if n.open {
		inPartition = int64(count)
	}
	for t, amount := range need[:len(m.engine.types)] {
		n.free[t] += amount * int64(count)
		n.partition.free[t] += amount * inPartition
	}
	m.touch(n)
}

func (m *freeRoom) touch(n *Node) {
	m.version++
	if !n.dirty {
		n.dirty = true
		m.dirty = append(m.dirty, n)
	}
}

// refresh shows the index and the placer the nodes that changed. Doing so only before a search costs one update
// for a node that changed many times.
func (m *freeRoom) refresh() {
	e := m.engine
	for _, n := range m.dirty {
		m.prefetched.Take(m.index.freeOn(n.id)[0] + n.free[0] + int64(n.id))
	}
	for _, n := range m.dirty {
		n.dirty = false
		m.index.set(n)
		if e.cfg.Placer != nil {
			e.cfg.Placer.RoomChanged(n)
		}
	}
	m.dirty = m.dirty[:0]
}

// flipHeld follows a node's first hold, and the end of its last.
func (m *freeRoom) flipHeld(n *Node) {
	m.unheld.flip(n.id)
	m.holdChanges++
}
