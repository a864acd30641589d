package reclaim

import "github.com/planstep/planstep/sim"

// A FailureCache holds the kinds of request for which one set of lenders could make no room, so that like requests of
// the same leaf are spared the search. No job that claims may be among the lenders. Clear it when they change.
type FailureCache map[failure]bool

type failure struct {
	shape, gang int
	partition   *sim.Partition
	leaf        *sim.Queue
}

// start is [Reclaimer.Start], unless that is known to find no victim.
func (cache FailureCache) start(rc *Reclaimer, claim Claim, count int) (started int, outcome Outcome) {
	r := claim.Request
	kind := func() failure { return failure{r.Shape(), r.Gang(), claim.Partition, r.Job().Queue()} }
	if cache[kind()] {
		return 0, NoVictim
	}
	started, outcome = rc.Start(claim, count)
	if started > 0 {
		clear(cache)
	}
	if outcome == NoVictim && !r.Strict() {
		cache[kind()] = true
	}
	return started, outcome
}
