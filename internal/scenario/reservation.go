package scenario

import "github.com/planstep/planstep/sim"

// ReservationKeys are the keys of the `workload` section that book room without a job.
type ReservationKeys struct{}

// resolveReservations chooses the planner, and checks what the scenario says of reservations.
func (s *Scenario) resolveReservations() error { return nil }

// newGate returns a fresh reservation system for one run, or nil if the scenario needs none.
func (s *Scenario) newGate() (sim.Gate, error) { return nil, nil }
