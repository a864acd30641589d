package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A shadow is EASY's reservation for a blocked request: the first expected end at which its next gang would fit, and how many
// more of its containers would fit then. It is worked out only if some later request could start.
//
// While all containers have one shape, counting them is enough. Otherwise the shadow follows the room of each node.
type shadow struct {
	*scheduler
	head    *sim.Request
	alike   bool
	freeNow int // containers like the head's, if all are alike
	known   bool
	time    cluster.Time
	extra   int
	gained  map[*sim.Node]cluster.Resources // by the shadow time, beyond what is free now
}

func (s *shadow) begin(head *sim.Request) {
	s.head, s.known = head, false
	s.alike = !s.running.mixed && s.running.shape == head.Shape() && !head.Strict()
	s.countFree()
}

func (s *shadow) countFree() {
	if s.alike {
		s.freeNow = min(s.engine.Room(s.head, s.head.Gang()), s.most(s.head))
	}
}

func (s *shadow) isLikeHead(r *sim.Request) bool {
	return s.alike && r.Shape() == s.head.Shape() && !r.Strict()
}

func (s *shadow) fitsNow(l *lane) bool {
	if s.alike && l.shape == s.running.shape && l.strict == nil {
		return l.gang <= s.freeNow
	}
	return s.fits(l.request())
}

// window returns the time from now to the shadow time.
func (s *shadow) window() cluster.Time {
	if !s.known {
		s.known = true
		if gang := s.head.Gang(); s.alike {
			s.time = max(s.running.whenEnded(gang-s.freeNow), s.engine.Now())
			s.extra = s.freeNow + s.running.endedBy(s.time) - gang
		} else {
			s.followNodes()
		}
	}
	return s.time - s.engine.Now()
}

// followNodes releases the running containers in order of expected end until the head fits.
func (s *shadow) followNodes() {
	if s.gained == nil {
		s.gained = map[*sim.Node]cluster.Resources{}
	}
	clear(s.gained)
	s.time, s.extra = s.engine.Now(), s.engine.Room(s.head, s.head.Gang())-s.head.Gang()
	s.running.each(func(r *run) bool {
		if s.extra >= 0 && r.end() > s.time {
			return false
		}
		s.time = max(s.time, r.end())
		for c := range r.request.Containers() {
			if c.Tag == r {
				room := c.Held().Times(c.Count())
				s.extra += s.effect(c.Node(), room)
				s.gained[c.Node()] = s.gained[c.Node()].Plus(room)
			}
		}
		return true
	})
}

// effect returns how many more of the head's containers a node would hold at the shadow time with some more room.
func (s *shadow) effect(n *sim.Node, room cluster.Resources) int {
	if !n.Open() || !s.head.MayUse(n) {
		return 0
	}
	then := n.Free().Plus(s.gained[n])
	return s.head.CountIn(then.Plus(room)) - s.head.CountIn(then)
}

// cost returns how many of the head's containers would lose their room to a grant that outlasts the shadow time.
func (s *shadow) cost(r *sim.Request, spots []sim.Spot) (cost int) {
	for _, spot := range spots {
		if s.alike {
			cost += spot.Count
		} else {
			cost -= s.effect(spot.Node, r.Size().Times(-spot.Count))
		}
	}
	return cost
}

// admit readies the shadow for a request of another shape.
func (s *shadow) admit(r *sim.Request) {
	if s.alike && !s.isLikeHead(r) {
		s.alike, s.known = false, false
	}
	s.window()
}

// spares returns where a request's next gang could run past the shadow time without delaying the head, or nil.
func (s *shadow) spares(r *sim.Request) []sim.Spot {
	if s.admit(r); s.alike && r.Gang() > s.extra {
		return nil
	}
	if spots := s.engine.Place(r, r.Gang()); s.cost(r, spots) <= s.extra {
		return spots
	}
	return nil
}

// start backfills an entry that fits now, and reports whether it got anything.
func (s *shadow) start(e *entry) bool {
	r := e.request
	defer s.countFree()
	if s.admit(r); e.estimate <= s.window() {
		s.known = s.alike // the nodes' room is followed afresh, with the new containers among those that end in time
		return s.engine.Fill(r, s.most(r)) > 0
	}
	spots := s.spares(r)
	if spots != nil {
		s.extra -= s.cost(r, spots)
		s.engine.Grant(r, spots...)
	}
	return spots != nil
}
