package reservation

import (
	"slices"

	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// derive books what a job needs to end in time even if it gets nothing else: its containers as the scheduler has
// rounded them, each for its prediction and the time to win the room back, and its master throughout. Hadoop leaves all
// that to the client.
//
// The stages are booked in order of their depth in the job's graph. Those of one depth and size become one, since each
// of their tasks fits the place of any other.
func (s *System) derive(b *booking, j *sim.Job) {
	depths := map[*sim.Request]int{}
	b.derived = true
	requests := slices.DeleteFunc(slices.Clone(j.Requests()), (*sim.Request).IsMaster)
	slices.SortStableFunc(requests, func(a, b *sim.Request) int { return depthOf(a, depths) - depthOf(b, depths) })
	var stages []stage
	for i, r := range requests {
		next := stage{count: r.Count(), gang: r.Gang(), size: r.Size(), requests: []*sim.Request{r},
			duration: r.Delay() + r.Prediction() + s.marginOf(r.Size())}
		last, sameDepth := len(stages)-1, i > 0 && depths[r] == depths[requests[i-1]]
		if sameDepth && next.gang == stages[last].gang && areAlike(r, requests[i-1]) {
			stages[last].requests = append(stages[last].requests, r)
			stages[last].count += next.count
			stages[last].duration = max(stages[last].duration, next.duration)
		} else {
			stages = append(stages, next)
		}
	}
	b.setStages(workload.Ordered, stages)
	if master := j.Master(); master != nil {
		lead := s.marginOf(nothing) + s.engine.Execution().LaunchDelay + s.engine.Step() // its tasks start a step later
		b.master = masterRoom{master, master.Size(), lead.Up(s.cfg.Step), j.Linger().Up(s.cfg.Step)}
	}
}

// areAlike reports whether a container of one request fits the place of any of another.
func areAlike(a, b *sim.Request) bool { return a.Shape() == b.Shape() && !a.Strict() && !b.Strict() }

// depthOf returns the length of the longest chain of stages before r.
func depthOf(r *sim.Request, known map[*sim.Request]int) int {
	depth, found := known[r]
	if !found {
		for _, parent := range r.Parents() {
			depth = max(depth, depthOf(parent, known)+1)
		}
		known[r] = depth
	}
	return depth
}
