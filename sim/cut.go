package sim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A cutLedger counts what a job has lost.
type cutLedger struct {
	preempted           int
	preemptedAllocation cluster.Resources
	suspended           cluster.Resources // now
	cause               cutCause          // of the latest cut
	lost                [cutCauses][cluster.MaxTypes]float64
	sinceProgress       int // instants with a cut that kept no work
	lastCut             cluster.Time
	shrunkMS            [cluster.MaxTypes]float64 // resource-ms allocated at less than full size
}

type cutCause uint8

const (
	byFailure cutCause = iota // of a node or of the task
	byPreemption
	byRule // that ends the job, so that nothing is done again
	cutCauses
)

func (j *Job) cuts() *cutLedger {
	if j.ledger.cuts == nil {
		j.ledger.cuts = &cutLedger{lastCut: -1}
	}
	return j.ledger.cuts
}

// lose books ms of one container's time as lost, to the cause of the latest cut.
func (l *cutLedger) lose(r *Request, ms float64) {
	for t, size := range r.shape.size {
		l.lost[l.cause][t] += ms * float64(size)
	}
}

// cut ends containers before their time, and with them the rest of their gang. The tasks run again; the loss of a
// master has its job restart.
func (c *Container) cut(outcome Outcome, keep bool) {
	e := c.request.engine
	r, ledger := c.request, c.Job().cuts()
	if r.job.phase != restarting {
		ledger.cause = byPreemption
		if outcome == Lost || outcome == Failed {
			ledger.cause = byFailure
		}
	}
	if ledger.lastCut != e.now && (!keep || e.progress(c) == 0) {
		ledger.lastCut = e.now
		ledger.sinceProgress++
	}
	if outcome == Preempted {
		ledger.preempted += c.Count()
		allocated := c.Allocation()
		ledger.preemptedAllocation.Add(&allocated, c.Count())
	}
	if r.IsMaster() {
		r.job.phase = restarting
		e.deferred.toRestart = append(e.deferred.toRestart, r.job)
		e.release(c, outcome, false)
		return
	}
	if r.pool != nil {
		e.release(c, outcome, keep)
		r.pool.changed()
		return
	}
	c.cutTasks(outcome, keep)
	if r.gang > 1 {
		for _, mate := range slices.Collect(r.Containers()) {
			if int(mate.task)/r.gang == int(c.task)/r.gang {
				mate.cutTasks(mateOutcome(mate, c, outcome), keep)
			}
		}
	}
}

// mateOutcome is Killed for the rest of a gang, unless it was on the node that was lost.
func mateOutcome(mate, c *Container, outcome Outcome) Outcome {
	if outcome == Lost && mate.node == c.node {
		return Lost
	}
	return Killed
}

func (c *Container) cutTasks(outcome Outcome, keep bool) {
	e, r := c.request.engine, c.request
	again := rerun{work: c.work}
	if c.timing != nil {
		again.overhead = c.timing.overhead
	}
	if r.executes {
		again.work = c.timing.run.left
	}
	if done := e.progress(c); keep && done > 0 {
		again = rerun{work: c.work - done, overhead: e.cfg.Action.CheckpointCost}
		if r.executes {
			again.work = r.checkpointRun(&c.timing.run, int(c.task), c.Count(), done)
		}
	}
	if r.service != nil {
		again, keep = r.serviceRerun(int(c.task)), true
	}
	if r.byTask() == nil {
		again.task = int(c.task)
		r.reruns.add(again, c.Count())
	} else {
		for again.task = range c.Tasks() {
			r.reruns.add(again, 1)
		}
	}
	e.release(c, outcome, keep)
	r.askLater(c.Count())
}
