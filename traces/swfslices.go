package traces

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// swfSlices joins the rows of status 2 to 4 in one file, each of which is a run of a preempted job. A log with
// "Preemption: Yes" has only those, and one with "Double" also has a row for the whole job. Many files say neither, so
// there the rows themselves decide.
type swfSlices struct {
	*swfReader
	repeats bool      // the header says that every job has a whole row
	wholes  numberSet // unless it does: the jobs that have one
	rows    groups[swfSlice]

	// The job that is being joined.
	job  workload.Job
	at   fault.Place
	rank int64
	end  cluster.Time // of its last slice in the log; below 0 if that is unknown
}

type swfSlice struct {
	Job           workload.Job // without stages
	Rank          int64
	Width         int
	Wait          cluster.Time // since the submit time, or since the slice before
	Run, Estimate cluster.Time
}

func (s *swfReader) newSlices() *swfSlices {
	return &swfSlices{swfReader: s, wholes: numberSet{}, rows: groups[swfSlice]{r: s.Reading}}
}

// noteWhole notes that a job has a row that is no slice.
func (s *swfSlices) noteWhole(number int64) {
	if !s.repeats {
		s.wholes.add(number)
	}
}

func (s *swfSlices) add(row *swfLine, at fault.Place) {
	slice := swfSlice{Rank: row.rank, Width: int(row.width), Wait: row.wait, Run: row.run, Estimate: row.estimate}
	row.describe(&slice.Job)
	if s.predecessors != nil && row.submit >= 0 {
		s.predecessors.link(s.Reading, &slice.Job, row, at)
	}
	s.rows.add(row.id, 0, at, slice)
}

// finish adds the jobs that have only slices.
func (s *swfSlices) finish() error { return s.rows.each(s.join, s.addJob) }

func (s *swfSlices) join(m *member[swfSlice]) {
	slice, at := &m.Row, s.rows.place(m)
	switch {
	case s.repeats || s.wholes.has(slice.Rank):
		s.Skip(at, "slice of a job that also has a whole row")
		return
	case s.job.Stages != nil:
		s.Repair(at, "slice joined to its job")
	case slice.Job.Submit < 0:
		s.Skip(at, noSubmit)
		return
	default:
		s.job = slice.Job
		s.at, s.rank, s.end = at, slice.Rank, slice.Job.Submit
	}
	if s.end < 0 || slice.Wait < 0 {
		s.end = -1
	} else {
		s.end = min(s.end+slice.Wait+slice.Run, cluster.MaxTime)
	}
	s.job.Logged.State = slice.Job.Logged.State
	run := processorGang(slice.Width)
	run.Duration.Each, run.Estimate = slice.Run, slice.Estimate
	s.job.Stages = appendRun(s.job.Stages, run)
}

func (s *swfSlices) addJob() {
	if s.job.Stages == nil {
		return
	}
	for i := range s.job.Stages {
		stage := &s.job.Stages[i]
		s.replayRun(stage, s.at, stage.Duration.Each, stage.Estimate)
	}
	s.job.Logged.Turnaround = 0
	if s.end >= 0 && s.job.Logged.State != logRunning {
		s.job.Logged.Turnaround = workload.SpanOf(s.end - s.job.Submit)
	}
	s.AddRanked(&s.job, s.at, s.rank)
	s.job = workload.Job{}
}
