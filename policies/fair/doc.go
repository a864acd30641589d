// Package fair is YARN's Fair Scheduler as of Hadoop 3.5.0. Its preemption is the package below, which reads a [View].
//
// # The rules
//
// Each follows the Hadoop class that it names, and can be read without the caches.
//
//	heartbeat.go  a step, and one heartbeat of a node
//	order.go      who is offered a node first, under each policy of policy.go; chosenorder.go under the user's
//	assign.go     what a job does with an offer
//	shares.go     the fair share of each queue and job; divide.go has the arithmetic
//	masters.go    the limit on masters
//	maximum.go    a queue's maximum
//	holds.go      when a job may hold (Hadoop: reserve) a node
//	delay.go      delay scheduling
//	claims.go     the first offer of a node on which preemption has freed room
//	admission.go  the limits on running jobs
//	placement.go  which queue a job goes to
//	tree.go       the queues' settings; traps.go warns of some
//	steady.go     each queue's share if all were active; plan.go has those of reservations
//	anywhere.go   gangs and placers, which Hadoop lacks
//	causes.go     why a request waits
//
// # The caches
//
// They change no result. invalidate.go tells what each event invalidates, and the tests compare the scheduler with a
// naive model that has none.
//
//	waitlist.go     each queue's members that want something; waitlistcache.go keeps them in order
//	boundcache.go   what each member could use, so that walk.go passes over those that would decline
//	offercache.go   what an offer can learn from those before it
//	nodecache.go    the nodes whose heartbeat could change something; claimcache.go adds to it
//	sharecache.go   shares, worked out when a rule asks for one
//	sizecache.go    what is known of each size of container; packedsize.go has the short form that the caches compare
//	demandcache.go  the demand of each queue
//
// Products that feed a sum are converted explicitly, so that no processor fuses the two and rounds otherwise than Java.
package fair
