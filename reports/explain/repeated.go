package explain

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/result"
)

// A RepeatedPreemption is a stage that was preempted again after it had been given containers anew.
type RepeatedPreemption struct {
	Job        string  `json:"id"`
	Queue      string  `json:"queue"`
	Stage      string  `json:"stage"`
	Rounds     int     `json:"rounds"` // a round ends when containers that were started after it are preempted too
	Containers int64   `json:"containers"`
	Tasks      int64   `json:"tasks"`  // that the stage has
	Lost       float64 `json:"lost_s"` // of its tasks' work

	key  stageKey
	last cluster.Time // when the latest round began
}

// Repeats is how often some one task must have been preempted. The tables do not tell the tasks of a stage apart.
func (s RepeatedPreemption) Repeats() int64 { return (s.Containers + s.Tasks - 1) / s.Tasks }

func (s RepeatedPreemption) String() string {
	text := fmt.Sprintf("%s of job %s lost %s in %d rounds", s.Stage, human.Printable(s.Job),
		human.Counted(s.Containers, "container"), s.Rounds)
	if s.Lost > 0 {
		text += ", with " + human.Seconds(s.Lost) + " of work"
	}
	if s.Repeats() > 1 {
		text += fmt.Sprintf("; it has %s, so one was preempted at least %d times", human.Counted(s.Tasks, "task"),
			s.Repeats())
	}
	return text
}

type stageKey struct{ job, stage int64 }

const (
	master       = -1 // as a stage
	mostRepeated = 20
)

func stageName(index int64, name string) string {
	if index == master {
		return "the master"
	}
	return "stage " + human.Printable(cmp.Or(name, strconv.FormatInt(index, 10)))
}

// preemptionsByStage count the preemptions of each stage. Rows come in order of their end.
type preemptionsByStage map[stageKey]*RepeatedPreemption

func (all preemptionsByStage) add(b *table.Batch) {
	job, stage, count, outcome := b.Ints("job"), b.Ints("stage"), b.Ints("count"), b.Texts("outcome")
	start, end, lost := b.Ints("start_ms"), b.Ints("end_ms"), b.Ints("lost_ms")
	for i := range b.Len {
		if !result.TakenBack(outcome[i]) {
			continue
		}
		key := stageKey{job[i], stage[i]}
		s := all[key]
		if s == nil {
			s = &RepeatedPreemption{key: key, Stage: stageName(key.stage, ""), Tasks: 1, last: -1}
			all[key] = s
		}
		if cluster.Time(start[i]) >= s.last && cluster.Time(end[i]) > s.last {
			s.Rounds++
			s.last = cluster.Time(end[i])
		}
		s.Containers += count[i]
		s.Lost += cluster.Time(count[i] * lost[i]).Seconds()
	}
}

func (o *Overview) findRepeatedPreemptions(run *result.Run) error {
	if !(run.Metrics["preemption.containers"] > 0) {
		return nil
	}
	o.NoContainers = !run.Has("containers")
	if o.NoContainers {
		return nil
	}
	all := preemptionsByStage{}
	if err := run.Read("containers", all.add); err != nil {
		return err
	}
	worst := result.Top[*RepeatedPreemption]{Most: mostRepeated, Order: func(a, b *RepeatedPreemption) int {
		return cmp.Or(cmp.Compare(b.Lost, a.Lost), b.Rounds-a.Rounds, cmp.Compare(a.key.job, b.key.job),
			cmp.Compare(a.key.stage, b.key.stage))
	}}
	for _, s := range all {
		if s.Rounds > 1 {
			worst.Add(s)
		}
	}
	listed := worst.Items()
	err := cmp.Or(run.Read("stages", all.nameStages), run.EachJob(func(job *result.Job) {
		for _, s := range listed {
			if s.key.job == int64(job.Key) {
				s.Job, s.Queue = job.ID, job.Queue
			}
		}
	}))
	for _, s := range listed {
		o.Repeated = append(o.Repeated, *s)
	}
	return err
}

func (all preemptionsByStage) nameStages(b *table.Batch) {
	job, stage, name, count := b.Ints("job"), b.Ints("stage"), b.Texts("name"), b.Ints("count")
	for i := range b.Len {
		if s := all[stageKey{job[i], stage[i]}]; s != nil {
			s.Stage = stageName(stage[i], name[i])
			s.Tasks = max(1, count[i])
			if result.IsExecutors(b, i) {
				s.Stage, s.Tasks = "the pool of executors", s.Containers // none is preempted twice
			}
		}
	}
}
