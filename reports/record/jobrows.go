package record

import (
	"slices"

	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// jobRows pass the jobs that have ended on to jobs.arrow, in that order. A row says whether its job is measured, so
// under a cool-down it waits until the measured span reaches its submit time, or the run has ended.
type jobRows struct {
	table   *jobTable
	waiting []jobRow
}

type jobRow struct {
	job   sim.JobRecord
	stats jobstats.Job
}

func (r *jobRows) add(j *sim.JobRecord, stats *jobstats.Job, measured span) {
	for len(r.waiting) > 0 && r.waiting[0].job.Submit <= measured.to {
		r.writeFirst(measured)
	}
	if len(r.waiting) == 0 && j.Submit <= measured.to {
		r.table.add(j, stats, measured.contains(j.Submit))
		return
	}
	row := jobRow{*j, *stats}
	row.job.Waits, row.job.Stages = nil, slices.Clone(j.Stages) // the relay reuses what they point into
	for i := range row.job.Stages {
		row.job.Stages[i].After = slices.Clone(j.Stages[i].After)
	}
	r.waiting = append(r.waiting, row)
}

func (r *jobRows) writeFirst(measured span) {
	row := &r.waiting[0]
	r.table.add(&row.job, &row.stats, measured.contains(row.job.Submit))
	r.waiting = r.waiting[1:]
}

// flush follows the last job.
func (r *jobRows) flush(measured span) {
	for len(r.waiting) > 0 {
		r.writeFirst(measured)
	}
}
