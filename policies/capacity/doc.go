// Package capacity is YARN's Capacity Scheduler. With [Options.Quirks] and Hadoop's settings its decisions are those of
// Hadoop 3.5.0. Its preemption is package fixpoint, which reads a [View].
//
// In each step every node has a heartbeat, which consists of turns. A turn offers the node down the queue tree: to the
// child that uses least of its guarantee, then to the leaf's jobs in order. What YARN calls a reservation is a hold
// here, since a reservation is room booked in a plan; what the holds add up to is "reserved".
//
// The rules, in the order in which a job meets them:
//
//	mappings.go      which queue a job goes to; ondemand.go makes it, and upkeep.go removes it
//	submission.go    whether the job is rejected
//	lifecycle.go     non-runnable, waiting, admitted
//	masterlimit.go   who is admitted
//	guarantee.go     each queue's guarantee and maximum, which shareout.go passes down; vectors.go for mixed forms,
//	                 rations.go below a managed parent, plan.go for the leaves of reservations
//	heartbeat.go     a step, and a node's turns
//	turn.go          down the tree; with queuelimit.go, queueorder.go and joborder.go
//	chosenorder.go   orders of the user's in the place of those two
//	borrowing.go     a second turn, on the nodes of a shared label
//	userlimit.go     how much one user may have; headroom.go for what a job is told of that
//	allocator.go     one job, one request, one node; with holds.go and locality.go
//	placing.go       the same for gangs and under a placer
//	causes.go        why a job waits
//	demand.go        what a leaf could still use, for preemption
//	staleusers.go    under quirks, what Hadoop knows of a leaf's users too late; drift.go for its float32 sum
//
// They work on tree.go, app.go and users.go, whose sums accounts.go keeps. The files *settings.go read a scenario's
// keys, check*.go refuse those that cannot be meant, and traps.go warns of others. view.go and reclaiming.go are for
// preemption. The files cache_*.go only save time: the naive model in the tests has none of them, and must decide alike.
package capacity
