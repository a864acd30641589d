package sim

import "github.com/planstep/planstep/cluster"

// runInstant applies the events that are due, and runs a step if the instant is one.
func (e *Engine) runInstant() {
	step := e.now.Up(e.cfg.Step)
	if gap := step - e.cfg.Step - e.lastStep; gap > 0 {
		for _, p := range e.policies {
			p.Skipped(int(gap / e.cfg.Step))
		}
		e.lastStep += gap
	}
	if e.fleet.events.next() == e.now {
		e.fleet.change()
	}
	if min(e.containers.ends.next(), e.timers.next(), e.executorEvents.next()) <= e.now {
		e.endContainers()
	}
	e.takeArrivals()
	e.nextStep = step
	if step == e.now {
		e.containers.spare.Recycle()
		e.jobs.spare.Recycle() // none is taken before the next instant, by when Schedule has seen the last of them
		e.runStep()
	}
	e.estimation.tellEstimator()
	e.waits.update(step == e.now)
	e.waits.judgeAfterShortTasks()
	e.queues.reportUsage()
}

func (e *Engine) runStep() {
	e.steps++
	e.lastStep = e.now
	if gate := e.cfg.Gate; gate != nil {
		e.deciding = gate
		gate.Step()
		e.settle()
	}
	for _, p := range e.cfg.Preemptions {
		e.deciding = p
		e.Preempt(p.Victims())
		p.Review()
	}
	e.schedule()
	e.planNextStep()
}

// schedule has the scheduler make its grants, and again as long as containers of zero length end.
func (e *Engine) schedule() {
	for {
		e.deciding = e.cfg.Scheduler
		e.cfg.Scheduler.Schedule()
		e.waits.seeRequests()
		if len(e.containers.toResume) > 0 {
			internals{e}.resumeLeftovers()
		}
		e.deciding = nil
		if len(e.opportunistic.nodes)+len(e.opportunistic.requests) > 0 {
			e.opportunistic.schedule()
		}
		if e.containers.ends.next() > e.now {
			break
		}
		e.endContainers()
	}
	if e.executorEvents.next() <= e.now { // executors that were granted or resumed take tasks
		e.endContainers()
		e.needsStep = true
	}
}

// planNextStep lets the jobs ask for what this step has made due, and finds when the policies next need a step.
func (e *Engine) planNextStep() {
	wake := cluster.Never
	e.nextStep = cluster.Never
	if len(e.deferred.newMasters) > 0 {
		e.startMasters()
		wake = e.now
	}
	e.settle()
	if e.needsStep || e.cfg.EveryStep && e.nextInstant() < cluster.Never {
		wake = e.now
	}
	e.needsStep = false
	for _, p := range e.policies {
		wake = min(wake, p.Wake())
	}
	if wake < cluster.Never {
		e.nextStep = max(wake, e.now+1).Up(e.cfg.Step)
	}
}
