package record

import (
	"cmp"
	"path/filepath"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// tables are the Arrow files of a result.
type tables struct {
	dir     string
	types   cluster.Types
	has     features
	fail    func(error)
	writers []*table.Writer

	jobs         jobRows
	stages       *stageTable
	waits        *waitTable
	reservations *reservationTable
	plan         *planTable
	containers   *containerTable // nil if it is left out
	tasks        *taskTable      // likewise, or without executors
}

func newTables(out *Output, types cluster.Types, has features, fail func(error)) *tables {
	t := &tables{dir: out.Dir, types: types, has: has, fail: fail}
	t.jobs.table = declareJobs(t.add("jobs"), types, has, out.Log)
	t.stages, t.waits = declareStages(t.add("stages"), types, has), declareWaits(t.add("waits"))
	t.reservations, t.plan = declareReservations(t.add("reservations"), types), declarePlan(t.add("plan"), types)
	if conf.ValueOr(out.Options.Containers, true) {
		t.containers = declareContainers(t.add("containers"), types, has)
		if has.executors {
			t.tasks = declareTasks(t.add("tasks"), types)
		}
	}
	return t
}

// add starts the table NAME.arrow.
func (t *tables) add(name string) *table.Writer {
	w := table.NewWriter(filepath.Join(t.dir, name+".arrow"))
	w.Failed = t.fail
	t.writers = append(t.writers, w)
	return w
}

// addBatch adds the rows of all but the batch's jobs.
func (t *tables) addBatch(b *batch) {
	for _, reservation := range b.reservations {
		t.reservations.add(reservation)
		t.plan.add(reservation)
	}
	for i := 0; t.containers != nil && i < len(b.containers); i++ {
		t.containers.add(&b.containers[i])
	}
	for i := 0; t.tasks != nil && i < len(b.tasks); i++ {
		t.tasks.add(&b.tasks[i])
	}
}

func (t *tables) addJob(j *sim.JobRecord, stats *jobstats.Job, measured span) {
	t.jobs.add(j, stats, measured)
	for i := range j.Stages {
		t.stages.add(j, i)
	}
	t.waits.addJob(j)
}

func (t *tables) close() (err error) {
	for _, w := range t.writers {
		err = cmp.Or(err, w.Close())
	}
	return err
}
