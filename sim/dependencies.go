package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// dependencyTable keeps jobs outside the cluster until those that they come after have ended and their think time has
// passed, as a user or a workflow engine would. Only then is such a job submitted and numbered, so no policy sees it
// before, and no figure counts that wait against the scheduler.
type dependencyTable struct {
	engine     *Engine
	awaited    map[string]*predecessors // by id, from its first use to its last
	dependents map[*dependent]bool      // not yet submitted
	releases   eventQueue[*dependent]   // of those, the ones whose time is known
}

// predecessors are the jobs with one id that others come after.
type predecessors struct {
	unended    int
	toBeNamed  int // by jobs that are still to be received
	numbers    []int
	lastEnd    cluster.Time
	failure    string // tells of one that did not finish
	dependents []*dependent
}

// A dependent is a job that comes after others.
type dependent struct {
	Dependence
	spec     *workload.Job
	sequence int
	unended  int // of the ids that it names
	lastEnd  cluster.Time
	failure  string
}

// Dependence is what a job waited for before it was submitted.
type Dependence struct {
	After    []int // the numbers of those jobs, as far as they have ended
	AfterAny bool  // they need not have finished
	Think    cluster.Time
	Wait     cluster.Time // from the submit time that the workload states to the real one
}

// add takes in a job that comes after others.
func (t *dependencyTable) add(spec *workload.Job, sequence int) {
	d := &dependent{spec: spec, sequence: sequence, lastEnd: -1}
	t.dependents[d] = true
	t.engine.stall.noteProgress()
	for _, id := range spec.After {
		p := t.predecessorsOf(id)
		if p == nil {
			t.engine.Abort(fault.New("job %q comes after %q, which the run's Dependencies lack", spec.ID, id))
		}
		p.toBeNamed--
		if p.unended > 0 {
			p.dependents = append(p.dependents, d)
			d.unended++
		} else {
			d.follow(p)
		}
		t.forgetIfUnused(id, p)
	}
	t.releaseIfFree(d)
}

// predecessorsOf returns the jobs with an id, or nil if no job comes after them.
func (t *dependencyTable) predecessorsOf(id string) *predecessors {
	uses, named := t.engine.cfg.Dependencies[id]
	if named && t.awaited[id] == nil {
		t.awaited[id] = &predecessors{unended: int(uses.Jobs), toBeNamed: int(uses.Dependents), lastEnd: -1}
	}
	return t.awaited[id]
}

func (t *dependencyTable) forgetIfUnused(id string, p *predecessors) {
	if p.unended == 0 && p.toBeNamed == 0 {
		delete(t.awaited, id)
	}
}

// follow notes predecessors that have all ended.
func (d *dependent) follow(p *predecessors) {
	d.After = append(d.After, p.numbers...)
	d.lastEnd = max(d.lastEnd, p.lastEnd)
	if !d.spec.AfterAny {
		d.failure = cmp.Or(d.failure, p.failure)
	}
}

// jobEnded follows the end of a job.
func (t *dependencyTable) jobEnded(j *Job, state State) {
	id := j.spec.ID
	p := t.predecessorsOf(id)
	if p == nil {
		return
	}
	p.unended--
	p.numbers, p.lastEnd = append(p.numbers, j.number), t.engine.now
	if state != JobFinished && p.failure == "" {
		p.failure = fmt.Sprintf("it comes after job %q, which did not finish (%v)", id, state)
	}
	if p.unended > 0 {
		return
	}
	for _, d := range p.dependents {
		d.unended--
		d.follow(p)
		t.releaseIfFree(d)
	}
	p.dependents = nil
	t.forgetIfUnused(id, p)
}

// releaseIfFree sets the time at which a job is submitted, once it waits for no other.
func (t *dependencyTable) releaseIfFree(d *dependent) {
	e := t.engine
	if d.unended > 0 {
		return
	}
	at := e.now
	if e.lastStep == e.now { // this instant's arrivals are over
		at++
	}
	if d.lastEnd >= 0 && d.failure == "" {
		at = max(at, d.lastEnd+d.spec.Think)
	}
	t.releases.Push(at, int64(d.sequence), d)
	e.stall.expect(at)
}

func (t *dependencyTable) submit(d *dependent) {
	j := t.newJob(d)
	if d.failure != "" {
		t.engine.retire(j, JobRejected, d.failure)
		return
	}
	t.engine.arrive(j)
}

// newJob makes the job as one that is submitted now. Its deadline and its reservation's window stay.
func (t *dependencyTable) newJob(d *dependent) *Job {
	e := t.engine
	delete(t.dependents, d)
	d.AfterAny, d.Think, d.Wait = d.spec.AfterAny, d.spec.Think, e.now-d.spec.Submit
	d.spec.Submit = e.now
	j := e.newJob(d.spec)
	j.sequence, j.dependence = d.sequence, &d.Dependence
	return j
}

// close records the jobs that were never submitted, when the run ends.
func (t *dependencyTable) close() {
	e := t.engine
	bySequence := func(a, b *dependent) int { return a.sequence - b.sequence }
	isUnended := func(id string) bool { return t.awaited[id] != nil && t.awaited[id].unended > 0 }
	for _, d := range slices.SortedFunc(maps.Keys(t.dependents), bySequence) {
		reason := SubmittedAfterUntil
		if i := slices.IndexFunc(d.spec.After, isUnended); i >= 0 && e.now != e.cfg.Until {
			reason = fmt.Sprintf("it comes after job %q, which never ended", d.spec.After[i])
		}
		e.retire(t.newJob(d), JobUnfinished, reason)
	}
}
