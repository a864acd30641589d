package traces

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// absent is the time of a blank cell.
const absent cluster.Time = -1

// An interval is a start and an end, which are below 0 where a log lacks them.
type interval struct{ start, end cluster.Time }

func (i interval) known() bool          { return i.start >= 0 && i.end >= i.start }
func (i interval) length() cluster.Time { return i.end - i.start }

// fromSeconds returns a time of at most [cluster.MaxTime].
func fromSeconds(seconds float64) cluster.Time {
	time, _ := cluster.FromSeconds(min(seconds, cluster.MaxTime.Seconds()))
	return time
}

// runTime returns how long a job ran, from its stated duration or else from its start and end, or why that is unknown.
func runTime(duration, start, end cluster.Time) (run cluster.Time, skipped string) {
	switch {
	case duration != absent:
		return duration, ""
	case start == absent:
		return 0, "no run time"
	case end == absent:
		return 0, stillRunning
	case end < start:
		return 0, endsEarly
	}
	return end - start, ""
}

// lasting returns a run time that is not 0.
func (r *Reading) lasting(at fault.Place, run cluster.Time) cluster.Time {
	if run == 0 {
		r.Repair(at, "run time of 0 raised to 1 s")
		return cluster.Second
	}
	return run
}

// replayRun gives a stage the run time and the estimate of a logged batch job, such that it neither ends as it starts
// nor lacks an estimate. If the log says that it outran its estimate, it does so here too.
func (r *Reading) replayRun(stage *workload.Stage, at fault.Place, run, estimate cluster.Time) {
	run = r.lasting(at, run)
	if estimate <= 0 {
		estimate = run
		r.Repair(at, "no estimate, so the run time stands in")
	}
	stage.Duration.Each, stage.Estimate, stage.Overrun = run, estimate, ""
	if run > estimate {
		stage.Overrun = workload.Continue
	}
}

// appendRun adds to a job of gangs one that follows the last. If the two have one size, they become one stage.
func appendRun(stages []workload.Stage, run workload.Stage) []workload.Stage {
	if len(stages) == 0 {
		return append(stages, run)
	}
	last := &stages[len(stages)-1]
	if last.Count == run.Count && slices.Equal(last.Size, run.Size) {
		last.Duration.Each = min(last.Duration.Each+run.Duration.Each, cluster.MaxTime)
		return stages
	}
	last.Name, run.Name = numbered("run", len(stages)-1), numbered("run", len(stages))
	run.After = []string{last.Name}
	return append(stages, run)
}
