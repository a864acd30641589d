package sim

import (
	"math"

	"github.com/planstep/planstep/cluster"
)

// A taskRun is one stay of a task on a node under the execution model. The container's work is then the time that the
// stay takes with its whole allocation, so that suspension and the books of lost work need not know of the model.
type taskRun struct {
	left     cluster.Time // of the task's duration, when it was granted
	slowdown float64      // the time that a unit of that takes here; 0 outside the model
	ending   ending
}

// An ending is what happens to a task that nothing interrupts.
type ending uint8

const (
	completes ending = iota
	reachesLimit
	failsItself
)

// A taskHistory is what a task's earlier runs leave to its next.
type taskHistory struct {
	failures int          // in all attempts of its job
	charged  cluster.Time // to its limit, for the work that a checkpoint has kept
}

// stretch returns the time that some work takes. Only no work takes no time.
func stretch(work cluster.Time, slowdown float64) cluster.Time {
	return max(min(work, 1), cluster.Time(math.Round(min(float64(work)*slowdown, lastInstant))))
}

// Slowdown returns how many times its duration the container's work takes where it runs. For the members of a gang that
// is settled when [Engine.Grant] returns.
func (c *Container) Slowdown() float64 {
	if c.timing == nil || c.timing.run.slowdown == 0 {
		return 1
	}
	return c.timing.run.slowdown
}

// beginRun applies the execution model to a new container, whose work is what is left of its task's duration.
func (c *Container) beginRun() {
	e := c.request.engine
	p := c.timingToChange()
	p.workFrom += e.cfg.Execution.LaunchDelay
	p.run.left = c.work
	c.work = c.request.planRun(&p.run, int(c.task), e.cfg.Execution.slowdownOn(c.node, c.locality, c.prefers))
	if c.request.gang > 1 {
		e.execution.gangMembers = append(e.execution.gangMembers, c)
	}
}

// slowdownOn returns the slowdown of a task on a node, which has a locality if the task prefers any place.
func (x *Execution) slowdownOn(n *Node, locality Locality, prefers bool) float64 {
	if prefers {
		return x.Slowdown.At(locality) / n.Speed()
	}
	return 1 / n.Speed()
}

// planRun returns how long a task works in a new run at a slowdown, and notes how that ends.
func (r *Request) planRun(run *taskRun, task int, slowdown float64) (work cluster.Time) {
	run.slowdown, run.ending = slowdown, completes
	work = stretch(run.left, slowdown)
	if r.willFail(task) {
		run.ending = failsItself
		work = stretch(r.workUntilFailure(task, run.left), slowdown)
	}
	if allowed := r.stage.Limit() - r.history[task].charged; work > allowed && r.stage.Limit() < cluster.MaxTime {
		run.ending = reachesLimit
		work = allowed
	}
	return work
}

// runAlike returns how many of count tasks, from the first, would run alike on one node.
func (r *Request) runAlike(first, count int) int {
	if r.willFail(first) {
		return 1
	}
	if len(r.history) == 0 && r.engine.cfg.Execution.TaskFailures == nil {
		return count
	}
	alike := 1
	for alike < count && !r.willFail(first+alike) && r.history[first+alike].charged == r.history[first].charged {
		alike++
	}
	return alike
}

// checkpointRun keeps what count tasks from the first have done in some time, and returns what is left of the duration.
func (r *Request) checkpointRun(run *taskRun, first, count int, done cluster.Time) cluster.Time {
	if r.stage.Limit() < cluster.MaxTime {
		for task := first; task < first+count; task++ {
			past := r.history[task]
			past.charged += done
			r.remember(task, past)
		}
	}
	return max(1, run.left-cluster.Time(math.Round(float64(done)/run.slowdown)))
}

func (r *Request) remember(task int, past taskHistory) {
	if r.history == nil {
		r.history = map[int]taskHistory{}
	}
	r.history[task] = past
}

// forgetCheckpoints readies the request's history for its job's next attempt.
func (r *Request) forgetCheckpoints() {
	r.reachedLimit = false
	for task, past := range r.history {
		r.history[task] = taskHistory{failures: past.failures}
	}
}
