package capacity

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// A jobOrder is a leaf's admitted jobs in the order of serving (Hadoop: OrderingPolicy).
//
// A fair order goes by a key that each job carries. As in Hadoop, the key is worked out only when the order is read,
// and only if the job has since been granted something, has held a node, or has lost a container or a hold.
type jobOrder struct {
	fair, bySize bool
	due          []*app // whose keys are to be worked out
	admitted     sorted.List[*app]

	// An order of the user's counts as fair, with other keys; see chosenorder.go.
	chosen  *order.Order[*sim.Job]
	renewal heartbeat.Renewal
	jobs    []*sim.Job // scratch
}

func newJobOrder(name string, chosen *order.Order[*sim.Job]) jobOrder {
	o := jobOrder{fair: name != "fifo", bySize: name == "size-based", chosen: chosen}
	o.admitted.Before = firstCome
	if o.fair {
		o.admitted.Before = lowerKey
	}
	return o
}

// firstCome goes by priority and then by submission (Hadoop: FifoOrderingPolicy).
func firstCome(a, b *app) bool {
	return a.priority > b.priority || a.priority == b.priority && a.number < b.number
}

// lowerKey goes by key and then by age; priority plays no part (Hadoop: FairOrderingPolicy).
func lowerKey(a, b *app) bool {
	return a.fairKey < b.fairKey || a.fairKey == b.fairKey && heartbeat.AgeOrder(a.Job, b.Job) < 0
}

// keyOf is what a job uses, holds aside. By size, that is divided by the logarithm of all that it uses and asks for,
// which favours large jobs.
func (o *jobOrder) keyOf(a *app) float64 {
	t := a.leaf.tree
	used := t.weigh(a.Used())
	if !o.bySize || used == 0 {
		return used
	}
	return used / (math.Log1p(t.weigh(a.Used().Plus(a.Pending()))) / math.Ln2)
}

// weigh returns the memory of some amounts. Without quirks the dominant calculator looks at the largest share, and
// gives it as that part of the type that the cluster has most of.
func (t *tree) weigh(amounts resources) float64 {
	if t.Quirks || !t.calc.Dominant {
		return float64(amounts[cluster.Memory])
	}
	return calc.Product(slices.Max(t.total[:]), t.onCluster().Magnitude(&amounts))
}

// fairKeyIsDue has a job's key worked out when the order is next read
// (Hadoop: AbstractComparatorOrderingPolicy.entityRequiresReordering).
func (a *app) fairKeyIsDue() {
	if o := &a.leaf.order; o.readsUse() {
		o.addDue(a)
	}
}

func (o *jobOrder) readsUse() bool { return o.fair && (o.chosen == nil || o.chosen.Reads(order.Use)) }

func (o *jobOrder) addDue(a *app) {
	if !a.keyIsDue && a.state == admitted {
		a.keyIsDue = true
		o.due = append(o.due, a)
	}
}

// updateKeys precedes each reading of the order (Hadoop: AbstractComparatorOrderingPolicy.reorderScheduleEntities).
func (o *jobOrder) updateKeys(t *tree) {
	if o.chosen != nil {
		o.updateChosenKeys(t)
		return
	}
	for _, a := range o.due {
		if &a.leaf.order != o || a.state != admitted { // it has left since
			continue
		}
		a.keyIsDue = false
		o.setKey(a, o.keyOf(a))
	}
	clear(o.due)
	o.due = o.due[:0]
}

func (o *jobOrder) setKey(a *app, key float64) {
	if key != a.fairKey {
		o.remove(a)
		a.fairKey = key
		o.insert(a)
	}
}

// add takes in a job that has been admitted.
func (o *jobOrder) add(a *app) {
	o.insert(a)
	if o.chosen != nil {
		o.addDue(a)
	}
}

func (o *jobOrder) insert(a *app) {
	o.admitted.Insert(a)
	a.regroup()
}

func (o *jobOrder) remove(a *app) {
	o.admitted.Remove(a)
	for i := range a.parts {
		a.leaveGroup(&a.parts[i])
	}
}
