package cluster

// SlotSettings are the keys of a [Queue] for the slots scheduler.
type SlotSettings struct {
	SupportsPriority      *bool `doc:"slots: jobs of higher priority come first; false is order of submission alone (default: true)"`
	MaxActiveTasks        *int  `min:"1" doc:"slots: tasks that the queue's started jobs may have in all; further jobs wait"`
	MaxActiveTasksPerUser *int  `min:"1" doc:"slots: the same for one user; a job with more is rejected"`
	AcceptFactor          *int  `min:"1" doc:"slots: jobs are rejected beyond this many times the number that scheduler.max_system_jobs lets start"`
}
