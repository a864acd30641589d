package capacity

import (
	"slices"

	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// A lineup holds jobs in order, in lines of jobs that fare alike. When one is turned away, the rest of its line need not be
// asked, so a walk costs as much as there are lines and not jobs.
type lineup struct {
	before  func(a, b *app) bool
	lines   heartbeat.Ordered[*line] // by their first jobs
	byKind  map[kind]*line
	spare   pool.Pool[line]
	cursors []cursor
}

// A kind is what the jobs of a line have in common.
type kind struct {
	user  *user // nil where the user makes no difference
	shape int
	gang  int // 0 in the line of the jobs that must be asked one by one
}

type line struct {
	kind
	first *app
	jobs  heartbeat.Ordered[*app]
}

// A cursor is the rest of a line in a walk.
type cursor struct {
	line *line
	jobs []*app
}

// A next tells a walk how to go on.
type next uint8

const (
	stop next = iota
	nextJob
	nextLine
)

func newLineup(before func(a, b *app) bool) lineup {
	return lineup{before: before, byKind: map[kind]*line{}, lines: heartbeat.Ordered[*line]{Before: func(a, b *line) bool { return before(a.first, b.first) }}}
}

// add returns the job's line.
func (l *lineup) add(a *app, k kind) *line {
	in := l.byKind[k]
	if in == nil {
		in = l.newLine(k)
	}
	in.jobs.Insert(a)
	l.reorder(in)
	return in
}

func (l *lineup) newLine(k kind) *line {
	l.spare.Recycle()
	in := l.spare.Take()
	in.kind, in.jobs.Before, l.byKind[k] = k, l.before, in
	return in
}

func (l *lineup) remove(a *app, in *line) {
	in.jobs.Remove(a)
	if l.reorder(in); in.first == nil {
		delete(l.byKind, in.kind)
		l.spare.Give(in)
	}
}

func (l *lineup) reorder(in *line) {
	switch jobs := in.jobs.Items(); {
	case len(jobs) == 0:
		l.lines.Remove(in)
		in.first = nil
	case in.first == nil:
		in.first = jobs[0]
		l.lines.Insert(in)
	case in.first != jobs[0]:
		i := l.lines.Index(in)
		in.first = jobs[0]
		l.lines.Fix(i)
	}
}

// walk visits the jobs in order. A visit that changes the lineup must stop it.
func (l *lineup) walk(visit func(*app) next) {
	lines := l.lines.Items()
	for l.cursors = l.cursors[:0]; len(lines) > 0 || len(l.cursors) > 0; {
		var at cursor
		if last := len(l.cursors) - 1; last < 0 || len(lines) > 0 && l.before(lines[0].first, l.cursors[last].jobs[0]) {
			at, lines = cursor{lines[0], lines[0].jobs.Items()}, lines[1:]
		} else {
			at, l.cursors = l.cursors[last], l.cursors[:last]
		}
		switch verdict := visit(at.jobs[0]); {
		case verdict == stop:
			return
		case len(at.jobs) > 1 && (verdict == nextJob || at.line.gang == 0):
			l.resumeAt(cursor{at.line, at.jobs[1:]})
		}
	}
}

// resumeAt keeps the cursors in order, the next one last.
func (l *lineup) resumeAt(at cursor) {
	i := len(l.cursors)
	for i > 0 && l.before(l.cursors[i-1].jobs[0], at.jobs[0]) {
		i--
	}
	l.cursors = slices.Insert(l.cursors, i, at)
}
