package external

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// apply carries out an answer of the program.
func (s *scheduler) apply(reply *decisions) {
	if reply.Wake != nil {
		s.wake = min(s.wake, max(cluster.Time(*reply.Wake), s.engine.Now()+1))
	}
	s.reject(reply.Reject)
	s.preempt(reply.Preempt)
	for _, g := range reply.Grant {
		s.grant(g)
	}
}

func (s *scheduler) reject(rejections []rejection) {
	for _, r := range rejections {
		if r.Job == nil || s.jobs[*r.Job] == nil {
			s.fail(nil, "rejects a job that is not live; give the number of one in the field job")
		}
		s.engine.Reject(s.jobs[*r.Job], "by the external scheduler: "+r.Reason)
	}
}

func (s *scheduler) preempt(ids []int) {
	var victims []sim.Victim
	for _, id := range ids {
		if s.containers[id] == nil {
			s.fail(nil, "preempts container %d, which does not run", id)
		}
		victims = append(victims, sim.Victim{Container: s.containers[id]})
	}
	s.engine.Preempt(victims)
}

func (s *scheduler) grant(g grant) {
	if g.Request == nil {
		s.fail(nil, "a grant lacks the field request")
	}
	r := s.requests[*g.Request]
	if r == nil {
		s.fail(nil, "grants to request %d, which is unknown or whose job has left", *g.Request)
	}
	var spots []sim.Spot
	count := r.Waiting()
	if g.Count != nil {
		count = *g.Count
	}
	switch {
	case g.Count != nil && g.Nodes != nil:
		s.fail(r.Job(), "a grant has both count and nodes; give one")
	case len(g.Nodes) > 0:
		for _, spot := range g.Nodes {
			if spot[0] < 0 || spot[0] >= len(s.engine.Nodes()) {
				s.fail(r.Job(), "grants containers on node %d, but nodes are numbered from 0 to %d", spot[0],
					len(s.engine.Nodes())-1)
			}
			spots = append(spots, sim.Spot{Node: s.engine.Nodes()[spot[0]], Count: spot[1]})
		}
	case count < 1 || count > r.Waiting():
		s.fail(r.Job(), "grants %d containers to request %d, which has %d waiting", count, *g.Request, r.Waiting())
	default:
		spots = s.engine.Place(r, count)
		if spots == nil {
			s.fail(r.Job(), "grants %d x (%s) to request %d, but the free room holds only %d", count,
				s.engine.Cluster().Types.Format(r.Size()), *g.Request, s.engine.CountFitting(r, count))
		}
	}
	s.engine.Grant(r, spots...)
	if r.Waiting() > 0 && r.Gang() != r.Tag.(*requestTag).gang {
		s.Asked(r, 0) // its next gang has another size
	}
}

// answer replies to the question that came with some decisions.
func (s *scheduler) answer(reply *decisions) any {
	if reply.Room == nil {
		return s.place(*reply.Place)
	}
	if reply.Place != nil {
		s.fail(nil, "an answer has both place and room; ask one at a time")
	}
	r := s.requests[*reply.Room]
	if r == nil {
		s.fail(nil, "asks for the room of request %d, which is unknown or whose job has left", *reply.Room)
	}
	return room{min(s.engine.CountFitting(r, r.Waiting()), r.Waiting())}
}

// place returns no nodes unless all the containers fit.
func (s *scheduler) place(question placeQuestion) (answer placed) {
	r := s.requests[question.Request]
	if r == nil || question.Count < 1 || question.Count > r.Waiting() {
		s.fail(nil, "asks where to place %d containers of request %d, which has not so many waiting",
			question.Count, question.Request)
	}
	for _, spot := range s.engine.Place(r, question.Count) {
		answer.Nodes = append(answer.Nodes, [2]int{spot.Node.ID(), spot.Count})
	}
	return answer
}
