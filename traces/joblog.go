package traces

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// A loggedJob is what one row of a job log says.
type loggedJob struct {
	ID, User, Queue    string
	Priority           int
	Submit, Deadline   cluster.Time
	Run, Estimate      cluster.Time
	Limited            bool // the log has a column of time limits
	Suspended          bool
	Log                workload.Log
	Size               cluster.Size // of the whole gang, or of each task
	Asked              cluster.Size // of the whole gang, if that is to be its size
	Gang, Tasks        int          // one of them is 0
	Divisible          bool         // the log has no count of nodes, and the GPUs keep the containers above one core
	Cluster, Partition string
	Hosts              string // one for each container of the gang; empty if they are unknown
	Attributes         string // packed
	Repairs            []string
}

// A jobLog turns the rows of all the files of a log into jobs. Where rows can repeat or belong together, or name
// nodes, it first gathers them by job.
type jobLog struct {
	*Reading
	dialect  dialect
	direct   bool // each row is a job of its own, and is added at once
	gathered groups[loggedJob]
	names    map[string][]string // of the attributes, by file
	nodes    *logNodes           // nil if the log does not tell them

	rows, rowsWithHosts int
	numberedJobs        bool // the ids so far are all numbers
	doubts              unitDoubts
	days                dayCounter
	cpuTime             askedTotals
	leftOut             []string // resources that the rows name, and that are not simulated
}

// sortingMemory is the bound of each sorter that works beside that of the jobs.
const sortingMemory = 16 << 20

// readJobLog reads all the parts, each as the rows that open makes of it.
func (r *Reading) readJobLog(open func(*input.File) (logTable, error)) error {
	l := &jobLog{Reading: r, gathered: groups[loggedJob]{r: r}, names: map[string][]string{}}
	l.gathered.sorter.Memory = sortingMemory
	defer l.gathered.close()
	err := r.Each(func(f *input.File) error {
		t, err := open(f)
		if err != nil {
			return err
		}
		m, err := l.newMapping(t, f.At(0))
		if err != nil {
			return err
		}
		l.dialect = max(l.dialect, t.dialect)
		l.direct = len(r.paths) == 1 && t.dialect == plainDialect && !m.has(fieldHosts)
		l.names[f.Name] = m.attributeNames
		return r.readRows(m.row, m.readRow)
	})
	if err != nil || r.Err() != nil {
		return err
	}
	if err := l.doubts.err(); err != nil {
		return err
	}
	if l.leftOut != nil {
		l.note("resources that the jobs name, and that are not simulated: %s", listed(l.leftOut))
	}
	l.noteSurplus()
	if err := l.findNodes(); err != nil {
		return err
	}
	return l.eachJob(l.addParts, func(at fault.Place) { l.Skip(at, "repeats an earlier row") })
}

func (l *jobLog) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

func (l *jobLog) leaveOut(resource string) {
	const most = 20
	if len(l.leftOut) < most && !slices.Contains(l.leftOut, resource) {
		l.leftOut = append(l.leftOut, strings.Clone(resource))
	}
}

// add takes a row.
func (l *jobLog) add(job *loggedJob, at fault.Place) {
	l.numberedJobs = (l.rows == 0 || l.numberedJobs) && job.ID != "" && job.ID[0] <= '9'
	l.rows++
	if job.Hosts != "" {
		l.rowsWithHosts++
	}
	if l.direct {
		l.addJob(job, at, 0)
		return
	}
	group := job.Cluster + "|" + l.wholeID(job.ID)
	if job.ID == "" {
		group = strconv.Itoa(l.rows)
	}
	l.gathered.add(group, int64(job.start()), at, *job)
}

// wholeID returns the id of the job to which a row belongs: 11+0 and 11+1 are the parts of a heterogeneous job in
// Slurm.
func (l *jobLog) wholeID(id string) string {
	if l.dialect == slurmDialect {
		id, _, _ = strings.Cut(id, "+")
	}
	return id
}

// start returns the logged start, or else the submit time.
func (j *loggedJob) start() cluster.Time {
	wait, _ := j.Log.Wait.Get()
	return j.Submit + wait
}

type loggedRow = member[loggedJob]

// eachJob shows visit the rows of each job: one, or the parts of a heterogeneous job. It tells of each row that it
// drops, as it repeats another.
func (l *jobLog) eachJob(visit func(parts []*loggedRow), dropped func(fault.Place)) error {
	const mostParts = 128 // of a heterogeneous job in Slurm; as many rows are compared
	var rows []*loggedRow // of one job and one start
	flush := func() {
		if l.wholeID(rows[0].Row.ID) != rows[0].Row.ID {
			visit(rows)
		} else {
			for i := range rows {
				visit(rows[i : i+1])
			}
		}
		rows = rows[:0]
	}
	return l.gathered.each(func(row *loggedRow) {
		if i := slices.IndexFunc(rows, func(kept *loggedRow) bool { return l.repeats(row, kept) }); i >= 0 {
			if row.Row.Run > rows[i].Row.Run { // the earlier dump was taken while the job ran
				rows[i], row = row, rows[i]
			}
			dropped(l.gathered.place(row))
			return
		}
		ranAgain := slices.ContainsFunc(rows, func(kept *loggedRow) bool {
			return kept.Row.ID == row.Row.ID && (l.dialect == slurmDialect || kept.Row.start() != row.Row.start())
		})
		if ranAgain || len(rows) == mostParts {
			flush()
		}
		rows = append(rows, row)
	}, flush)
}

// repeats reports whether two rows of one job are one run of it. A job that was requeued starts again, so its runs
// stay apart. In a plain table the tasks of an array may share an id and their times, so only another file repeats.
func (l *jobLog) repeats(a, b *loggedRow) bool {
	x, y := &a.Row, &b.Row
	if x.ID != y.ID || x.Submit != y.Submit || x.start() != y.start() {
		return false
	}
	// Where the log has no starts, runs that have ended differ by their states or their lengths.
	_, started := x.Log.Wait.Get()
	if !started && x.Log.State != "" && y.Log.State != "" && (x.Log.State != y.Log.State || x.Run != y.Run) {
		return false
	}
	return l.dialect != plainDialect || a.File != b.File && x.Run == y.Run && x.User == y.User &&
		slices.Equal(x.Size, y.Size)
}

func (l *jobLog) addJob(row *loggedJob, at fault.Place, rank int64) {
	job := l.jobOf(row, at)
	stage := &job.Stages[0]
	label := l.nodes.label(row.partitionName(l.nodes))
	if row.Gang > 0 {
		*stage = l.gangOf(row, label, at)
	}
	stage.Label, stage.Divisible = label, row.Divisible
	if row.Hosts == "" && stage.Label != "" && !l.nodes.fit(stage) {
		stage.Label = anyLabel
	}
	l.finishJob(job, row, at, rank)
}

// gangOf returns a row's gang: a container for each of its nodes, or its finer containers if the nodes of the label
// hold those.
func (l *jobLog) gangOf(row *loggedJob, label string, at fault.Place) workload.Stage {
	if row.Asked != nil {
		return l.gangOver(at, row.Gang, row.Asked)
	}
	if count := row.finerContainers(); count > 0 {
		finer := l.gangOver(at, count, row.Size)
		finer.Label = label
		if l.nodes.fit(&finer) {
			l.Repair(at, "uneven shares of nodes made smaller, equal containers")
			return finer
		}
	}
	return l.gangOver(at, row.Gang, row.Size)
}

// finerContainers returns how many equal containers a gang has if its nodes cannot have equal shares of its cores and
// GPUs, as rounding those up would add work. It is 0 if they can, or if there would be fewer containers than nodes.
func (j *loggedJob) finerContainers() int {
	total := amountsOf(j.Size)
	cores, gpus := total[vcoresIndex], total[gpuIndex]
	count := slicesOf(cores, gpus)
	if cores != math.Trunc(cores) || gpus != math.Trunc(gpus) || count < j.Gang || count%j.Gang == 0 {
		return 0
	}
	return count
}

// jobOf returns the job of a row, with a stage that has only its count and its size.
func (l *jobLog) jobOf(row *loggedJob, at fault.Place) *workload.Job {
	stage := workload.Stage{Count: row.Tasks, Container: workload.Container{Size: row.Size}}
	if row.Gang > 0 {
		stage.Count, stage.Gang = row.Gang, workload.WholeStage
	}
	job := &workload.Job{
		ID: row.ID, Submit: row.Submit, Queue: row.Queue, User: row.User, Priority: row.Priority,
		Deadline: row.Deadline, Logged: row.Log, Stages: []workload.Stage{stage},
	}
	if row.Attributes != "" {
		job.Attributes = workload.Attributes{Names: l.names[at.File], Packed: row.Attributes}
	}
	return job
}

func (l *jobLog) finishJob(job *workload.Job, row *loggedJob, at fault.Place, rank int64) {
	for _, reason := range row.Repairs {
		l.Repair(at, reason)
	}
	if row.Limited && (row.Estimate > 0 || !l.readsAsked(l.dialect)) { // or else its partition's limit applies
		l.replayRun(&job.Stages[0], at, row.Run, row.Estimate)
	} else {
		job.Stages[0].Duration.Each = l.lasting(at, row.Run)
	}
	l.AddRanked(job, at, rank)
}
