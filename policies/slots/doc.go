// Package slots is Hadoop 1's capacity scheduler. Each node, a tracker, has a fixed number of map slots and of reduce
// slots, and a task takes as many as its memory needs. A tracker with too few free is reserved for the job that is next
// in turn. Job setup and cleanup tasks, speculative tasks and blacklists are left out.
//
// The rules, with their classes in Hadoop 1.2.1:
//
//	heartbeat.go  what one heartbeat may start     CapacityTaskScheduler
//	pick.go       who gets a tracker's free slots  CapacityTaskScheduler.TaskSchedulingMgr
//	limits.go     queue and user limits            CapacitySchedulerQueue
//	locality.go   maps that wait for their racks   JobInProgress
//	memory.go     how many slots a task takes      MemoryMatcher
//	admission.go  when a job is started            JobInitializationPoller
//
// Planstep adds layout.go (slots from a node's size), tree.go (nested queues), placing.go (gangs and placers) and
// chosenorder.go (orders of the user's).
//
// These save time, and change no decision:
//
//	order.go         the queues, kept in order
//	waitlist.go      each queue's waiting stages, kept in order and in groups that fare alike
//	grouping.go      picks in a row that make one grant
//	trackercache.go  sums over the trackers, and what each has to offer
//	pickcache.go     the trackers that a step can pass over
//	placingcache.go  likewise the queues, under a placer
package slots
