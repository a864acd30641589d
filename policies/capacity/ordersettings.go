package capacity

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

var (
	ownJobOrders   = []string{"fifo", "fair", "size-based"}
	ownQueueOrders = []string{"utilization", "priority"}
)

// buildOrders returns those of two settings, whose scenario keys key gives. Each is nil where one of Hadoop's holds.
func buildOrders(stated heartbeat.OrderOptions, key func(string) string) (orders heartbeat.Orders, err error) {
	orders.Jobs, err = order.Jobs.Build(stated.JobOrder, key("job_order"), ownJobOrders...)
	if err != nil {
		return orders, err
	}
	orders.Queues, err = order.Queues.Build(stated.QueueOrder, key("queue_order"), ownQueueOrders...)
	return orders, err
}

func keysFrom(prefix string) func(string) string {
	return func(name string) string { return prefix + name }
}

func statedOrders(jobs, queues string) heartbeat.OrderOptions {
	return heartbeat.OrderOptions{JobOrder: order.Jobs.Text(jobs), QueueOrder: order.Queues.Text(queues)}
}

// checkOrders builds those of a template at the start, so that a bad one is refused before a queue is made from it.
func (t *tree) checkOrders(template *cluster.Queue, prefix string) error {
	orders, err := buildOrders(statedOrders(template.JobOrder, template.QueueOrder), keysFrom(prefix))
	t.showsJobs = t.showsJobs || orders.MayKeepJobs()
	return fault.Under(err, strings.TrimSuffix(prefix, "."))
}

// readOrders finds a queue's orders: the scheduler's if that has one, or else its own, or else those that it inherits.
func (q *queue) readOrders() {
	t, spec := q.tree, q.Spec()
	switch {
	case t.JobOrder.IsSet():
		q.jobOrderName, q.orders.Jobs = ownName(t.JobOrder.String(), ownJobOrders), t.orders.Jobs
		q.warnIfOverruled("job_order", spec.JobOrder, "fifo")
	case spec.JobOrder != "":
		q.jobOrderName = ownName(spec.JobOrder, ownJobOrders)
		q.orders.Jobs = q.buildOrders(spec.JobOrder, "").Jobs
	}
	switch {
	case t.QueueOrder.IsSet():
		q.byPriority, q.orders.Queues = strings.EqualFold(t.QueueOrder.String(), "priority"), t.orders.Queues
		q.warnIfOverruled("queue_order", spec.QueueOrder, "utilization")
	case spec.QueueOrder != "":
		q.byPriority = strings.EqualFold(spec.QueueOrder, "priority")
		q.orders.Queues = q.buildOrders("", spec.QueueOrder).Queues
	}
	t.showsJobs = t.showsJobs || q.orders.MayKeepJobs()
}

// buildOrders ends the run on a bad order.
func (q *queue) buildOrders(jobs, queues string) heartbeat.Orders {
	orders, err := buildOrders(statedOrders(jobs, queues), q.Setting)
	if err != nil {
		q.tree.engine.Abort(fault.Under(err, "queues."+q.Path()))
	}
	return orders
}

// ownName returns one of the names in its own letter case, and other text as it is.
func ownName(text string, names []string) string {
	if lower := strings.ToLower(text); slices.Contains(names, lower) {
		return lower
	}
	return text
}

func (q *queue) warnIfOverruled(key, own, usual string) {
	if own != "" && !strings.EqualFold(own, usual) {
		q.tree.engine.Warn("%s is ignored, as scheduler.%s holds for every queue", q.Setting(key), key)
	}
}

// orderReason names the setting by which a leaf serves its jobs.
func (q *queue) orderReason() sim.Reason {
	reason := sim.Reason{Cause: sim.AnotherJobsTurn, Queue: q.Path(), Setting: q.Setting("job_order"),
		Value: q.jobOrderName}
	if q.tree.JobOrder.IsSet() {
		reason.Setting = "scheduler.job_order"
	}
	return reason
}
