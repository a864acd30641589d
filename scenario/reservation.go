package scenario

import (
	"context"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/scenario/hadoop"
	"github.com/planstep/planstep/sim"
)

// resolveReservations chooses the planner, and reads the files of reservations. The run's start checks them.
func (s *Scenario) resolveReservations(ctx context.Context) error {
	keys := &s.Doc.Workload
	if err := s.choose(registry.Planner, &s.Doc.Planner, "aligned", &s.planning); err != nil {
		return err
	}
	if len(keys.ReservationFiles) == 0 {
		return nil
	}
	paths := make([]string, len(keys.ReservationFiles))
	for i := range paths {
		paths[i] = s.path("workload.reservation_files." + strconv.Itoa(i))
	}
	read, warnings, err := hadoop.ReadReservations(ctx, paths, keys.ReservationOrigin)
	if err != nil {
		return err
	}
	s.sources = append(s.sources, paths...)
	// They join the tree as if the scenario had listed them, so that errors find their lines and the resolved scenario
	// reruns alone.
	if listed := s.Tree.Find("workload.reservations"); listed != nil && listed.Kind == conf.List {
		read = slices.Concat(listed.Items, read)
	} else if listed != nil {
		read = slices.Insert(read, 0, listed)
	}
	all := &conf.Node{Kind: conf.List, Items: read, At: s.Tree.Find("workload.reservation_files").At}
	s.Tree.Get("workload").Put("reservations", all)
	keys.ReservationFiles, keys.ReservationOrigin, s.Warnings = nil, nil, append(s.Warnings, warnings...)
	return fault.Under(s.decoder.Decode(all, &keys.Reservations), "workload", "reservations")
}

// defaultPreemption returns the policy of a scenario that names none. A reservable queue needs its scheduler's own.
func (s *Scenario) defaultPreemption() string {
	own := map[string]string{"capacity": "fixpoint", "fair": "fair-timeout"}[s.Doc.Scheduler.Name()]
	if own != "" && slices.ContainsFunc(s.Doc.Queues, hasReservable) {
		return own
	}
	return "none"
}

func hasReservable(queue cluster.Queue) bool {
	return queue.Reservable || slices.ContainsFunc(queue.Queues, hasReservable)
}

// newGate returns a fresh reservation system for one run, or nil if the scenario needs none.
func (s *Scenario) newGate() (sim.Gate, error) {
	chosen, keys := s.choices[registry.Planner], &s.Doc.Workload
	jobsReserve := s.workload.survey.Reservations > 0 || keys.Deadlines != nil && keys.Deadlines.Reserve
	if !jobsReserve && len(keys.Reservations) == 0 && !hasPlanSettings(s.Queues) {
		return nil, nil
	}
	planner, err := build[sim.Planner](chosen)
	if err != nil {
		return nil, err
	}
	gate := reservation.New(reservation.Config{
		Options: s.planning, Planner: planner, PlannerName: chosen.entry.Name,
		Reservations: keys.Reservations, Jobs: keys.Jobs, JobsReserve: jobsReserve,
	})
	sim.SetName(gate, "the reservation system")
	return gate, nil
}

func hasPlanSettings(queue cluster.Queue) bool {
	return queue.PlanSettings != cluster.PlanSettings{} || slices.ContainsFunc(queue.Queues, hasPlanSettings)
}
