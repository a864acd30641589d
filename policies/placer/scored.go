package placer

import (
	"math"
	"slices"

	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// scored asks for the score of every node with room, each time.
type scored struct {
	searcher
	scorer
}

// Scored returns the placer that puts each container on the node with room that scores highest, the first on a tie. It
// asks of every such node each time.
func Scored(score func(*sim.Request, *sim.Node) float64) sim.Placer {
	function := order.Func(func(n order.Node) float64 { return score(n.Request, n.Node) })
	built, _ := order.Nodes.Build(order.Of(function), "placer") // only text can be refused
	return &scored{scorer: scorer{order: built}}
}

// ForgetsJobs is false if the score is a function, which may keep jobs.
func (p *scored) ForgetsJobs() bool { return !p.order.MayKeepJobs() }

func (p *scored) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	first, several := p.firstWithRoom(r)
	if !several {
		return fill(r, first, wanted)
	}
	for n := first; n != nil; n = p.engine.NextNode(r, n) {
		p.addCandidates(r, n)
	}
	return p.best().Node, 1
}

// A scorer asks a user's order about nodes and their devices.
type scorer struct {
	order        *order.Order[order.Node]
	triesDevices bool // the score may depend on the device
	candidates   []order.Node
	devices      []sim.Device
}

// addCandidates lists a node, or each of its devices that a share could go on. Of those the fullest come first, and so
// win a tie.
func (s *scorer) addCandidates(r *sim.Request, n *sim.Node) {
	if !s.triesDevices || r.Share() == 0 {
		s.candidates = append(s.candidates, order.Node{Node: n, Request: r})
		return
	}
	s.devices = n.AppendDevicesFor(s.devices[:0], r)
	slices.SortStableFunc(s.devices, func(a, b sim.Device) int { return int(a.Free - b.Free) })
	for _, d := range s.devices {
		s.candidates = append(s.candidates, order.Node{Node: n, Request: r, Device: d})
	}
}

// best returns the first of the candidates with the highest score, and forgets them.
func (s *scorer) best() order.Node {
	best := s.candidates[0]
	if len(s.candidates) > 1 {
		scores := s.order.Keys(s.candidates)
		best = s.candidates[slices.Index(scores, slices.Max(scores))]
	}
	s.candidates = s.candidates[:0]
	return best
}

// try returns the score of a node, which is that of its best device; or NaN.
func (s *scorer) try(r *sim.Request, n *sim.Node) float64 {
	highest := math.Inf(-1)
	s.addCandidates(r, n)
	for _, candidate := range s.candidates {
		highest = max(highest, s.order.Try(candidate))
	}
	s.candidates = s.candidates[:0]
	return highest
}

// ChooseDevice implements [sim.DeviceChooser].
func (s *scorer) ChooseDevice(r *sim.Request, n *sim.Node) (sim.Device, bool) {
	if !s.triesDevices {
		return sim.Device{}, false
	}
	s.addCandidates(r, n)
	return s.best().Device, true
}
