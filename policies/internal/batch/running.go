package batch

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/treap"
	"github.com/planstep/planstep/sim"
)

// A run is the containers that one request started at one time.
type run struct {
	request  *sim.Request
	start    cluster.Time
	sequence int64 // orders the completions of runs with one start
	holds    bool  // false for containers of zero length
	node     runNode
}

// A runSummary covers some runs.
type runSummary struct {
	containers int
	lastEnd    cluster.Time
}

type runNode = treap.Node[runSummary, *run]

// end returns when the run is expected to end.
func (r *run) end() cluster.Time { return r.node.Own.lastEnd }

// running holds the runs in order of their expected end.
type running struct {
	tree  treap.Tree[runSummary, *run]
	made  int64
	shape int  // of the first run
	mixed bool // there has been another shape
}

func (rs *running) init() {
	rs.tree.Merge = func(into, from *runSummary) {
		into.containers, into.lastEnd = into.containers+from.containers, max(into.lastEnd, from.lastEnd)
	}
}

func (rs *running) add(c *sim.Container) *run {
	r := c.Request()
	e := r.Tag.(*entry)
	if e.latest == nil || e.latest.start != c.Start() || e.latest.holds != c.Running() {
		if rs.made++; rs.made == 1 {
			rs.shape = r.Shape()
		}
		rs.mixed = rs.mixed || r.Shape() != rs.shape
		e.latest = &run{request: r, start: c.Start(), sequence: rs.made, holds: c.Running()}
		if e.booking.sequence > 0 {
			e.latest.sequence = e.booking.sequence
		}
		end := c.Start() + e.estimate
		e.latest.node = runNode{Key: float64(end), Tie: rs.made, Own: runSummary{0, end}, Value: e.latest}
	}
	rs.resize(e.latest, c.Count())
	return e.latest
}

func (rs *running) resize(r *run, change int) {
	if !r.holds {
		return
	}
	if r.node.Own.containers > 0 {
		rs.tree.Remove(&r.node)
	}
	if r.node.Own.containers += change; r.node.Own.containers > 0 {
		rs.tree.Insert(&r.node)
	}
}

// postpone moves the expected end of a run that has outlived it.
func (rs *running) postpone(r *run, end cluster.Time) {
	rs.tree.Remove(&r.node)
	r.node.Key, r.node.Own.lastEnd = float64(end), end
	rs.tree.Insert(&r.node)
}

// each visits the runs by expected end until visit returns false.
func (rs *running) each(visit func(*run) bool) {
	rs.tree.Find(func(*runSummary) bool { return true }, func(n *runNode) bool { return !visit(n.Value) })
}

// whenEnded returns the first time by which the given number of containers are expected to have ended, or Never.
func (rs *running) whenEnded(count int) cluster.Time {
	reaches := func(part *runSummary) bool {
		if part.containers >= count {
			return true
		}
		count -= part.containers
		return false
	}
	if n := rs.tree.Find(reaches, func(n *runNode) bool { return reaches(&n.Own) }); n != nil {
		return n.Value.end()
	}
	return cluster.Never
}

// endedBy returns how many containers are expected to have ended at a time.
func (rs *running) endedBy(t cluster.Time) (count int) {
	outlasts := func(part *runSummary) bool {
		if part.lastEnd <= t {
			count += part.containers
		}
		return part.lastEnd > t
	}
	rs.tree.Find(outlasts, func(n *runNode) bool { return outlasts(&n.Own) })
	return count
}
