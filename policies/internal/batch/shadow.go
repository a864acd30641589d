package batch

import (
	"math"
	"sort"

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
	s.head, s.known, s.alike = head, false, !s.mixed
	s.countFree()
}

func (s *shadow) countFree() {
	if s.alike {
		s.freeNow = min(s.engine.Room(s.head, s.head.Gang()), s.most(s.head))
	}
}

// widest returns a gang above which none fits now.
func (s *shadow) widest() int {
	if s.alike {
		return s.freeNow
	}
	return math.MaxInt
}

func (s *shadow) fitsNow(l *lane) bool {
	if s.alike {
		return l.gang <= s.freeNow
	}
	return s.fits(l.request())
}

// window returns the time from now to the shadow time.
func (s *shadow) window() cluster.Time {
	if !s.known {
		s.find()
	}
	return s.time - s.engine.Now()
}

func (s *shadow) find() {
	if s.known = true; !s.alike {
		s.followNodes()
		return
	}
	lacking := s.head.Gang() - s.freeNow
	s.time, s.extra = s.running.whenEnded(lacking, s.engine.Now())
	s.extra -= lacking
}

// followNodes releases the running containers in order of expected end until the head fits.
func (s *shadow) followNodes() {
	if s.gained == nil {
		s.gained = map[*sim.Node]cluster.Resources{}
	}
	clear(s.gained)
	s.time, s.extra = s.engine.Now(), s.engine.Room(s.head, s.head.Gang())-s.head.Gang()
	for r := range s.running.all {
		if s.extra >= 0 && r.end > s.time {
			return
		}
		s.time = max(s.time, r.end)
		for c := range r.request.Containers() {
			if c.Tag == r {
				room := c.Held().Times(c.Count())
				s.extra += s.effect(c.Node(), room)
				s.gained[c.Node()] = s.gained[c.Node()].Plus(room)
			}
		}
	}
}

// effect returns how many more of the head's containers a node would hold at the shadow time with some more room.
func (s *shadow) effect(n *sim.Node, room cluster.Resources) int {
	if !n.Open() || !s.head.MayUse(n) {
		return 0
	}
	then := n.Free().Plus(s.gained[n])
	return s.head.CountIn(then.Plus(room)) - s.head.CountIn(then)
}

// place returns where a request's next gang could run past the shadow time, and how many of the head's containers would lose
// their room to it; or nil if that is more than the extra ones.
func (s *shadow) place(r *sim.Request) (spots []sim.Spot, cost int) {
	spots = s.engine.Place(r, r.Gang())
	for _, spot := range spots {
		if s.alike {
			cost += spot.Count
		} else {
			cost -= s.effect(spot.Node, r.Size().Times(-spot.Count))
		}
	}
	if cost > s.extra {
		return s.placeAside(r), 0
	}
	return spots, cost
}

// placeAside overrules the placer: it returns room for a request's next gang that costs the head nothing, or nil.
func (s *shadow) placeAside(r *sim.Request) (spots []sim.Spot) {
	left := r.Gang()
	for n := s.engine.NextNode(r, nil); n != nil && !s.alike; n = s.engine.NextNode(r, n) {
		count := sort.Search(min(left, r.RoomOn(n)), func(i int) bool { return s.effect(n, r.Size().Times(-i-1)) < 0 })
		if count > 0 {
			spots, left = append(spots, sim.Spot{Node: n, Count: count}), left-count
		}
		if left == 0 {
			return spots
		}
	}
	return nil
}

// spares reports whether a gang of the lane could run past the shadow time without delaying the head.
func (s *shadow) spares(l *lane) bool {
	if s.alike {
		return l.gang <= s.extra
	}
	spots, _ := s.place(l.request())
	return spots != nil
}

// start backfills an entry that fits now, and reports whether it got anything.
func (s *shadow) start(e *entry) (granted bool) {
	r := e.request
	if e.estimate <= s.window() {
		s.known = s.alike // the nodes' room is followed afresh, with the new containers among those that end in time
		granted = s.fill(r)
	} else if spots, cost := s.place(r); spots != nil {
		s.extra, granted = s.extra-cost, true
		s.engine.Grant(r, spots...)
	}
	s.countFree()
	return granted
}
