package heartbeat

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/sim"
)

// UserLimits are the options that bound a user's running jobs over all queues.
type UserLimits struct {
	UserMaxRunning *int           `min:"0" doc:"jobs that one user may run at once, over all queues"`
	MaxRunningOf   map[string]int `min:"0" doc:"the same for the users named here"`
}

// Running holds back the jobs that would take a user or a queue past its number of running jobs.
type Running struct {
	// QueueLimit, the option queue_max_running, binds each queue that states no max_running. It may be nil.
	QueueLimit *int

	limits UserLimits
	users  map[string]*quota
	queues map[*sim.Queue]*quota
	lines  []*line // of held jobs, none empty
	byKey  map[lineKey]*line
}

type quota struct {
	left   int
	reason sim.Reason
}

// A line is the held jobs of one user in one leaf, oldest first. Only its first can be the next to go.
type line struct {
	lineKey
	jobs []*sim.Job
}

type lineKey struct {
	user string
	leaf *sim.Queue
}

// NewRunning returns limits that read each queue's max_running.
func NewRunning(limits UserLimits) *Running {
	return &Running{limits: limits, users: map[string]*quota{}, queues: map[*sim.Queue]*quota{}, byKey: map[lineKey]*line{}}
}

// each visits the quotas that bind a user in a leaf.
func (r *Running) each(user string, leaf *sim.Queue, visit func(*quota)) {
	limit, setting := r.limits.UserMaxRunning, "scheduler.user_max_running"
	if own, named := r.limits.MaxRunningOf[user]; named {
		limit, setting = &own, "scheduler.max_running_of."+user
	}
	if limit != nil {
		if r.users[user] == nil {
			r.users[user] = newQuota(*limit, "", setting)
		}
		visit(r.users[user])
	}
	for q := leaf; q != nil; q = q.Parent() {
		if limit := cmp.Or(q.Spec().MaxRunning, r.QueueLimit); limit != nil {
			if r.queues[q] == nil && limit == r.QueueLimit {
				r.queues[q] = newQuota(*limit, q.Path(), "scheduler.queue_max_running")
			} else if r.queues[q] == nil {
				r.queues[q] = newQuota(*limit, q.Path(), q.Setting("max_running"))
			}
			visit(r.queues[q])
		}
	}
}

func newQuota(limit int, queue, setting string) *quota {
	return &quota{limit, sim.Reason{Cause: sim.ApplicationLimit, Queue: queue, Setting: setting, Value: strconv.Itoa(limit)}}
}

// Limit returns the limit that would hold the job back now, or nil.
func (r *Running) Limit(j *sim.Job) (reason *sim.Reason) {
	r.each(j.User(), j.Queue(), func(q *quota) {
		if reason == nil && q.left <= 0 {
			reason = &q.reason
		}
	})
	return reason
}

// Enter counts a job as running if it may run, and otherwise holds it.
func (r *Running) Enter(j *sim.Job) (runs bool) {
	if r.Limit(j) == nil {
		r.Count(j, j.Queue(), 1)
		return true
	}
	key := lineKey{j.User(), j.Queue()}
	if r.byKey[key] == nil {
		r.byKey[key] = &line{lineKey: key}
		r.lines = append(r.lines, r.byKey[key])
	}
	l := r.byKey[key]
	i, _ := slices.BinarySearchFunc(l.jobs, j, AgeOrder)
	l.jobs = slices.Insert(l.jobs, i, j)
	return false
}

// Count adds a running job to a leaf whatever the limits, or with -1 takes one out.
func (r *Running) Count(j *sim.Job, leaf *sim.Queue, n int) {
	r.each(j.User(), leaf, func(q *quota) { q.left -= n })
}

// Forget takes out a job that is held in a leaf.
func (r *Running) Forget(j *sim.Job, leaf *sim.Queue) {
	l := r.byKey[lineKey{j.User(), leaf}]
	if i := slices.Index(l.jobs, j); i == 0 {
		l.jobs[0], l.jobs = nil, l.jobs[1:]
	} else {
		l.jobs = slices.Delete(l.jobs, i, i+1)
	}
	if len(l.jobs) == 0 {
		delete(r.byKey, l.lineKey)
		r.lines = slices.DeleteFunc(r.lines, func(other *line) bool { return other == l })
	}
}

// Next returns the oldest held job that may run now, and counts it as running; or nil.
func (r *Running) Next() (oldest *sim.Job) {
	for _, l := range r.lines {
		if j := l.jobs[0]; (oldest == nil || AgeOrder(j, oldest) < 0) && r.Limit(j) == nil {
			oldest = j
		}
	}
	if oldest != nil {
		r.Forget(oldest, oldest.Queue())
		r.Count(oldest, oldest.Queue(), 1)
	}
	return oldest
}

// AgeOrder compares jobs by when they entered, and then by submission.
func AgeOrder(a, b *sim.Job) int {
	return cmp.Or(cmp.Compare(a.Entered(), b.Entered()), a.Number()-b.Number())
}
