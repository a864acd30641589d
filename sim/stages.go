package sim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// stageEdges are a stage's place in its job's graph.
type stageEdges struct {
	parents, children []*Request
	parentsLeft       int // unfinished
	slowStart         *float64
	earlyChildren     bool                      // some child starts slowly
	chains            [timeSources]cluster.Time // a cache of [Request.chain], which never changes; 0 until asked
}

func (j *Job) linkStages() {
	parents, _ := j.spec.Parents() // the job has been checked
	if parents == nil {
		return
	}
	reduces := func(i int) bool { return j.requests[i].stage.Reduces() }
	all := make([]stageEdges, len(parents))
	for i := range all {
		r, edges := &j.requests[i], &all[i]
		r.edges, edges.parentsLeft, edges.slowStart = edges, len(parents[i]), r.stage.SlowStart
		if edges.slowStart == nil && r.stage.Reduces() && r.service == nil && j.pool == nil && len(parents[i]) > 0 &&
			!slices.ContainsFunc(parents[i], reduces) {
			edges.slowStart = j.engine.rules.SlowStart
		}
		for _, p := range parents[i] {
			edges.parents = append(edges.parents, &j.requests[p])
			all[p].children = append(all[p].children, r)
			all[p].earlyChildren = all[p].earlyChildren || edges.slowStart != nil
		}
	}
}

// Blocked reports whether the stage has unfinished parents, so that a container granted now would idle.
func (r *Request) Blocked() bool { return r.edges != nil && r.edges.parentsLeft > 0 }

// A timeSource says from where a stage's expected time is taken.
type timeSource uint8

const (
	byEstimate timeSource = iota
	byPrediction
	byTrueDuration
	timeSources
)

func (r *Request) expected(by timeSource) cluster.Time {
	switch by {
	case byPrediction:
		return r.Prediction()
	case byTrueDuration:
		return r.TrueDuration()
	}
	return r.Estimate()
}

// chain returns the expected time of the longest chain of stages that ends with this one.
func (r *Request) chain(by timeSource) cluster.Time {
	if r.edges == nil {
		return r.Delay() + r.inWaves(r.expected(by))
	}
	if r.edges.chains[by] == 0 {
		var before cluster.Time
		for _, parent := range r.edges.parents {
			before = max(before, parent.chain(by))
		}
		r.edges.chains[by] = before + r.Delay() + r.inWaves(r.expected(by))
	}
	return r.edges.chains[by]
}

// reset readies a request that has nothing left for its job's next attempt.
func (r *Request) reset() {
	r.state, r.ready, r.finished, r.nextTask, r.reruns, r.keptMS = unopened, cluster.Never, 0, 0, rerunList{}, 0
	clear(r.shortGangs)
	r.forgetCheckpoints()
	if t := r.byTask(); t != nil {
		t.index = nil
	}
	if r.service != nil {
		r.resumeService()
	}
	if r.edges != nil {
		r.edges.parentsLeft = len(r.edges.parents)
	}
}

func (j *Job) openFirstStages() {
	if j.pool != nil {
		j.pool.begin()
	}
	for i := range j.stages() {
		if r := &j.requests[i]; !r.Blocked() {
			r.openWhenDue()
		}
	}
	if j.stagesLeft == 0 {
		j.tasksDone()
	}
}

// openWhenDue opens a stage, after its delay, if enough of its parents' tasks have finished.
func (r *Request) openWhenDue() {
	switch {
	case r.state != unopened || r.Blocked() && !r.edges.startsEarly():
	case r.Delay() > 0:
		r.state = delayed
		r.engine.timers.set(r.Delay(), r.job, r)
	default:
		r.open()
	}
}

func (edges *stageEdges) startsEarly() bool {
	if edges.slowStart == nil {
		return false
	}
	tasks, finished := 0, 0
	for _, parent := range edges.parents {
		if parent.state != opened {
			return false
		}
		tasks, finished = tasks+parent.Count(), finished+parent.finished
	}
	const slack = 1e-9 // 0.05 of 60 is 3, not a little more
	return float64(finished) >= math.Ceil(*edges.slowStart*float64(tasks)-slack)
}

func (r *Request) open() {
	r.state, r.ready = opened, r.engine.now
	if r.inExecutors() {
		r.job.pool.addWaiting(r, r.Count())
		return
	}
	r.askLater(r.Count())
	r.openEarlyChildren()
}

func (r *Request) openEarlyChildren() {
	if r.edges != nil && r.edges.earlyChildren {
		for _, child := range r.edges.children {
			child.openWhenDue()
		}
	}
}

// tasksFinished books finished tasks, and opens or unblocks the stages that waited for them.
func (r *Request) tasksFinished(count int) {
	j := r.job
	r.finished += count
	j.ledger.finished += count
	if j.ledger.finished > j.ledger.mostFinished {
		j.ledger.mostFinished = j.ledger.finished
		j.engine.stall.noteJobProgress(j)
	}
	if r.finished < r.Count() {
		r.openEarlyChildren()
	} else {
		r.finish()
	}
}

// finish follows the end of the stage's last task.
func (r *Request) finish() {
	e, j := r.engine, r.job
	if e.cfg.Estimator != nil {
		e.estimation.stageFinished(r)
	}
	if r.awaited {
		r.endWithholding()
	}
	if r.edges != nil {
		for _, child := range r.edges.children {
			child.edges.parentsLeft--
			if !child.Blocked() {
				for c := range child.containers.all() {
					c.planEnd(0)
				}
			}
			child.openWhenDue()
		}
	}
	j.stagesLeft--
	if j.stagesLeft == 0 {
		j.tasksDone()
	}
}
