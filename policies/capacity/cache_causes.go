package capacity

import (
	"slices"

	"github.com/planstep/planstep/sim"
)

// The engine judges the cause of waiting once for each group of jobs that wait alike.

// waitGroups serve by their addresses: one for each way in which a user's or a leaf's jobs can wait.
type waitGroups struct{ nonRunnable, waiting, unseen, seen bool }

// ofAdmitted returns the group for a request of an admitted job.
func (g *waitGroups) ofAdmitted(r *request) *bool {
	if r.Unseen() {
		return &g.unseen
	}
	return &g.seen
}

// group tells jobs apart by leaf and state, and by user where that matters. A request with preferences has a delay of
// its own.
func (c *causes) group(r *request) any {
	switch a := r.app; {
	case a.state == nonRunnable:
		return &a.user.groups.nonRunnable
	case a.state == waiting:
		return &a.leaf.groups.waiting
	case r.prefers:
		return r
	case a.leaf.limitsUsers:
		return a.user.groups.ofAdmitted(r)
	default:
		return a.leaf.groups.ofAdmitted(r)
	}
}

// mergedGroup joins the groups of non-runnable jobs that one limit stops, and those of users who use too little to be
// at their limit. Other groups are merged only across sizes, unless the cause depends on the very request.
func (c *causes) mergedGroup(r *request) any {
	switch a := r.app; {
	case a.state == nonRunnable:
		return c.running.MergedWaitGroup(a.Job)
	case r.prefers || c.tree.guard.Kept() == r.Request || r.fitsHeldNode() || a.leaf.limitsUsers && r.Gang() > 1:
		return nil
	case a.state == admitted && a.leaf.limitsUsers && isFarFromLimit(r):
		a.user.merged.add(a)
		return a.leaf.groups.ofAdmitted(r)
	}
	return c.group(r)
}

// roomFreed has the engine ask again for the merged group of a request that may have come to fit the node it holds.
func (c *causes) roomFreed(n *sim.Node) {
	for _, h := range n.Holds() {
		c.tree.engine.Regroup(h.Request().Job())
	}
}

// isFarFromLimit reports whether a request's user is within their limit in its partitions, whatever the others do.
func isFarFromLimit(r *request) bool {
	u, leaf := r.app.user, r.app.leaf
	for _, p := range r.Partitions() {
		if !leaf.shares[p.ID()].userLimit.safe.covers(&leaf.tree.calc, &u.parts[p.ID()].used) {
			return false
		}
	}
	return u.weight.value >= 1
}

// A mergedGroupCache holds the jobs through which the engine has learnt that a user's wait groups can be merged with
// those of other users. It is invalidated when the user's use leaves the safeUseCache, and when that changes.
type mergedGroupCache struct{ jobs []*app }

func (m *mergedGroupCache) add(a *app) {
	if a.mergedAt == 0 {
		m.jobs = append(m.jobs, a)
		a.mergedAt = len(m.jobs)
	}
}

// remove follows a job's leaving its user's groups.
func (m *mergedGroupCache) remove(a *app) {
	if a.mergedAt == 0 {
		return
	}
	last := len(m.jobs) - 1
	m.jobs[last].mergedAt = a.mergedAt
	m.jobs[a.mergedAt-1] = m.jobs[last]
	m.jobs = slices.Delete(m.jobs, last, last+1)
	a.mergedAt = 0
}

// invalidate has the engine ask again, which it does for a group when one of its jobs is regrouped.
func (m *mergedGroupCache) invalidate() {
	for _, a := range m.jobs {
		a.mergedAt = 0
		a.leaf.tree.engine.Regroup(a.Job)
	}
	clear(m.jobs)
	m.jobs = m.jobs[:0]
}
