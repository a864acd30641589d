package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// A taskTable is tasks.arrow, which a run has if some job has executors.
type taskTable struct {
	*table.Writer
	job, granted, start, end, work, lost *table.Int64
	attempt, stage, task, executor, node *table.Int32
	outcome, locality                    *table.Text
	slowdown                             *table.Float
	atLimit                              *table.Bool
	share                                *resourceColumns
}

func declareTasks(w *table.Writer, types cluster.Types) *taskTable {
	return &taskTable{
		Writer: w, job: w.Int64("job"), attempt: w.Int32("attempt"), stage: w.Int32("stage"), task: w.Int32("task"),
		executor: w.Int32("executor"), node: w.Int32("node"), granted: w.Int64("granted_ms"),
		start: w.Int64("start_ms"), end: w.Int64("end_ms"), work: w.Int64("work_ms"), lost: w.Int64("lost_ms"),
		outcome: w.Text("outcome"), locality: w.Text("locality"), slowdown: w.Float("slowdown"),
		atLimit: w.Bool("at_limit"), share: declareResources(w, types, "", ""),
	}
}

func (t *taskTable) add(task *sim.TaskRecord) {
	t.job.Add(int64(task.Job))
	t.attempt.Add(task.Attempt)
	t.stage.Add(task.Stage)
	t.task.Add(task.Task)
	t.executor.Add(task.Executor)
	t.node.Add(task.Node)
	t.granted.Add(int64(task.Granted))
	t.start.Add(int64(task.Start))
	t.end.Add(int64(task.End))
	t.work.Add(int64(task.Work))
	t.lost.Add(int64(task.Lost))
	t.outcome.Add(task.Outcome.String())
	t.locality.Add(localityOf(&task.ContainerRecord))
	t.slowdown.Add(task.Slowdown)
	t.atLimit.Add(task.AtLimit)
	var amounts [cluster.MaxTypes]float64
	for typ, amount := range task.Allocation {
		amounts[typ] = float64(amount)
	}
	t.share.AddOver(amounts[:], float64(task.Cores))
	t.EndRow()
}

// isExecutors reports whether a stage of a record stands for the job's executors.
func isExecutors(j *sim.JobRecord, stage int) bool {
	return j.Executors != nil && stage == len(j.Stages)-1
}

// executorOf returns the value of the column executor of containers.arrow.
func executorOf(c *sim.ContainerRecord) int64 {
	if c.IsExecutor {
		return int64(c.Task)
	}
	return table.Null
}

// executorColumns are the columns of stages.arrow that a run has if some job has executors. They are null except in
// the rows of executors.
type executorColumns struct{ cores, least, launch, idleTimeout *table.Int64 }

func declareExecutors(w *table.Writer) *executorColumns {
	return &executorColumns{w.Int64("cores"), w.Int64("min_count"), w.Int64("launch_ms"), w.Int64("idle_timeout_ms")}
}

func (c *executorColumns) add(j *sim.JobRecord, stage int) {
	cores, least, launch, idleTimeout := table.Null, table.Null, table.Null, table.Null
	if isExecutors(j, stage) {
		x := j.Executors
		fewest, _ := x.Settings.Bounds()
		cores, least, launch = int64(x.Settings.TasksAtOnce()), int64(fewest), int64(x.Launch)
		if x.Settings.Dynamic != nil {
			idleTimeout = int64(x.Settings.Dynamic.IdleTimeout)
		}
	}
	c.cores.Add(cores)
	c.least.Add(least)
	c.launch.Add(launch)
	c.idleTimeout.Add(idleTimeout)
}

// executorTimes are resource-milliseconds of executors.
type executorTimes struct{ used, idle [cluster.MaxTypes]float64 }

func executorTimesOf(j *sim.JobRecord) *executorTimes {
	if j.Executors == nil {
		return &executorTimes{}
	}
	return &executorTimes{j.Executors.UsedMS, j.Executors.IdleMS}
}

func (x *executorTimes) add(other *executorTimes) {
	for t := range x.used {
		x.used[t] += other.used[t]
		x.idle[t] += other.idle[t]
	}
}

// measure takes the idle share by memory, which every scheduler counts, or by vcores if the executors have none.
func (x *executorTimes) measure(m reports.Metrics, types cluster.Types) {
	for i, t := range types {
		m["executors.idle_"+t.Column()+"_s"] = x.idle[i] / (msPerSecond * float64(t.Scale()))
	}
	lead := cluster.Memory
	if x.used[lead] == 0 {
		lead = cluster.Vcores
	}
	m["executors.idle_share"] = jobstats.Ratio(x.idle[lead], x.used[lead])
}
