package reservation

import (
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/sim"
)

// A planQueue is a reservable queue with its plan.
type planQueue struct {
	*plan
	queue      *sim.Queue
	bestEffort *sim.Queue

	agenda     agenda
	entitled   cluster.Resources // the leaves of reservations, together
	rest       cluster.Resources // what the default leaf was last told
	resized    bool              // since the plan was last followed
	overfullAt cluster.Time      // when the replanner must next look at it

	jobs     int // in its leaves, or at the gate with a reservation that it has accepted
	inLeaves int // in the leaves of reservations
}

// A leaf is the queue of a live reservation.
type leaf struct {
	booking        *booking
	queue          *sim.Queue
	jobs           []*sim.Job
	entitled, used cluster.Resources
	since          cluster.Time // up to when its use is booked
	cover          coverCache
	mayWant        bool // it is in promises.mayWant
}

func newPlanQueue(queue *sim.Queue, p *plan) *planQueue {
	return &planQueue{plan: p, queue: queue, agenda: newAgenda(), overfullAt: cluster.Never}
}

// follow brings a queue's leaves and their entitlements up to date (Hadoop:
// AbstractSchedulerPlanFollower.synchronizePlan). While the queue has no job they matter to nobody, and are left until
// one comes.
func (s *System) follow(q *planQueue, now cluster.Time) {
	if q.jobs == 0 && !q.resized {
		return
	}
	q.resized = false
	for q.agenda.nextDue() <= now {
		s.update(q.agenda.takeFirst(), now)
	}
	if rest := q.capacity.Minus(q.entitled).Max(nothing); rest != q.rest {
		q.rest = rest
		s.scheduler.Entitle(q.bestEffort, rest)
	}
}

// update follows one reservation, which is off the agenda, and puts it back unless it has ended.
func (s *System) update(b *booking, now cluster.Time) {
	amount, next := b.amountAt(now)
	if b.liveAt(now) {
		s.open(b)
		s.entitle(b.leaf, amount)
		for _, j := range b.takeWaiting() {
			s.engine.Enter(j, b.leaf.queue)
		}
	} else {
		s.close(b, "its reservation expired")
	}
	if next < cluster.Never {
		b.queue.agenda.schedule(b, next)
	} else {
		s.recorder.Reservation(&b.Record)
	}
}

// takeWaiting takes from the gate the jobs of an accepted reservation.
func (b *booking) takeWaiting() []*sim.Job {
	jobs := b.waiting
	b.waiting = nil
	b.queue.jobs -= len(jobs)
	return jobs
}

func (s *System) addLeaf(q *planQueue, name string) *sim.Queue {
	queue := s.engine.AddQueue(q.queue, cluster.Queue{Name: name})
	s.scheduler.LeafAdded(queue)
	return queue
}

// open gives a reservation its leaf, if it has none. Ids need not be unique or free of dots, so the name is a number.
func (s *System) open(b *booking) {
	if b.leaf == nil {
		b.leaf = &leaf{booking: b, queue: s.addLeaf(b.queue, "reservation-"+strconv.Itoa(b.order))}
		s.leaves[b.leaf.queue] = b.leaf
	}
}

func (s *System) entitle(l *leaf, amount cluster.Resources) {
	if q := l.booking.queue; amount != l.entitled {
		l.bookUse(s.engine.Now())
		q.entitled = q.entitled.Plus(amount).Minus(l.entitled)
		l.entitled = amount
		l.cover.counts = nil
		s.promises.noteChange(l)
		s.scheduler.Entitle(l.queue, amount)
	}
}

// close removes a reservation's leaf, if it has one. Its jobs go on as best effort, or fail for the given reason
// (Hadoop: AbstractSchedulerPlanFollower.cleanupExpiredQueues).
func (s *System) close(b *booking, reason string) {
	l := b.leaf
	if l == nil {
		return
	}
	s.entitle(l, nothing)
	for _, j := range slices.Clone(l.jobs) {
		if b.queue.movesOnExpiry() {
			s.engine.Move(j, b.queue.bestEffort)
		} else {
			s.engine.Fail(j, reason)
		}
	}
	s.scheduler.LeafRemoved(l.queue)
	s.engine.RemoveQueue(l.queue)
	delete(s.leaves, l.queue)
	b.leaf = nil
}

func (q *planQueue) movesOnExpiry() bool { return conf.ValueOr(q.queue.Spec().MoveOnExpiry, true) }
