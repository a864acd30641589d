package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/table"
)

const (
	msPerSecond = 1000
	masterStage = -1
)

var outcomes = strings.Fields("finished preempted lost killed unfinished suspended resumed failed")

var localities = strings.Fields("node rack any")

// A row is one of containers.arrow or of tasks.arrow, with its keys looked up.
type row struct {
	interval
	number                            int
	job                               *job
	node                              *node
	attempt, stage, count, work, lost int64
	outcome, locality                 string
	allocation                        vector
	taskRun

	executor   int64 // that it is or runs in, or never
	inExecutor bool  // it is of tasks.arrow
}

func (r *row) String() string {
	name := "containers"
	if r.inExecutor {
		name = "tasks"
	}
	return fmt.Sprintf("%s row %d (job %q, stage %d, %d to %d ms)", name, r.number, r.job.id, r.stage, r.start, r.end)
}

// goesOn reports whether containers have another row after one with that outcome.
func goesOn(outcome string) bool { return outcome == "suspended" || outcome == "resumed" }

func (r *row) hasLessThan(size vector) bool {
	for t, amount := range r.allocation {
		if amount < size[t] {
			return true
		}
	}
	return false
}

// eachRow visits the rows that make sense at all. It gives the others to refuse, with what is wrong.
func (a *auditor) eachRow(visit func(*row), refuse func(number int, flaw string)) error {
	r := new(row)
	return a.read("containers", func(b *table.Batch) {
		jobs, nodes, attempt := b.Ints("job"), b.Ints("node"), b.Ints("attempt")
		stage, count := b.Ints("stage"), b.Ints("count")
		start, end, work, lost := b.Ints("start_ms"), b.Ints("end_ms"), b.Ints("work_ms"), b.Ints("lost_ms")
		outcome, locality := b.Texts("outcome"), b.Texts("locality")
		sizes, run := a.amounts(b, "", ""), a.taskRuns(b)
		var executors []int64
		if b.Has("executor") {
			executors = b.Ints("executor")
		}
		for i := range jobs {
			*r = row{
				interval{start[i], end[i]}, b.First + i, a.jobKeys[jobs[i]], a.nodeKeys[nodes[i]],
				attempt[i], stage[i], count[i], work[i], lost[i], outcome[i], locality[i], sizes.vector(i), run(i),
				never, false,
			}
			if executors != nil {
				r.executor = executors[i]
			}
			if flaw := r.flaw(); flaw != "" {
				refuse(r.number, flaw)
			} else {
				visit(r)
			}
		}
	})
}

func (r *row) flaw() string {
	switch {
	case r.job == nil || r.node == nil:
		return "names a job or a node that does not exist"
	case r.stage < masterStage || r.stage >= int64(len(r.job.stages)) || r.attempt < 0 || r.attempt >= r.job.attempts:
		return "names a stage or an attempt that its job does not have"
	case r.count < 1 || r.count > math.MaxInt32 || slices.Min(r.allocation[:]) < 0:
		return "has an impossible count or amount"
	case !(r.slowdown > 0) || r.task < 0:
		return "has an impossible slowdown or task"
	case r.end < r.start || r.end == never:
		return "has no end, or ends before it starts"
	case !slices.Contains(outcomes, r.outcome):
		return "has an unknown outcome"
	case r.locality != "" && (r.stage == masterStage || !slices.Contains(localities, r.locality)):
		return "has an unknown locality, or is a master and has one"
	}
	return ""
}

// bookContainers is the first pass, which adds the rows up.
func (a *auditor) bookContainers() error {
	return a.eachRow(func(r *row) {
		a.Rows++
		if r.start < r.end {
			r.node.stays = append(r.node.stays, stay{r.interval, a.shape(r.allocation), int32(r.count)})
		}
		r.job.book(r)
		run := r.job.attempt(r.attempt)
		if r.stage == masterStage {
			run.master, run.masters, run.masterOutcome = r.interval, run.masters+r.count, r.outcome
		} else if r.job.pool != nil {
			a.bookExecutor(r)
		} else {
			s := &r.job.stages[r.stage]
			run.stages[r.stage].book(r, s.gang, r.hasLessThan(a.shapes[s.shape]))
			a.bookRun(r, s)
		}
	}, func(number int, flaw string) { a.breach(Keys, "containers row %d %s", number, flaw) })
}

func (j *job) book(r *row) {
	seen := &j.seen
	seen.start, seen.end, j.lastStart = min(seen.start, r.start), max(seen.end, r.end), max(j.lastStart, r.start)
	if r.stage == masterStage {
		j.hasMaster = true
	} else if j.pool == nil {
		seen.firstTask = min(seen.firstTask, r.start)
	}
	if !goesOn(r.outcome) {
		seen.containers += r.count
	}
	if r.outcome == "preempted" {
		seen.preempted += r.count
	}
	for t := range seen.seconds {
		amount := float64(r.allocation[t]) * float64(r.count)
		seen.seconds[t] += amount * float64(r.end-r.start) / (thousandths * msPerSecond)
	}
}

// checkContainers is the second pass, which checks each row against the sums.
func (a *auditor) checkContainers() error {
	return a.eachRow(func(r *row) {
		if !r.node.isUp(r.interval) {
			a.breach(NodesUp, "%v is on node %q, which is not up all that time", r, r.node.name)
		}
		a.checkLabel(r)
		if r.outcome == "unfinished" && r.job.state != "unfinished" {
			a.breach(States, "%v is unfinished, and its job is %s", r, r.job.state)
		}
		switch {
		case r.stage == masterStage:
		case r.job.pool != nil:
			a.checkExecutorRow(r, r.job.attempt(r.attempt))
		default:
			a.checkTask(r, r.job.attempt(r.attempt))
		}
	}, func(int, string) {})
}

func (a *auditor) checkTask(r *row, run *attempt) {
	s := &r.job.stages[r.stage]
	if r.job.hasMaster && (run.masters == 0 || r.start < run.master.start || r.end > run.master.end) {
		a.breach(Masters, "%v runs without its master", r)
	}
	free := int64(0) // from when the task may work
	for _, parent := range s.after {
		free = max(free, run.stages[parent].finishedAt(&r.job.stages[parent]))
	}
	switch {
	case r.start < free && !s.slowStart, r.end < free && r.outcome == "finished":
		a.breach(StageOrder, "%v is ahead of the stages that it comes after", r)
	case run == &r.job.last && r.start < s.ready:
		a.breach(StageOrder, "%v starts before its stage was asked for", r)
	}
	speed := 1.0
	for t, size := range a.shapes[s.shape] {
		if r.allocation[t] > size && !a.enlarges {
			a.breach(Sizes, "%v uses more %s than its stage asks for", r, a.types[t])
		} else if r.allocation[t] < size {
			speed = min(speed, float64(r.allocation[t])/float64(size))
		}
	}
	unseenWait := s.slowStart && r.job.hasService() // for a parent's task that ended without a row
	launched := a.checkRun(r, s, run)
	a.checkPace(r, max(0, r.end-max(r.start, free, launched)), speed, run.stages[r.stage].interrupted || unseenWait)
}

// checkPace compares a row's work with the time in which it could work. Only a task that was cut or suspended may take
// longer, for a checkpoint or for swapping.
func (a *auditor) checkPace(r *row, time int64, speed float64, interrupted bool) {
	const rounding = 1
	switch {
	case r.work < 0, r.work > time, r.work < time && !interrupted,
		speed < 1 && float64(r.work) > float64(time)*speed+rounding:
		a.breach(Work, "%v does %d ms of work in %d ms", r, r.work, time)
	case r.lost < 0 || r.lost > 0 && (r.outcome == "finished" || goesOn(r.outcome)):
		a.breach(Work, "%v is %s, and loses %d ms of work", r, r.outcome, r.lost)
	}
}
