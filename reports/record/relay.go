package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

const (
	batchRecords = 2048 // so that the run seldom pays for waking the recorder
	batches      = 8
)

// A relay is the run's [sim.Recorder], [sim.TaskRecorder] and [reservation.Recorder]. It only copies the records into
// batches, which the recorder takes on another goroutine. When that falls behind by all the batches, the run waits.
type relay struct {
	*batch
	types      int
	submits    span // of the jobs that the engine has read
	made       int
	full, free chan *batch
	done       chan struct{}
}

// A batch keeps records by kind. Their order across kinds matters only in that a job comes after all else about it.
type batch struct {
	records      int
	arrivals     span // the relay's submits when it was sent
	reserved     []jobDeadline
	reservations []*reservation.Record
	nodes        []sim.NodeRecord
	levels       []level
	containers   []sim.ContainerRecord
	tasks        []sim.TaskRecord
	jobs         []sim.JobRecord

	// What the jobs' slices point into.
	stages  []sim.StageRecord
	waits   []sim.Wait
	parents []int

	amounts []int64 // for each level in turn, by type: used, pending and guaranteed
}

func (b *batch) empty() {
	*b = batch{
		reserved: b.reserved[:0], reservations: b.reservations[:0], nodes: b.nodes[:0], levels: b.levels[:0],
		containers: b.containers[:0], tasks: b.tasks[:0], jobs: b.jobs[:0],
		stages: b.stages[:0], waits: b.waits[:0], parents: b.parents[:0], amounts: b.amounts[:0],
	}
}

type jobDeadline struct {
	job      int
	deadline cluster.Time
}

// A level is a queue's usage from a time on or, under the key wholeCluster, the capacity as its guarantee.
type level struct {
	now   cluster.Time
	key   int
	queue string
}

const wholeCluster = -1

func newRelay(types int, take func(*batch)) *relay {
	r := &relay{
		batch: new(batch), types: types, submits: span{cluster.Never, 0}, made: 1,
		full: make(chan *batch, batches),
		free: make(chan *batch, batches), done: make(chan struct{}),
	}
	go func() {
		defer close(r.done)
		for b := range r.full {
			take(b)
			b.empty()
			r.free <- b
		}
	}()
	return r
}

// watch notes the submit times of the jobs as the engine reads them, which is before their time comes. The records tell
// of a job only when it has ended.
func (r *relay) watch(jobs workload.Source) workload.Source {
	return workload.SourceFunc(func() (*workload.Job, error) {
		job, err := jobs.Next()
		if err == nil {
			r.submits = span{min(r.submits.from, job.Submit), job.Submit}
		}
		return job, err
	})
}

// close returns when the recorder has had every record.
func (r *relay) close() {
	r.arrivals = r.submits
	r.full <- r.batch
	close(r.full)
	<-r.done
}

func (r *relay) added() {
	r.records++
	if r.records == batchRecords {
		r.send()
	}
}

func (r *relay) send() {
	r.arrivals = r.submits
	r.full <- r.batch
	if len(r.free) == 0 && r.made < batches {
		r.batch = new(batch)
		r.made++
	} else {
		r.batch = <-r.free
	}
}

// next lengthens a list by a place that is yet to be overwritten, which spares a large value its second copy.
func next[T any](list *[]T) *T {
	n := len(*list)
	if n < cap(*list) {
		*list = (*list)[:n+1]
	} else {
		*list = append(*list, *new(T))
	}
	return &(*list)[n]
}

// keep copies items to the end of a store, and returns the copy.
func keep[T any](store *[]T, items []T) []T {
	for i := range items { // there are so few that this beats one call to copy them
		*next(store) = items[i]
	}
	return (*store)[len(*store)-len(items):]
}

func (r *relay) Containers(c *sim.ContainerRecord) {
	*next(&r.containers) = *c
	r.added()
}

func (r *relay) Task(t *sim.TaskRecord) {
	*next(&r.tasks) = *t
	r.added()
}

func (r *relay) Job(j *sim.JobRecord) {
	copied := next(&r.jobs)
	*copied = *j
	copied.Stages, copied.Waits = keep(&r.stages, j.Stages), keep(&r.waits, j.Waits)
	for i := range copied.Stages {
		if stage := &copied.Stages[i]; stage.After != nil {
			stage.After = keep(&r.parents, stage.After)
		}
	}
	r.added()
}

func (r *relay) Usage(now cluster.Time, usage *sim.Usage) {
	r.levels = append(r.levels, level{now, usage.Key, usage.Queue})
	for t, used := range usage.Used[:r.types] {
		r.amounts = append(r.amounts, used, usage.Pending[t], usage.Guaranteed[t])
	}
	r.added()
}

func (r *relay) Capacity(now cluster.Time, total *cluster.Resources) {
	r.Usage(now, &sim.Usage{Key: wholeCluster, Guaranteed: *total})
}

func (r *relay) Node(n *sim.NodeRecord) {
	r.nodes = append(r.nodes, *n)
	r.added()
}

func (r *relay) Reserved(job int, deadline cluster.Time) {
	r.reserved = append(r.reserved, jobDeadline{job, deadline})
	r.added()
}

func (r *relay) Reservation(record *reservation.Record) {
	r.reservations = append(r.reservations, record)
	r.added()
}
