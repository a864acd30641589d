package sim

import (
	"iter"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A Request is a stage of a job, its executors or its master: a size, and a count of containers still to be granted.
type Request struct {
	// Tag is the scheduler's to use.
	Tag any

	engine    *Engine
	job       *Job
	stage     *workload.Stage
	shape     *shape
	places    *places       // nil without preferences
	edges     *stageEdges   // nil for a stage that neither follows nor precedes another
	pool      *executorPool // nil unless it is for the executors
	index     int
	place     int // in its job's order of serving
	gang      int
	slots     Slots
	workLimit cluster.Time // the duration at which its tasks are cut; if it executes, planRun cuts them instead

	waiting, running, finished int
	queued                     int // of the waiting tasks, those in a node's queue
	unasked                    int // tasks that it will ask for when the phase ends
	nextTask                   int // the first task that has never started
	reruns                     rerunList
	withheldFor                *Request    // it asks for nothing until that has been granted a container
	service                    *lifetimes  // nil unless its stage has a lifetime
	shortGangs                 map[int]int // by gang, the size with which it last started, if tasks had finished before

	history map[int]taskHistory // by task, for those that have one

	state         stageState
	opportunistic bool
	executes      bool // the execution model decides how long its tasks take
	awaited       bool // another request may be withheld for it
	unseen        bool
	reachedLimit  bool // under the execution model, a task of this attempt was cut at its limit
	nearlyDone    bool // the scheduler cut its tasks off, see [CutNearlyDone]
	unsettled     bool // it is in the engine's list of requests to settle
	ready         cluster.Time
	estimate      cluster.Time // 0 until a policy asks
	forecast      forecast
	usedMS        float64      // by all its containers at their full size
	cutOffWork    cluster.Time // that its tasks had left when the scheduler cut them off
	keptMS        float64      // work done in this attempt and not lost

	containers containerList
	series     int // among those; see series.go
	holds      []*Hold
}

type stageState uint8

const (
	unopened stageState = iota
	delayed
	opened
)

// masterStage stands in for the stage that a master lacks.
var masterStage = workload.Stage{Name: "master", Count: 1}

// Job returns the job that asks.
func (r *Request) Job() *Job { return r.job }

// Index returns the stage's place in its job, or -1 for the master. The executors follow the last stage.
func (r *Request) Index() int { return r.index }

// IsMaster reports whether the request is for a master.
func (r *Request) IsMaster() bool { return r.index < 0 }

// spansJob reports whether the request is for containers that may last as long as their job: a master or executors.
func (r *Request) spansJob() bool { return r.IsMaster() || r.pool != nil }

// Name returns the stage's name, which may be empty.
func (r *Request) Name() string { return r.stage.Name }

func (r *Request) describe() string {
	switch {
	case r.IsMaster():
		return "the master"
	case r.pool != nil:
		return "the request for executors"
	case r.Name() == "":
		return "stage " + strconv.Itoa(r.index)
	}
	return "stage " + strconv.Quote(r.Name())
}

// Priority returns the stage's priority within its job; smaller comes first.
func (r *Request) Priority() int { return r.stage.Priority }

// Opportunistic reports whether the stage runs in idle room, unseen by the scheduler.
func (r *Request) Opportunistic() bool { return r.opportunistic }

// Size returns the normalized size of one container.
func (r *Request) Size() cluster.Resources { return r.shape.size }

// Need returns the part of Size that must fit on a node: the types that the run enforces.
func (r *Request) Need() cluster.Resources { return r.shape.need }

// Shape returns a small number that the requests of equal size and label share.
func (r *Request) Shape() int { return r.shape.id }

// Label returns the label that the request names.
func (r *Request) Label() string { return r.shape.label }

// Partitions returns where the request may run; there is at least one. The slice is the engine's.
func (r *Request) Partitions() []*Partition { return r.shape.partitions }

// Count returns the number of the stage's tasks, or the most executors that the job may want at once.
func (r *Request) Count() int { return r.stage.Count }

// Waiting returns how many containers are asked for and not granted.
func (r *Request) Waiting() int { return r.waiting }

func (r *Request) addWaiting(count int) {
	was, j := r.waiting, r.job
	r.waiting += count
	switch {
	case r.opportunistic:
	case was == 0 && j.asking == 0:
		j.asking, j.skip = 1, r.place
	case was == 0:
		j.asking, j.skip = j.asking+1, min(j.skip, r.place)
	case r.waiting == 0:
		j.asking--
	}
}

// Running returns how many containers the request has.
func (r *Request) Running() int { return r.running }

// Finished returns how many tasks have finished in the job's current attempt.
func (r *Request) Finished() int { return r.finished }

// Delay returns how long the job waits before it asks for the stage, once it could.
func (r *Request) Delay() cluster.Time { return r.stage.Delay }

// Containers yields the request's containers in order of grant.
func (r *Request) Containers() iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		r.splitAllSeries()
		r.containers.all()(yield)
	}
}

// ContainersBackward yields the request's containers, the latest grant first.
func (r *Request) ContainersBackward() iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		r.splitAllSeries()
		for c := r.containers.last; c != nil; c = c.links[byRequest].prev {
			if !yield(c) {
				return
			}
		}
	}
}

// Holds returns the request's holds, oldest first. The slice is the engine's.
func (r *Request) Holds() []*Hold { return r.holds }

// Parents returns the stages that must finish before this one works. The slice is the engine's.
func (r *Request) Parents() []*Request {
	if r.edges == nil {
		return nil
	}
	return r.edges.parents
}

// HasEstimate reports whether Estimate has an answer that the scenario means policies to know.
func (r *Request) HasEstimate() bool {
	if r.spansJob() && r.job.pool != nil {
		return r.job.pool.hasEstimates()
	}
	if r.IsMaster() {
		return !slices.ContainsFunc(r.job.served, func(stage *Request) bool {
			return !stage.IsMaster() && !stage.HasEstimate()
		})
	}
	return r.stage.Estimate > 0 || r.engine.cfg.PerfectEstimates
}

// Estimate returns the limit that the user gave, counted from a task's grant; a task of a logged job may outlive it. A
// stage that states none gets its longest duration, and the run warns of that. That of a master or of executors is
// their job's. To plan, use [Request.Prediction].
func (r *Request) Estimate() cluster.Time {
	if r.estimate > 0 {
		return r.estimate
	}
	switch perfect := r.engine.cfg.PerfectEstimates; {
	case r.spansJob():
		r.estimate = r.job.Estimate()
	case r.stage.Estimate > 0 && !perfect:
		r.estimate = r.launchDelay() + r.stage.Estimate
	default:
		if !perfect {
			r.engine.Warn("job %q has a stage without an estimate, so the policy was told its true duration; "+
				"give estimates, or set workload.estimates to perfect", r.job.ID())
		}
		r.estimate = r.launchDelay() + r.longestRun()
	}
	r.estimate = max(r.estimate, cluster.Millisecond)
	return r.estimate
}

// MayUse reports whether the request's label and, if it is strict, its places allow a node.
func (r *Request) MayUse(n *Node) bool {
	return r.shape.mayUse(n.partition) && (r.places == nil || !r.places.strict || r.places.names(n))
}

// Fits reports whether one container fits the free room of an open node, whatever its label and holds.
func (r *Request) Fits(n *Node) bool { return n.open && n.free.Holds(&r.shape.need) }

// FitsEmpty reports whether one container would fit on the node if nothing else ran there.
func (r *Request) FitsEmpty(n *Node) bool { return n.spec.Capacity.Holds(&r.shape.need) }

// CountIn returns how many of the request's containers fit in some room, in the types that the run enforces.
func (r *Request) CountIn(room cluster.Resources) int { return r.shape.countIn(&room, -1) }

// RoomOn returns how many containers a placer may put on a node: none if the request may not use it, or if it is held
// for another request. Under [Slots] a hold keeps only the kind of slot that its request takes.
func (r *Request) RoomOn(n *Node) int {
	switch {
	case !r.MayUse(n):
		return 0
	case r.slots != Slots{}:
		return r.countInSlots(n)
	case len(n.holds) > 0 && n.holds[0].request != r:
		return 0
	}
	return n.count(r.shape)
}
