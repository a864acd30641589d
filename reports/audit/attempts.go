package audit

import (
	"maps"
	"slices"
)

// An attempt is what the rows show of one try at a job.
type attempt struct {
	stages        []progress
	masters       int64
	master        interval
	masterOutcome string
}

// progress is what the rows show of one stage in one attempt.
type progress struct {
	finished, kept     int64 // tasks, and milliseconds of work
	rounding           int64 // by which kept may be off
	atLimit            bool  // some task did less than its duration
	lastStart, lastEnd int64 // of any row, and of a finished one
	interrupted        bool  // some task was cut or suspended
	moves              map[int64]gangMove
}

// A gangMove counts the tasks of a stage with gangs that started, were cut or finished at one instant.
type gangMove struct {
	started, cut, finished int64
	cutAtStart             bool // so a gang may have started, or been cut, several times
}

func (j *job) attempt(number int64) *attempt {
	if number == j.attempts-1 {
		return &j.last
	}
	if j.earlier == nil {
		j.earlier = map[int64]*attempt{}
	}
	if j.earlier[number] == nil {
		j.earlier[number] = &attempt{stages: make([]progress, len(j.stages))}
	}
	return j.earlier[number]
}

func (j *job) eachAttempt(yield func(int64, *attempt) bool) {
	for _, number := range append(slices.Sorted(maps.Keys(j.earlier)), j.attempts-1) {
		if !yield(number, j.attempt(number)) {
			return
		}
	}
}

func (p *progress) book(r *row, gang int64, shrunk bool) {
	p.bookWork(r)
	p.lastStart = max(p.lastStart, r.start)
	if r.outcome == "finished" {
		p.finished += r.count
		p.lastEnd = max(p.lastEnd, r.end)
	}
	p.interrupted = p.interrupted || shrunk || r.outcome != "finished" && r.outcome != "unfinished"
	if gang > 1 {
		p.bookMoves(r)
	}
}

func (p *progress) bookMoves(r *row) {
	if p.moves == nil {
		p.moves = map[int64]gangMove{}
	}
	first := p.moves[r.start]
	first.started += r.count
	p.moves[r.start] = first
	last := p.moves[r.end]
	switch {
	case goesOn(r.outcome):
		last.started -= r.count // its next row is no new start
	case r.outcome == "finished":
		last.finished += r.count
	default:
		last.cut += r.count
		last.cutAtStart = last.cutAtStart || r.start == r.end
	}
	p.moves[r.end] = last
}

// finishedAt returns when the last of a stage's tasks finished, or never.
// The rows do not show the end of a service's task that waited then.
func (p *progress) finishedAt(s *stage) int64 {
	if p.finished < s.count && !s.service {
		return never
	}
	return p.lastEnd
}

func (a *auditor) checkAttempt(j *job, number int64, run *attempt) {
	complete := j.state == "finished" && run == &j.last
	if run.masters > 1 || j.hasMaster && complete != (run.masterOutcome == "finished") {
		a.breach(Masters, "attempt %d of job %q, which is %s, has %d masters with the outcome %q", number, j.id,
			j.state, run.masters, run.masterOutcome)
	}
	for i, p := range run.stages {
		switch s := &j.stages[i]; {
		case j.pool != nil && int64(i) == j.pool.stage:
		case p.finished > s.count || complete && p.finished < s.count && !s.service:
			a.breach(Work, "stage %d of job %q has %d tasks, and %d finished", i, j.id, s.count, p.finished)
		case p.kept < -p.rounding || p.kept > s.work+p.rounding,
			p.finished == s.count && p.kept < s.work-p.rounding && !s.service && !p.atLimit:
			a.breach(Work, "stage %d of job %q has %d ms of work, and its containers did %d", i, j.id, s.work, p.kept)
		}
		if p.moves != nil && !j.stages[i].service { // a gang starts again without the members whose lifetime is over
			a.checkGangs(j, i, p.moves)
		}
	}
}

// checkGangs wants whole gangs to start or be cut at each instant. A gang that is cut lacks the members that have
// finished, then and when it starts again.
func (a *auditor) checkGangs(j *job, index int, moves map[int64]gangMove) {
	s := &j.stages[index]
	whole := func(tasks, missing int64) bool { return tasks >= 0 && (s.gang-tasks%s.gang)%s.gang <= missing }
	var finished, finishedAtCut int64
	for _, time := range slices.Sorted(maps.Keys(moves)) {
		move := moves[time]
		finished += move.finished
		if move.cut > 0 {
			finishedAtCut = finished
		}
		if move.cutAtStart && finished > 0 { // each time it lacks them again, so any count is possible
			continue
		}
		if !whole(move.started, finishedAtCut) || !whole(move.cut, finished) {
			a.breach(Gangs, "stage %d of job %q has gangs of %d, and at %d ms %d tasks start and %d are cut", index,
				j.id, s.gang, time, move.started, move.cut)
		}
	}
}
