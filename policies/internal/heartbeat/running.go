package heartbeat

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/sim"
)

// UserLimits are the options that bound a user's running jobs over all queues.
type UserLimits struct {
	UserMaxRunning *int           `min:"0" doc:"jobs that one user may run at once, over all queues"`
	MaxRunningOf   map[string]int `min:"0" doc:"the same for the users named here"`
}

// Running keeps non-runnable the jobs that would take a user or a queue past its number of running jobs (Hadoop:
// MaxRunningAppsEnforcer).
type Running struct {
	// QueueLimit, the option queue_max_running, binds each queue that states no max_running. It may be nil.
	QueueLimit *int
	// Setting returns the scenario key of one of a queue's settings. By default it is the queue's own.
	Setting func(q *sim.Queue, key string) string

	limits    UserLimits
	ofAnyUser *sim.Reason
	users     map[string]*quota
	queues    map[*sim.Queue]*quota
	backlogs  map[backlogKey]*backlog
	loosened  []*quota // all that have both jobs left and backlogs, and some that had
	merge     *merge   // nil unless ties are broken as in Hadoop
}

// A quota is one limit on running jobs.
type quota struct {
	left     int
	reason   *sim.Reason
	backlogs sorted.List[*backlog] // that it was the last to stop, by their first jobs
}

// A backlog is the non-runnable jobs of one user in one leaf, oldest first. Only its first can be the next to go.
type backlog struct {
	backlogKey
	jobs sorted.List[*sim.Job] // never empty
	at   *quota
}

type backlogKey struct {
	user string
	leaf *sim.Queue
}

// NewRunning returns limits that read each queue's max_running.
func NewRunning(limits UserLimits) *Running {
	return &Running{Setting: (*sim.Queue).Setting, limits: limits, users: map[string]*quota{},
		queues: map[*sim.Queue]*quota{}, backlogs: map[backlogKey]*backlog{}}
}

// each visits the quotas that bind a user in a leaf.
func (r *Running) each(user string, leaf *sim.Queue, visit func(*quota)) {
	if q := r.userQuota(user); q != nil {
		visit(q)
	}
	for ; leaf != nil; leaf = leaf.Parent() {
		if q := r.queueQuota(leaf); q != nil {
			visit(q)
		}
	}
}

func (r *Running) userQuota(user string) *quota {
	if q := r.users[user]; q != nil {
		return q
	}
	if own, named := r.limits.MaxRunningOf[user]; named {
		r.users[user] = newQuota(own, reasonOf(own, "", "scheduler.max_running_of."+user))
	} else if limit := r.limits.UserMaxRunning; limit != nil {
		if r.ofAnyUser == nil {
			r.ofAnyUser = reasonOf(*limit, "", "scheduler.user_max_running")
		}
		r.users[user] = newQuota(*limit, r.ofAnyUser)
	}
	return r.users[user]
}

func (r *Running) queueQuota(q *sim.Queue) *quota {
	limit := cmp.Or(q.Spec().MaxRunning, r.QueueLimit)
	if limit == nil {
		return nil
	}
	if r.queues[q] == nil {
		setting := r.Setting(q, "max_running")
		if limit == r.QueueLimit {
			setting = "scheduler.queue_max_running"
		}
		r.queues[q] = newQuota(*limit, reasonOf(*limit, q.Path(), setting))
	}
	return r.queues[q]
}

func reasonOf(limit int, queue, setting string) *sim.Reason {
	return &sim.Reason{Cause: sim.ApplicationLimit, Queue: queue, Setting: setting, Value: strconv.Itoa(limit)}
}

func newQuota(limit int, reason *sim.Reason) *quota {
	q := &quota{left: limit, reason: reason}
	q.backlogs.Before = func(a, b *backlog) bool { return isOlder(a.first(), b.first()) }
	return q
}

func (l *backlog) first() *sim.Job { return l.jobs.Items()[0] }

func (l *backlog) waitAt(q *quota) {
	l.at = q
	q.backlogs.Insert(l)
}

// exhausted returns the first quota that would keep a job from running now, or nil.
func (r *Running) exhausted(j *sim.Job) (first *quota) {
	r.each(j.User(), j.Queue(), func(q *quota) {
		if first == nil && q.left <= 0 {
			first = q
		}
	})
	return first
}

// Limit returns the limit that would keep the job from running now, or nil.
func (r *Running) Limit(j *sim.Job) *sim.Reason {
	if q := r.exhausted(j); q != nil {
		return q.reason
	}
	return nil
}

// MergedWaitGroup returns a value that non-runnable jobs share only if Limit answers alike for them until they run, or
// nil. It serves [sim.WaitGroupMerger].
func (r *Running) MergedWaitGroup(j *sim.Job) any {
	ofUser, quotas := r.userQuota(j.User()), 0
	if ofUser == nil {
		return j.Queue()
	}
	r.each(j.User(), j.Queue(), func(*quota) { quotas++ })
	if quotas == 1 {
		return ofUser.reason
	}
	return nil
}

// Enter counts a job as running if it may run, and otherwise keeps it as non-runnable.
func (r *Running) Enter(j *sim.Job) (runs bool) {
	q := r.exhausted(j)
	if q == nil {
		r.Count(j, j.Queue(), 1)
		return true
	}
	key := backlogKey{j.User(), j.Queue()}
	l := r.backlogs[key]
	if l == nil {
		l = &backlog{backlogKey: key, jobs: sorted.List[*sim.Job]{Before: isOlder}}
		r.backlogs[key] = l
	} else {
		l.at.backlogs.Remove(l)
	}
	l.jobs.Insert(j)
	l.waitAt(q)
	if r.merge != nil {
		r.merge.add(j)
	}
	return false
}

// Count adds a running job to a leaf whatever the limits, or with -1 takes one out.
func (r *Running) Count(j *sim.Job, leaf *sim.Queue, n int) {
	if r.merge != nil && n < 0 {
		r.merge.left = backlogKey{j.User(), leaf}
	}
	r.each(j.User(), leaf, func(q *quota) {
		q.left -= n
		if n < 0 && q.backlogs.Len() > 0 && !slices.Contains(r.loosened, q) {
			r.loosened = append(r.loosened, q)
		}
	})
}

// Forget takes out a job that is non-runnable in a leaf.
func (r *Running) Forget(j *sim.Job, leaf *sim.Queue) {
	r.unlist(j, leaf)
	if r.merge != nil {
		r.merge.remove(j, leaf)
	}
}

func (r *Running) unlist(j *sim.Job, leaf *sim.Queue) {
	l := r.backlogs[backlogKey{j.User(), leaf}]
	l.at.backlogs.Remove(l)
	l.jobs.Remove(j)
	if l.jobs.Len() > 0 {
		l.waitAt(l.at)
	} else {
		delete(r.backlogs, l.backlogKey)
	}
}

// Next returns the oldest non-runnable job that may run now, and counts it as running; or nil. It looks only at the
// backlogs of the quotas that a job has left.
func (r *Running) Next() *sim.Job {
	for l := r.oldestLoosened(); l != nil; l = r.oldestLoosened() {
		j := l.first()
		if q := r.exhausted(j); q != nil {
			l.at.backlogs.Remove(l)
			l.waitAt(q)
			continue
		}
		if r.merge != nil {
			j = r.merge.next(r)
		}
		r.unlist(j, j.Queue())
		r.Count(j, j.Queue(), 1)
		return j
	}
	if r.merge != nil {
		r.merge.end()
	}
	return nil
}

func (r *Running) oldestLoosened() (oldest *backlog) {
	r.loosened = slices.DeleteFunc(r.loosened, func(q *quota) bool { return q.left <= 0 || q.backlogs.Len() == 0 })
	for _, q := range r.loosened {
		if l := q.backlogs.Items()[0]; oldest == nil || isOlder(l.first(), oldest.first()) {
			oldest = l
		}
	}
	return oldest
}

func isOlder(a, b *sim.Job) bool { return AgeOrder(a, b) < 0 }

// AgeOrder compares jobs by when they entered, and then by submission.
func AgeOrder(a, b *sim.Job) int {
	return cmp.Or(cmp.Compare(a.Entered(), b.Entered()), a.Number()-b.Number())
}
