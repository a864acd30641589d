package reservation

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// Start gives each reservable queue its plan and its default leaf, and checks the reservations that stand alone.
func (s *System) Start(e *sim.Engine) error {
	s.engine, s.cfg.Step = builtin.Of(e), cmp.Or(s.cfg.Step, e.Step())
	s.admission = admission{engine: e, planner: s.cfg.Planner, name: s.cfg.PlannerName, step: s.cfg.Step, warn: e.Warn}
	s.recorder, _ = s.engine.Recorder().(Recorder)
	if s.recorder == nil {
		s.recorder = unrecorded{}
	}
	s.scheduler, _ = sim.As[PlanFollower](s.engine.Scheduler())
	switch {
	case s.scheduler == nil && len(s.cfg.Reservations) > 0:
		return fault.Key("workload.reservations", "the scheduler follows no plan, so nothing can be reserved; "+
			"use capacity or fair, or remove the reservations")
	case s.scheduler == nil:
		if s.cfg.JobsReserve {
			e.Warn("the jobs' reservations are ignored, as the scheduler follows no plan; " +
				"their deadlines still count. Use capacity or fair to honour them")
		}
		return nil
	case s.cfg.Step%e.Step() != 0:
		return fault.Key("planner.step", "%v is no multiple of the scenario's step of %v; make it one", s.cfg.Step,
			e.Step())
	}
	if err := s.openPlans(e.Root()); err != nil {
		return err
	}
	for i := range s.cfg.Reservations {
		if err := s.addAlone(&s.cfg.Reservations[i]); err != nil {
			return fault.Under(err, "workload.reservations", i)
		}
	}
	for i := range s.cfg.Jobs {
		if err := s.checkOfJob(s.cfg.Jobs[i].Reservation); err != nil {
			return fault.Under(err, "workload.jobs", i, "reservation")
		}
	}
	slices.SortStableFunc(s.alone, func(a, b *booking) int { return cmp.Compare(a.Submit, b.Submit) })
	s.findKeeper()
	s.setMargin()
	return nil
}

// findKeeper has promises kept and requests packed, if the run's preemption policy allows. Where no job has or uses a
// reservation, no booked container will ever need a node, and plans go by totals as Hadoop's do.
func (s *System) findKeeper() {
	for _, p := range s.engine.Preemptions() {
		keeper, ok := sim.As[Keeper](p)
		if !ok || len(s.queues) == 0 {
			continue
		}
		if terms, keeps := keeper.Terms(); keeps && s.cfg.JobsReserve {
			s.promises = newPromises(s.engine, terms, s.leaves)
			s.admission.draft.packing = newPacking(s.engine, terms.Maximum)
		}
	}
}

// openPlans gives each reservable queue below a queue its plan (Hadoop: AbstractReservationSystem.initializePlan).
func (s *System) openPlans(queue *sim.Queue) error {
	spec := queue.Spec()
	if err := checkSettings(queue); err != nil {
		return err
	}
	if spec.Reservable {
		q := newPlanQueue(queue, newPlan(s.engine.Cluster().Types, s.scheduler.Dominant(), &spec.PlanSettings))
		q.bestEffort = s.addLeaf(q, queue.Name()+"-default")
		s.queues = append(s.queues, q)
		s.byQueue[queue] = q
		return nil
	}
	for _, child := range queue.Children() {
		if err := s.openPlans(child); err != nil {
			return err
		}
	}
	return nil
}

func checkSettings(queue *sim.Queue) error {
	switch settings := queue.Spec().PlanSettings; {
	case !settings.Reservable && settings != cluster.PlanSettings{}:
		return fault.Key(queue.Setting("reservable"), "queue %q has settings for a plan but is not reservable; "+
			"add reservable: true, or remove them", queue.Path())
	case !settings.Reservable:
	case queue.Parent() == nil || len(queue.Children()) > 0:
		return fault.Key(queue.Setting("reservable"),
			"queue %q is no leaf, so it cannot be reservable; make one of its leaves reservable instead", queue.Path())
	case settings.Sharing != nil && settings.Sharing.Window <= 0:
		return fault.Key(queue.Setting("sharing.window"), "no average can be taken over %v; give a time above 0",
			settings.Sharing.Window)
	case conf.ValueOr(settings.MaxPeriod, cluster.Day) <= 0:
		return fault.Key(queue.Setting("max_period"), "no period fits in %v; give a time above 0", *settings.MaxPeriod)
	}
	return nil
}
