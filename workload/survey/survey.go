// Package survey notes what a workload holds and names, so that a run can be set up and checked before it starts.
package survey

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// A Survey is what is known of a workload once each job has been seen. The zero value is that of no jobs.
type Survey struct {
	Jobs         int
	Containers   int64        // tasks and masters, and not executors
	First, Last  cluster.Time // submit times
	Reservations int
	Programs     int
	Executors    bool        // some job has them
	Dependents   int         // jobs that come after others
	Overdue      int         // jobs whose deadline is not after their submit time
	FirstOverdue string      // the id of one
	Unsized      bool        // some container states no amount, and so takes a profile or the default size
	Drawn        bool        // some stage draws a duration for each task, during the run
	Divisible    bool        // some gang may be cut into smaller containers
	Subsecond    bool        // some job arrives, or some task may end, between two whole seconds
	Logged       int         // jobs whose log tells their start or their end
	LoggedStarts int         // of those, the ones whose log tells their start
	Attributes   []Attribute // in order of first use

	Queues     Uses // a job that names none uses default
	Profiles   Uses
	Labels     Uses
	Types      Uses // resource types of which some is asked for
	Fractional Uses // those of which a fraction is

	lastQueue string
	lastSize  cluster.Size
}

// Uses holds names, each with the place of its first use.
type Uses map[string]fault.Place

// Names returns the names in order.
func (u Uses) Names() []string { return slices.Sorted(maps.Keys(u)) }

// Has reports whether the name is used.
func (u Uses) Has(name string) bool {
	_, used := u[name]
	return used
}

func (u *Uses) add(name string, at fault.Place) {
	if name == "" || u.Has(name) {
		return
	}
	if *u == nil {
		*u = Uses{}
	}
	(*u)[strings.Clone(name)] = at
}

// Add notes a job that is stated at the given place. Jobs may come in any order.
func (s *Survey) Add(job *workload.Job, at fault.Place) {
	s.Jobs++
	if s.Jobs == 1 {
		s.First, s.Last = job.Submit, job.Submit
	}
	s.First, s.Last = min(s.First, job.Submit), max(s.Last, job.Submit)
	if queue := cmp.Or(job.Queue, "default"); queue != s.lastQueue {
		s.lastQueue = queue
		s.Queues.add(queue, at)
	}
	if job.Deadline > 0 && job.Deadline <= job.Submit {
		s.Overdue++
		if s.Overdue == 1 {
			s.FirstOverdue = strings.Clone(job.ID)
		}
	}
	if job.Logged.Wait != 0 || job.Logged.Turnaround != 0 {
		s.Logged++
	}
	if job.Logged.Wait != 0 {
		s.LoggedStarts++
	}
	if job.Attributes.Packed != "" {
		s.addAttributes(job.Attributes)
	}
	s.Subsecond = s.Subsecond || !inWholeSeconds(job)
	if job.Reservation != nil {
		s.Reservations++
	}
	if len(job.After) > 0 {
		s.Dependents++
	}
	if job.Program != nil {
		s.Programs++
	}
	for i := range job.Stages {
		s.Drawn = s.Drawn || job.Stages[i].Duration.Draw != nil
	}
	if job.Master != nil {
		s.addContainers(&job.Master.Container, 1, at)
	}
	if job.Executors != nil {
		s.Executors = true
		s.addContainers(&job.Executors.Container, 0, at)
		for i := range job.Stages {
			s.Containers += int64(job.Stages[i].Count)
		}
		return
	}
	for i := range job.Stages {
		s.addContainers(&job.Stages[i].Container, job.Stages[i].Count, at)
		s.Divisible = s.Divisible || job.Stages[i].Divisible
	}
}

func (s *Survey) addContainers(c *workload.Container, count int, at fault.Place) {
	s.Containers += int64(count)
	s.Unsized = s.Unsized || len(c.Size) == 0
	s.Profiles.add(c.Profile, at)
	s.Labels.add(c.Label, at)
	if slices.Equal(c.Size, s.lastSize) {
		return
	}
	s.lastSize = append(s.lastSize[:0], c.Size...)
	for _, amount := range c.Size {
		if amount.Value > 0 {
			s.Types.add(amount.Type, at)
		}
		if units := (cluster.Type{}).Exact(amount); units != math.Trunc(units) && amount.Type != "memory" {
			s.Fractional.add(amount.Type, at)
		}
	}
}
