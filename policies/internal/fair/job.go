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
	member // in its leaf's line

	*sim.Job
	leaf     *queue
	admitted *list.Element // in its leaf's jobs; nil while a limit on running jobs holds it, and once it has left
	holds    int
	moved    bool              // it is in movedJobs
	fresh    bool              // it has asked for something since the last round
	demand   cluster.Resources // what it holds, waits for, and wants back from a suspension

	jobStarvation
}

func jobOf(j *sim.Job) *job { return j.Tag.(*job) }

// JobEntered admits a job, unless its user or a queue runs too many.
func (s *Scheduler) JobEntered(sj *sim.Job) {
	j := &job{member: s.newMember(), Job: sj, leaf: queueOf(sj.Queue())}
	j.job, j.lastSatisfied, sj.Tag = j, sj.Entered(), j
	j.key.entered, j.key.number = sj.Entered(), sj.Number()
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
	j.leaf.addUsage(&j.usage, sign)
	j.leaf.addDemand(&j.demand, sign)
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
	j.leaf.line.remove(&j.member)
	s.addActive(j.leaf, -1)
	s.moveLeaf(j.leaf)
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
			q.parent.division.known = false
			s.shareVersion++
		}
	}
}

func (s *Scheduler) addUsage(j *job, amounts *cluster.Resources, n int) {
	s.roomVersion++
	j.usage.Add(amounts, n)
	j.leaf.addUsage(amounts, n)
	s.moveJob(j)
}

func (q *queue) addUsage(amounts *cluster.Resources, n int) {
	for ; q != nil; q = q.parent {
		q.usage.Add(amounts, n)
	}
}

func (s *Scheduler) addDemand(j *job, amounts *cluster.Resources, n int) {
	j.demand.Add(amounts, n)
	j.leaf.addDemand(amounts, n)
	if s.options.SizeBasedWeight {
		j.weight = float64(float32(math.Log1p(float64(j.demand[cluster.Memory])) / math.Ln2))
		j.leaf.division.known = false
	}
	s.moveJob(j)
}

func (q *queue) addDemand(amounts *cluster.Resources, n int) {
	q.wanted.Add(amounts, n)
	for ; q != nil && q.demandKnown; q = q.parent {
		q.demandKnown = false
	}
}

// wants reports whether an offer could interest the job.
func (j *job) wants() bool { return j.admitted != nil && j.usage != j.demand }

// moveJob notes that a job may belong elsewhere in its leaf's line.
func (s *Scheduler) moveJob(j *job) {
	if !j.moved && (j.listed || j.wants()) {
		j.moved, s.movedJobs = true, append(s.movedJobs, j)
	}
	s.moveLeaf(j.leaf)
}

func (s *Scheduler) placeJob(j *job) {
	if j.moved = false; !j.wants() {
		j.leaf.line.remove(&j.member)
		return
	}
	s.setKey(&j.member, j.leaf.policy, &j.usage)
	j.leaf.line.place(&j.member)
}
