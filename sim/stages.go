package sim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A family is a stage's place in its job's graph.
type family struct {
	parents, children []*Request
	parentsLeft       int // unfinished
	slowStart         *float64
	earlyChildren     bool                      // some child starts slowly
	chains            [timeSources]cluster.Time // a cache of [Request.chain], which never changes; 0 until asked
}

func (e *Engine) linkStages(j *Job) {
	parents, _ := j.spec.Parents() // the job has been checked
	if parents == nil {
		return
	}
	reduces := func(i int) bool { return j.requests[i].stage.Reduces() }
	families := make([]family, len(parents))
	for i := range families {
		r, f := &j.requests[i], &families[i]
		r.family, f.parentsLeft, f.slowStart = f, len(parents[i]), r.stage.SlowStart
		if f.slowStart == nil && r.stage.Reduces() && r.life == nil && j.pool == nil && len(parents[i]) > 0 &&
			!slices.ContainsFunc(parents[i], reduces) {
			f.slowStart = e.rules.SlowStart
		}
		for _, p := range parents[i] {
			f.parents = append(f.parents, &j.requests[p])
			families[p].children = append(families[p].children, r)
			families[p].earlyChildren = families[p].earlyChildren || f.slowStart != nil
		}
	}
}

// Blocked reports whether the stage has unfinished parents, so that a container granted now would idle.
func (r *Request) Blocked() bool { return r.family != nil && r.family.parentsLeft > 0 }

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
	if r.family == nil {
		return r.Delay() + r.inWaves(r.expected(by))
	}
	if r.family.chains[by] == 0 {
		var before cluster.Time
		for _, parent := range r.family.parents {
			before = max(before, parent.chain(by))
		}
		r.family.chains[by] = before + r.Delay() + r.inWaves(r.expected(by))
	}
	return r.family.chains[by]
}

// reset readies a request that has nothing left for its job's next attempt.
func (r *Request) reset() {
	r.state, r.ready, r.finished, r.fresh, r.reruns, r.keptMS = unopened, cluster.Never, 0, 0, nil, 0
	clear(r.shortGangs)
	r.forgetCheckpoints()
	if t := r.byTask(); t != nil {
		t.index = nil
	}
	if r.life != nil {
		r.resumeService()
	}
	if r.family != nil {
		r.family.parentsLeft = len(r.family.parents)
	}
}

func (e *Engine) openFirstStages(j *Job) {
	if j.pool != nil {
		j.pool.begin()
	}
	for i := range j.stages() {
		if r := &j.requests[i]; !r.Blocked() {
			e.openWhenDue(r)
		}
	}
	if j.stagesLeft == 0 {
		e.tasksDone(j)
	}
}

// openWhenDue opens a stage, after its delay, if enough of its parents' tasks have finished.
func (e *Engine) openWhenDue(r *Request) {
	switch {
	case r.state != unopened || r.Blocked() && !r.family.startsEarly():
	case r.Delay() > 0:
		r.state = delayed
		e.setTimer(r.Delay(), r.job, r)
	default:
		e.open(r)
	}
}

func (f *family) startsEarly() bool {
	if f.slowStart == nil {
		return false
	}
	tasks, finished := 0, 0
	for _, parent := range f.parents {
		if parent.state != opened {
			return false
		}
		tasks, finished = tasks+parent.Count(), finished+parent.finished
	}
	const slack = 1e-9 // 0.05 of 60 is 3, not a little more
	return float64(finished) >= math.Ceil(*f.slowStart*float64(tasks)-slack)
}

func (e *Engine) open(r *Request) {
	r.state, r.ready = opened, e.now
	if r.inExecutors() {
		r.job.pool.addWaiting(r, r.Count())
		return
	}
	e.askLater(r, r.Count())
	e.openEarlyChildren(r)
}

func (e *Engine) openEarlyChildren(r *Request) {
	if r.family != nil && r.family.earlyChildren {
		for _, child := range r.family.children {
			e.openWhenDue(child)
		}
	}
}

// tasksFinished books finished tasks, and opens or unblocks the stages that waited for them.
func (e *Engine) tasksFinished(r *Request, count int) {
	j := r.job
	r.finished += count
	j.ledger.finished += count
	if j.ledger.finished > j.ledger.mostFinished {
		j.ledger.mostFinished = j.ledger.finished
		e.noteJobProgress(j)
	}
	if r.finished < r.Count() {
		e.openEarlyChildren(r)
		return
	}
	if e.cfg.Estimator != nil {
		e.stageFinished(r)
	}
	if r.awaited {
		e.endWithholding(r)
	}
	if r.family != nil {
		for _, child := range r.family.children {
			child.family.parentsLeft--
			if !child.Blocked() {
				for c := range child.containers.all(byRequest) {
					e.setPace(c, 0)
				}
			}
			e.openWhenDue(child)
		}
	}
	j.stagesLeft--
	if j.stagesLeft == 0 {
		e.tasksDone(j)
	}
}
