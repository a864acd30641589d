package record

import (
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
)

type stageTable struct {
	*table.Writer
	job, ready, work   *table.Int64
	stage, count, gang *table.Int32
	name               *table.Text
	after              *table.List
	slowStart, service *table.Bool
	size               *resourceColumns
	label              *table.Text        // may be nil
	runs               *stageRunColumns   // may be nil
	predictions        *predictionColumns // may be nil
	executors          *executorColumns   // may be nil
}

func declareStages(w *table.Writer, types cluster.Types, has features) *stageTable {
	t := &stageTable{
		Writer: w, job: w.Int64("job"), stage: w.Int32("stage"), name: w.Text("name"), after: w.List("after"),
		count: w.Int32("count"), gang: w.Int32("gang"), slowStart: w.Bool("slow_start"),
		ready: w.Int64("ready_ms"), work: w.Int64("work_ms"), size: declareResources(w, types, "", ""),
		service: w.Bool("has_lifetime"),
	}
	if has.labels != nil {
		t.label = w.Text("label")
		w.Metadata[table.SharedLabelsKey] = strings.Join(has.labels.SharedLabels, "|")
	}
	if has.executors {
		t.executors = declareExecutors(w)
	}
	if has.execution != nil {
		t.runs = declareStageRuns(w)
	}
	if has.estimator {
		t.predictions = declarePredictions(w)
	}
	return t
}

func (t *stageTable) add(j *sim.JobRecord, index int) {
	s := &j.Stages[index]
	t.job.Add(int64(j.Number))
	t.stage.Add(index)
	t.name.Add(s.Name)
	t.after.Add(s.After)
	t.count.Add(s.Count)
	t.gang.Add(s.Gang)
	t.slowStart.Add(s.SlowStart)
	t.ready.Add(int64(s.Ready))
	t.work.Add(int64(s.Work))
	t.size.Add(&s.Size)
	t.service.Add(s.Service)
	if t.label != nil {
		t.label.Add(s.Label)
	}
	if t.runs != nil {
		t.runs.add(s)
	}
	if t.predictions != nil {
		t.predictions.add(s)
	}
	if t.executors != nil {
		t.executors.add(j, index)
	}
	t.EndRow()
}
