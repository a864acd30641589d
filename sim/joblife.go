package sim

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// deferredWork is what is to be done for jobs when the current phase of an instant ends.
type deferredWork struct {
	toSettle   []*Request
	toFinish   []*Job
	toRestart  []*Job
	newMasters []attempt
}

// An attempt names one of a job's, for work that is void once that has ended.
type attempt struct {
	job    *Job
	number int
}

func (a attempt) isCurrent() bool { return a.job.phase == entered && a.job.attempt == a.number }

func (j *Job) beginAttempt() {
	j.phase, j.entered, j.stagesLeft = entered, j.engine.now, len(j.spec.Stages)
	j.queue.jobs++
	for _, p := range j.engine.policies {
		p.JobEntered(j)
	}
	if j.master != nil {
		j.master.open()
	} else {
		j.openFirstStages()
	}
}

// endAttempt takes a job out of its queue with all that it has. Containers that still run end with the given outcome.
func (j *Job) endAttempt(outcome Outcome) {
	if j.pool != nil {
		j.pool.active = false
	}
	for i := range j.requests {
		r := &j.requests[i]
		for r.containers.first != nil {
			j.engine.release(r.containers.first, outcome, outcome != Killed || r.service != nil)
		}
		r.withdraw()
		r.unasked, r.withheldFor = 0, nil
	}
	j.queue.jobs--
	for _, p := range j.engine.policies {
		p.JobLeft(j)
	}
}

// startMasters lets the masters granted in this step ask for their first stages, once they have launched.
func (e *Engine) startMasters() {
	for _, granted := range e.deferred.newMasters {
		switch j := granted.job; {
		case !granted.isCurrent():
		case j.master.launchDelay() > 0:
			e.timers.set(j.master.launchDelay(), j, j.master)
		default:
			j.openFirstStages()
		}
	}
	clear(e.deferred.newMasters)
	e.deferred.newMasters = e.deferred.newMasters[:0]
	e.settle()
}

// tasksDone ends a job whose tasks have all finished, once its master has lingered.
func (j *Job) tasksDone() {
	e := j.engine
	if linger := j.Linger(); linger > 0 {
		e.timers.set(linger, j, nil)
	} else {
		e.deferred.toFinish = append(e.deferred.toFinish, j)
	}
}

// finishJobs ends the jobs that are done, in the order in which their last tasks started.
func (e *Engine) finishJobs() {
	if len(e.deferred.toFinish) > 1 {
		slices.SortFunc(e.deferred.toFinish, func(a, b *Job) int {
			return cmp.Or(cmp.Compare(a.lastStart, b.lastStart), a.number-b.number)
		})
	}
	for _, j := range e.deferred.toFinish {
		if j.ledger.firstTask == cluster.Never && len(j.spec.Stages) > 0 {
			j.cuts().cause = byRule
			j.endAttempt(Killed)
			e.retire(j, JobFailed, "its lifetime ended before any task had started")
			continue
		}
		j.endAttempt(Finished)
		e.retire(j, JobFinished, "")
	}
	clear(e.deferred.toFinish)
	e.deferred.toFinish = e.deferred.toFinish[:0]
}

// restartJobs has all jobs that lost their masters leave, and then enter again.
func (e *Engine) restartJobs() {
	jobs := e.deferred.toRestart
	if len(jobs) == 0 {
		return
	}
	if sorter, ok := e.cfg.Scheduler.(RestartSorter); ok {
		sorter.SortRestarts(jobs)
	} else {
		slices.SortFunc(jobs, func(a, b *Job) int { return a.number - b.number })
	}
	for _, j := range jobs {
		j.endAttempt(Killed)
	}
	for _, j := range jobs {
		j.restart()
	}
	clear(jobs)
	e.deferred.toRestart = jobs[:0]
}

// restart begins the next attempt. All work is done again, but for that of services.
func (j *Job) restart() {
	for i := range j.requests {
		r := &j.requests[i]
		if r.service == nil {
			j.cuts().lose(r, r.keptMS)
		}
		r.reset()
	}
	j.attempt++
	j.ledger.finished = 0
	j.beginAttempt()
	j.master.settle()
}

// Reject ends a job that has not started, with a reason.
func (e *Engine) Reject(j *Job, reason string) {
	if j.ledger.start != cluster.Never {
		e.abortOnDecision(j, "rejects the job, which has started; fail it instead")
	}
	e.endEarly(j, JobRejected, reason)
}

// Fail ends a job early, with a reason. Its containers are killed.
func (e *Engine) Fail(j *Job, reason string) { e.endEarly(j, JobFailed, reason) }

func (e *Engine) endEarly(j *Job, state State, reason string) {
	switch j.phase {
	case gated:
	case entered:
		e.checkTurn(j, "ends a job")
		j.cuts().cause = byRule
		j.endAttempt(Killed)
		e.needsStep = true
	default:
		e.abortOnDecision(j, "ends the job, which is not live")
	}
	e.retire(j, state, reason)
}
