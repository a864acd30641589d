// Package batch holds the schedulers that serve all jobs in one order, whatever their queues: fifo, fcfs, easy,
// conservative, pick and preemptive.
//
// What waits is a request: a stage or a master. For a job of one gang on a pool of processors the schedulers are the
// classic ones of the batch literature.
//
// What they share:
//
//	batch.go        a step's events, shown to one scheduler's method
//	order.go        the order of service
//	waitlist.go     the waiting requests in that order; scan.go and bucketindex.go go through them
//	running.go      the running containers by expected end
//	masters.go      the limit on masters; limits.go has that on running jobs
//	reasons.go      why a request waits
//
// The schedulers:
//
//	fifo.go         fifo
//	easy.go         fcfs and easy; shadow.go is the reservation for the first waiting request
//	pick.go         pick
//	conservative.go conservative, which makes a booking (booking.go) for each request, moves them (compress.go,
//	                rebook.go) and starts them (starting.go). calendar.go, profile.go and column.go keep the free room
//	                over time, and search.go finds some. gaps.go is a cache
//	preemptive.go   preemptive, which ranks all jobs (standings.go, levels.go), decides which run (selection.go,
//	                turns.go) and where (noderoom.go, displace.go), and carries that out (commit.go)
package batch
