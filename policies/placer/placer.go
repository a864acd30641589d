// Package placer holds the built-in ways to choose a node for a request.
package placer

import "github.com/planstep/planstep/sim"

// searcher is a placer that needs no index but the engine's.
type searcher struct {
	sim.Base
	engine *sim.Engine
}

var _ sim.JobForgetter = (*searcher)(nil)

// ForgetsJobs lets the engine reuse the memory of jobs.
func (*searcher) ForgetsJobs() bool { return true }

func (s *searcher) Start(e *sim.Engine) error {
	s.engine = e
	return nil
}

func (*searcher) RoomChanged(*sim.Node) {}

// firstWithRoom returns the first node with room for a request, or nil, and whether there are others.
func (s *searcher) firstWithRoom(r *sim.Request) (first *sim.Node, several bool) {
	first = s.engine.NextNode(r, nil)
	return first, first != nil && s.engine.NextNode(r, first) != nil
}

// fill puts as many containers as fit on a node, which may be nil.
func fill(r *sim.Request, n *sim.Node, wanted int) (*sim.Node, int) {
	if n == nil {
		return nil, 0
	}
	return n, min(wanted, r.RoomOn(n))
}
