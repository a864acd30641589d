package preemption

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
)

// starvation finds the jobs that starve, and their deficits. A job has a fair deficit once it has used less than the
// threshold of its share for the fair timeout. It has a minimum deficit once its leaf has used less than its minimum
// for the minimum timeout. A job that starves is paused: reviews leave it out until its marks have been taken, and a
// while longer.
type starvation struct {
	*runContext
	reviews    *reviewCache
	starved    []*job // in this step
	minStarved []*job // those that may have a minimum deficit

	formerMin map[*job]cluster.Resources // the minimum deficits that this review has begun by dropping
}

// pauseEnd returns until when a job that starves now is left out. That includes the rest of this review.
func (c *runContext) pauseEnd() cluster.Time {
	return c.lastStep + max(c.options.Wait+c.options.Pause, 1)
}

// begin starts a review, in which each job that waits and is not paused gets its minimum deficit anew.
func (s *starvation) begin() {
	clear(s.starved)
	s.starved = s.starved[:0]
	clear(s.formerMin)
	s.minStarved = slices.DeleteFunc(s.minStarved, func(j *job) bool {
		if j.IsWaiting() && j.PausedUntil() <= s.lastStep && !j.minDeficit.IsZero() {
			s.formerMin[j] = j.minDeficit
			s.setMinDeficit(j, cluster.Resources{})
		}
		return !j.IsRunnable() || j.minDeficit.IsZero()
	})
}

// reviewFairShares goes through a leaf's waiting jobs in order. It stops at the first that is not starved, and returns
// that or nil (Hadoop: FSLeafQueue.updateStarvedAppsFairshare, FSAppAttempt.fairShareStarvation).
func (s *starvation) reviewFairShares(l *leaf) (stop *job) {
	for waiting := range l.Unpaused(s.lastStep) {
		j := jobOf(waiting)
		target := s.view.JobShare(waiting)
		for t := range s.types {
			target[t] = min(l.dueOf(target[t]), j.Usage()[t]+j.Wanted()[t])
		}
		lacks := s.view.Measure(l.Queue, j.Usage()) < s.view.Measure(l.Queue, &target)
		starves := s.runTimer(l, &j.lastSatisfied, lacks, l.fairTimeout)
		if !starves {
			s.setFairDeficit(j, cluster.Resources{})
			if s.view.HasChosenJobOrder() {
				continue
			}
			return j
		}
		s.setFairDeficit(j, amounts.Excess(target, *j.Usage()))
		j.forShareAt = s.lastStep
		s.starve(j)
	}
	return nil
}

// dueOf returns the threshold of a share in one type.
func (l *leaf) dueOf(share int64) int64 { return int64(float64(share) * l.threshold) }

// reviewMinimum follows reviewFairShares, whose starved jobs begin at an index. It spreads what the leaf lacks of its
// minimum, beyond their fair deficits, over its waiting jobs in order (Hadoop: FSLeafQueue.minShareStarvation and
// updateStarvedAppsMinshare). A parent's minimum starves nobody.
func (s *starvation) reviewMinimum(l *leaf, first int) {
	if l.Minimum() == nil {
		return
	}
	lack := s.lackOfMinimum(l.Queue)
	starves := s.runTimer(l, &l.lastAtMinimum, !lack.IsZero(), l.minTimeout)
	if !starves {
		return
	}
	for _, j := range s.starved[first:] {
		lack = amounts.Excess(lack, j.fairDeficit)
	}
	for _, j := range s.starved[first:] { // they come first in the order, and are paused by now
		if lack.IsZero() {
			return
		}
		lack = s.assignLack(j, lack)
	}
	for waiting := range l.Unpaused(s.lastStep) {
		if lack.IsZero() {
			return
		}
		j := jobOf(waiting)
		lack = s.assignLack(j, lack)
		s.starve(j)
	}
}

// lackOfMinimum returns what a leaf that has a minimum wants of it. Under skip_futile only the types count that its
// parent compares, and it has enough once it has reached the minimum in one of them.
func (c *runContext) lackOfMinimum(leaf *fair.Queue) cluster.Resources {
	minimum := *leaf.Minimum()
	if c.options.SkipFutile {
		clear(minimum[c.view.ComparedTypes(leaf.Above()):])
		for t, least := range minimum {
			if least > 0 && leaf.Usage()[t] >= least {
				return cluster.Resources{}
			}
		}
	}
	return amounts.Excess(minimum.Min(leaf.Usage().Plus(*leaf.Wanted())), *leaf.Usage())
}

// assignLack gives a job its minimum deficit out of what its leaf lacks, and returns the rest. Under skip_futile that
// is all that the job wants, and [debt.countForMinimum] cuts it to what the leaf lacks once the wait is over.
func (s *starvation) assignLack(j *job, lack cluster.Resources) (rest cluster.Resources) {
	s.minStarved = append(s.minStarved, j)
	wanted := amounts.Excess(*j.Wanted(), j.fairDeficit)
	if !s.options.SkipFutile && s.view.Compare(j.Leaf(), &wanted, &lack) > 0 {
		s.setMinDeficit(j, amounts.Excess(wanted, lack)) // as in Hadoop, where the lack itself was surely meant
		return cluster.Resources{}
	}
	s.setMinDeficit(j, wanted)
	return amounts.Excess(lack, wanted)
}

// runTimer keeps the time at which a leaf or one of its jobs last had enough, and reports whether it has now lacked for
// the whole timeout.
func (s *starvation) runTimer(l *leaf, lastSatisfied *cluster.Time, lacks bool, timeout cluster.Time) (timedOut bool) {
	switch {
	case !lacks:
		*lastSatisfied = s.lastStep
		s.reviews.noteSatisfied(l, lastSatisfied)
	case s.lastStep < *lastSatisfied+timeout:
		s.reviews.noteTimeout(l, *lastSatisfied+timeout)
	default:
		return true
	}
	return false
}

func (s *starvation) starve(j *job) {
	s.view.Pause(j.Job, s.pauseEnd())
	s.starved = append(s.starved, j)
}

func (s *starvation) setFairDeficit(j *job, deficit cluster.Resources) {
	j.deficitMiB += deficit[cluster.Memory] - j.fairDeficit[cluster.Memory]
	j.fairDeficit = deficit
	s.view.SetFairStarved(j.Job, !deficit.IsZero())
}

func (s *starvation) setMinDeficit(j *job, deficit cluster.Resources) {
	j.deficitMiB += deficit[cluster.Memory] - j.minDeficit[cluster.Memory]
	j.minDeficit = deficit
	s.view.SetMinStarved(j.Job, !deficit.IsZero())
}
