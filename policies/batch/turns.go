package batch

import (
	"slices"

	"github.com/planstep/planstep/sim"
)

// A turn is that of a request's waiting tasks, or of some of its containers that stay or go together. A job's
// containers come before what it waits for. A stage that idles until others have ended must not keep them, or anybody,
// from their room, so it comes after all that does not.
type turn struct {
	standing   *standing
	request    *sim.Request
	containers int
	idle       bool
}

// after reports whether a turn belongs to a later job than another, or is idle while the other is not.
func (t *turn) after(other *turn) bool {
	if t.idle != other.idle {
		return t.idle
	}
	return other.standing == nil || byStanding(t.standing, other.standing) > 0
}

func (s *selection) listAsks(jobs []*standing, idle bool) {
	for _, each := range jobs {
		if each.job.FirstWaiting() == nil || !runnable(each.job) {
			continue
		}
		for _, r := range each.job.Requests() {
			if r.Waiting() > 0 && r.Blocked() == idle && !unadmitted(r) {
				s.asks = append(s.asks, turn{standing: each, request: r, idle: idle})
			}
		}
	}
}

// nextToList returns the last job whose containers are not listed, if their turn is still to come; or else nil.
func (s *selection) nextToList() *standing {
	active := s.standings.active
	if s.listedJobs == len(active) {
		return nil
	}
	if next := (turn{standing: active[len(active)-1-s.listedJobs]}); next.after(&s.latest) {
		return next.standing
	}
	return nil
}

// listMore lists jobs until that has added more than so many containers.
func (s *selection) listMore(containers int) {
	before := len(s.containers)
	for next := s.nextToList(); next != nil && len(s.containers)-before <= containers; next = s.nextToList() {
		s.listContainers(next, false)
		s.listedJobs++
	}
}

func (s *selection) listContainers(job *standing, idle bool) {
	for _, r := range slices.Backward(job.job.Requests()) {
		if r.Running() == 0 || r.Blocked() != idle || r.IsMaster() {
			continue
		}
		var previous sim.Gang
		for c := range r.ContainersBackward() {
			if !c.Running() {
				continue
			}
			gang := c.Gang()
			if gang != previous || gang == (sim.Gang{}) {
				s.undecided = append(s.undecided, turn{standing: job, request: r, idle: idle})
			}
			previous = gang
			s.undecided[len(s.undecided)-1].containers++
			s.containers = append(s.containers, c)
			s.roomOf(c.Node()).undecided.Add(new(c.Allocation()), c.Count())
		}
	}
}
