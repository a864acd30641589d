package fair

import "github.com/planstep/planstep/policies/internal/heartbeat"

// admission applies the limits on running jobs (Hadoop: MaxRunningAppsEnforcer). A job is runnable if, when it enters,
// its user, its leaf and every queue above have fewer runnable jobs than their limits. Other jobs are offered nothing,
// and are tried again in age order whenever a job leaves.
type admission struct {
	*runContext
	limits *heartbeat.Running
	caches *caches
}

func newAdmission(ctx *runContext, caches *caches) admission {
	limits := heartbeat.NewRunning(ctx.options.UserLimits)
	limits.QueueLimit = ctx.options.QueueMaxRunning
	if ctx.options.Quirks {
		limits.TieAsHadoop(ctx.creation)
	}
	return admission{ctx, limits, caches}
}

func (a *admission) enter(j *Job) {
	runs := a.limits.Enter(j.Job)
	if runs {
		a.admit(j)
	}
}

func (a *admission) leave(j *Job) {
	a.remove(j)
	a.admitWaiting()
}

// move takes a job to another leaf. One that runs goes on running, whatever the limits there (Hadoop:
// FairScheduler.executeMove).
func (a *admission) move(j *Job, to *Queue) {
	from, runs := j.leaf, j.runnable
	a.remove(j)
	j.addToLeaf(-1)
	j.leaf = to
	j.addToLeaf(1)
	a.caches.moved(j, from)
	if runs {
		a.limits.Count(j.Job, to.Queue, 1)
		a.admit(j)
	} else {
		a.enter(j)
	}
	a.admitWaiting()
}

func (a *admission) admitWaiting() {
	for next := a.limits.Next(); next != nil; next = a.limits.Next() {
		a.admit(JobOf(next))
		setUnseen(a.runContext, next)
	}
}

func (a *admission) admit(j *Job) {
	j.runnable = true
	j.leaf.runnable.Insert(j)
	j.leaf.addActive(1)
	a.caches.admitted(j)
}

// remove takes a job out of its leaf, whether it was runnable or not.
func (a *admission) remove(j *Job) {
	if !j.runnable {
		a.limits.Forget(j.Job, j.leaf.Queue)
		return
	}
	a.limits.Count(j.Job, j.leaf.Queue, -1)
	j.runnable = false
	j.leaf.runnable.Remove(j)
	j.leaf.addActive(-1)
	a.caches.removed(j)
}
