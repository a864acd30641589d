package sim

import "github.com/planstep/planstep/cluster"

// A JobForgetter is a [Policy] that can promise to keep no job. If all of a run's policies do, the engine reuses the
// memory of jobs, which is faster and changes no result.
type JobForgetter interface {
	// ForgetsJobs reports whether the policy never uses a job or its requests past the Schedule that follows the job's
	// end.
	ForgetsJobs() bool
}

// A WaitGroupMerger is a [Scheduler] that lets the engine judge a few waiting requests for many, which is faster and
// changes no result. That matters with many wait groups, such as one for each user, and with many sizes.
type WaitGroupMerger interface {
	// MergedWaitGroup returns nil, or a comparable value such that, for now and among the requests with that value:
	//   - Limit and Passed answer alike for those with one size, gang and label;
	//   - of those that differ in memory alone, or in the size of their gangs alone, what either answers for two it
	//     also answers for those between.
	// It is asked of one request for its group and size, and again after [Engine.Regroup] for any of their jobs.
	MergedWaitGroup(r *Request) any
}

// A HeadroomReporter is a [Scheduler] that tells a job how much more it could have, as YARN tells each master.
// Preemption inside an application goes by it; under another scheduler that goes by the free room.
type HeadroomReporter interface {
	// Headroom returns what the job could be granted now, within the free room and its limits.
	Headroom(j *Job) cluster.Resources
}

// A RestartSorter is a [Scheduler] that chooses the order in which jobs start again that have lost their masters
// together. Under another scheduler that is the order of submission.
type RestartSorter interface {
	// SortRestarts is given the jobs in the order in which their masters ended.
	SortRestarts(jobs []*Job)
}

// A QueueReader is a [Policy] that reads settings from [Queue.Spec]. A run names each key of its queues that neither
// the engine nor any of its policies reads, so that nobody takes a limit to be in force that is not.
type QueueReader interface {
	// QueueKeys returns those settings by their keys in a scenario, such as "max_running".
	QueueKeys() []string
}
