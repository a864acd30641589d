package fair

import (
	"math"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A brief is the first three types of some amounts. Comparing no more than those can only let too much through.
type brief [3]int64

func briefOf(r *cluster.Resources) brief { return brief{r[0], r[1], r[2]} }

func (b *brief) fits(room *brief) bool { return b[0] <= room[0] && b[1] <= room[1] && b[2] <= room[2] }

func (b *brief) lower(other *brief) {
	b[0], b[1], b[2] = min(b[0], other[0]), min(b[1], other[1]), min(b[2], other[2])
}

// An appetite bounds what some members could do with an offer. It may promise too much, but never too little: an offer that it
// rules out would be declined, and would change nothing.
//
// Grants and holds only narrow an appetite, so it survives them. Whatever could widen a job's calls [Scheduler.whet]. A
// queue's also rests on shares and limits, and lasts for one round.
type appetite struct {
	each    brief   // the least that a container needs
	whole   brief   // the least that a grant needs, which for a gang is more
	master  brief   // the least that a master needs; zero if something else waits too
	load    float64 // below its queue's bar, even a full node is of interest: to reserve it, or to count it as passed up
	caring  brief   // the least that a container with such a load needs
	resumes bool    // containers are suspended
}

const (
	keen        = -1.0            // a load below every bar
	indifferent = math.MaxFloat64 // and one above
)

var (
	nothing  = brief{math.MaxInt64, math.MaxInt64, math.MaxInt64}
	ravenous = appetite{load: keen, resumes: true}
	sated    = appetite{each: nothing, whole: nothing, master: nothing, caring: nothing, load: indifferent}
)

func (a *appetite) add(other *appetite) {
	a.each.lower(&other.each)
	a.whole.lower(&other.whole)
	a.master.lower(&other.master)
	a.caring.lower(&other.caring)
	if other.load < a.load {
		a.load = other.load
	}
	a.resumes = a.resumes || other.resumes
}

// whet forgets what is known of the appetite of a job, and of the queues above it.
func (s *Scheduler) whet(j *job) {
	j.whet()
	for q := j.leaf; q != nil && len(s.taught) > 0; q = q.parent {
		q.whet()
	}
}

func (m *member) whet() {
	m.own = ravenous
	m.forget()
}

// appetiteOf works out a job's appetite, from all the requests that it waits for.
func (s *Scheduler) appetiteOf(j *job) appetite {
	a := sated
	a.resumes = !j.Suspended().IsZero()
	for _, r := range j.Requests() {
		if r.Waiting() == 0 {
			continue
		}
		size := r.Size()
		whole := size.Times(r.Gang())
		one := appetite{each: briefOf(&size), whole: briefOf(&whole), caring: nothing, load: s.loadOf(j, r)}
		if one.load != indifferent {
			one.caring = one.each
		}
		if r.IsMaster() {
			one.master = one.each
		}
		a.add(&one)
	}
	return a
}

// loadOf returns what to hold against the leaf's bar to tell whether a request cares for a node that is too full for it.
func (s *Scheduler) loadOf(j *job, r *sim.Request) float64 {
	switch {
	case s.engine.HasPlacer() || r.Gang() > 1:
		return indifferent
	case s.isDelayed(r):
		return keen
	case !s.needsHold(j, r) || j.holds >= s.mostHolds && !hasPlaces(r):
		return indifferent
	case !j.minDeficit.IsZero():
		return keen
	case j.weight == 0 && j.leaf.policy != fifo, j.leaf.policy == fifo && j != j.leaf.oldest():
		return indifferent
	case j.leaf.policy == fifo:
		return s.measure(fifo, &j.usage)
	}
	return s.measure(j.leaf.policy, &j.usage) / j.weight
}

// barOf returns the load from which no job of a leaf is below its share.
func (s *Scheduler) barOf(leaf *queue) float64 {
	if leaf.policy == fifo {
		return s.measure(fifo, s.shareOf(leaf))
	}
	share := s.shareFor(leaf, stake{weight: 1, max: unlimited})
	if s.options.SizeBasedWeight { // each share is rounded down on its own
		for t := range s.types {
			share[t] += 2
		}
	}
	return s.measure(leaf.policy, &share)
}
