package reclaim

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// VictimOptions have the key by which a user chooses whom a preemption policy takes first.
type VictimOptions struct {
	VictimOrder order.Setting[*sim.Container] `doc:"which of the containers that may be taken go first: newest, oldest, least-progress, most-remaining, lowest-priority, or a formula whose lowest value goes first; masters stay last (default: the policy's own order)"`
}

// Build returns the order for one run.
func (o VictimOptions) Build() (VictimOrder, error) {
	chosen, err := order.Victims.Build(o.VictimOrder, "preemption.victim_order")
	return VictimOrder{chosen}, err
}

// A VictimOrder is what [VictimOptions] choose. The zero value leaves a policy's own order as it is.
type VictimOrder struct{ *order.Order[*sim.Container] }

// IsChosen reports whether there is an order.
func (o VictimOrder) IsChosen() bool { return o.Order != nil }

// Arrange sorts containers that are in the policy's own order, which breaks ties. Masters come last.
func (o VictimOrder) Arrange(containers []*sim.Container) {
	if !o.IsChosen() {
		return
	}
	o.Sort(containers)
	last := func(c *sim.Container) int {
		if c.Request().IsMaster() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(containers, func(a, b *sim.Container) int { return last(a) - last(b) })
}

// Of yields the containers of some jobs in the order, with ties as in [NewestFirst].
func (o VictimOrder) Of(jobs iter.Seq[*sim.Job]) iter.Seq[*sim.Container] {
	if !o.IsChosen() {
		return NewestFirst(jobs)
	}
	return func(yield func(*sim.Container) bool) {
		containers := slices.Collect(NewestFirst(jobs))
		o.Arrange(containers)
		slices.Values(containers)(yield)
	}
}

// NewestFirst yields the tasks of some jobs, job by job: the stage that is served last first, and there the latest
// grant. Then it yields their masters.
func NewestFirst(jobs iter.Seq[*sim.Job]) iter.Seq[*sim.Container] {
	return func(yield func(*sim.Container) bool) {
		for _, masters := range [...]bool{false, true} {
			for j := range jobs {
				goOn := yieldContainers(j, masters, yield)
				if !goOn {
					return
				}
			}
		}
	}
}

func yieldContainers(j *sim.Job, masters bool, yield func(*sim.Container) bool) bool {
	for _, r := range slices.Backward(j.Requests()) {
		if r.IsMaster() != masters {
			continue
		}
		for c := range r.ContainersBackward() {
			if !yield(c) {
				return false
			}
		}
	}
	return true
}
