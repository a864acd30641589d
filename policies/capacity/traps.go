package capacity

import (
	"maps"
	"slices"
)

// warnOfTraps warns of settings that are valid but seldom meant. It judges them on the cluster with every node up.
func warnOfTraps(t *tree) {
	for i := range t.partitions {
		var total resources
		for _, n := range t.partitions[i].Nodes() {
			total = total.Plus(n.Capacity())
		}
		t.partitions[i].setTotal(total)
		t.total.Add(&total, 1)
	}
	t.root.shareOut()
	if types := t.engine.Cluster().Types; !t.calc.Dominant && len(types) > 2 {
		t.engine.Warn("the memory calculator lets nodes hand out more %s than they have; "+
			"set scheduler.calculator to dominant", types[2].Name)
	}
	if t.engine.HasPlacer() && (t.MaxAssignments >= 0 || t.MaxOffSwitch >= 0) {
		t.engine.Warn("scheduler.max_assignments and max_off_switch limit heartbeats, " +
			"so they have no effect under a placer other than heartbeat")
	}
	t.root.leaves(func(q *queue) {
		warnOfLabels(q)
		if !q.stopped {
			warnOfShare(largestShare(q))
		}
	})
}

func largestShare(q *queue) *share {
	largest := &q.shares[0]
	for i := range q.shares {
		if q.tree.onCluster().Less(largest.guarantee, q.shares[i].guarantee) {
			largest = &q.shares[i]
		}
	}
	return largest
}

func warnOfLabels(q *queue) {
	for _, label := range slices.Sorted(maps.Keys(q.Spec().Partitions)) {
		if !slices.ContainsFunc(q.tree.partitions, func(p partition) bool { return p.Label() == label }) {
			q.tree.engine.Warn("queue %q has a capacity for the label %q, which no node has", q.Path(), label)
		}
	}
}

func warnOfShare(sh *share) {
	q, e, c := sh.queue, sh.tree.engine, &sh.tree.calc
	most, limited := maxJobs(q)
	switch {
	case limited && most == 0 && q.Spec().MaxJobs == nil:
		e.Warn("queue %q has no guarantee, or too small a one for a single live job, so it rejects every job; "+
			"give it a capacity, or a max_jobs (maximum-applications) of its own", q.Path())
	case sh.fraction > 0 && (c.IsZero(sh.guarantee) || !c.Fits(&c.Unit, &sh.guarantee)):
		e.Warn("the guarantee of queue %q (%s) rounds to zero containers; raise its capacity",
			q.Path(), e.Cluster().Types.Format(sh.guarantee))
	default:
		warnOfLimits(sh)
	}
}

func warnOfLimits(sh *share) {
	q, e, c := sh.queue, sh.tree.engine, &sh.tree.calc
	format := e.Cluster().Types.Format
	q.lastLimit = sh.maximum
	masters := sh.masters.ofUser(1, sh.masters.ofQueue(), 1)
	if two := c.Unit.Times(2); sh.fraction > 0 && (!c.Fits(&two, &masters) || c.IsZero(masters)) {
		e.Warn("the master limit of queue %q (%s for one user) admits one application at a time; "+
			"raise %s (maximum-am-resource-percent)", q.Path(), format(masters), sh.masters.fraction.reason.Setting)
	}
	if most := sh.userLimit.most; sh.userLimit.hasFactor() && sh.onPartition().Less(c.Up(most), c.Down(sh.maximum)) {
		maximum := sh.maximum
		clear(maximum[c.Types:])
		e.Warn("a lone user in queue %q stops at %s although the queue may borrow up to %s of idle room; "+
			"raise %s (user-limit-factor)", q.Path(), format(most), format(maximum), q.userLimitFactor.reason.Setting)
	}
}
