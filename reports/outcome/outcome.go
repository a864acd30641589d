// Package outcome counts the jobs that did not finish by their reasons, and words the commonest.
package outcome

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/sim"
)

const (
	mostKept = 1000 // reasons may hold a job's own numbers, and so be as many as the jobs
	mostTold = 5
)

// A Tally counts jobs by state and reason. The zero value is ready.
type Tally struct {
	groups []group // in order of appearance
	index  map[fate]int
	jobs   int
}

type fate struct{ state, reason string }

type group struct {
	fate
	first string
	jobs  int
}

// Add takes a job with its state as the tables name it. It ignores one that finished, or that the scenario's `until`
// cut off.
func (t *Tally) Add(id, state, reason string) {
	if state == "finished" || state == "unfinished" &&
		(reason == sim.CutOffByUntil || reason == sim.SubmittedAfterUntil) {
		return
	}
	t.jobs++
	if i, known := t.index[fate{state, reason}]; known {
		t.groups[i].jobs++
	} else if len(t.groups) < mostKept {
		if t.index == nil {
			t.index = map[fate]int{}
		}
		t.index[fate{state, reason}] = len(t.groups)
		t.groups = append(t.groups, group{fate{state, reason}, id, 1})
	}
}

// Lines tells the commonest reasons, each with its count and first job. The verb stands before a state, as in "would
// be". Without one, the lines tell what happened.
func (t *Tally) Lines(verb string) (lines []string) {
	groups, left := slices.Clone(t.groups), t.jobs
	slices.SortStableFunc(groups, func(a, b group) int { return b.jobs - a.jobs })
	for _, g := range groups[:min(len(groups), mostTold)] {
		who := fmt.Sprintf("job %q", g.first)
		left -= g.jobs
		if g.jobs > 1 {
			who += fmt.Sprintf(" and %d more", g.jobs-1)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", who, g.predicate(verb), human.Printable(g.reason)))
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("other reasons keep %s from finishing", human.Counted(left, "more job")))
	}
	return lines
}

func (g group) predicate(verb string) string {
	switch {
	case verb != "":
		return verb + " " + g.state
	case g.state == "failed":
		return g.state
	case g.state == "unfinished":
		return "did not finish"
	case g.jobs > 1:
		return "were " + g.state
	}
	return "was " + g.state
}
