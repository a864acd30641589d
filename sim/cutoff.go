package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A batch system's controller ends the tasks that reach their limits by a clock of its own.

// withoutCuts returns a copy of stages whose tasks run on past their limits.
func withoutCuts(stages []workload.Stage) []workload.Stage {
	stages = slices.Clone(stages)
	for i := range stages {
		stages[i].Overrun = workload.Continue
	}
	return stages
}

func (e internals) CutOff(r *Request, grace cluster.Time) {
	e.checkTurn(r.job, "cuts tasks off")
	r.nearlyDone = true
	for r.containers.first != nil {
		c := r.containers.first
		count, done := c.Count(), e.progress(c)
		left := c.work - done
		r.nearlyDone = r.nearlyDone && left <= grace
		if r.executes {
			left = c.timing.run.left - stretch(done, 1/c.Slowdown())
			c.timing.run.ending = completes
		}
		r.reachedLimit = true
		r.cutOffWork += left * cluster.Time(count)
		r.job.noteTaskEnd(c.start)
		e.release(c, Finished, true)
		r.tasksFinished(count)
	}
	e.finishJobs()
	e.settle()
}

// describeCutOff takes what was never done out of the record of a stage.
func (r *Request) describeCutOff(stage *StageRecord) {
	stage.Work -= r.cutOffWork
	stage.Longest = min(stage.Longest, r.engine.now-r.job.ledger.firstTask)
}
