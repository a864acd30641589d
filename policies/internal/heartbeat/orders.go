package heartbeat

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// OrderOptions put orders of the user's in the place of a scheduler's own. Its limits and shares stay as they are.
type OrderOptions struct {
	JobOrder   order.Setting[*sim.Job]     `doc:"the order of the jobs in every leaf, whatever the queues state: a name such as shortest, or a formula whose lowest value comes first; ties go by age"`
	QueueOrder order.Setting[*order.Queue] `doc:"the order of the queues under every parent: a formula whose lowest value comes first; ties go by the scheduler's own order"`
}

// Orders are what [OrderOptions] choose. Each is nil where the scheduler's own holds.
type Orders struct {
	Jobs   *order.Order[*sim.Job]
	Queues *order.Order[*order.Queue]
}

// Build returns the orders for one run.
func (o OrderOptions) Build() (orders Orders, err error) {
	orders.Jobs, err = order.Jobs.Build(o.JobOrder, "scheduler.job_order")
	if err != nil {
		return orders, err
	}
	orders.Queues, err = order.Queues.Build(o.QueueOrder, "scheduler.queue_order")
	return orders, err
}

// MayKeepJobs reports whether either order is a user's function.
func (o Orders) MayKeepJobs() bool { return o.Jobs.MayKeepJobs() || o.Queues.MayKeepJobs() }

// QueueKeys names the settings of a queue that the orders may read.
func (o Orders) QueueKeys() []string {
	if o.Queues == nil {
		return nil
	}
	return []string{"priority"}
}

// A Renewal tells when all keys of a job order are to be worked out anew. Keys that read the time are renewed in each
// step that follows a change, and not as time merely passes: so steps in which nothing happens can still be skipped.
type Renewal struct {
	at      cluster.Time
	changes int
	total   cluster.Resources
}

// Begin reports whether a renewal is due, and if so takes it as done. Changes is the scheduler's count of them.
func (r *Renewal) Begin(o *order.Order[*sim.Job], e *sim.Engine, changes int) (due bool) {
	due = e.Now() != r.at && r.IsPending(o, e, changes) || o.Reads(order.Use) && e.Total() != r.total
	if due {
		*r = Renewal{e.Now(), changes, e.Total()}
	}
	return due
}

// IsPending reports whether the next step will renew the keys. The order may be nil.
func (r *Renewal) IsPending(o *order.Order[*sim.Job], e *sim.Engine, changes int) bool {
	return o != nil && o.Reads(order.Time) && (changes != r.changes || r.at%e.Step() != 0)
}
