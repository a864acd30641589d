package reservation

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// JobEntered keeps count of the jobs below each reservable queue.
func (s *System) JobEntered(j *sim.Job) { s.count(j, j.Queue(), 1) }

// JobLeft does the same.
func (s *System) JobLeft(j *sim.Job) { s.count(j, j.Queue(), -1) }

// JobMoved does the same.
func (s *System) JobMoved(j *sim.Job, from *sim.Queue) {
	s.count(j, from, -1)
	s.count(j, j.Queue(), 1)
}

func (s *System) count(j *sim.Job, queue *sim.Queue, sign int) {
	s.lastActivity = s.engine.Now()
	l := s.leaves[queue]
	s.promises.noteChange(l)
	q := s.byQueue[queue.Parent()]
	if q == nil {
		return
	}
	q.jobs += sign
	if l != nil {
		q.inLeaves += sign
		l.cover.counts = nil
		l.jobs = slices.DeleteFunc(l.jobs, func(other *sim.Job) bool { return other == j })
		if sign > 0 {
			l.jobs = append(l.jobs, j)
		}
		l.bookUse(s.engine.Now())
		l.used.Add(new(j.Used()), sign)
	}
}

// Asked has the promises looked at again.
func (s *System) Asked(r *sim.Request, _ int) { s.promises.noteChange(s.leaves[r.Job().Queue()]) }

// Started books what the jobs of reservations use.
func (s *System) Started(c *sim.Container) { s.addUse(c, nil, 1) }

// Ended does the same.
func (s *System) Ended(c *sim.Container, _ sim.Outcome) { s.addUse(c, nil, -1) }

// Resized does the same.
func (s *System) Resized(c *sim.Container, change cluster.Resources) { s.addUse(c, &change, 1) }

// addUse adds or, with sign -1, takes away an amount for each of c's containers; nil stands for the allocation of each.
func (s *System) addUse(c *sim.Container, each *cluster.Resources, sign int) {
	if len(s.queues) == 0 {
		return
	}
	s.lastActivity = s.engine.Now()
	l := s.leaves[c.Job().Queue()]
	s.promises.noteChange(l)
	if l != nil {
		l.cover.counts = nil
		if each == nil {
			each = new(c.Allocation())
		}
		l.bookUse(s.engine.Now())
		l.used.Add(each, sign*c.Count())
	}
}

// bookUse adds up the room that was both booked and used until now.
func (l *leaf) bookUse(now cluster.Time) {
	if now > l.since {
		for t, amount := range l.used.Min(l.entitled) {
			l.booking.UsedMS[t] += float64(float64(amount) * float64(now-l.since))
		}
		l.since = now
	}
}
