package record

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// figureColumns are the columns of jobs.arrow that people plot. The summary's job metrics are those of the measured rows.
type figureColumns struct {
	wait, run, tasks, estimate *table.Int64
	slowdown                   *table.Float
	measured                   *table.Bool
	requested                  *resourceColumns

	paths pathFinder
}

func declareFigures(w *table.Writer, types cluster.Types) *figureColumns {
	return &figureColumns{
		wait: w.Int64("wait_ms"), run: w.Int64("run_ms"), slowdown: w.Float("bounded_slowdown"),
		measured: w.Bool("measured"), tasks: w.Int64("tasks"), estimate: w.Int64("estimate_ms"),
		requested: declareResources(w, types, "requested_", ""),
	}
}

func (c *figureColumns) add(j *sim.JobRecord, stats *jobstats.Job, inSpan bool) {
	wait, run, slowdown := cluster.Never, cluster.Never, math.NaN()
	if stats.Finished() || j.FirstTask != cluster.Never {
		wait = stats.Wait()
	}
	if wait != cluster.Never && j.End != cluster.Never {
		run = j.End - stats.Began()
	}
	if stats.Finished() {
		slowdown = stats.Slowdown()
	}
	c.wait.Add(int64(wait))
	c.run.Add(int64(run))
	c.slowdown.Add(slowdown)
	c.measured.Add(stats.Finished() && inSpan)
	c.estimate.Add(int64(c.paths.estimatedTime(j)))
	c.tasks.Add(countTasks(j))
	c.addRequested(j)
}

func countTasks(j *sim.JobRecord) (tasks int64) {
	for i := range j.Stages {
		if !isExecutors(j, i) {
			tasks += int64(j.Stages[i].Count)
		}
	}
	return tasks
}

// addRequested adds the most that one stage asks for. That is null if the job left the run before it had all its sizes.
func (c *figureColumns) addRequested(j *sim.JobRecord) {
	var most [cluster.MaxTypes]float64
	for i := range j.Stages {
		if j.Executors != nil && !isExecutors(j, i) {
			continue
		}
		stage := &j.Stages[i]
		unsized := j.Start == cluster.Never && stage.Size.IsZero()
		for t := range c.requested.columns {
			most[t] = max(most[t], float64(stage.Count)*float64(stage.Size[t]))
			if unsized {
				most[t] = math.NaN() // which max keeps
			}
		}
	}
	c.requested.AddOver(most[:], 1)
}
