package sim

// Unseen reports whether the request began to wait after the latest Schedule, so that the scheduler has had no chance
// to serve it. The engine regroups its job when that ends, so [Scheduler.WaitGroup] may depend on it.
func (r *Request) Unseen() bool { return r.unseen }

func (e internals) SetUnseen(r *Request) {
	if !r.unseen {
		r.unseen = true
		e.waits.unseen = append(e.waits.unseen, r)
	}
	e.Regroup(r.job)
}

// seeRequests follows each Schedule.
func (l *waitLedger) seeRequests() {
	for _, r := range l.unseen {
		r.unseen = false
		l.engine.Regroup(r.job)
	}
	clear(l.unseen)
	l.unseen = l.unseen[:0]
}
