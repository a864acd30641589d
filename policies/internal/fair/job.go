package fair

import (
	"container/list"
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A job is the scheduler's side of one attempt of a [sim.Job].
type job struct {
	leaf    *queue
	cohort  *cohort // nil unless preemption has put it in one
	moved   bool    // it is in movedJobs
	whetted bool    // it is in whettedJobs
	fresh   bool    // it has asked for something since the last round
	owed    bool    // it has a minimum deficit
	marked  int32   // groups of its containers
	claims  int32
	member  // in its leaf's line

	*sim.Job
	admitted *list.Element // in its leaf's jobs; nil while a limit on running jobs holds it, and once it has left
	holds    int

	jobClaims
	jobStarvation
}

func jobOf(j *sim.Job) *job { return j.Tag.(*job) }

// JobEntered admits a job, unless its user or a queue runs too many.
func (s *Scheduler) JobEntered(sj *sim.Job) {
	j := &job{Job: sj, leaf: queueOf(sj.Queue())}
	s.initMember(&j.member)
	j.job, j.lastSatisfied, sj.Tag = j, sj.Entered(), j
	j.key.age, j.key.number = uint64(sj.Entered()), sj.Number()
	for _, r := range sj.Requests() {
		r.Tag = nil
	}
	if s.running.Enter(sj) {
		s.admit(j)
	}
}

// JobLeft lets the jobs in that waited for its place.
func (s *Scheduler) JobLeft(sj *sim.Job) {
	s.dismiss(jobOf(sj))
	s.admitHeld()
}

// JobMoved takes a job's accounts to its new leaf. A job that runs goes on running, whatever the limits there.
func (s *Scheduler) JobMoved(sj *sim.Job, _ *sim.Queue) {
	j := jobOf(sj)
	runs := j.admitted != nil
	s.dismiss(j)
	s.addAccounts(j, -1)
	j.leaf = queueOf(sj.Queue())
	s.addAccounts(j, 1)
	if runs {
		s.running.Count(sj, sj.Queue(), 1)
	}
	if runs || s.running.Enter(sj) {
		s.admit(j)
	}
	for _, r := range sj.Requests() {
		s.wakeHolds(r)
	}
	s.admitHeld()
}

// addAccounts adds all that a job holds and wants to its leaf, or with -1 takes it off.
func (s *Scheduler) addAccounts(j *job, sign int) {
	j.leaf.addUsage(j.usage[:], sign)
	j.leaf.lacks.Add(&j.lacks, sign)
	j.leaf.forgetDemand()
	j.leaf.addDoomed(&j.doomed, sign)
	if master := j.Master(); master != nil && master.Running() > 0 {
		size := master.Size()
		j.leaf.addMasters(&size, sign)
	}
	s.moveLeaf(j.leaf)
}

func (s *Scheduler) admitHeld() {
	for sj := s.running.Next(); sj != nil; sj = s.running.Next() {
		s.admit(jobOf(sj))
		s.noteFresh(jobOf(sj))
	}
}

func (s *Scheduler) admit(j *job) {
	jobs := &j.leaf.jobs
	older := jobs.Back()
	for older != nil && heartbeat.AgeOrder(j.Job, older.Value.(*job).Job) < 0 {
		older = older.Prev()
	}
	if older == nil {
		j.admitted = jobs.PushFront(j)
	} else {
		j.admitted = jobs.InsertAfter(j, older)
	}
	s.addActive(j.leaf, 1)
	s.moveJob(j)
	s.whet(j)
}

// dismiss takes a job out of its leaf, whether it was admitted or held.
func (s *Scheduler) dismiss(j *job) {
	if j.admitted == nil {
		s.running.Forget(j.Job, j.leaf.Queue)
		return
	}
	s.running.Count(j.Job, j.leaf.Queue, -1)
	j.leaf.jobs.Remove(j.admitted)
	j.admitted = nil
	j.leaveCohort()
	j.leaf.line.remove(&j.member)
	s.addActive(j.leaf, -1)
	s.moveLeaf(j.leaf)
	j.leaf.unlearn()
	if oldest := j.leaf.oldest(); oldest != nil && j.leaf.policy == fifo {
		s.whet(oldest) // the whole share may have passed to it
	}
}

// oldest returns a leaf's first admitted job in age order, or nil.
func (q *queue) oldest() *job {
	if first := q.jobs.Front(); first != nil {
		return first.Value.(*job)
	}
	return nil
}

// addActive counts admitted jobs. A queue has a share only while it has some.
func (s *Scheduler) addActive(leaf *queue, n int) {
	leaf.division.known = false
	for q := leaf; q != nil; q = q.parent {
		before := q.active
		if q.active += n; q.parent != nil && (before == 0 || q.active == 0) {
			q.parent.countPeer(q, n)
			s.shareVersion++
		}
	}
}

// addUsage turns what a job lacks into usage, or with a negative n the other way round.
func (s *Scheduler) addUsage(j *job, amounts *cluster.Resources, n int) {
	some := amounts[:len(s.types)]
	add(&j.lacks, some, -n)
	add(&j.leaf.lacks, some, -n)
	add(&j.usage, some, n)
	j.leaf.addUsage(some, n)
	s.roomVersion++
	s.moveJob(j)
}

// addDemand adds to what a job lacks.
func (s *Scheduler) addDemand(j *job, amounts *cluster.Resources, n int) {
	j.lacks.Add(amounts, n)
	j.leaf.lacks.Add(amounts, n)
	s.followDemand(j)
	s.moveJob(j)
}

// release takes containers that have ended off a job's usage, and so off its demand.
func (s *Scheduler) release(j *job, held *cluster.Resources, n int) {
	some := held[:len(s.types)]
	add(&j.usage, some, -n)
	j.leaf.addUsage(some, -n)
	s.roomVersion++
	s.followDemand(j)
	if j.leaf.capped {
		j.leaf.unlearn()
	}
	if !j.listed {
		s.moveLeaf(j.leaf)
	} else if s.moveJob(j); j.node.Own.dependsOnUsage() {
		s.whet(j)
	}
}

func (s *Scheduler) followDemand(j *job) {
	j.leaf.forgetDemand()
	if s.options.SizeBasedWeight {
		j.weight = float64(float32(math.Log1p(float64(j.demand()[cluster.Memory])) / math.Ln2))
		j.leaf.division.known = false
		j.leaf.unlearn()
	}
}

func (q *queue) addUsage(amounts []int64, n int) {
	for ; q != nil; q = q.parent {
		add(&q.usage, amounts, n)
	}
}

// add is [cluster.Resources.Add] for the first types alone.
func add(to *cluster.Resources, amounts []int64, n int) {
	for t, amount := range amounts {
		to[t] += int64(n) * amount
	}
}

// wants reports whether an offer could interest the job.
func (j *job) wants() bool {
	return j.admitted != nil && (j.lacks[cluster.Memory] != 0 || !j.lacks.IsZero())
}

// moveJob notes that a job may belong elsewhere in its leaf's line.
func (s *Scheduler) moveJob(j *job) {
	if !j.moved {
		j.moved, s.movedJobs = true, append(s.movedJobs, j)
	}
	s.moveLeaf(j.leaf)
}

func (s *Scheduler) placeJob(j *job) {
	j.leaveCohort()
	if j.moved = false; !j.wants() {
		j.leaf.line.remove(&j.member)
		return
	}
	s.place(&j.member, j.leaf)
}
