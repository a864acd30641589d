package sim

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A TaskRecorder is a [Recorder] that is also told of the tasks that run in executors.
type TaskRecorder interface {
	// Task comes when the row of a task ends, before its job.
	Task(*TaskRecord)
}

// A TaskRecord is a task that ran in one executor over one interval. Its Allocation is the executor's, of which it has
// one core's part; Granted is when it started there.
type TaskRecord struct {
	ContainerRecord
	Executor int // the Task of that container's records
	Cores    int
}

func (t *executorTask) record(outcome Outcome, done, lost cluster.Time) {
	x, p, j := t.executor, t.executor.pool, t.stage.job
	for typ, amount := range x.allocation {
		p.busyMS[typ] += float64(amount) * float64(p.engine.now-t.since) / float64(p.cores)
	}
	t.stage.usedMS += float64(p.engine.now - t.since)
	if done > t.done {
		p.engine.stall.noteWork(j)
	}
	recorder, listens := p.engine.cfg.Recorder.(TaskRecorder)
	if !listens {
		return
	}
	record := &p.engine.records.task
	*record = TaskRecord{Executor: int(x.container.task), Cores: p.cores, ContainerRecord: ContainerRecord{
		Job: j.number, Attempt: j.attempt, Stage: t.stage.index, Task: t.taken.task, Count: 1,
		Node: x.container.node.id, Allocation: x.allocation, Prefers: t.prefers(), Locality: t.locality,
		Granted: t.start, Start: t.since, End: p.engine.now, Work: done - t.done, Lost: lost, Outcome: outcome,
		Slowdown: t.run.slowdown, AtLimit: outcome == Finished && t.run.ending == reachesLimit,
	}}
	recorder.Task(record)
}

// An ExecutorsRecord tells of the executors of a job that has ended. They are the last of its stages.
type ExecutorsRecord struct {
	Settings *workload.Executors
	Launch   cluster.Time              // from the grant of one until it takes tasks
	UsedMS   [cluster.MaxTypes]float64 // resource-milliseconds that they were allocated
	IdleMS   [cluster.MaxTypes]float64 // of those, the part of the cores without a task
}

// describe completes the record of the pool's job.
func (p *executorPool) describe(job *JobRecord) {
	r := p.request
	x := &ExecutorsRecord{Settings: p.spec, Launch: r.launchDelay()}
	job.Executors = x
	if r.shape != nil { // a job can be rejected before it has sizes
		for t, size := range r.shape.size {
			x.UsedMS[t] = r.usedMS * float64(size)
			if cuts := r.job.ledger.cuts; cuts != nil {
				x.UsedMS[t] += cuts.shrunkMS[t]
			}
			x.IdleMS[t] = max(0, x.UsedMS[t]-p.busyMS[t])
		}
	}
	for i := range r.index {
		stage := &job.Stages[i]
		stage.Longest = max(stage.Longest, p.leastTime(&r.job.requests[i], stage.Work))
		if len(stage.After) == 0 {
			stage.Longest += max(0, x.Launch-stage.Delay)
		}
	}
}

// leastTime returns how long a stage's work takes if it is spread evenly over all the cores that the job can have.
func (p *executorPool) leastTime(stage *Request, work cluster.Time) cluster.Time {
	ms := float64(work)
	if stage.executes {
		ms = 0
		for task := range stage.Count() {
			ms += float64(min(stretch(stage.statedDuration(task), 1/p.engine.execution.fastest), stage.stage.Limit()))
		}
	}
	return cluster.RoundTime(ms / float64(p.request.Count()) / float64(p.cores))
}
