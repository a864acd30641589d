package batch

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// standings are the order of all jobs under the scheduler preemptive, running or not. Ties keep their order from pass
// to pass.
//
// A pass visits only the jobs that are watched. One that does nothing but run is left alone until another may need its
// room. One that does nothing but wait, with a key that stays as it is meanwhile, is parked: it is kept in a waitlist,
// where a pass reaches it only if there may be room. Whatever happens to a job has it watched again.
type standings struct {
	active      []*standing // all that are not parked, in order
	watched     []*standing // see inOrder
	backlog     *waitlist   // of the parked jobs' requests that may be served
	front, back int64       // the lowest and the highest tie so far
}

// A standing is a job's place in the order.
type standing struct {
	job     *sim.Job // nil once it has left
	key     float64
	tie     int64
	newKey  float64 // see reorder
	parked  *entry  // the one request that waits; nil while the job is active
	watched bool

	attainment
	counted   cluster.Time // up to when the attainment is
	nextLevel cluster.Time // when it is due to change its level
}

func byStanding(a, b *standing) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Compare(a.tie, b.tie)
}

func standingOf(r *sim.Request) *standing { return r.Tag.(*entry).standing }

func (o *standings) start(e *sim.Engine) {
	byKey := &Order{Rank: func(j *sim.Job) (float64, bool) { return standingOf(j.FirstWaiting()).key, false }}
	o.backlog = newWaitlist(e, byKey, 0)
	o.backlog.few = 0 // a pass is to touch only what it serves
}

// add puts a job that has entered behind the others with a key. It must have a request.
func (o *standings) add(j *sim.Job, key float64) {
	o.back++
	s := &standing{job: j, key: key, tie: o.back, nextLevel: cluster.Never}
	for _, r := range j.Requests() {
		r.Tag.(*entry).standing = s
	}
	o.insert(s)
	o.watch(s)
}

func (o *standings) remove(s *standing) {
	o.watch(s)
	o.takeOut(s)
	s.job, s.nextLevel = nil, cluster.Never
}

func (o *standings) insert(s *standing) {
	i, _ := slices.BinarySearchFunc(o.active, s, byStanding)
	o.active = slices.Insert(o.active, i, s)
}

func (o *standings) takeOut(s *standing) {
	i, _ := slices.BinarySearchFunc(o.active, s, byStanding)
	o.active = slices.Delete(o.active, i, i+1)
}

// watch has the passes visit a job.
func (o *standings) watch(s *standing) {
	if s.watched {
		return
	}
	s.watched, o.watched = true, append(o.watched, s)
	if s.parked == nil {
		return
	}
	if p := &s.parked.places[o.backlog.slot]; p.bucket != nil {
		o.backlog.remove(p)
	}
	s.parked = nil
	o.insert(s)
}

// inOrder returns the watched jobs.
func (o *standings) inOrder() []*standing {
	o.watched = slices.DeleteFunc(o.watched, func(s *standing) bool { return s.job == nil })
	slices.SortFunc(o.watched, byStanding)
	return o.watched
}

// toBack gives an active job a key, and the last place among those with that key.
func (o *standings) toBack(s *standing, key float64) {
	o.takeOut(s)
	o.back++
	s.key, s.tie = key, o.back
	o.insert(s)
}

// reorder gives some active jobs, which are in order, their new keys. That has the effect of a stable sort of all jobs:
// one whose key rises comes before those that have that key already, and one whose key falls comes after them.
func (o *standings) reorder(jobs []*standing) {
	all := len(jobs) == len(o.active)
	move := func(s *standing, tie int64) {
		if all {
			s.key, s.tie = s.newKey, tie
			return
		}
		o.takeOut(s)
		s.key, s.tie = s.newKey, tie
		o.insert(s)
	}
	for _, s := range slices.Backward(jobs) {
		if s.newKey > s.key {
			o.front--
			move(s, o.front)
		}
	}
	for _, s := range jobs {
		if s.newKey < s.key {
			o.back++
			move(s, o.back)
		}
	}
	if all {
		o.sort()
	}
}

// sort is by insertion, since few jobs change places between two passes, unless many have.
func (o *standings) sort() {
	const few = 8
	moved := 0
	for i := 1; i < len(o.active); i++ {
		s := o.active[i]
		if byStanding(o.active[i-1], s) < 0 {
			continue
		}
		moved++
		if moved > few {
			slices.SortFunc(o.active, byStanding)
			return
		}
		at, _ := slices.BinarySearchFunc(o.active[:i], s, byStanding)
		copy(o.active[at+1:], o.active[at:i])
		o.active[at] = s
	}
}

// park sets aside the jobs that only wait. Their keys must be up to date.
func (o *standings) park() {
	o.watched = slices.DeleteFunc(o.watched, func(s *standing) bool {
		if s.job == nil {
			return true
		}
		r := onlyWaiting(s.job)
		if r == nil || s.running {
			return false
		}
		o.takeOut(s)
		s.parked, s.watched = r.Tag.(*entry), false
		if runnable(s.job) && !unadmitted(r) {
			s.parked.tie = s.tie
			o.backlog.update(s.parked)
		}
		return true
	})
}

// onlyWaiting returns a job's request if no other waits, it is not blocked, and nothing of the job can be running.
func onlyWaiting(j *sim.Job) *sim.Request {
	first := j.FirstWaiting()
	if first == nil || first.Blocked() {
		return nil
	}
	stages := 0
	for _, r := range j.Requests() {
		if r.Running() > 0 || r != first && r.Waiting() > 0 {
			return nil
		}
		if !r.IsMaster() {
			stages++
		}
	}
	if stages < len(builtin.Of(j.Engine()).Stages(j)) { // opportunistic stages start without the scheduler
		return nil
	}
	return first
}

// leaveRunning ends a pass by no longer watching the jobs that only run.
func (o *standings) leaveRunning() {
	o.watched = slices.DeleteFunc(o.watched, func(s *standing) bool {
		s.watched = s.job == nil || !onlyRunning(s.job)
		return !s.watched
	})
}

// onlyRunning reports whether a job has tasks at work, and none that waits, idles or is suspended.
func onlyRunning(j *sim.Job) bool {
	return j.FirstWaiting() == nil && j.Suspended().IsZero() && !usedByTasks(j).IsZero() &&
		!slices.ContainsFunc(j.Requests(), func(r *sim.Request) bool { return r.Running() > 0 && r.Blocked() })
}

func usedByTasks(j *sim.Job) cluster.Resources {
	used := j.Used()
	if master := j.Master(); master != nil {
		used.Add(new(master.Size()), -master.Running())
	}
	return used
}
