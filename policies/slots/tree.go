package slots

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
)

// This file makes Hadoop 1's flat queues of the scenario's tree.

// appendLeaves checks the settings of a queue and of those below it, and appends their leaves (Hadoop:
// CapacitySchedulerConf).
func appendLeaves(e *sim.Engine, q *sim.Queue, leaves []*queue) (_ []*queue, err error) {
	if err := checkMaximum(e, q); err != nil {
		return nil, err
	}
	if len(q.Children()) == 0 {
		return append(leaves, newQueue(q, len(leaves))), nil
	}
	percent := 0.0
	for _, child := range q.Children() {
		if c := child.Spec().Capacity; c != nil && c.Ratio != nil && !c.Ratio.Weight {
			percent += c.Ratio.Value
		}
		if percent >= 101 {
			return nil, fault.Key(child.Setting("capacity"),
				"with this one the capacities add up to %g percent; lower them to 100", percent)
		}
		leaves, err = appendLeaves(e, child, leaves)
		if err != nil {
			return nil, err
		}
	}
	return leaves, nil
}

func checkMaximum(e *sim.Engine, q *sim.Queue) error {
	const noWeight = "a maximum cannot be a weight; give a percentage or amounts"
	most, key := q.Spec().MaxCapacity, q.Setting("max_capacity")
	if most == nil {
		return nil
	}
	if most.Ratio != nil && most.Ratio.Weight {
		return fault.Key(key, noWeight)
	}
	for _, amount := range most.Amounts {
		switch t := e.Cluster().Types.Index(amount.Type); {
		case amount.Unit == "w":
			return fault.Key(key+"."+amount.Type, noWeight)
		case t < 0 && amount.Value > 0:
			return fault.Key(key+"."+amount.Type,
				"the cluster has no resource type %q; give it to some nodes, or remove the amount", amount.Type)
		case t > cluster.Vcores && amount.Value == 0:
			e.Warn("slots bounds a queue by its slots alone, so %s.%s is ignored", key, amount.Type)
		}
	}
	if len(q.Children()) > 0 {
		e.Warn("slots has flat queues, so %s binds each leaf below it, but not their sum", key)
	}
	return nil
}

// setFractions works out the leaves' fractions of a cluster with the given total, in and below a queue that has the
// given capacity and whose parent may use above.
func setFractions(q *sim.Queue, types cluster.Types, total cluster.Resources, capacity, above float64) {
	maximum := maximumOf(q, types, total, above)
	if leaf, isLeaf := q.Tag.(*queue); isLeaf {
		leaf.capacity, leaf.maximum = capacity, maximum
		return
	}
	amounts := total
	for t := range amounts {
		amounts[t] = int64(float64(total[t]) * capacity)
	}
	for i, part := range q.Spec().Fractions(types, amounts) {
		setFractions(q.Children()[i], types, total, capacity*part, maximum)
	}
}

// maximumOf returns the fraction of the cluster that a queue may use, if its parent may use above. A bare percentage is
// of that. Of amounts, the one counts that is the least part of the cluster.
func maximumOf(q *sim.Queue, types cluster.Types, total cluster.Resources, above float64) float64 {
	stated, most := q.Spec().MaxCapacity, above
	if stated == nil {
		return most
	}
	if stated.Ratio != nil {
		return most * (stated.Ratio.Value / 100)
	}
	for _, amount := range stated.Amounts {
		switch t := types.Index(amount.Type); {
		case t < 0 || total[t] == 0 || t > cluster.Vcores && amount.Value == 0:
		case amount.Unit == "%":
			most = min(most, amount.Value/100)
		default:
			most = min(most, math.Floor(types[t].Exact(amount))/float64(total[t]))
		}
	}
	return most
}
