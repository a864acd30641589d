package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
)

type containerTable struct {
	*table.Writer
	job, start, end, work, lost *table.Int64
	attempt, stage, node, count *table.Int32
	outcome, locality           *table.Text
	opportunistic               *table.Bool
	allocation                  *resourceColumns
	runs                        *runColumns  // may be nil
	executor                    *table.Int64 // may be nil
}

func declareContainers(w *table.Writer, types cluster.Types, has features) *containerTable {
	t := &containerTable{
		Writer: w, job: w.Int64("job"), attempt: w.Int32("attempt"), stage: w.Int32("stage"), node: w.Int32("node"),
		count: w.Int32("count"),
		start: w.Int64("start_ms"), end: w.Int64("end_ms"), work: w.Int64("work_ms"), lost: w.Int64("lost_ms"),
		outcome: w.Text("outcome"), opportunistic: w.Bool("opportunistic"), locality: w.Text("locality"),
		allocation: declareResources(w, types, "", ""),
	}
	if has.execution != nil {
		t.runs = declareRuns(w, has.execution)
	}
	if has.executors {
		t.executor = w.Int64("executor")
	}
	return t
}

var localityNames = [...]string{sim.NodeLocal: "node", sim.RackLocal: "rack", sim.Anywhere: "any"}

func localityOf(c *sim.ContainerRecord) string {
	if c.Prefers {
		return localityNames[c.Locality]
	}
	return ""
}

func (t *containerTable) add(c *sim.ContainerRecord) {
	t.job.Add(int64(c.Job))
	t.attempt.Add(c.Attempt)
	t.stage.Add(c.Stage)
	t.node.Add(c.Node)
	t.count.Add(c.Count)
	t.start.Add(int64(c.Start))
	t.end.Add(int64(c.End))
	t.work.Add(int64(c.Work))
	t.lost.Add(int64(c.Lost))
	t.outcome.Add(c.Outcome.String())
	t.opportunistic.Add(c.Opportunistic)
	t.locality.Add(localityOf(c))
	t.allocation.Add(c.Allocation)
	if t.runs != nil {
		t.runs.add(c)
	}
	if t.executor != nil {
		t.executor.Add(executorOf(c))
	}
	t.EndRow()
}
