// Package slurm is the scheduler that decides as the controller of Slurm 22.05 does. A job is one gang. Priorities,
// fair share and the limits of associations and QOS are in the packages below.
//
// The rules:
//
//	clock.go         what the controller does in each second, and when a pass is due
//	nodes.go         nodes and their order
//	partitions.go    partitions and their limits
//	job.go           what a job asks for; sbatch.go reads its command line, and layout.go lays tasks out on nodes
//	fit.go           what a job would be allocated on a node, and whether it fits
//	memory.go        the defaults and limits of memory
//	choice.go        which of the nodes it is given
//	submit.go        whether a job is accepted
//	dependencies.go  dependencies and begin times
//	queue.go         the queue that each pass goes through; entries.go keeps it in order
//	attempt.go       an attempt to start a job
//	mainpass.go      the main pass
//	backfill.go      the backfill pass; timeline.go has its bookings
//	search.go        the earliest start beside those; forecast.go finds when running jobs leave room
//	running.go       starts, ends, and jobs that are cut off or requeued
//	accounting.go    ticks, charges, and the way to priorities and limits
//	preempt.go       who gives way to whom
//	arrays.go        job arrays
//	quirks.go        what is copied only under the option quirks; limits/quirks.go has that of the limits
//	causes.go        why a job waits, in Slurm's words and in Planstep's
//	warnings.go      settings that are likely to be mistakes
//
// scheduler.go joins those to the engine. The other files only save time, and no result would change without them:
//
//	cache_backfill.go  a backfill pass ends once no later job can start
//	cache_classes.go   what it finds out about one job holds for others of that size
//	cache_gaps.go      a search goes past the gaps in which too few nodes are free
//	cache_passes.go    passes are not repeated while nothing has moved
//	cache_cohorts.go   a tick does not visit the jobs that only grow older
//	cache_fits.go      the nodes that each size fits
//	cache_whole.go     forecasts for the jobs that fill their nodes
//	cache_choice.go    the choice among many runs of nodes
package slurm
