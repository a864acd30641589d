package placer

import (
	"math"
	"slices"

	"github.com/planstep/planstep/sim"
)

// A scoreCache finds the node with the highest score, the first on a tie, where a score depends only on the request's
// kind and on the node as it stands. For each kind it holds the score of every node. A change of a node invalidates
// that node's, which is worked out again when the kind is next placed.
type scoreCache struct {
	searcher
	score func(*sim.Request, *sim.Node) float64 // NaN where it fails
	// jobFacts, if set, returns all that the score reads of a request's job.
	jobFacts func(*sim.Request) string

	byKind map[requestKind]*kindScores

	changes []int32 // the nodes, in order of change; only the latest entry of each counts
	latest  []int   // by node, one more than its place there
}

type requestKind struct {
	shape    int
	jobFacts string
}

// kindScores are a tournament among the nodes: winners[i] is the better of winners[2i] and winners[2i+1], and the
// second half lists the nodes themselves.
type kindScores struct {
	scores  []float64 // by node
	winners []int32   // noNode where none has room
	seen    int       // of the changes
}

func (c *scoreCache) Start(e *sim.Engine) error {
	c.latest, c.byKind = make([]int, len(e.Nodes())), map[requestKind]*kindScores{}
	return c.searcher.Start(e)
}

func (c *scoreCache) RoomChanged(n *sim.Node) {
	if len(c.changes) > 16*len(c.latest)+1<<16 {
		c.compact()
	}
	c.changes = append(c.changes, int32(n.ID()))
	c.latest[n.ID()] = len(c.changes)
}

// compact drops the changes that do not count.
func (c *scoreCache) compact() {
	keptBefore, kept := make([]int, len(c.changes)+1), c.changes[:0]
	for i, id := range c.changes {
		if c.latest[id] == i+1 {
			kept = append(kept, id)
			c.latest[id] = len(kept)
		}
		keptBefore[i+1] = len(kept)
	}
	for _, s := range c.byKind {
		s.seen = keptBefore[s.seen]
	}
	c.changes = kept
}

// Place gives a node whose score fails the first place, so that the placer can tell why.
func (c *scoreCache) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	if only, several := c.firstWithRoom(r); !several {
		return fill(r, only, wanted)
	}
	nodes := c.engine.Nodes()
	best := c.scoresFor(r).bestBelow(1, func(id int32) bool { return r.RoomOn(nodes[id]) > 0 })
	return nodes[best], 1
}

// scoresFor returns the scores for a request's kind, up to date.
func (c *scoreCache) scoresFor(r *sim.Request) *kindScores {
	kind := requestKind{shape: r.Shape()}
	if c.jobFacts != nil {
		kind.jobFacts = c.jobFacts(r)
	}
	s := c.byKind[kind]
	if s == nil {
		s = c.newScores(r)
		c.byKind[kind] = s
	}
	for ; s.seen < len(c.changes); s.seen++ {
		if id := c.changes[s.seen]; c.latest[id] == s.seen+1 {
			c.rescore(s, r, id)
			s.replay(id)
		}
	}
	return s
}

func (c *scoreCache) newScores(r *sim.Request) *kindScores {
	const mostEntries = 1 << 23 // 128 MiB
	nodes := len(c.latest)
	if len(c.byKind)*max(nodes, 256) > mostEntries {
		clear(c.byKind)
	}
	s := &kindScores{scores: make([]float64, nodes), winners: make([]int32, 2*nodes), seen: len(c.changes)}
	for id := range int32(nodes) {
		c.rescore(s, r, id)
	}
	for i := nodes - 1; i > 0; i-- {
		s.winners[i] = s.better(s.winners[2*i], s.winners[2*i+1])
	}
	return s
}

// rescore leaves out what tells requests of one kind apart: holds, slots and strict places.
func (c *scoreCache) rescore(s *kindScores, r *sim.Request, id int32) {
	n, entry := c.engine.Nodes()[id], &s.winners[len(s.scores)+int(id)]
	*entry = noNode
	if !r.Fits(n) || !slices.Contains(r.Partitions(), n.Partition()) {
		return
	}
	*entry, s.scores[id] = id, min(c.score(r, n), math.MaxFloat64)
	if math.IsNaN(s.scores[id]) {
		s.scores[id] = math.Inf(1)
	}
}

// replay follows a node's new score up the tournament, as far as it makes a difference.
func (s *kindScores) replay(id int32) {
	for i := (len(s.scores) + int(id)) / 2; i > 0; i /= 2 {
		winner := s.better(s.winners[2*i], s.winners[2*i+1])
		if winner == s.winners[i] && winner != id {
			return
		}
		s.winners[i] = winner
	}
}

func (s *kindScores) better(a, b int32) int32 {
	if a == noNode || b != noNode && (s.scores[b] > s.scores[a] || s.scores[b] == s.scores[a] && b < a) {
		return b
	}
	return a
}

// bestBelow returns the best of the allowed nodes below an entry of the tournament, or noNode.
func (s *kindScores) bestBelow(i int, allowed func(int32) bool) int32 {
	switch winner := s.winners[i]; {
	case winner == noNode || allowed(winner):
		return winner
	case i >= len(s.scores):
		return noNode
	}
	return s.better(s.bestBelow(2*i, allowed), s.bestBelow(2*i+1, allowed))
}
