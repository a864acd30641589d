package placer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// RandomOptions are those of the random placer.
type RandomOptions struct {
	Device string `default:"fullest" oneof:"fullest,any" doc:"a share of a GPU goes on the fullest device with room, or on any, all equally likely"`
}

type random struct {
	searcher
	anyDevice bool
	rand      *rand.Rand
	free      []packedRoom // by node
}

// A packedRoom is enough of a node's room to rule out most nodes that have none, and small enough to stay in the cache.
type packedRoom struct {
	memory, vcores float32 // rounding keeps the order of amounts, but for ties
	slots          sim.Slots
}

func packRoom(room cluster.Resources, slots sim.Slots) packedRoom {
	return packedRoom{float32(room[cluster.Memory]), float32(room[cluster.Vcores]), slots}
}

// mayCover has one branch, which a processor can predict where one for each amount would be a toss-up.
func (g *packedRoom) mayCover(need *packedRoom) bool {
	signs := math.Float32bits(g.memory-need.memory) | math.Float32bits(g.vcores-need.vcores)
	return int32(signs)|(g.slots[0]-need.slots[0])|(g.slots[1]-need.slots[1]) >= 0
}

// Random returns the placer that draws each container's node from those with room, all equally likely.
func Random(o RandomOptions) (sim.Placer, error) { return &random{anyDevice: o.Device == "any"}, nil }

// ChooseDevice implements [sim.DeviceChooser].
func (p *random) ChooseDevice(r *sim.Request, n *sim.Node) (sim.Device, bool) {
	if !p.anyDevice {
		return sim.Device{}, false
	}
	devices := slices.DeleteFunc(n.AppendDevices(nil), func(d sim.Device) bool { return d.Free < r.Share() })
	return devices[p.rand.IntN(len(devices))], true
}

func (p *random) Start(e *sim.Engine) error {
	p.rand, p.free = e.Rand("placer"), make([]packedRoom, len(e.Nodes()))
	return p.searcher.Start(e)
}

func (p *random) RoomChanged(n *sim.Node) { p.free[n.ID()] = packRoom(n.Free(), n.FreeSlots()) }

// Place tries nodes blindly, which is quick while many have room, and else draws from the few that the index finds.
func (p *random) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	first, several := p.firstWithRoom(r)
	if !several {
		return fill(r, first, wanted)
	}
	nodes, free, need := p.engine.Nodes()[first.ID():], p.free[first.ID():], packRoom(r.Need(), r.Slots())
	for range 1 + int(math.Sqrt(float64(len(nodes)))) {
		if i := p.rand.IntN(len(nodes)); free[i].mayCover(&need) && r.RoomOn(nodes[i]) > 0 {
			return nodes[i], 1
		}
	}
	chosen := first
	for n, seen := first, 1; n != nil; n, seen = p.engine.NextNode(r, n), seen+1 {
		if p.rand.IntN(seen) == 0 {
			chosen = n
		}
	}
	return chosen, 1
}
