package fair

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A queueTree makes the queues, and works out their settings (Hadoop: QueueManager).
type queueTree struct {
	*runContext
	orders      heartbeat.Orders
	root        *Queue
	leaves      []*Queue
	withMinimum []*Queue // of the leaves
	members     int64    // jobs and queues made so far
	steadyStale bool     // the cluster or the set of queues has changed since the steady shares were published
}

func (t *queueTree) initMember(m *member) {
	t.members++
	m.weight = 1
	m.entry = waitlistEntry{Tie: t.members, Value: m, Own: matchesAll}
}

// newJob starts an attempt of a job, with nothing left of an earlier one.
func (t *queueTree) newJob(sj *sim.Job) *Job {
	j := &Job{Job: sj, leaf: QueueOf(sj.Queue())}
	t.initMember(&j.member)
	j.job, j.rank.age, j.rank.number = j, uint64(sj.Entered()), sj.Number()
	j.chosen = t.orders.Jobs != nil
	sj.Tag = j
	for _, r := range sj.Requests() {
		r.Tag = nil
	}
	return j
}

// declare mirrors a queue of the scenario and those below it.
func (t *queueTree) declare(sq *sim.Queue) error {
	q, err := t.newQueue(sq)
	if err != nil {
		return err
	}
	q.declared = !q.void
	for _, child := range sq.Children() {
		if err := t.declare(child); err != nil {
			return err
		}
	}
	return nil
}

// add mirrors a queue that is made during the run.
func (t *queueTree) add(sq *sim.Queue) *Queue {
	q, err := t.newQueue(sq)
	if err != nil {
		t.engine.Abort(err)
	}
	t.resize(q, q.parent.usable)
	return q
}

func (t *queueTree) remove(leaf *Queue) {
	same := func(other *Queue) bool { return other == leaf }
	leaf.parent.children = slices.DeleteFunc(leaf.parent.children, same)
	t.leaves = slices.DeleteFunc(t.leaves, same)
	t.withMinimum = slices.DeleteFunc(t.withMinimum, same)
}

func (t *queueTree) newQueue(sq *sim.Queue) (*Queue, error) {
	q := &Queue{Queue: sq, waitlist: newWaitlist()}
	t.initMember(&q.member)
	q.queue, q.rank, q.runnable.Before = q, rankOfName(sq.Name()), isOlder
	q.chosen = t.orders.Queues != nil
	sq.Tag = q
	if sq.Parent() == nil {
		t.root = q
	} else {
		q.parent = QueueOf(sq.Parent())
	}
	if err := t.readSettings(q); err != nil {
		return nil, err
	}
	if q.parent == nil || q.void {
		return q, nil
	}
	q.parent.children = append(q.parent.children, q)
	if !q.isParent() {
		t.leaves = append(t.leaves, q)
		if q.hasMin {
			t.withMinimum = append(t.withMinimum, q)
		}
	}
	return q, nil
}

func (t *queueTree) readSettings(q *Queue) (err error) {
	q.policy = t.policyOf(q)
	q.min, err = t.calc.types.Down(q.Spec().MinShare, cluster.Resources{})
	if err != nil {
		return fault.Under(err, q.Setting("min_share"))
	}
	q.maxSetting, err = maxSettingOf(q, &t.options, t.calc.types)
	if err != nil {
		return err
	}
	if q.Spec().Reservable && q.policy == fifo {
		return fault.Key(q.Setting("policy"), "a reservable queue becomes a parent, which cannot be fifo; use fair or drf")
	}
	q.hasMin, q.void = !q.min.IsZero(), cannotExist(q)
	q.capped = q.maxSetting.isSet() || q.parent != nil && q.parent.capped
	q.masterPart, q.masterSetting = masterPartOf(q, &t.options)
	return nil
}

func (t *queueTree) policyOf(q *Queue) policy {
	switch name := cmp.Or(q.Spec().Policy, t.options.QueuePolicy); {
	case q.parent != nil && q.parent.Spec().Reservable && q.parent.policy == byMemory: // a plan's leaves must exist
		return byMemory
	case name != "":
		return policyNamed[name]
	case q.parent != nil:
		return q.parent.policy
	case t.options.Calculator == "memory":
		return byMemory
	}
	return drf
}

// cannotExist tells the queues that Hadoop refuses to create: a fifo parent, a drf queue below a fair one, and all
// below those (Hadoop: SchedulingPolicy.isChildPolicyAllowed).
func cannotExist(q *Queue) bool {
	if q.policy == fifo && q.isParent() {
		return true
	}
	return q.parent != nil && (q.parent.void || q.policy == drf && q.parent.policy == byMemory)
}

// resize works out the settings that depend on the cluster, for a queue and those below it. above is the most that its
// parent can use.
func (t *queueTree) resize(q *Queue, above cluster.Resources) {
	q.max = q.maxSetting.resolve(t.calc.types, t.calc.total, above).Max(q.min)
	q.usable = q.max.Min(above)
	for _, child := range q.children {
		t.resize(child, q.usable)
	}
	t.weighChildren(q)
}

// weighChildren turns the capacities of the declared children into weights. Weights such as 3w stand as they are, and 1
// is the default. Percentages and amounts are scaled so that an equal part is 1, the weight of a queue made on demand.
func (t *queueTree) weighChildren(q *Queue) {
	var fractions []float64
	if slices.ContainsFunc(q.Spec().Queues, statesPartOfParent) {
		fractions = q.Spec().Fractions(t.calc.types, t.nominal(q))
	}
	for i, spec := range q.Spec().Queues {
		switch child := QueueOf(q.Children()[i]); {
		case fractions != nil:
			child.weight = float64(float32(fractions[i] * float64(len(fractions))))
		case spec.Capacity != nil:
			child.weight = float64(float32(spec.Capacity.Ratio.Value))
		}
	}
}

// statesPartOfParent reports whether a queue's capacity is a percentage or amounts.
func statesPartOfParent(q cluster.Queue) bool {
	return q.Capacity != nil && (q.Capacity.Ratio == nil || !q.Capacity.Ratio.Weight)
}

// nominal returns a declared queue's part of the cluster by the capacities alone.
func (t *queueTree) nominal(q *Queue) cluster.Resources {
	if q.parent == nil {
		return t.calc.total
	}
	above := t.nominal(q.parent)
	fractions := q.parent.Spec().Fractions(t.calc.types, above)
	return amounts.Part(above, fractions[slices.Index(q.parent.Children(), q.Queue)])
}
