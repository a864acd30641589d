package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/result"
)

// A stage is what the tables say of one stage of a job, or of its master.
type stage struct {
	name                  string
	count, finished       int64
	firstStart, lastStart cluster.Time
	lastEnd               cluster.Time // of the containers that finished
	cuts                  []cut
	unit                  string // what its rows are: container, task or executor
}

// A cut is containers that did not finish, for one reason and at about one time.
type cut struct {
	outcome    string
	from, to   cluster.Time
	containers int64
	lost       cluster.Time
}

// mostCuts keeps the timeline of a stage short. The last cut of each outcome takes in all that follow.
const mostCuts = 6

func (t *timeline) stage(index int64) *stage {
	if t.stages[index] == nil {
		t.stages[index] = &stage{name: stageName(index, ""), count: 1, firstStart: cluster.Never, unit: "container"}
	}
	return t.stages[index]
}

func (t *timeline) readStages() error {
	if err := cmp.Or(t.run.Read("stages", t.findExecutors), t.run.Read("stages", t.addStages)); err != nil {
		return err
	}
	t.settings["gang"] = strings.Join(slices.Compact(t.gangs), ", ")
	if !t.run.Has("containers") {
		if t.job.Start != t.job.FirstTask {
			first := "the master starts"
			if t.inExecutors {
				first = "the first container starts"
			}
			t.add(t.job.Start, first, running, master)
		}
		t.add(t.job.FirstTask, "the first task starts", closing)
		return nil
	}
	err := t.run.Read("containers", t.addContainers)
	if err == nil && t.run.Has("tasks") {
		err = t.run.Read("tasks", t.addContainers)
	}
	for _, index := range slices.Sorted(maps.Keys(t.stages)) {
		t.tell(index, t.stages[index])
	}
	return err
}

func (t *timeline) addStages(b *table.Batch) {
	for i, job := range b.Ints("job") {
		if job != int64(t.job.Key) {
			continue
		}
		index := b.Ints("stage")[i]
		s := t.stage(index)
		s.name = stageName(index, b.Texts("name")[i])
		s.count = b.Ints("count")[i]
		if t.inExecutors {
			t.addStageOfExecutors(b, i, s)
			continue
		}
		asks := s.name + " asks for " + human.Counted(s.count, "container") + " of " + t.size(b, i)
		if gang := b.Ints("gang")[i]; gang > 1 {
			asks += fmt.Sprintf(", %d at a time", gang)
			t.gangs = append(t.gangs, strconv.FormatInt(gang, 10))
		}
		t.add(cluster.Time(b.Ints("ready_ms")[i]), asks, running, index)
	}
}

func (t *timeline) size(b *table.Batch, row int) string {
	var amounts []string
	for _, r := range t.run.Types {
		if value := b.Floats(r.Column)[row]; value > 0 {
			amounts = append(amounts, r.Format(value))
		}
	}
	if amounts == nil {
		return "no size"
	}
	return strings.Join(amounts, ", ")
}

func (t *timeline) addContainers(b *table.Batch) {
	job := b.Ints("job")
	if !slices.Contains(job, int64(t.job.Key)) {
		return
	}
	index, outcome := b.Ints("stage"), b.Texts("outcome")
	count := slices.Repeat([]int64{1}, b.Len) // a row of tasks.arrow is one task
	if b.Has("count") {
		count = b.Ints("count")
	}
	starts, ends, lost := b.Ints("start_ms"), b.Ints("end_ms"), b.Ints("lost_ms")
	for i := range b.Len {
		if job[i] != int64(t.job.Key) {
			continue
		}
		s, start, end := t.stage(index[i]), cluster.Time(starts[i]), cluster.Time(ends[i])
		s.firstStart, s.lastStart = min(s.firstStart, start), max(s.lastStart, start)
		if s.unit == executor && outcome[i] == "finished" && end < t.job.End {
			s.addCut(cut{"released as idle", end, end, 1, 0})
		} else if outcome[i] == "finished" {
			s.finished += count[i]
			s.lastEnd = max(s.lastEnd, end)
		} else {
			s.addCut(cut{outcome[i], end, end, count[i], cluster.Time(count[i] * lost[i])})
		}
	}
}

func (s *stage) addCut(c cut) {
	for i, earlier := range slices.Backward(s.cuts) {
		if earlier.outcome == c.outcome && (earlier.to == c.to || len(s.cuts) >= mostCuts) {
			s.cuts[i] = cut{c.outcome, earlier.from, c.to, earlier.containers + c.containers, earlier.lost + c.lost}
			return
		}
	}
	s.cuts = append(s.cuts, c)
}

func (t *timeline) tell(index int64, s *stage) {
	for _, c := range s.cuts {
		what := human.Counted(c.containers, s.unit) + " " + c.outcome
		if s.unit != executor {
			what = s.name + ": " + what
		}
		if c.to > c.from {
			what += " from here to " + instant(c.to)
		}
		if c.lost > 0 {
			what += ", losing " + human.Seconds(c.lost.Seconds()) + " of work"
		}
		t.add(c.from, what, running, index)
	}
	if s.unit == executor {
		t.tellExecutors(s)
		return
	}
	t.add(s.firstStart, s.name+" starts", running, index)
	if s.lastStart > s.firstStart {
		again := " starts its last " + s.unit
		restarts := func(c cut) bool { return result.TakenBack(c.outcome) || c.outcome == "lost" || c.outcome == "failed" }
		if s.count == 1 && slices.ContainsFunc(s.cuts, restarts) {
			again = " starts for the last time"
		}
		t.add(s.lastStart, s.name+again, running, index)
	}
	if index != master && s.finished >= s.count && s.finished > 0 {
		t.add(s.lastEnd, s.name+" ends", running, index)
	}
}
