package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

// The methods of this file hold the grants that preemption makes to the limits of a heartbeat.
var _ reclaim.Rules = View{}

// Allows reports whether a request's job is runnable and, for a master, within the limit on masters. The first master
// of a reservation has its room booked.
func (v View) Allows(r *sim.Request, _ *sim.Partition, _ int) bool {
	v.Refresh()
	j := JobOf(r.Job())
	if !j.runnable {
		return false
	}
	return !r.IsMaster() || isReservation(j.leaf) && !j.leaf.hasMasters || v.s.causes.limitOnMaster(j.leaf, r) == nil
}

// BelowMaximum returns what a queue's maximum leaves.
func (v View) BelowMaximum(source *sim.Queue, _ *sim.Partition) (room cluster.Resources, capped bool) {
	v.Refresh()
	q := QueueOf(source)
	return q.max.Minus(q.usage), q.maxSetting.isSet()
}

// KeepsRoomFrom reports whether the guard does.
func (v View) KeepsRoomFrom(r *sim.Request) bool { return v.s.assigner.guard.Blocks(r) }

// Granted does what follows a grant in a heartbeat.
func (v View) Granted(r *sim.Request) { v.s.assigner.guard.Forget(r) }
