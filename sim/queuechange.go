package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// The queue tree changes during a run only through built-in policies; see [internals].

func (e internals) AddQueue(parent *Queue, spec cluster.Queue) *Queue {
	if parent.jobs > 0 || e.Queue(parent.path+"."+spec.Name) != nil {
		e.abortOnDecision(nil, "adds queue %q below %q, which has jobs or such a child already", spec.Name, parent.path)
	}
	q, err := e.queues.add(parent, &spec)
	if err != nil {
		e.Abort(err)
	}
	return q
}

func (e internals) RemoveQueue(q *Queue) {
	if q.jobs > 0 || len(q.children) > 0 || q == e.queues.root ||
		slices.Index(q.parent.children, q) < len(q.parent.spec.Queues) {
		e.abortOnDecision(nil, "removes queue %q, which is declared, is gone, or has jobs or children", q.path)
	}
	e.SetGuarantee(q, cluster.Resources{})
	q.parent.children = without(q.parent.children, q)
	delete(e.queues.byPath, q.path)
	if q.account != nil && q.account.Queue == q.path {
		e.queues.closed[q.path] = q.account
	}
	e.queues.byName[q.Name()] = without(e.queues.byName[q.Name()], q)
	if len(e.queues.byName[q.Name()]) == 0 {
		delete(e.queues.byName, q.Name())
	}
}

func (e internals) SetGuarantee(q *Queue, guarantee cluster.Resources) {
	if change := guarantee.Minus(q.guarantee); !change.IsZero() {
		q.guarantee = guarantee
		e.queues.usageToChange(q).Guaranteed.Add(&change, 1)
	}
}

func (e internals) SetDefaultLabel(q *Queue, label string) {
	if label != q.defaultLabel {
		q.defaultLabel = label
		clear(e.sizer.recent[:])
	}
}

func (e internals) Move(j *Job, to *Queue) {
	e.checkTurn(j, "moves a job")
	if j.phase != entered || len(to.children) > 0 {
		e.abortOnDecision(j, "moves the job to %q, but it is in no queue or that is no leaf", to.path)
	}
	from, allocated, pending := j.queue, j.used, cluster.Resources{}
	for i := range j.requests {
		r := &j.requests[i]
		pending.Add(&r.shape.size, r.waiting)
		if r.opportunistic {
			allocated.Add(&r.shape.size, r.running)
		}
	}
	for _, side := range []struct {
		queue *Queue
		sign  int
	}{{from, -1}, {to, 1}} {
		usage := e.queues.usageToChange(side.queue)
		usage.Used.Add(&allocated, side.sign)
		usage.Pending.Add(&pending, side.sign)
		side.queue.jobs += side.sign
	}
	j.queue = to
	e.Regroup(j)
	for _, p := range e.policies {
		p.JobMoved(j, from)
	}
}
