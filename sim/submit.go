package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

func (e *Engine) readJob() {
	job, err := e.cfg.Jobs.Next()
	switch {
	case errors.Is(err, io.EOF):
		job = nil
	case err != nil:
		panic(abort{err})
	case job.Submit < 0 || e.upcoming != nil && job.Submit < e.upcoming.Submit:
		panic(abort{fmt.Errorf("job %q is submitted at %v, before the job ahead of it; a source must be in order",
			job.ID, job.Submit)})
	}
	e.upcoming = job
}

// takeArrivals submits the jobs that are due, in the order of the workload.
func (e *Engine) takeArrivals() {
	for {
		switch {
		case e.dependencies.releases.next() <= e.now:
			e.dependencies.submit(e.dependencies.releases.Pop())
		case e.upcoming == nil || e.upcoming.Submit != e.now:
			return
		default:
			e.receive(e.upcoming)
			e.readJob()
		}
	}
}

func (e *Engine) receive(spec *workload.Job) {
	sequence := e.received
	e.received++
	if len(spec.After) > 0 {
		e.dependencies.add(spec, sequence)
		return
	}
	j := e.newJob(spec)
	j.sequence = sequence
	e.arrive(j)
}

// arrive takes a job to the gate or into its queue, or rejects it.
func (e *Engine) arrive(j *Job) {
	e.stall.noteProgress()
	if refusal := j.prepare(); refusal != "" {
		e.retire(j, JobRejected, refusal)
		return
	}
	j.phase = gated
	if e.cfg.Estimator != nil {
		e.estimation.predictStages(j)
	}
	if e.cfg.Gate == nil || !e.cfg.Gate.Receive(j) {
		e.Enter(j, j.queue)
	}
	e.Regroup(j)
}

// screen records the jobs that would be rejected if each came alone.
func (e *Engine) screen() error {
	for ; e.upcoming != nil && e.ctx.Err() == nil; e.readJob() {
		for e.fleet.events.next() <= e.upcoming.Submit {
			e.now = e.fleet.events.next()
			e.fleet.change()
		}
		e.now = e.upcoming.Submit
		j := e.newJob(e.upcoming)
		refusal := j.prepare()
		if refusal == "" && len(j.queue.children) == 0 {
			refusal = e.cfg.Scheduler.Refuse(j)
		}
		if refusal != "" {
			e.retire(j, JobRejected, refusal)
		} else {
			e.jobs.remove(j)
		}
		e.jobs.spare.Recycle()
	}
	return context.Cause(e.ctx)
}

// newJob makes a live job with its requests, which have no size yet.
func (e *Engine) newJob(spec *workload.Job) *Job {
	j := e.jobs.spare.Take()
	booked, requests, served := j.waiting.booked[:0], j.requests, j.served
	*j = Job{}
	j.engine, j.spec, j.number, j.sequence = e, spec, e.jobs.arrived, e.jobs.arrived
	j.waiting.booked, j.ledger.start, j.ledger.firstTask = booked, cluster.Never, cluster.Never
	if err := spec.Check(); err != nil || spec.Program != nil {
		j.abort(cmp.Or(err, fault.Key("program", "a program must be turned into stages before it runs")))
	}
	e.jobs.add(j)
	if e.rules.CutsOff {
		spec.Stages = withoutCuts(spec.Stages)
	}
	j.allocateRequests(requests, served)
	for i := range j.requests {
		j.makeRequest(i)
	}
	if len(j.served) > 1 {
		slices.SortFunc(j.served, servingOrder)
		for i, r := range j.served {
			r.place = i
		}
	}
	j.linkStages()
	return j
}

// allocateRequests gives the job zeroed requests, in the memory of an earlier job's if that fits.
func (j *Job) allocateRequests(requests []Request, served []*Request) {
	count := len(j.spec.Stages)
	if j.spec.Executors != nil {
		count++
	}
	if j.spec.Master != nil && !j.engine.rules.NoMasters {
		count++
	}
	switch {
	case count <= 1:
		j.requests, j.served = j.oneRequest[:count], j.oneServed[:0]
	case count <= cap(requests) && cap(requests) <= 2*count:
		j.requests, j.served = requests[:count], served[:0]
		clear(requests)
	default:
		j.requests, j.served = make([]Request, count), make([]*Request, 0, count)
	}
}

func (j *Job) makeRequest(i int) {
	e, spec, r := j.engine, j.spec, &j.requests[i]
	r.engine, r.job, r.stage, r.index, r.ready = e, j, &masterStage, -1, cluster.Never
	switch {
	case i < len(spec.Stages):
		r.stage, r.index = &spec.Stages[i], i
	case i == len(spec.Stages) && spec.Executors != nil:
		j.pool = newExecutorPool(r)
	default:
		j.master = r
	}
	r.gang, r.opportunistic = r.stage.GangSize(), r.stage.Opportunistic && e.opportunistic.allows(j)
	if r.stage.Lifetime != "" {
		r.service = &lifetimes{}
	}
	r.executes, r.workLimit = e.execution.applies && r.service == nil && !r.spansJob(), r.stage.Limit()
	if r.executes {
		r.workLimit = cluster.MaxTime
	}
	if !r.opportunistic && (spec.Executors == nil || r.spansJob()) {
		j.served = append(j.served, r)
	}
}

func servingOrder(a, b *Request) int {
	if a.IsMaster() || b.IsMaster() || a.Priority() == b.Priority() {
		return a.index - b.index
	}
	return cmp.Compare(a.Priority(), b.Priority())
}

func (j *Job) abort(err error) {
	j.engine.Abort(fault.New("job %q: %v", j.ID(), err))
}

// prepare finds the job's queue and fixes the sizes of its containers. It returns the reason if that rejects the job.
func (j *Job) prepare() (refusal string) {
	e := j.engine
	j.queue, refusal = e.cfg.Scheduler.Route(j)
	if refusal != "" {
		return refusal
	}
	if j.queue == nil {
		j.queue = e.FindQueue(j.NamedQueue())
	}
	if j.queue == nil {
		return fmt.Sprintf("queue %q is unknown, or several have that name", j.NamedQueue())
	}
	if j.queue == e.queues.root || len(j.queue.children) > 0 && !j.queue.spec.Reservable {
		return fmt.Sprintf("queue %q is not a leaf", j.queue.path)
	}
	if sizing := j.spec.Sizing; sizing != nil && sizing.Refusal != "" {
		return sizing.Refusal
	}
	for i := range j.requests {
		if problem := e.sizer.fixSize(&j.requests[i]); refusal == "" && problem != "" {
			refusal = j.requests[i].describe() + " " + problem
		}
	}
	if refusal != "" || j.master == nil {
		return refusal
	}
	for i := range len(j.requests) - 1 { // the master is the last
		if problem := j.requests[i].describeMisfitBesideMaster(); problem != "" {
			return j.requests[i].describe() + " " + problem
		}
	}
	return ""
}

// Enter puts a job that the gate has kept into a leaf, unless the scheduler refuses it.
func (e *Engine) Enter(j *Job, leaf *Queue) {
	if j.phase != gated || len(leaf.children) > 0 {
		e.abortOnDecision(j, "lets the job enter %q, but it is not at the gate or that is no leaf", leaf.path)
	}
	j.queue = leaf
	if refusal := e.cfg.Scheduler.Refuse(j); refusal != "" {
		e.retire(j, JobRejected, refusal)
		return
	}
	j.beginAttempt()
	e.settle()
}
