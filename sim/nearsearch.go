package sim

// A nearSearch is how far one [Engine.Fill] or [Engine.Place] has looked for nodes near the places of a request's
// tasks. Both the room and the tasks only dwindle meanwhile, so it never goes back.
type nearSearch struct {
	locality Locality
	from     int // a node's id
}

// next returns the first node with room that a waiting task prefers, else the first in a preferred rack, else none. The
// spot has no more containers than are that near.
func (s *nearSearch) next(r *Request, wanted int) Spot {
	e, t := r.engine, r.byTask()
	x := t.indexed()
	for wasFull := false; s.locality < Anywhere; {
		if s.locality == NodeLocal {
			s.from = x.nextWanted(s.from)
		}
		if s.from >= len(e.fleet.nodes) {
			*s = nearSearch{locality: s.locality + 1}
			continue
		}
		n := e.fleet.nodes[s.from]
		s.from++
		room := r.RoomOn(n)
		if room == 0 && wasFull { // the room index pays for itself only on a run of full nodes
			s.from = len(e.fleet.nodes)
			if next := e.NextNode(r, n); next != nil {
				s.from = next.id
			}
		}
		wasFull = room == 0
		if wasFull {
			continue
		}
		if count := x.countAt(placeOf(n, s.locality), min(room, wanted), t.endOfChoice()); count > 0 {
			if r.shape.share > 0 { // Place takes one at a time
				s.from--
			}
			return Spot{n, count}
		}
	}
	return Spot{}
}
