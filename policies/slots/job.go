package slots

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// A job is what the scheduler keeps of one (Hadoop: JobInProgress).
type job struct {
	*sim.Job
	user     *user
	priority int // 0 where the queue ignores priorities
	number   int
	tasks    int
	state    jobState
	stages   []stage
}

type jobState uint8

const (
	nonRunnable jobState = iota // it is past a limit on running jobs
	accepted                    // it waits to be started
	started
	gone
)

func jobOf(j *sim.Job) *job { return j.Tag.(*job) }

// newJob returns a job whose stages are still to be filled in by initStage.
func newJob(j *sim.Job) *job {
	u := queueOf(j).userOf(j)
	made := &job{Job: j, user: u, number: j.Number(), tasks: tasksOf(j), stages: make([]stage, len(j.Requests()))}
	if u.queue.byPriority {
		made.priority = j.Priority()
	}
	j.Tag = made
	return made
}

func tasksOf(j *sim.Job) (tasks int) {
	for _, r := range j.Requests() {
		tasks += r.Count()
	}
	return tasks
}

// before is the order of a queue's jobs: by priority, then by submission (Hadoop: JobQueueJobInProgressListener's
// FIFO_JOB_QUEUE_COMPARATOR).
func (j *job) before(other *job) bool {
	return j.priority > other.priority || j.priority == other.priority && j.number < other.number
}

func (j *job) setState(state jobState) {
	j.state = state
	for i := range j.stages {
		j.stages[i].refresh()
	}
}

// A stage is a request with its slots.
type stage struct {
	*sim.Request
	job       *job
	rank      int     // within the job
	orderKey  float64 // under a chosen order
	pool      *pool
	account   *account
	fits      *fitCache
	slots     int // of one task
	stranded  int // MiB of those that the task leaves unused
	ganged    bool
	oversized bool // the idle cluster has no slots for it
	idleFit   idleFitCache
	locality

	asked  bool         // it has passed slow start
	active bool         // it counts for its user's being active
	group  *group       // nil unless it is in the waitlist
	due    cluster.Time // when its patience runs out; Never unless the guard has been told that it found no room

	tasks    int // in slots
	occupant int // its index in the occupantCache, while it has tasks
}

func stageOf(r *sim.Request) *stage { return r.Tag.(*stage) }

func (j *job) initStage(i int, p *pool) {
	r, st := j.Requests()[i], &j.stages[i]
	slots := p.matcher.slotsFor(r)
	*st = stage{
		Request: r, job: j, rank: i, pool: p, account: &j.user.accounts[p.kind], fits: p.trackers.fitCacheFor(slots),
		slots: slots, ganged: r.Gang() > 1, oversized: p.trackers.countWhenIdle(r, slots, false) < r.Gang(),
		due: cluster.Never,
	}
	if memory := r.Size()[cluster.Memory]; memory > 0 {
		st.stranded = int(max(int64(slots)*p.matcher.slotMemory-memory, 0))
	}
	var each sim.Slots
	each[p.kind] = int32(slots)
	r.SetSlots(each)
	r.Tag = st
}

// before is the order of a queue's stages: by a chosen order, by their jobs, and within a job as it lists them.
func (st *stage) before(other *stage) bool {
	if st.orderKey != other.orderKey {
		return st.orderKey < other.orderKey
	}
	if st.job == other.job {
		return st.rank < other.rank
	}
	if st.pool.orders.Jobs != nil {
		return st.job.number < other.job.number
	}
	return st.job.before(other.job)
}

// pending returns the tasks that have not started, whether the job has asked for them or not.
func (st *stage) pending() int {
	if st.asked {
		return st.Waiting()
	}
	return st.Count()
}

// refresh works out whether a stage makes its user active, and puts it where it now belongs in the waitlist.
func (st *stage) refresh() {
	running := st.job.state == started
	active := running && st.Waiting() > 0
	if active && !st.active {
		st.account.addWaiting(1)
	} else if !active && st.active {
		st.pool.leaving = append(st.pool.leaving, st.account)
	}
	st.active = active
	st.relist(active || running && st.reservesEarly())
}

// reservesEarly reports whether a stage is a job's large reduces before slow start. Hadoop reserves trackers for those
// too, since TaskSchedulingMgr.getTaskFromQueue counts pending tasks without looking at slow start.
func (st *stage) reservesEarly() bool {
	return !st.asked && st.slots > 1 && st.pool.kind == reduces && !st.ganged && !st.pool.engine.HasPlacer() &&
		!slices.ContainsFunc(st.Parents(), builtin.Of(st.pool.engine).Reduces)
}
