package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// An executorTask is one stay of a task in an executor. It works at the executor's speed.
type executorTask struct {
	executor *executor
	stage    *Request
	taken    rerun // as it waited
	run      taskRun
	locality Locality

	start, since, end cluster.Time // its current row began at since; the end is Never while it cannot work
	work              cluster.Time // that the stay takes with the executor's whole allocation
	workFrom          cluster.Time
	done              cluster.Time // before since
}

// start runs the stage's next task: the nearest to the executor's node, or else the lowest-numbered.
func (x *executor) start(stage *Request) {
	e, n := x.pool.engine, x.container.node
	t := &executorTask{executor: x, stage: stage, start: e.now, since: e.now}
	t.taken, _, t.locality = stage.takeTasksFor(n, 1)
	t.run, t.work = taskRun{left: t.taken.work, slowdown: 1}, t.taken.work
	if stage.executes {
		t.work = stage.planRun(&t.run, t.taken.task, e.cfg.Execution.slowdownOn(n, t.locality, t.prefers()))
	}
	t.workFrom = max(e.now, x.workFrom) + t.taken.overhead
	t.planEnd()
	x.tasks = append(x.tasks, t)
	x.pool.running++
	stage.running++
	stage.job.ledger.firstTask = min(stage.job.ledger.firstTask, e.now)
}

func (t *executorTask) prefers() bool {
	return t.stage.places != nil && t.stage.places.prefers(t.taken.task)
}

func (t *executorTask) planEnd() {
	t.end = cluster.Never
	if speed := t.executor.speed; speed > 0 {
		t.end = t.workFrom + cluster.Time(min(math.Ceil(float64(t.work-t.done)/speed), lastInstant))
		t.stage.engine.executorEvents.add(t.end, t)
	}
}

// tasksInExecutors yields the stage's tasks that run in executors.
func (r *Request) tasksInExecutors(yield func(*executorTask) bool) {
	if r.running == 0 || !r.inExecutors() {
		return
	}
	for t := range r.job.pool.tasks {
		if t.stage == r && !yield(t) {
			return
		}
	}
}

// progress returns how much of its work the task has done.
func (t *executorTask) progress() cluster.Time {
	now := t.stage.engine.now
	if t.end <= now {
		return t.work
	}
	return min(t.work, t.done+cluster.Time(float64(max(0, now-t.workFrom))*t.executor.speed))
}

func (t *executorTask) isDue(at cluster.Time) bool { return t.end == at }

// fire ends a task that nothing has interrupted.
func (t *executorTask) fire() {
	stage, j := t.stage, t.stage.job
	t.executor.pool.changed()
	if t.run.ending == failsItself {
		j.cuts().cause = byFailure
		t.cut(Failed, false)
		stage.countFailure(t.taken.task)
		return
	}
	stage.reachedLimit = stage.reachedLimit || t.run.ending == reachesLimit
	stage.forecast.ran = max(stage.forecast.ran, t.work)
	j.noteTaskEnd(t.start)
	t.leave(Finished, true)
	stage.tasksFinished(1)
}

// cut ends a task before its time. It waits again, with the work that it has done if that is kept.
func (t *executorTask) cut(outcome Outcome, keep bool) {
	stage, again := t.stage, t.taken
	if done := t.progress(); keep && done > 0 {
		again.work = stage.checkpointRun(&t.run, again.task, 1, done)
		again.overhead = stage.engine.cfg.Action.CheckpointCost
	}
	stage.reruns.insert(again)
	if places := stage.byTask(); places != nil {
		places.putBack(again.task)
	}
	t.leave(outcome, keep)
	t.executor.pool.addWaiting(stage, 1)
}

// leave frees the task's core. Unless its work is kept, that is booked as lost.
func (t *executorTask) leave(outcome Outcome, keep bool) {
	x, p, done := t.executor, t.executor.pool, t.progress()
	ofExecutor := float64(done) / float64(p.cores)
	if keep {
		p.request.keptMS += ofExecutor
		t.record(outcome, done, 0)
	} else {
		t.stage.job.cuts().lose(p.request, ofExecutor)
		t.record(outcome, done, done)
	}
	t.end = cluster.Never
	x.tasks = without(x.tasks, t)
	p.running--
	t.stage.running--
	x.offer()
	x.noteIdle()
}

// endRow precedes a change of the executor's allocation, after which the task goes on in another row.
func (t *executorTask) endRow(outcome Outcome) {
	done, now := t.progress(), t.stage.engine.now
	if t.since < now {
		t.record(outcome, done, 0)
		t.since, t.done = now, done
	}
}
