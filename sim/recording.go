package sim

import "github.com/planstep/planstep/cluster"

// recordBuffers are filled anew for each call of the [Recorder].
type recordBuffers struct {
	container ContainerRecord
	task      TaskRecord
	job       JobRecord
}

func (n *Node) record() {
	n.engine.cfg.Recorder.Node(&NodeRecord{n.id, n.spec, n.life.since, n.engine.now})
}

func (e *Engine) recordContainer(c *Container, outcome Outcome, done, lost cluster.Time) {
	r, record := c.request, &e.records.container
	record.Job, record.Attempt, record.Stage = r.job.number, r.job.attempt, r.index
	record.Node, record.Count, record.Allocation = c.node.id, c.Count(), &r.shape.size
	record.Start, record.End, record.Work, record.Lost, record.Outcome = c.start, e.now, done, lost, outcome
	record.Opportunistic, record.Task, record.Granted = r.opportunistic, int(c.task), c.start
	record.IsExecutor = r.pool != nil
	record.Locality, record.Prefers = c.Locality()
	record.Slowdown, record.AtLimit = c.Slowdown(), outcome == Finished && c.ending() == reachesLimit
	if c.timing != nil {
		record.Start, record.Work = c.timing.since, done-c.timing.doneSince
	}
	if record.Work > 0 {
		e.stall.noteWork(r.job)
	}
	if e.now-c.start < e.cfg.Step {
		e.waits.noteShortTasks(c)
	}
	ms := float64(e.now-record.Start) * float64(c.count)
	if c.taken() == nil {
		r.usedMS += ms
	} else {
		record.Allocation = new(c.Allocation())
		for t, amount := range record.Allocation {
			r.job.cuts().shrunkMS[t] += ms * float64(amount)
		}
	}
	if c.extra() != nil {
		c.recordExtra(record)
	}
	if c.isSeries {
		e.recordSeries(record)
	} else {
		e.cfg.Recorder.Containers(record)
	}
}

// retire records a job that is in no queue, and forgets it.
func (e *Engine) retire(j *Job, state State, reason string) {
	e.waits.leave(j)
	record := &e.records.job
	stages := record.Stages[:0]
	*record = JobRecord{} // and then field by field, since a literal this large is built apart and copied
	record.Number, record.ID, record.Queue, record.User = j.number, j.ID(), j.NamedQueue(), j.User()
	record.State, record.Reason, record.Sizing = state, reason, j.spec.Sizing
	record.Submit, record.Start, record.FirstTask = j.Submit(), j.ledger.start, j.ledger.firstTask
	record.End, record.Deadline = e.now, j.Deadline()
	record.Attempts, record.Containers = j.attempt+1, j.ledger.containers
	record.Stages, record.Waits = stages, j.waiting.waits()
	record.Linger, record.Reserves = j.Linger(), j.spec.Reservation != nil
	record.Logged, record.Attributes = j.spec.Logged, j.spec.Attributes
	record.Dependence = j.dependence
	if j.queue != nil {
		record.Queue = j.queue.path
		if j.queue.account != nil {
			record.Queue = j.queue.account.Queue
		}
	}
	if state == JobUnfinished {
		record.End = cluster.Never
	}
	if record.Deadline == 0 {
		record.Deadline = cluster.Never
	}
	if cuts := j.ledger.cuts; cuts != nil {
		record.Preempted, record.PreemptedAllocation = cuts.preempted, cuts.preemptedAllocation
		record.UsedMS, record.LostMS, record.PreemptedMS = cuts.shrunkMS, cuts.lost[byFailure], cuts.lost[byPreemption]
	}
	for i := range j.requests {
		record.addRequest(&j.requests[i], len(e.types))
	}
	if j.pool != nil {
		j.pool.describe(record)
	}
	e.cfg.Recorder.Job(record)
	if e.cfg.Dependencies != nil && state != JobUnfinished {
		e.dependencies.jobEnded(j, state)
	}
	e.jobs.remove(j)
}

func (record *JobRecord) addRequest(r *Request, types int) {
	var size cluster.Resources
	if r.shape != nil { // a job can be rejected before it has sizes
		size = r.shape.size
	}
	for t := range types {
		record.UsedMS[t] += r.usedMS * float64(size[t])
	}
	if r.IsMaster() {
		record.Launch = r.launchDelay()
		return
	}
	record.Stages = append(record.Stages, StageRecord{})
	stage := &record.Stages[len(record.Stages)-1]
	stage.Name, stage.Count, stage.Gang, stage.Ready, stage.Size = r.Name(), r.Count(), 1, r.ready, size
	if r.shape != nil && !r.Borrows() && !r.inExecutors() {
		stage.Label = r.Label()
	}
	if r.pool != nil {
		return
	}
	work := r.totalWork()
	if (work.limited || r.reachedLimit) && record.State == JobFinished {
		record.Reason = CutAtLimit
		if r.nearlyDone {
			record.Reason = CutNearlyDone
		}
	}
	if r.forecast.toldTrue || r.estimate > 0 && (r.engine.cfg.PerfectEstimates || r.stage.Estimate == 0) {
		record.ToldTrueDuration = true
	}
	stage.Gang, stage.Work = r.gang, work.sum
	stage.Longest, stage.Estimate, stage.Delay = work.longest, r.estimate, r.Delay()
	stage.Service = r.service != nil
	stage.UserEstimate, stage.Prediction = r.stage.Estimate, r.forecast.prediction
	if stage.Prediction > 0 && r.finished == r.Count() {
		stage.Ran = r.ran(work.longest)
		stage.Corrections = r.corrections(stage.Ran)
	}
	if r.executes {
		r.describeExecution(stage)
	}
	if r.cutOffWork > 0 {
		r.describeCutOff(stage)
	}
	for _, parent := range r.Parents() {
		stage.After = append(stage.After, parent.index)
		stage.SlowStart = r.edges.slowStart != nil
	}
}
