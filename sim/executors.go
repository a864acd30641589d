package sim

import (
	"errors"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/workload"
)

// An executorPool is the executors of one job, and the tasks that wait for them. Policies see one request, for the
// executors; the job's stages ask them for nothing. executortasks.go runs the tasks, and executortarget.go decides how
// many executors the job wants.
type executorPool struct {
	engine  *Engine
	request *Request
	spec    *workload.Executors
	cores   int // of each executor

	byNumber []*executor // in order of grant, over all attempts; nil for those that have ended
	busyMS   [cluster.MaxTypes]float64

	poolAttempt
}

// A poolAttempt is the part of an [executorPool] that ends with its job's attempt.
type poolAttempt struct {
	active           bool
	waiting          []int                       // tasks, by stage
	stages           minheap.Heap[int, *Request] // those with tasks waiting, by priority and index
	backlog, running int                         // tasks, over all stages
	free             minheap.Heap[int64, *executor]
	turns            int64
	target           executorTarget
}

// An executor is a container in which tasks run.
type executor struct {
	pool       *executorPool
	container  *Container // nil once it has ended
	allocation *cluster.Resources
	speed      float64      // below 1 while it is suspended
	workFrom   cluster.Time // when it will have been swapped out or in
	launched   bool
	tasks      []*executorTask
	idleSince  cluster.Time

	turn   int64 // rises with each launch of an executor and start of a task; the lowest is served first
	listed bool  // in its pool's heap of those with a free core
}

// Cores returns how many tasks each container runs at once if the request is for a job's executors, and otherwise 0.
func (r *Request) Cores() int {
	if r.pool == nil {
		return 0
	}
	return r.pool.cores
}

// inExecutors reports whether the request is a stage whose tasks run in its job's executors.
func (r *Request) inExecutors() bool { return r.job.pool != nil && r.pool == nil && !r.IsMaster() }

// inWaves returns how long a stage takes if each task takes some time, and they may have to take turns in executors.
func (r *Request) inWaves(each cluster.Time) cluster.Time {
	if r.job.pool == nil {
		return each
	}
	return cluster.RoundTime(float64(each) * float64(r.job.pool.spec.Waves(r.stage)))
}

// hasEstimates is [Request.HasEstimate] for all the job's stages.
func (p *executorPool) hasEstimates() bool {
	for i := range p.request.index {
		if !p.request.job.requests[i].HasEstimate() {
			return false
		}
	}
	return true
}

// newExecutorPool makes a request into that for its job's executors, which follows the stages.
func newExecutorPool(r *Request) *executorPool {
	spec := r.job.spec
	if !r.engine.cfg.Executors {
		r.job.abort(errors.New("it has executors, and the run's Executors says that no job does"))
	}
	r.index = len(spec.Stages)
	r.stage = &workload.Stage{
		Name: workload.ExecutorsName, Count: spec.MostExecutors(), Container: spec.Executors.Container,
	}
	r.pool = &executorPool{engine: r.engine, request: r, spec: spec.Executors, cores: spec.Executors.TasksAtOnce()}
	r.job.timed = true
	return r.pool
}

// begin starts an attempt, once the job's master has launched.
func (p *executorPool) begin() {
	p.poolAttempt = poolAttempt{active: true, waiting: make([]int, p.request.index), target: newExecutorTarget(p.spec)}
	p.request.state, p.request.ready = opened, p.engine.now
	p.changed()
}

// changed has the pool settle when the current phase ends.
func (p *executorPool) changed() { p.request.askLater(0) }

// addWaiting follows the opening of a stage, and the loss of its tasks.
func (p *executorPool) addWaiting(stage *Request, count int) {
	if p.waiting[stage.index] == 0 {
		p.stages.Push(stage.Priority(), int64(stage.index), stage)
	}
	p.waiting[stage.index] += count
	p.backlog += count
	p.changed()
}

// settle starts tasks on the free cores, and then asks for the executors that the job wants or releases those that it
// does not.
func (p *executorPool) settle() {
	if !p.active {
		return
	}
	p.startTasks()
	if p.spec.Dynamic != nil {
		p.followTasks()
	}
	r := p.request
	wanted := max(0, p.target.count-r.running)
	if wanted < r.waiting { // policies know only the withdrawal of a whole request
		r.withdraw()
		r.unasked = 0
	}
	if wanted > r.waiting {
		r.ask(wanted - r.waiting)
	}
}

// startTasks gives each waiting task to the executor with a free core that has gone longest without getting one. That
// spreads tasks over the executors (Spark: TaskSchedulerImpl.resourceOffers).
func (p *executorPool) startTasks() {
	for p.backlog > 0 && len(p.free) > 0 {
		x := p.free.Pop()
		x.listed = false
		if !x.takesTasks() {
			continue
		}
		stage := p.stages[0].Item
		p.backlog--
		p.waiting[stage.index]--
		if p.waiting[stage.index] == 0 {
			p.stages.Pop()
		}
		x.start(stage)
		x.takeTurn()
	}
}

func (x *executor) takesTasks() bool {
	return x.container != nil && x.launched && x.speed > 0 && len(x.tasks) < x.pool.cores
}

// takeTurn puts the executor behind all others.
func (x *executor) takeTurn() {
	x.pool.turns++
	x.turn = x.pool.turns
	x.offer()
}

// offer lists the executor as one with a free core, if it is.
func (x *executor) offer() {
	if !x.listed && x.takesTasks() {
		x.listed = true
		x.pool.free.Push(x.turn, 0, x)
	}
}

// launch starts count executors on a node that has room for them. Each is a [Container] of its own, without an end.
func (p *executorPool) launch(n *Node, count int, order int64) {
	e, r := p.engine, p.request
	for range count {
		c := e.containers.spare.Take()
		*c = Container{
			request: r, node: n, count: 1, task: int32(len(p.byNumber)), start: e.now, order: order, launched: e.order,
			occupies: true, locality: Anywhere,
		}
		x := &executor{pool: p, container: c, allocation: &r.shape.size}
		x.setSpeed(1)
		p.byNumber = append(p.byNumber, x)
		p.plan(r.launchDelay(), x)
		e.admitContainer(c)
	}
}

// plan sets an event for which the job is known to wait, so that the time until then is no stall.
func (p *executorPool) plan(after cluster.Time, event executorEvent) {
	e := p.engine
	e.executorEvents.add(e.now+after, event)
	if !p.request.job.oftenCut() {
		e.stall.expect(e.now + after)
	}
}

func (x *executor) isDue(cluster.Time) bool { return x.container != nil }

// fire ends the executor's launch.
func (x *executor) fire() {
	x.launched = true
	x.takeTurn()
	x.noteIdle()
	x.pool.changed()
}

// setSpeed keeps up the partition's count of containers that are on their way to an end. An executor is, with or
// without a task, since its job can finish in it.
func (x *executor) setSpeed(speed float64) {
	if works := speed > 0; works != (x.speed > 0) {
		x.container.countWorking(signOf(works))
	}
	x.speed = speed
}

// resized follows a suspension or a resumption, after which the executor stands still for the time of the pause.
func (p *executorPool) resized(c *Container, pause cluster.Time) {
	x, allocation, now := p.byNumber[c.task], c.Allocation(), p.engine.now
	outcome := Suspended
	if allocation.Holds(x.allocation) {
		outcome = Resumed
	}
	for _, t := range x.tasks {
		t.endRow(outcome)
	}
	x.allocation, x.workFrom = &allocation, max(x.workFrom, now)+pause
	x.setSpeed(c.speed())
	for _, t := range x.tasks {
		t.workFrom = max(t.workFrom, now) + pause
		t.planEnd()
	}
	x.offer()
	p.setAlarm(now)
}

// remove precedes the release of an executor. Its tasks end with it, and run again.
func (p *executorPool) remove(c *Container, outcome Outcome, keep bool) {
	x := p.byNumber[c.task]
	for len(x.tasks) > 0 {
		x.tasks[0].cut(outcome, keep)
	}
	x.setSpeed(0)
	x.container, p.byNumber[c.task] = nil, nil
}

// progress is [Container.Progress] for an executor.
func (p *executorPool) progress(c *Container) (work cluster.Time) {
	if x := p.byNumber[c.task]; x != nil {
		for _, t := range x.tasks {
			work += t.progress()
		}
	}
	return work / cluster.Time(p.cores)
}

// tasks yields those that run.
func (p *executorPool) tasks(yield func(*executorTask) bool) {
	for c := range p.request.Containers() {
		for _, t := range p.byNumber[c.task].tasks {
			if !yield(t) {
				return
			}
		}
	}
}

// working reports whether a task that had started by a time is on its way to an end.
func (p *executorPool) working(startedBy cluster.Time) bool {
	for t := range p.tasks {
		if t.end < cluster.Never && t.start <= startedBy {
			return true
		}
	}
	return false
}
