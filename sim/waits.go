package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
)

// waitLedger books the time of waiting jobs to causes. Jobs that wait for the same reason form a class with one set of
// clocks, which a job reads when it joins and when it leaves. So the cost follows the changes and the number of
// classes, not the number of waiting jobs.
//
// Classes are judged after each step, and when they are formed. Room that is released between two steps changes no
// class, since it may serve only one of its jobs; a job that the next step serves has the time since the last release
// booked to the plan step instead. [shortTasks] are the exception.
type waitLedger struct {
	engine       *Engine
	classByKey   map[classKey]*waitClass
	spareClasses pool.Pool[waitClass]
	regrouped    []*Job
	unseen       []*Request
	released     cluster.Time // when room was last freed, or a node opened

	// The classes that a [WaitGroupMerger] merges are kept in trees by size, where a few are judged for all.
	treeByKey   map[treeKey]*sizeTree
	allTrees    []*sizeTree
	spareTrees  pool.Pool[sizeTree]
	spareMerged pool.Pool[mergedClass]
	unmerged    mergedClass // the classes that are judged one by one; it is in no tree, and its clock never runs

	changed []*waitClass // since the last step; some may have ended
	seen    int          // how many of those have been given a reason
	judged  cluster.Time // when all classes last were

	short      []shortTasks // by partition; nil until needed
	shortEnded []*Partition // in this instant
}

type classKey struct {
	shape *shape
	gang  int
	group any // the scheduler's, or a strict request, or a fixed *Reason
}

type waitClass struct {
	classKey
	first *Job      // of a linked list; its request is judged for all
	clock waitClock // while the class is merged it is stopped, and the merged class's clocks count on top of it

	merged  *mergedClass // nil before its first step
	index   int          // in merged.classes
	changed bool
}

// reason returns why the class waits, or nil before it is first judged.
func (c *waitClass) reason() *Reason {
	if c.clock.reason != nil {
		return c.clock.reason
	}
	return c.merged.reason()
}

// jobWait is a job's part in the ledger.
type jobWait struct {
	class          *waitClass
	request        *Request
	prev, next     *Job
	regrouped      bool
	joined, served cluster.Time // when it last joined a class, and got a container
	booked         []Wait       // less, while it is in a class, that class's clocks when it joined
}

// waits returns what has been booked to a job that is in no class, longest first.
func (w *jobWait) waits() []Wait {
	w.booked = slices.DeleteFunc(w.booked, func(wait Wait) bool { return wait.Time == 0 })
	slices.SortFunc(w.booked, longestFirst)
	return w.booked
}

// Regroup tells that [Scheduler.WaitGroup] may now answer otherwise for a job.
func (e *Engine) Regroup(j *Job) {
	if !j.waiting.regrouped {
		j.waiting.regrouped = true
		e.waits.regrouped = append(e.waits.regrouped, j)
	}
}

// classKeyOf returns the class that a job belongs in, and the request for which; the key is zero if it does not wait.
func (l *waitLedger) classKeyOf(j *Job) (classKey, *Request) {
	switch j.phase {
	case gated:
		return classKey{group: &reservationWindow}, nil
	case over:
		return classKey{}, nil
	}
	if r := j.FirstWaiting(); r != nil && r.Strict() {
		return classKey{r.shape, r.Gang(), r}, r
	} else if r != nil {
		return classKey{r.shape, r.Gang(), l.engine.cfg.Scheduler.WaitGroup(r)}, r
	}
	for i := 0; len(j.served) < len(j.requests) && i < len(j.requests); i++ {
		if j.requests[i].waiting > 0 {
			return classKey{group: &nodeQueue}, nil
		}
	}
	return classKey{}, nil
}

// update ends an instant: it moves the jobs that changed to their classes, and finds the classes' reasons.
func (l *waitLedger) update(afterStep bool) {
	if !afterStep {
		l.leaveOldClasses()
	}
	for i, j := range l.regrouped {
		j.waiting.regrouped, l.regrouped[i] = false, nil
		key, request := l.classKeyOf(j)
		j.waiting.request = request
		if class := j.waiting.class; class != nil && class.classKey == key {
			l.noteChanged(class)
			continue
		}
		if afterStep && j.waiting.class != nil && j.waiting.served == l.engine.now {
			l.blameStep(j)
		}
		l.leave(j)
		if key.shape != nil || key.group != nil {
			l.join(j, key)
		}
	}
	l.regrouped = l.regrouped[:0]
	if afterStep {
		l.judgeAllClasses()
	} else {
		l.judgeNewClasses()
	}
}

// leaveOldClasses takes out the jobs that change class between steps, before any joins one. Otherwise their order would
// decide whether a class that all its jobs leave is judged anew for the next, or hands it a reason that is out of date.
func (l *waitLedger) leaveOldClasses() {
	for _, j := range l.regrouped {
		if class := j.waiting.class; class != nil {
			if key, _ := l.classKeyOf(j); key != class.classKey {
				l.leave(j)
			}
		}
	}
}

// blameStep books to the plan step the time for which a job that was just served has had its room.
func (l *waitLedger) blameStep(j *Job) {
	e := l.engine
	w, reason := &j.waiting, j.waiting.class.reason()
	since, lastStep := max(l.released, w.joined), e.now-e.cfg.Step
	if reason.Cause == AnotherJobsTurn && w.joined > lastStep { // no step has passed it over
		since = max(w.joined, l.judged) // it may have had another cause before that
	}
	if lastStep < since && since < e.now && reason.Cause.endsWithRelease() {
		w.booked = addWait(addWait(w.booked, reason, since-e.now), &planStep, e.now-since)
	}
}

func (l *waitLedger) join(j *Job, key classKey) {
	e := l.engine
	class := l.classByKey[key]
	if class == nil {
		l.spareClasses.Recycle()
		class = l.spareClasses.Take()
		*class = waitClass{classKey: key, clock: class.clock.cleared()}
		l.classByKey[key] = class
		if key.shape == nil {
			class.clock.set(key.group.(*Reason), e.now)
		}
	}
	l.noteChanged(class)
	w := &j.waiting
	w.class, w.next, class.first = class, class.first, j
	if w.next != nil {
		w.next.waiting.prev = j
	}
	w.joined = e.now
	w.readClocks(e.now, -1)
}

func (w *jobWait) readClocks(now, sign cluster.Time) {
	w.booked = w.class.clock.addTo(w.booked, now, sign)
	w.booked = w.class.merged.addClocksTo(w.booked, now, sign)
}

func (l *waitLedger) leave(j *Job) {
	w, class := &j.waiting, j.waiting.class
	if class == nil {
		return
	}
	w.readClocks(l.engine.now, 1)
	if w.next != nil {
		w.next.waiting.prev = w.prev
	}
	if w.prev != nil {
		w.prev.waiting.next = w.next
	} else {
		class.first = w.next
		l.noteChanged(class)
	}
	w.class, w.prev, w.next = nil, nil, nil
	if class.first == nil {
		l.unmerge(class)
		l.spareClasses.Give(class)
		delete(l.classByKey, class.classKey)
	}
}
