package fair

import "github.com/planstep/planstep/cluster"

// shares is what a queue has been found to be due, and how it divides that.
type shares struct {
	share    cluster.Resources
	shareAt  int // the shareVersion of share
	division division
	steady   cluster.Resources // its share if every queue were active
}

// A division says what one unit of weight is worth among a queue's active members.
type division struct {
	known bool
	of    cluster.Resources
	rates [cluster.MaxTypes]float64
}

// A stake is the terms on which some like members take part in dividing one type.
type stake struct {
	weight   float64
	min, max int64
	members  int64
}

// at returns what each member gets at a rate.
func (k *stake) at(rate float64) int64 {
	if k.weight == 0 {
		return k.min
	}
	return int64(min(max(k.weight*rate, float64(k.min)), float64(k.max)))
}

type stakes []stake

// with adds one member.
func (ks stakes) with(k stake) stakes {
	if last := len(ks) - 1; last >= 0 && ks[last].weight == k.weight && ks[last].min == k.min && ks[last].max == k.max {
		ks[last].members++
		return ks
	}
	k.members = 1
	return append(ks, k)
}

// sumAt returns what the members with a weight get together at a rate. Past 2^53 it is inexact, but far above any cluster.
func (ks stakes) sumAt(rate float64) (sum float64) {
	for i := range ks {
		if k := &ks[i]; k.weight > 0 {
			sum += float64(float64(k.at(rate)) * float64(k.members))
		}
	}
	return sum
}

// rate finds the rate that hands out total, by Hadoop's bisection. It errs upwards, so the shares may sum to a little more.
func (ks stakes) rate(total int64) float64 {
	const rounds = 25
	var most float64
	for _, k := range ks {
		if k.weight == 0 {
			total = max(total-k.min*k.members, 0)
		} else {
			most += float64(float64(k.max) * float64(k.members))
		}
	}
	low, high, wanted := 0.0, 1.0, min(float64(total), most)
	for ks.sumAt(high) < wanted {
		high *= 2
	}
	for range rounds {
		middle := (low + high) / 2
		switch sum := ks.sumAt(middle); {
		case sum == wanted:
			return middle
		case sum < wanted:
			low = middle
		default:
			high = middle
		}
	}
	return high
}

func (q *queue) stake(t int) stake { return stake{weight: q.weight, min: q.min[t], max: q.max[t]} }

func (j *job) stake() stake { return stake{weight: j.weight, max: unlimited} }

// shareOf returns a queue's fair share now. Demand does not cap it.
func (s *Scheduler) shareOf(q *queue) *cluster.Resources {
	if q.parent == nil {
		return &s.total
	}
	if q.shareAt != s.shareVersion {
		q.share, q.shareAt = cluster.Resources{}, s.shareVersion
		if q.active > 0 {
			rates := s.ratesIn(q.parent)
			for t := range s.dividedTypes(q.parent.policy) {
				stake := q.stake(t)
				q.share[t] = stake.at(rates[t])
			}
		}
	}
	return &q.share
}

// jobShare returns a job's fair share now.
func (s *Scheduler) jobShare(j *job) (share cluster.Resources) {
	switch {
	case j.admitted == nil:
	case j.leaf.policy != fifo:
		share = s.shareFor(j.leaf, j.stake())
	case j == j.leaf.oldest():
		share = *s.shareOf(j.leaf)
	}
	return share
}

// shareFor returns what a leaf that is not fifo gives a job with the given stake.
func (s *Scheduler) shareFor(leaf *queue, k stake) (share cluster.Resources) {
	rates := s.ratesIn(leaf)
	for t := range s.dividedTypes(leaf.policy) {
		share[t] = k.at(rates[t])
	}
	return share
}

// ratesIn divides a queue's share among its active members, unless nothing has changed since it last did.
func (s *Scheduler) ratesIn(q *queue) *[cluster.MaxTypes]float64 {
	d, share := &q.division, s.shareOf(q)
	if !d.known || d.of != *share || s.plain {
		d.known, d.of = true, *share
		for t := range s.dividedTypes(q.policy) {
			s.stakes = s.activeStakes(s.stakes[:0], q, t)
			d.rates[t] = s.stakes.rate(share[t])
		}
	}
	return &d.rates
}

func (s *Scheduler) activeStakes(ks stakes, q *queue, t int) stakes {
	for _, child := range q.children {
		if child.active > 0 {
			ks = ks.with(child.stake(t))
		}
	}
	if jobs := q.jobs.Len(); jobs > 0 && !s.options.SizeBasedWeight {
		return append(ks, stake{weight: 1, max: unlimited, members: int64(jobs)})
	}
	for e := q.jobs.Front(); e != nil; e = e.Next() {
		ks = ks.with(e.Value.(*job).stake())
	}
	return ks
}

// isShort reports whether a job holds less than its share, or is owed part of its leaf's minimum.
func (s *Scheduler) isShort(j *job) bool {
	share := s.jobShare(j)
	return s.isBelow(j.leaf.policy, &j.usage, &share) || !j.minDeficit.IsZero()
}
