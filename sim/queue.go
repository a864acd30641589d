package sim

import "github.com/planstep/planstep/cluster"

// A Queue is a node of the queue tree. Jobs live in the leaves.
type Queue struct {
	// Tag is the scheduler's to use.
	Tag any

	engine       *Engine
	spec         *cluster.Queue
	path         string
	parent       *Queue
	children     []*Queue
	maxRequest   cluster.Resources
	guarantee    cluster.Resources
	jobs         int
	defaultLabel string
	account      *account // nil for a parent
}

// Engine returns the run that the queue is part of.
func (q *Queue) Engine() *Engine { return q.engine }

// Name returns the last part of the queue's path.
func (q *Queue) Name() string { return q.spec.Name }

// Path returns the queue's dotted path below the root, or "root".
func (q *Queue) Path() string { return q.path }

// Spec returns the queue's settings. Do not change them.
func (q *Queue) Spec() *cluster.Queue { return q.spec }

// Parent returns the queue above, or nil for the root.
func (q *Queue) Parent() *Queue { return q.parent }

// Children returns the queues below in order of declaration. The slice is the engine's.
func (q *Queue) Children() []*Queue { return q.children }

// MaxAllocation returns the largest container that the configuration allows here, whatever the nodes.
func (q *Queue) MaxAllocation() cluster.Resources { return q.maxRequest }

// Guarantee returns what a leaf is entitled to.
func (q *Queue) Guarantee() cluster.Resources { return q.guarantee }

// Used returns what a leaf's containers are allocated, opportunistic ones included. Below a reservable queue it is that
// queue's.
func (q *Queue) Used() (used cluster.Resources) {
	if q.account != nil {
		used = q.account.Used
	}
	return used
}

// Pending returns what the jobs in and below the queue wait for. Below a reservable queue it is that queue's.
func (q *Queue) Pending() (pending cluster.Resources) {
	if q.account != nil {
		return q.account.Pending
	}
	for _, child := range q.children {
		pending = pending.Plus(child.Pending())
	}
	return pending
}

// Setting returns the scenario key of one of the queue's settings, for a [Reason] or an error.
func (q *Queue) Setting(key string) string { return "queues." + q.path + "." + key }
