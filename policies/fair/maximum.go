package fair

import (
	"fmt"
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
	"github.com/planstep/planstep/sim"
)

// overMaximum returns the lowest queue, from q up, that more usage would take past its maximum; or nil (Hadoop:
// FSQueue.fitsInMaxShare).
func (q *Queue) overMaximum(more *cluster.Resources) *Queue {
	for ; q != nil && q.capped; q = q.parent {
		if after := q.usage.Plus(*more); !q.max.Holds(&after) {
			return q
		}
	}
	return nil
}

// refuse gives the reason to reject a job whose master, or without one any stage, needs a type of which the leaf may
// have none (Hadoop: FairScheduler.addApplication). A percentage of nodes that are yet to come is no reason.
func (q *Queue) refuse(j *sim.Job, calc *calculator) string {
	for _, r := range j.Requests() {
		for t, amount := range r.Size() {
			if amount > 0 && q.max[t] == 0 && calc.total[t] > 0 && (r.IsMaster() || j.Master() == nil) {
				return fmt.Sprintf("the job needs %s to start, but the maximum of queue %q allows none",
					calc.types[t].Name, q.Path())
			}
		}
	}
	return ""
}

// A maxSetting is a queue's max_capacity (Hadoop: ConfigurableResource). A bare percentage is of the most that the
// parent may use, as under the capacity scheduler. Among amounts, a percentage is of the cluster, 0 allows none, and a
// type that is left out has no limit.
type maxSetting struct {
	share *cluster.Share // nil for none
	key   string         // in the scenario
}

func (m maxSetting) isSet() bool { return m.share != nil }

// maxSettingOf finds the max_capacity in force for a queue, and checks it and the one that the queue gives its
// children.
func maxSettingOf(q *Queue, options *Options, types cluster.Types) (maxSetting, error) {
	own := maxSetting{options.QueueMaxCapacity, "scheduler.queue_max_capacity"}
	onDemand := q.parent != nil && len(q.parent.Children()) > len(q.parent.Spec().Queues)
	switch {
	case q.Spec().MaxCapacity != nil:
		own = maxSetting{q.Spec().MaxCapacity, q.Setting("max_capacity")}
	case q.parent == nil && own.isSet() && own.share.Ratio != nil: // it is of a parent's, and would shrink all twice
		own.share = nil
	case onDemand && childMaxSetting(q.parent).isSet():
		own = childMaxSetting(q.parent)
	}
	if err := own.check(types); err != nil {
		return own, err
	}
	return own, childMaxSetting(q).check(types)
}

// childMaxSetting returns the maximum of the queues that are made on demand below q.
func childMaxSetting(q *Queue) maxSetting {
	return maxSetting{q.Spec().ChildMaxCapacity, q.Setting("child_max_capacity")}
}

func (m maxSetting) check(types cluster.Types) error {
	if !m.isSet() {
		return nil
	}
	if m.share.Ratio != nil && m.share.Ratio.Weight {
		return fault.Key(m.key, "a weight is no maximum; give a percentage, or amounts")
	}
	for _, amount := range m.share.Amounts {
		if amount.Unit == "w" {
			return fault.Key(m.key+"."+amount.Type, "a weight is no maximum; give a percentage, or an amount")
		}
		if amount.Value > 0 && types.Index(amount.Type) < 0 {
			return fault.Key(m.key+"."+amount.Type,
				"the cluster has no resource type %q; give it to some nodes, or remove the amount", amount.Type)
		}
	}
	return nil
}

// resolve returns the amounts in a cluster of the given total, below a parent that may use above.
func (m maxSetting) resolve(types cluster.Types, total, above cluster.Resources) cluster.Resources {
	most := cluster.Unlimited()
	if !m.isSet() {
		return most
	}
	if m.share.Ratio != nil {
		return amounts.Part(above, m.share.Ratio.Value/100)
	}
	for _, amount := range m.share.Amounts {
		switch t := types.Index(amount.Type); {
		case t < 0:
		case amount.Unit == "%":
			most[t] = amounts.Part(total, amount.Value/100)[t]
		default:
			most[t] = int64(min(math.Floor(types[t].Exact(amount)), amounts.Unlimited))
		}
	}
	return most
}
