package sim

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A Job is a job from its arrival to its end, as policies see it.
type Job struct {
	// Tag is the scheduler's to use.
	Tag any

	used     cluster.Resources
	engine   *Engine
	spec     *workload.Job
	number   int
	sequence int // its place in the workload, which no policy can change
	queue    *Queue
	phase    jobPhase
	timed    bool // a timer may refer to it
	attempt  int
	entered  cluster.Time
	requests []Request     // the stages by index, then the executors and the master if there are any
	master   *Request      // nil without one
	pool     *executorPool // nil without executors
	served   []*Request    // the guaranteed ones in the order of serving
	asking   int           // of those, how many have tasks waiting
	skip     int           // none of served[:skip] is waiting

	stagesLeft int
	lastEnd    cluster.Time // of a task
	lastStart  cluster.Time // the latest among the tasks that ended then
	prev, next *Job         // among the live jobs

	dependence *Dependence // nil unless it came after others
	ledger     jobLedger
	waiting    jobWait

	// Most jobs have one stage, and then need no allocation but their own.
	oneRequest [1]Request
	oneServed  [1]*Request
}

type jobPhase uint8

const (
	arriving jobPhase = iota
	gated
	entered
	restarting // it has lost its master
	over
)

// A jobLedger is what a job's row in the tables is made of.
type jobLedger struct {
	start, firstTask cluster.Time // Never until they happen
	containers       int
	cuts             *cutLedger // nil until something is cut short

	finished, mostFinished int // tasks: in this attempt, and in the best one
}

// Engine returns the run that the job is part of.
func (j *Job) Engine() *Engine { return j.engine }

// ID returns the job's name.
func (j *Job) ID() string {
	if j.spec.ID == "" {
		return strconv.Itoa(j.number)
	}
	return j.spec.ID
}

// Number returns the job's place in the order of submission, from 0.
func (j *Job) Number() int { return j.number }

// User returns who submitted the job.
func (j *Job) User() string { return cmp.Or(j.spec.User, "default") }

// NamedQueue returns the queue that the job asks for.
func (j *Job) NamedQueue() string { return cmp.Or(j.spec.Queue, "default") }

// Attributes returns the further facts that the job brings from its trace.
func (j *Job) Attributes() workload.Attributes { return j.spec.Attributes }

// Queue returns the job's leaf.
func (j *Job) Queue() *Queue { return j.queue }

// Priority returns the job's priority; larger comes first.
func (j *Job) Priority() int { return j.spec.Priority }

// Submit returns when the job arrived. One that comes after others arrives once they have ended.
func (j *Job) Submit() cluster.Time { return j.spec.Submit }

// After returns the ids of the jobs that this one came after. Do not change them.
func (j *Job) After() []string { return j.spec.After }

// Entered returns when the job's current attempt entered its queue.
func (j *Job) Entered() cluster.Time { return j.entered }

// Attempt returns how often the job has started again after losing its master.
func (j *Job) Attempt() int { return j.attempt }

// Restarting reports whether the job has lost its master, so that it will leave its queue and enter again.
func (j *Job) Restarting() bool { return j.phase == restarting }

// Deadline returns when the job should have ended, or 0.
func (j *Job) Deadline() cluster.Time {
	if j.spec.Deadline == 0 && j.spec.Reservation != nil {
		return j.spec.Reservation.Deadline
	}
	return j.spec.Deadline
}

// Reservation returns what the job wants booked, or nil. Do not change it.
func (j *Job) Reservation() *workload.Reservation { return j.spec.Reservation }

// Linger returns how long the job's master works on after the last task.
func (j *Job) Linger() cluster.Time {
	if j.spec.Master == nil {
		return 0
	}
	return j.spec.Master.Linger
}

// Used returns what the job's guaranteed containers are allocated.
func (j *Job) Used() cluster.Resources { return j.used }

// Pending returns what the job has asked the scheduler for and not been granted.
func (j *Job) Pending() (pending cluster.Resources) {
	for r := range j.WaitingRequests() {
		pending.Add(&r.shape.size, r.waiting)
	}
	return pending
}

// Suspended returns what was taken from the job's suspended containers, and which they want back.
func (j *Job) Suspended() (taken cluster.Resources) {
	if j.ledger.cuts != nil {
		taken = j.ledger.cuts.suspended
	}
	return taken
}

// Master returns the request for the job's master, or nil.
func (j *Job) Master() *Request { return j.master }

// Requests returns the master and then the guaranteed stages by priority and index, whether they wait or not. A job
// with executors has one request for those in place of its stages. The slice is the engine's.
func (j *Job) Requests() []*Request { return j.served }

// WaitingRequests yields those of Requests that have a task waiting. It visits neither the stages before the first nor
// those after the last, so a long chain costs no more than one stage. Stop after a grant.
func (j *Job) WaitingRequests() iter.Seq[*Request] {
	return func(yield func(*Request) bool) {
		for i, left := j.skip, j.asking; left > 0; i++ {
			if r := j.served[i]; r.waiting > 0 {
				left--
				if !yield(r) {
					return
				}
			}
		}
	}
}

// FirstWaiting returns the first of Requests with a task waiting, or nil.
func (j *Job) FirstWaiting() *Request {
	if j.asking == 0 {
		return nil
	}
	for j.served[j.skip].waiting == 0 {
		j.skip++
	}
	return j.served[j.skip]
}

// Estimate returns how long the job is expected to take with all the room that it wants: the longest chain of its
// stages' estimates.
func (j *Job) Estimate() cluster.Time { return j.expectedTime(byEstimate) }

func (j *Job) expectedTime(by timeSource) (longest cluster.Time) {
	for i := range j.stages() {
		longest = max(longest, j.requests[i].chain(by))
	}
	if j.pool != nil {
		longest += j.pool.request.launchDelay()
	}
	if j.master != nil {
		longest += j.master.launchDelay()
	}
	return longest + j.Linger()
}

func (j *Job) stages() []Request { return j.requests[:len(j.spec.Stages)] }
