package reservation

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// addAlone takes a reservation that belongs to no job.
func (s *System) addAlone(r *workload.Reservation) error {
	if err := r.Check(); err != nil {
		return err
	}
	if s.byID[r.ID] != nil {
		return fault.Key("id", "two reservations are named %s; rename one", fault.Quote(r.ID))
	}
	if r.Period%s.cfg.Step != 0 {
		return fault.Key("period", "%v is no multiple of the plan step of %v; make it one", r.Period, s.cfg.Step)
	}
	queue, err := s.queueOf(r)
	if err != nil {
		return err
	}
	stages, err := s.statedStages(r)
	if err != nil {
		return err
	}
	b := s.newBooking(r, queue, r.Submit, r.Deadline)
	b.setStages(r.Mode, stages)
	b.flaw = s.admission.flaw(b)
	s.alone = append(s.alone, b)
	s.byID[b.ID] = b
	s.horizon = max(s.horizon, b.Submit.Up(s.cfg.Step))
	return nil
}

// queueOf returns the queue that a reservation names, or else the only reservable one.
func (s *System) queueOf(r *workload.Reservation) (*sim.Queue, error) {
	if queue := s.engine.FindQueue(r.Queue); queue != nil {
		return queue, nil
	}
	var names []string
	for _, q := range s.queues {
		names = append(names, q.queue.Path())
	}
	switch {
	case r.Queue != "":
		return nil, fault.Key("queue", "%s", fault.Unknown("reservable queue", r.Queue, names))
	case len(names) == 0:
		return nil, fault.New("no queue is reservable; add one to queues, as in {name: plan, reservable: true}")
	case len(names) > 1:
		return nil, fault.New("the reservation names no queue, and several are reservable; give queue, one of: %s",
			strings.Join(names, ", "))
	}
	return s.queues[0].queue, nil
}

func (s *System) newBooking(r *workload.Reservation, queue *sim.Queue, submit, deadline cluster.Time) *booking {
	b := &booking{queue: s.byQueue[queue], Record: Record{
		ID: r.ID, Queue: queue.Path(), User: cmp.Or(r.User, "default"), Job: -1,
		State: Undecided, Submit: submit, Period: r.Period, Dropped: cluster.Never,
	}}
	b.setWindow(r.Arrival, deadline, s.cfg.Step)
	return b
}

func (s *System) statedStages(r *workload.Reservation) ([]stage, error) {
	stages := make([]stage, len(r.Stages))
	for i, stated := range r.Stages {
		size, err := s.engine.Cluster().Asked(stated.Profile, stated.Size, s.engine.MaxAllocation())
		if err == nil && (size.IsZero() || size[cluster.Memory] == 0 && s.engine.MaxAllocation()[cluster.Memory] > 0) {
			err = fault.New("the stage books no memory; give memory, or a profile that has some")
		}
		if err != nil {
			return nil, fault.Under(err, "stages", i)
		}
		stages[i] = stage{count: stated.Count, gang: stated.GangSize(), size: size, duration: stated.Duration}
	}
	return stages, nil
}

// checkOfJob finds early, and so with its line, what would end the run when a job arrives.
func (s *System) checkOfJob(r *workload.Reservation) (err error) {
	if r != nil && r.Queue != "" {
		_, err = s.queueOf(r)
	}
	if r != nil && err == nil {
		_, err = s.statedStages(r)
	}
	return err
}

// bookingOf returns the request of a job that has just arrived.
func (s *System) bookingOf(j *sim.Job) *booking {
	r, queue := j.Reservation(), j.Queue()
	if r.Queue != "" || s.byQueue[queue] == nil {
		named, err := s.queueOf(r)
		if err == nil {
			queue = named
		} else if r.Queue != "" {
			s.abortOn(j, err)
		}
	}
	b := s.newBooking(r, queue, j.Submit(), cmp.Or(r.Deadline, j.Deadline()))
	b.ID, b.User, b.Job, b.waiting = cmp.Or(r.ID, j.ID()), cmp.Or(r.User, j.User()), j.Number(), []*sim.Job{j}
	if len(r.Stages) == 0 {
		s.derive(b, j)
	} else if stages, err := s.statedStages(r); err != nil {
		s.abortOn(j, err)
	} else {
		b.setStages(r.Mode, stages)
	}
	b.flaw = s.admission.flaw(b)
	return b
}

func (s *System) abortOn(j *sim.Job, err error) {
	s.engine.Abort(fault.New("job %q: %v", j.ID(), fault.Under(err, "reservation")))
}
