package sim

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A Recorder is told what happened, on the run's goroutine and in order of time. Each record is good only during the
// call. A time that never came is cluster.Never.
//
// It never gains a method. More is told through optional interfaces, such as that of package reservation.
type Recorder interface {
	// Containers comes when a row of containers ends.
	Containers(*ContainerRecord)
	// Job comes once for each job, after all its containers.
	Job(*JobRecord)
	// Node comes when a node goes down, and at the end for those that are up.
	Node(*NodeRecord)
	// Capacity comes after each instant in which a node came up or went down, with the total of those that are up.
	Capacity(now cluster.Time, total *cluster.Resources)
	// Usage comes after each instant in which a leaf's usage changed. It stands until the next.
	Usage(now cluster.Time, usage *Usage)
}

// An Outcome is how a row of containers ended.
type Outcome uint8

// The outcomes. After Suspended and Resumed the same containers go on in another row, with another allocation.
const (
	Finished   Outcome = iota
	Preempted          // taken back by a policy, or, if opportunistic, by their node
	Lost               // their node went down
	Killed             // with their master, their gang or their job, or by their own job
	Unfinished         // the run ended
	Suspended
	Resumed
	Failed // by themselves; see [TaskFailures]
)

// String returns the outcome's name in the tables.
func (o Outcome) String() string {
	return [...]string{"finished", "preempted", "lost", "killed", "unfinished", "suspended", "resumed", "failed"}[o]
}

// A State is how a job ended.
type State uint8

// The states.
const (
	JobFinished State = iota
	JobFailed
	JobRejected
	JobUnfinished
)

// String returns the state's name in the tables.
func (s State) String() string { return [...]string{"finished", "failed", "rejected", "unfinished"}[s] }

// A ContainerRecord is a set of identical containers that had the same allocation on one node over one interval.
type ContainerRecord struct {
	Job, Attempt  int
	Stage         int // -1 for the master
	Node          int
	Count         int
	Start, End    cluster.Time
	Work          cluster.Time // for how long each worked in this row, counted at its whole allocation; 0 for a master
	Lost          cluster.Time // work of each that was thrown away at End, that of its earlier rows included
	Outcome       Outcome
	Opportunistic bool
	Prefers       bool // the task has preferred places, so that Locality means something
	Locality      Locality
	Allocation    *cluster.Resources // of one container; it never changes, so it may be kept

	IsExecutor bool

	Task     int          // the first one's number in its stage, or an executor's in its job
	Granted  cluster.Time // before Start if the row follows a suspension
	Slowdown float64      // Work over this is the part of the task's duration that was done
	AtLimit  bool         // under the execution model, they finished only because they reached their limit
}

// A JobRecord is a job that has ended. Amounts are on the scale of [cluster.Resources].
type JobRecord struct {
	Number              int
	ID, Queue, User     string // Queue is the one that the job names if it never got into one
	State               State
	Reason              string
	Submit              cluster.Time
	Start               cluster.Time // of the first container
	FirstTask           cluster.Time
	End                 cluster.Time // Never for an unfinished job
	Deadline            cluster.Time
	Attempts            int
	Containers          int
	Preempted           int
	PreemptedAllocation cluster.Resources
	UsedMS              [cluster.MaxTypes]float64 // resource-milliseconds
	LostMS              [cluster.MaxTypes]float64 // of work that had to be done again after a node or a task failed
	PreemptedMS         [cluster.MaxTypes]float64 // the same after a preemption
	Sizing              *workload.Sizing
	Stages              []StageRecord
	Waits               []Wait // longest first; they add up to the job's time with a request pending

	Launch           cluster.Time // how long its master takes to launch
	Linger           cluster.Time // how long its master works on after the last task
	Reserves         bool         // it asked for a reservation, whatever the answer
	ToldTrueDuration bool         // a policy asked for a stage's estimate, and got its true duration
	Logged           workload.Log
	Executors        *ExecutorsRecord // nil without them; it may be kept
	Dependence       *Dependence      // nil unless it came after others; it may be kept
	Attributes       workload.Attributes
}

// The reasons of a finished job of which a task was cut at its limit. Results store these words.
const (
	CutAtLimit = "time limit"
	// CutNearlyDone is for a job that overran by less than the period of its scheduler's check. Whether such a job is
	// cut depends only on the second in which it starts, so comparisons take it as complete.
	CutNearlyDone = "time limit, nearly done"
)

// IsCut reports whether a job's reason is one of those two.
func IsCut(reason string) bool { return reason == CutAtLimit || reason == CutNearlyDone }

// The reasons of the jobs that are unfinished only because the run ended at [Config.Until]. Results store these words.
const (
	CutOffByUntil       = "cut off by until"
	SubmittedAfterUntil = "submitted after until"
)

// A StageRecord is a stage of a job that has ended.
type StageRecord struct {
	Name      string
	After     []int
	Count     int
	Gang      int          // at least 1
	SlowStart bool         // its containers may start before its parents have finished
	Service   bool         // it has a lifetime, so its tasks may do less than Work, and end without a container
	Ready     cluster.Time // when the job's last attempt asked for it
	Work      cluster.Time // the durations of all its tasks, each cut at its limit unless that is in Limit
	Longest   cluster.Time // the least time in which all of them can end, from their grants
	Estimate  cluster.Time // as policies were told it; 0 if none asked
	Delay     cluster.Time // from when the job could ask for it until it does
	Size      cluster.Resources
	Label     string // of its containers, its own or its queue's; empty if they have none, and so may borrow

	Prediction   cluster.Time // the first; 0 if none was made
	Ran          cluster.Time // what that was to predict; set if there is one and the stage finished
	Corrections  int          // that the prediction needed to reach Ran
	UserEstimate cluster.Time // as the workload states it; 0 if it does not

	Limit  cluster.Time // under the execution model, for how long a task may work; else, or without a limit, 0
	Fewest Span         // see [Request.Fewest]; zero unless the run slows down spread gangs
}

// A NodeRecord is an interval in which a node was up.
type NodeRecord struct {
	Number     int
	Node       *cluster.Node
	Start, End cluster.Time
}

// Usage is the state of a leaf. The queues below a reservable one count as that queue.
type Usage struct {
	Key                       int // small, and the same in every call for one queue
	Queue                     string
	Used, Pending, Guaranteed cluster.Resources
}
