package capacity

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
)

// checkSettings refuses settings that cannot be meant.
func checkSettings(t *tree) error {
	hasMemory := func(n *sim.Node) bool { return n.Capacity()[cluster.Memory] > 0 }
	if !t.calc.Dominant && !slices.ContainsFunc(t.engine.Nodes(), hasMemory) {
		return fault.Key("scheduler.calculator",
			"the memory calculator needs nodes with memory; give them some, or use dominant")
	}
	for i := range t.partitions {
		if err := checkCapacities(t.partitions[i].root); err != nil {
			return err
		}
	}
	return checkQueues(t.root)
}

// checkQueues refuses the other settings that cannot be meant, in and below a queue.
func checkQueues(q *queue) error {
	for _, child := range q.children {
		if err := checkQueues(child); err != nil {
			return err
		}
	}
	return cmp.Or(checkParentOnDemand(q), checkFactor(q.userLimitFactor.value, q.userLimitFactor.reason.Setting))
}

func checkFactor(factor float64, key string) error {
	if factor < 0 && factor != -1 {
		return fault.Key(key, "%.6g is no factor; give 0 or more, or -1 for no limit", factor)
	}
	return nil
}

const percentTolerance = 0.05

// checkCapacities refuses the capacities below a parent that cannot be meant.
func checkCapacities(parent *share) error {
	var percent float64
	var amounts resources
	t, e, path, children := parent.tree, parent.tree.engine, parent.queue.Path(), parent.children()
	for _, sh := range children {
		if err := cmp.Or(t.checkForms(sh.capacity, sh.maxCapacity, sh.key), checkCapacities(sh)); err != nil {
			return err
		}
		if t.Vectors { // where too little is left, the later children go short
			continue
		}
		if !takesRest(sh) {
			percent += sh.capacity.Ratio.Value
		}
		if percent > 100+percentTolerance {
			return fault.Key(sh.key("capacity"),
				"with this the children of queue %q have %.6g%% of it; lower some, or use weights such as 3w",
				path, percent)
		}
		amounts.Add(&sh.stated, 1)
	}
	if types := e.Cluster().Types; exceedsStated(parent, amounts) {
		return fault.Key(parent.key("capacity"),
			"queue %q has %s, but its children have %s; raise this, or lower theirs",
			path, types.Format(parent.stated), types.Format(amounts))
	}
	if percent > 0 && percent <= 1+percentTolerance && !slices.ContainsFunc(children, takesRest) {
		e.Warn("the children of queue %q are guaranteed %.6g%% of it in all; "+
			"capacities are percentages, so write 70 and not 0.7", path, percent)
	}
	return nil
}

// checkForms refuses a capacity or a maximum that cannot be read. key gives their scenario keys.
func (t *tree) checkForms(capacity, most *cluster.Share, key func(string) string) error {
	keys := []string{"capacity", "max_capacity"}
	for i, stated := range []*cluster.Share{capacity, most} {
		if isAmount(stated) {
			if _, err := t.amounts(stated, none, none); err != nil {
				return fault.Under(err, key(keys[i]))
			}
		}
	}
	hasWeight := func(s *cluster.Share) bool {
		return isAmount(s) && slices.ContainsFunc(s.Amounts, func(a cluster.Amount) bool { return a.Unit == "w" })
	}
	switch {
	case hasWeight(most):
		return fault.Key(key("max_capacity"), "a maximum cannot have a weight; give percentages, or amounts")
	case most != nil && goesByWeight(most):
		return fault.Key(key("max_capacity"),
			"a maximum cannot be the weight %gw; give a percentage, or amounts", most.Ratio.Value)
	case hasWeight(capacity) && !t.Vectors:
		return fault.Key(key("capacity"), "a weight for a single type needs scheduler.vectors; "+
			"set that to true, or give one weight for all types, such as 3w")
	}
	return nil
}

// takesRest reports whether a share's capacity is no percentage, so that it may have what the percentages leave.
func takesRest(sh *share) bool { return isAmount(sh.capacity) || goesByWeight(sh.capacity) }

// exceedsStated reports whether some amounts are more than those that a parent states. Under quirks they pass, as in
// Hadoop, if they are less in another type.
func exceedsStated(parent *share, amounts resources) bool {
	c := &parent.tree.calc
	if parent.tree.Quirks {
		return !parent.stated.IsZero() && c.On(&none).Less(parent.stated, amounts)
	}
	for t, own := range parent.stated[:c.Types] {
		if own > 0 && amounts[t] > own {
			return true
		}
	}
	return false
}
