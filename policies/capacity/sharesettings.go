package capacity

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

var noCapacity = cluster.Share{Ratio: &cluster.Ratio{}}

// readSettings finds the capacities and the master limit of a queue below the root in one partition.
func (sh *share) readSettings() {
	q, maximumKey := sh.queue, "max_capacity"
	sh.capacity, sh.maxCapacity = q.Spec().Capacity, q.Spec().MaxCapacity
	if q.planned {
		sh.masters.fraction = sh.parent.masters.fraction
	} else if label := sh.partition.Label(); label != "" {
		maximumKey = sh.readLabelSettings(label)
	}
	if !sh.accessible {
		sh.capacity = &noCapacity
	}
	if isAmount(sh.capacity) && (!sh.tree.Vectors || !slices.ContainsFunc(sh.capacity.Amounts, isNoLegacyAmount)) {
		sh.stated, _ = sh.tree.amounts(sh.capacity, none, none) // checkSettings reports the error
	}
	if sh.maxCapacity != nil {
		sh.atMaximum = &sim.Reason{Cause: sim.QueueMaximum, Queue: q.Path(), Setting: q.Setting(maximumKey)}
	}
}

// isNoLegacyAmount reports whether a part of a vector keeps all of it from counting as amounts in the order of queues
// (Hadoop: CapacitySchedulerConfiguration.getMinimumResourceRequirement).
func isNoLegacyAmount(amount cluster.Amount) bool {
	return amount.Unit == "%" || amount.Unit == "w" && amount.Type == "memory"
}

// readLabelSettings returns the key that the share's maximum comes from. Under quirks a queue that is silent on a label
// has none of its nodes (Hadoop: CSQueueUtils.loadCapacitiesByLabelsFromConf). Otherwise it has the same part as of the
// unlabelled ones or, beside siblings that state theirs, of the rest.
func (sh *share) readLabelSettings(label string) (maximumKey string) {
	q, prefix := sh.queue, "partitions."+label+"."
	own, stated := q.Spec().Partitions[label]
	sh.masters.fraction = q.override(q.masterLimit, own.MasterLimit, prefix+"master_limit")
	switch {
	case sh.tree.Quirks && !stated:
		sh.capacity, sh.maxCapacity = &noCapacity, &noCapacity
	case sh.tree.Quirks:
		sh.capacity, sh.maxCapacity = cmp.Or(own.Capacity, &noCapacity), own.MaxCapacity
	default:
		if isAmount(sh.capacity) || own.Capacity != nil || q.parent.dividedLabels[label] {
			sh.capacity = own.Capacity
		}
		if own.MaxCapacity == nil {
			return "max_capacity"
		}
		sh.maxCapacity = own.MaxCapacity
	}
	return prefix + "max_capacity"
}

// key returns the scenario key of one of the share's settings.
func (sh *share) key(name string) string {
	q, label := sh.queue.declared(), sh.partition.Label()
	if _, stated := q.Spec().Partitions[label]; stated {
		name = "partitions." + label + "." + name
	}
	return q.Setting(name)
}
