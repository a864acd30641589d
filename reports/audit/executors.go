package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/planstep/planstep/internal/table"
)

// A pool is what the tables show of the executors of one job.
type pool struct {
	stage                             int64 // its row among the job's stages
	cores, least, launch, idleTimeout int64
	executors                         map[int64]*executor
	idle                              []float64 // resource-seconds: those of the executors, less those of the tasks
}

type executor struct {
	interval // from its grant to its end
	attempt  int64
	node     *node
	outcome  string
	rows     []executorRow
	tasks    []interval
}

type executorRow struct {
	interval
	allocation vector
}

// A countChange is a step in a count over time.
type countChange struct{ time, by int64 }

// readPool notes a row of stages.arrow if that is for a job's executors. The stages before it run in those.
func (a *auditor) readPool(b *table.Batch, row int, j *job) {
	if !b.Has("cores") || b.Ints("cores")[row] == never {
		return
	}
	last := len(j.stages) - 1
	j.pool = &pool{
		stage: int64(last), cores: b.Ints("cores")[row], least: b.Ints("min_count")[row],
		launch: b.Ints("launch_ms")[row], idleTimeout: b.Ints("idle_timeout_ms")[row],
		executors: map[int64]*executor{}, idle: make([]float64, len(a.types)),
	}
	for i := range last {
		j.stages[i].shape = j.stages[last].shape
	}
}

// bookExecutor takes a row of containers.arrow that is not a master's, of a job with executors.
func (a *auditor) bookExecutor(r *row) {
	p := r.job.pool
	x := p.executors[r.executor]
	if x == nil {
		x = &executor{interval: interval{r.start, r.start}, attempt: r.attempt, node: r.node, outcome: "resumed"}
	}
	follows := goesOn(x.outcome) && x.end == r.start && x.node == r.node
	if r.stage != p.stage || r.executor == never || r.count != 1 || r.work != 0 || !follows {
		a.breach(Executors, "%v is of a job with executors, and is no one executor in one place", r)
		return
	}
	p.executors[r.executor] = x
	x.end, x.outcome, x.rows = r.end, r.outcome, append(x.rows, executorRow{r.interval, r.allocation})
	for t := range p.idle {
		p.idle[t] += float64(r.allocation[t]) * float64(r.end-r.start) / (thousandths * msPerSecond)
	}
}

// checkExecutorRow is checkTask for the same rows.
func (a *auditor) checkExecutorRow(r *row, run *attempt) {
	s := &r.job.stages[r.job.pool.stage]
	switch {
	case r.job.hasMaster && (run.masters == 0 || r.start < run.master.start || r.end > run.master.end):
		a.breach(Masters, "%v runs without its master", r)
	case r.job.hasMaster && r.start < run.master.start+a.model.LaunchDelay:
		a.breach(Launches, "%v is granted before its master has launched", r)
	}
	for t, size := range a.shapes[s.shape] {
		if r.allocation[t] > size {
			a.breach(Sizes, "%v uses more %s than its job asks for", r, a.types[t])
		}
	}
}

// eachTask visits the rows of tasks.arrow that make sense at all, with the allocations of their executors and their own
// shares of those. It gives the others to refuse.
func (a *auditor) eachTask(visit func(r *row, share []float64), refuse func(number int, flaw string)) error {
	if !a.has("tasks") {
		return nil
	}
	r, share := new(row), make([]float64, len(a.types))
	return a.read("tasks", func(b *table.Batch) {
		jobs, nodes, attempt, stage := b.Ints("job"), b.Ints("node"), b.Ints("attempt"), b.Ints("stage")
		task, executor, granted := b.Ints("task"), b.Ints("executor"), b.Ints("granted_ms")
		start, end, work, lost := b.Ints("start_ms"), b.Ints("end_ms"), b.Ints("work_ms"), b.Ints("lost_ms")
		outcome, locality, slowdown := b.Texts("outcome"), b.Texts("locality"), b.Floats("slowdown")
		atLimit, shares := b.Bools("at_limit"), a.amounts(b, "", "")
		for i := range jobs {
			*r = row{
				interval: interval{start[i], end[i]}, number: b.First + i, job: a.jobKeys[jobs[i]],
				node: a.nodeKeys[nodes[i]], attempt: attempt[i], stage: stage[i], count: 1, work: work[i],
				lost: lost[i], outcome: outcome[i], locality: locality[i], executor: executor[i], inExecutor: true,
				taskRun: taskRun{task[i], granted[i], slowdown[i], atLimit[i]},
			}
			if flaw := cmp.Or(r.flaw(), r.flawAsTask()); flaw != "" {
				refuse(r.number, flaw)
				continue
			}
			r.allocation = r.job.pool.executors[r.executor].allocationAt(r.start)
			for t, column := range shares {
				share[t] = column[i]
			}
			visit(r, share)
		}
	})
}

func (r *row) flawAsTask() string {
	if r.job == nil || r.job.pool == nil || r.stage < 0 || r.stage >= r.job.pool.stage {
		return "is of no stage that runs in executors"
	}
	if x := r.job.pool.executors[r.executor]; x == nil || x.attempt != r.attempt || x.node != r.node {
		return "names an executor that its attempt does not have on that node"
	}
	if r.task >= r.job.stages[r.stage].count {
		return "names a task that its stage does not have"
	}
	return ""
}

func (x *executor) allocationAt(time int64) vector {
	later, _ := slices.BinarySearchFunc(x.rows, time+1, func(r executorRow, t int64) int {
		return cmp.Compare(r.start, t)
	})
	return x.rows[max(later-1, 0)].allocation
}

// bookTasks adds up the rows of tasks.arrow as bookContainers does those of other tasks.
func (a *auditor) bookTasks() error {
	return a.eachTask(func(r *row, share []float64) {
		j, p, s := r.job, r.job.pool, &r.job.stages[r.stage]
		x := p.executors[r.executor]
		j.seen.firstTask = min(j.seen.firstTask, r.granted)
		j.attempt(r.attempt).stages[r.stage].book(r, 1, len(x.rows) > 1 || r.allocation != a.shapes[s.shape])
		a.bookRun(r, s)
		x.tasks = append(x.tasks, r.interval)
		for t, amount := range share {
			p.idle[t] -= amount * float64(r.end-r.start) / msPerSecond
			if r.start < r.end && !agree(amount*float64(p.cores)*thousandths, float64(r.allocation[t])) {
				a.breach(Sizes, "%v has %v %s, which is not one core's part of its executor", r, amount, a.types[t])
			}
		}
	}, func(number int, flaw string) { a.breach(Keys, "tasks row %d %s", number, flaw) })
}

func (a *auditor) checkTasks() error {
	return a.eachTask(func(r *row, _ []float64) {
		x := r.job.pool.executors[r.executor]
		endsAlone := r.outcome == "finished" || r.outcome == "failed" || goesOn(r.outcome)
		switch {
		case r.granted < x.start+r.job.pool.launch || r.end > x.end:
			a.breach(Executors, "%v runs before its executor has launched, or after that has ended", r)
		case !endsAlone && (r.end != x.end || r.outcome != x.outcome):
			a.breach(Executors, "%v is %s, and its executor is not", r, r.outcome)
		}
		a.checkTask(r, r.job.attempt(r.attempt))
	}, func(int, string) {})
}

// checkPool checks the executors of a job, each and together.
func (a *auditor) checkPool(j *job) {
	p := j.pool
	var lives []interval
	for _, number := range slices.Sorted(maps.Keys(p.executors)) {
		x, name := p.executors[number], fmt.Sprintf("executor %d of job %q", number, j.id)
		lives = append(lives, x.interval)
		if most := mostAtOnce(x.tasks); most > p.cores {
			a.breach(Executors, "%s has %d cores, and runs %d tasks at once", name, p.cores, most)
		}
		idleSince := x.start + p.launch
		for _, task := range x.tasks {
			idleSince = max(idleSince, task.end)
		}
		if x.isReleased(j) && x.end-idleSince < p.idleTimeout {
			a.breach(Executors, "%s is released at %d ms, before an idle timeout has passed", name, x.end)
		}
	}
	if most := mostAtOnce(lives); most > j.stages[p.stage].count {
		a.breach(Executors, "job %q may have %d executors, and has %d at once", j.id, j.stages[p.stage].count, most)
	}
	a.checkMinimum(j)
}

// isReleased reports whether the job gave the executor back, and went on.
func (x *executor) isReleased(j *job) bool { return x.outcome == "finished" && x.end < j.claimed.end }

// checkMinimum wants a job to keep its minimum whenever it releases an executor.
func (a *auditor) checkMinimum(j *job) {
	var starts, ends, releases []int64
	for _, x := range j.pool.executors {
		starts = append(starts, x.start)
		if x.isReleased(j) {
			releases = append(releases, x.end)
		} else {
			ends = append(ends, x.end)
		}
	}
	before := func(times []int64, time int64) int64 {
		count, _ := slices.BinarySearch(times, time)
		return int64(count)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	slices.Sort(releases)
	for _, time := range releases { // others may be taken from it later in that instant
		if left := before(starts, time+1) - before(releases, time+1) - before(ends, time); left < j.pool.least {
			a.breach(Executors, "job %q releases an executor at %d ms and keeps %d, below its minimum", j.id, time,
				left)
		}
	}
}

// checkIdle compares a job's idle resource-seconds with its executors and its tasks.
func (a *auditor) checkIdle(j *job) {
	for t, claimed := range j.claimedIdle {
		seen := 0.0
		if j.pool != nil {
			seen = j.pool.idle[t]
		}
		if used := j.seen.seconds[t]; !agree(used+claimed, used+seen) {
			a.breach(ResourceSeconds, "job %q claims %v idle_%s_s, and its executors were idle for %v", j.id, claimed,
				a.types[t], seen)
		}
	}
}

// mostAtOnce returns how many of the intervals overlap at most. Those of no length take no part.
func mostAtOnce(intervals []interval) (most int64) {
	var changes []countChange
	for _, i := range intervals {
		changes = append(changes, countChange{i.start, 1}, countChange{i.end, -1})
	}
	slices.SortFunc(changes, func(a, b countChange) int { return cmp.Or(cmp.Compare(a.time, b.time), int(a.by-b.by)) })
	count := int64(0)
	for _, change := range changes {
		count += change.by
		most = max(most, count)
	}
	return most
}
