package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A demandBound bounds what some members could do with an offer. It may allow too much, but never too little: an offer
// that it rules out would be declined, and would change nothing. Each entry of a waitlist has one, and so has each
// stretch of entries.
type demandBound struct {
	container packedSize // the least that a container needs
	grant     packedSize // the least that a grant needs, which for a gang is more
	master    packedSize // the least that a master needs; zero if something else waits too

	// Even a full node is of use to a request that may hold it, or that counts it as passed up. Only a job below its
	// share may hold one, so that is so while load, the job's usage for its weight, is below its leaf's shareLevel.
	ofFullNode packedSize // the least that such a request needs
	load       float64

	pausedUntil cluster.Time // until then, preemption reviews none of these jobs
	resumes     bool         // containers are suspended
}

// The loads of members to which a full node is of use whatever their share, and never.
const (
	always = -1.0
	never  = math.MaxFloat64
)

var (
	matchesAll  = demandBound{load: always, resumes: true}
	matchesNone = demandBound{container: noSize, grant: noSize, master: noSize, ofFullNode: noSize, load: never}
)

// add widens a bound to cover another.
func (b *demandBound) add(other *demandBound) {
	b.container = b.container.min(other.container)
	b.grant = b.grant.min(other.grant)
	b.master = b.master.min(other.master)
	b.ofFullNode = b.ofFullNode.min(other.ofFullNode)
	if other.load < b.load { // min would also look for NaN
		b.load = other.load
	}
	b.pausedUntil = min(b.pausedUntil, other.pausedUntil)
	b.resumes = b.resumes || other.resumes
}

// dependsOnUsage reports whether using less could widen a job's bound.
func (b *demandBound) dependsOnUsage() bool { return b.load != always && b.load != never }

// A boundCache keeps the demandBound of every member.
//
// A job's follows from its requests. Grants and holds only narrow it, so it survives them, and is renewed only when
// the job declines an offer. Whatever could widen it calls invalidateJob.
//
// A queue's is taken from the latest offer that it declined: it covers the members as far as limits let them have
// anything. Whatever could widen a member's bound or lift a limit invalidates it, and it then matches all.
type boundCache struct {
	*runContext
	shares *shares
	holds  *holds
	delays *delays
	sizes  *sizeCache

	staleJobs    []*Job
	dependents   [dependencies][]*Queue
	shareVersion int // of the bounds that depend on shares
	bookmark     bookmark
}

// A dependency is what a queue's bound rests on beyond the queue itself, from the steadiest to the most fleeting.
type dependency uint8

const (
	onNothing dependency = iota
	onShares
	onOtherQueues // their usage, which is taken to change in every round
	dependencies
)

// queueBound is a queue's part of the boundCache.
type queueBound struct {
	valid     bool
	dependent [dependencies]bool // it is in that list
}

// invalidateJob has a job's bound worked out anew at the next refresh, and invalidates those of the queues above it.
func (c *boundCache) invalidateJob(j *Job) {
	c.invalidateJobAlone(j)
	c.invalidateQueue(j.leaf)
	c.bookmark.job = nil
}

func (c *boundCache) invalidateJobAlone(j *Job) {
	if !j.boundStale {
		j.boundStale = true
		c.staleJobs = append(c.staleJobs, j)
	}
}

func (c *boundCache) refresh() {
	for i, j := range c.staleJobs {
		c.staleJobs[i] = nil
		j.boundStale = false
		if j.isWaiting() {
			c.renewJob(j)
		}
	}
	c.staleJobs = c.staleJobs[:0]
}

// renewJob works out a job's bound from all the requests that it waits for.
func (c *boundCache) renewJob(j *Job) {
	j.boundLoose = false
	bound := matchesNone
	for r := range j.WaitingRequests() {
		size := c.sizes.of(r)
		one := demandBound{container: size.packed, grant: size.packed, ofFullNode: noSize, load: c.loadOf(j, r)}
		if gang := r.Gang(); gang > 1 {
			whole := size.amounts.Times(gang)
			one.grant = pack(&whole)
		}
		if one.load != never {
			one.ofFullNode = one.container
		}
		if r.IsMaster() {
			one.master = one.container
		}
		bound.add(&one)
	}
	bound.pausedUntil, bound.resumes = j.pausedUntil, c.suspends && !j.Suspended().IsZero()
	j.leaf.waitlist.setBound(&j.member, bound)
}

// loadOf returns the load of one request. It mirrors [holds.mayHold] and [delays.countOffer].
func (c *boundCache) loadOf(j *Job, r *sim.Request) float64 {
	switch {
	case c.engine.HasPlacer() || r.Gang() > 1:
		return never
	case c.delays.appliesTo(r):
		return always
	case !c.holds.needsHold(j, r) || j.holds >= c.holds.perJob && !r.Prefers():
		return never
	case j.minStarved:
		return always
	case j.leaf.policy == fifo && j == j.leaf.oldest():
		return c.calc.measure(fifo, &j.usage)
	case j.leaf.policy == fifo || j.weight == 0: // it has no share
		return never
	}
	return c.calc.measure(j.leaf.policy, &j.usage) / j.weight
}

// shareLevel returns the load from which no job of a leaf is below its share.
func (c *boundCache) shareLevel(leaf *Queue) float64 {
	switch {
	case leaf.policy == fifo:
		return c.calc.measure(fifo, c.shares.ofQueue(leaf))
	case !c.options.SizeBasedWeight:
		return c.shares.divisionIn(leaf).measure
	}
	share := c.shares.divisionIn(leaf).each
	for t := range c.calc.types {
		share[t] += 2 // each job's share is rounded down on its own
	}
	return c.calc.measure(leaf.policy, &share)
}

// setQueue keeps the bound of a queue that has declined an offer.
func (c *boundCache) setQueue(q *Queue, bound *demandBound, on dependency) {
	q.cached.valid = true
	setBoundOf(q, bound)
	c.addDependency(q, on)
}

func (c *boundCache) addDependency(q *Queue, on dependency) {
	if on != onNothing && !q.cached.dependent[on] {
		q.cached.dependent[on] = true
		c.dependents[on] = append(c.dependents[on], q)
	}
}

// invalidateQueue invalidates the bounds of a queue and of those above it.
func (*boundCache) invalidateQueue(q *Queue) {
	for ; q != nil; q = q.parent {
		if q.cached.valid {
			q.cached.valid = false
			setBoundOf(q, &matchesAll)
		}
	}
}

func setBoundOf(q *Queue, bound *demandBound) {
	if q.parent == nil {
		q.entry.Own = *bound
	} else {
		q.parent.waitlist.setBound(&q.member, *bound)
	}
}

// beginRound invalidates the bounds whose dependencies may have changed. Within a round, shares stay as they are and
// other queues only gain.
func (c *boundCache) beginRound() {
	c.bookmark.job = nil
	c.invalidateDependents(onOtherQueues)
	if c.shareVersion != c.shares.version {
		c.shareVersion = c.shares.version
		c.invalidateDependents(onShares)
	}
}

func (c *boundCache) invalidateDependents(on dependency) {
	for _, q := range c.dependents[on] {
		q.cached.dependent[on] = false
		c.invalidateQueue(q)
	}
	c.dependents[on] = c.dependents[on][:0]
}
