package record

import (
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
)

type waitTable struct {
	*table.Writer
	job, wait                          *table.Int64
	cause, queue, setting, value, word *table.Text
}

func declareWaits(w *table.Writer) *waitTable {
	return &waitTable{
		Writer: w, job: w.Int64("job"), cause: w.Text("cause"), wait: w.Int64("wait_ms"),
		queue: w.Text("queue"), setting: w.Text("setting"), value: w.Text("value"), word: w.Text("word"),
	}
}

// forOtherJobs is the reason of the wait before a job's submission, which is no part of its pending time.
var forOtherJobs = sim.Reason{Cause: sim.Dependency, Setting: "after"}

func (t *waitTable) addJob(j *sim.JobRecord) {
	if d := j.Dependence; d != nil && d.Wait > 0 {
		t.add(j.Number, sim.Wait{Reason: &forOtherJobs, Time: d.Wait})
	}
	for _, wait := range j.Waits {
		t.add(j.Number, wait)
	}
}

func (t *waitTable) add(job int, wait sim.Wait) {
	t.job.Add(int64(job))
	t.cause.Add(string(wait.Reason.Cause))
	t.wait.Add(int64(wait.Time))
	t.queue.Add(wait.Reason.Queue)
	t.setting.Add(wait.Reason.Setting)
	t.value.Add(wait.Reason.Value)
	t.word.Add(wait.Reason.Word)
	t.EndRow()
}
