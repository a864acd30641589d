package sim

import (
	"cmp"
	"slices"
)

// askLater has a job ask for containers when the current phase of the step ends, as a master in YARN would.
func (r *Request) askLater(count int) {
	r.unasked += count
	if !r.unsettled {
		r.unsettled = true
		r.engine.deferred.toSettle = append(r.engine.deferred.toSettle, r)
	}
}

// settle ends a phase: the jobs, in order of submission, ask for what is new and for what they lost.
func (e *Engine) settle() {
	if len(e.deferred.toSettle) > 0 {
		e.settleRequests()
	}
}

func (e *Engine) settleRequests() {
	if len(e.deferred.toSettle) > 1 {
		slices.SortFunc(e.deferred.toSettle, func(a, b *Request) int {
			return cmp.Or(a.job.number-b.job.number, a.index-b.index)
		})
	}
	for i, r := range e.deferred.toSettle {
		r.unsettled, e.deferred.toSettle[i] = false, nil
		r.settle()
	}
	e.deferred.toSettle = e.deferred.toSettle[:0]
}

func (r *Request) settle() {
	if r.pool != nil {
		r.pool.settle()
		return
	}
	if count := r.unasked; count > 0 && r.withheldFor == nil {
		r.unasked = 0
		r.reruns.sort()
		if t := r.byTask(); t != nil {
			t.askAgain()
		}
		r.ask(count)
		if r.service != nil {
			r.watchLifetime()
		}
	}
}

func (r *Request) ask(count int) {
	e := r.engine
	r.addWaiting(count)
	e.queues.usageToChange(r.job.queue).Pending.Add(&r.shape.size, count)
	e.Regroup(r.job)
	if r.opportunistic {
		e.opportunistic.add(r)
		return
	}
	if r.waiting == count {
		internals{e}.SetUnseen(r)
	}
	for _, p := range e.policies {
		p.Asked(r, count)
	}
}

// withdraw takes back all that a request waits for, with its holds. The tasks count as not yet asked for.
func (r *Request) withdraw() {
	if len(r.holds) > 0 {
		r.engine.dropHolds(slices.Clone(r.holds))
	}
	if r.opportunistic {
		r.engine.opportunistic.withdraw(r)
	}
	if r.waiting > 0 {
		r.unasked += r.waiting
		r.ask(-r.waiting)
	}
}

func (e internals) Withhold(r, until *Request) {
	e.checkTurn(r.job, "withholds a request")
	r.withdraw()
	r.withheldFor, until.awaited = until, true
}

// endWithholding has a job ask again for what it withheld until a request was served.
func (r *Request) endWithholding() {
	r.awaited = false
	for i := range r.job.requests {
		if other := &r.job.requests[i]; other.withheldFor == r {
			other.withheldFor = nil
			other.askLater(0)
			r.engine.needsStep = true
		}
	}
}
