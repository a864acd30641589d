package fair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// jobStarvation is what preemption knows of a job. As in Hadoop it changes only when a review reaches the job, so it is often stale.
type jobStarvation struct {
	fairDeficit, minDeficit cluster.Resources
	lastSatisfied           cluster.Time
	pausedUntil             cluster.Time
	starved                 bool // in this review
}

// leafStarvation is what preemption knows of a leaf.
type leafStarvation struct {
	terms                     *terms
	lastAtMinimum, lastAtFair cluster.Time
	fairTarget, minTarget     int64 // classic: memory, as of the last step
}

// current is the preemption of Hadoop 3. It reviews every leaf in each step, and frees room on one node for each request
// of a starved job.
type current struct {
	preemption
	search

	starved   []*job
	owed      []*job          // those that have had a minimum deficit since the last review
	satisfied []*cluster.Time // the times that the latest review has set
	pauses    []cluster.Time  // their ends, in order
	wake      cluster.Time
}

// Victims takes the marked containers that are due. A mark is never withdrawn.
func (p *current) Victims() []sim.Victim {
	p.victims = p.victims[:0]
	for len(p.marked) > 0 && (p.marked[0].ended || p.marked[0].at+p.options.Wait <= p.engine.Now()) {
		if !p.marked[0].ended {
			p.take(&p.marked[0])
		}
		p.marked = p.marked[1:]
	}
	return p.victims
}

// Review finds the starved jobs, and marks containers for them, the smallest deficit first.
func (p *current) Review() {
	p.lastStep, p.wake = p.engine.Now(), cluster.Never
	clear(p.satisfied)
	clear(p.starved)
	p.satisfied, p.starved = p.satisfied[:0], p.starved[:0]
	for len(p.pauses) > 0 && p.pauses[0] <= p.lastStep {
		p.pauses = p.pauses[1:]
	}
	if p.s.refresh(); !p.isCrowded() {
		return
	}
	p.clearMinDeficits()
	for _, leaf := range p.s.leaves {
		if leaf.line.top != nil || leaf.hasMin {
			p.reviewMinimum(leaf, p.reviewFairShares(leaf))
		}
	}
	if len(p.starved) > 0 {
		p.relieve()
	}
}

func (p *current) relieve() {
	slices.SortFunc(p.starved, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.deficit()[cluster.Memory], b.deficit()[cluster.Memory]), a.Number()-b.Number())
	})
	until := p.lastStep + p.options.Wait + p.options.Pause
	p.beginSearches()
	for _, j := range p.starved {
		p.markFor(j)
		j.starved, j.pausedUntil = false, until
	}
	p.pauses, p.wake = append(p.pauses, until), p.lastStep
}

func (j *job) deficit() cluster.Resources { return j.fairDeficit.Plus(j.minDeficit) }

// reviewed returns the first job from m on that is not paused, or nil.
func (p *current) reviewed(m *member) *job {
	for ; m != nil; m = m.next() {
		if m.job.pausedUntil <= p.lastStep {
			return m.job
		}
	}
	return nil
}

// reviewFairShares goes through a leaf's waiting jobs in order, up to the first that is not starved. It returns the sum of
// the deficits before that one.
func (p *current) reviewFairShares(leaf *queue) (sum cluster.Resources) {
	terms := p.termsOf(leaf)
	if terms.fairTimeout == cluster.Never {
		return sum
	}
	for j := p.reviewed(leaf.line.first()); j != nil; j = p.reviewed(j.next()) {
		target := part(p.s.jobShare(j), terms.threshold).Min(j.demand)
		if !p.hasTimedOut(p.s.isBelow(leaf.policy, &j.usage, &target), &j.lastSatisfied, terms.fairTimeout) {
			j.fairDeficit = cluster.Resources{}
			break
		}
		j.fairDeficit = less(target, j.usage)
		sum.Add(&j.fairDeficit, 1)
		p.starve(j)
	}
	return sum
}

// hasTimedOut keeps the time at which something last had enough, and reports whether it has lacked for the whole timeout.
func (p *current) hasTimedOut(lacks bool, last *cluster.Time, timeout cluster.Time) bool {
	if !lacks {
		*last, p.satisfied = p.lastStep, append(p.satisfied, last)
		return false
	}
	if *last+timeout > p.lastStep {
		p.wake = min(p.wake, *last+timeout)
		return false
	}
	return true
}

func (p *current) starve(j *job) {
	if !j.starved {
		j.starved, p.starved = true, append(p.starved, j)
	}
}

// clearMinDeficits starts a review, in which each job that is reached gets its minimum deficit anew.
func (p *current) clearMinDeficits() {
	p.owed = slices.DeleteFunc(p.owed, func(j *job) bool {
		if j.listed && j.pausedUntil <= p.lastStep {
			j.minDeficit = cluster.Resources{}
		}
		return j.admitted == nil || j.minDeficit.IsZero()
	})
}

// reviewMinimum spreads what a leaf lacks of its minimum, beyond what its jobs claim already, over its waiting jobs.
func (p *current) reviewMinimum(leaf *queue, claimed cluster.Resources) {
	if !leaf.hasMin {
		return
	}
	lack := less(leaf.min.Min(leaf.demand()), leaf.usage)
	if !p.hasTimedOut(!lack.IsZero(), &leaf.lastAtMinimum, p.termsOf(leaf).minTimeout) {
		return
	}
	lack = less(lack, claimed)
	for j := p.reviewed(leaf.line.first()); j != nil && !lack.IsZero(); j = p.reviewed(j.next()) {
		wanted := less(j.demand.Minus(j.usage), j.fairDeficit)
		if p.s.compare(leaf.policy, &wanted, &lack) > 0 {
			j.minDeficit, lack = less(wanted, lack), cluster.Resources{} // Hadoop's slip: the lack itself was surely meant
		} else {
			j.minDeficit, lack = wanted, less(lack, wanted)
		}
		p.owed = append(p.owed, j)
		p.s.whet(j)
		p.starve(j)
	}
}

// Wake asks for the next step unless this one was quiet, and else for the first in which a mark, a pause or a timeout is due.
func (p *current) Wake() cluster.Time {
	if p.s.busy {
		return p.lastStep
	}
	wake := p.wake
	if len(p.marked) > 0 {
		wake = min(wake, p.marked[0].at+p.options.Wait)
	}
	if len(p.pauses) > 0 {
		wake = min(wake, p.pauses[0])
	}
	return wake
}

// Skipped repeats the latest review: whoever had enough then, had so all along.
func (p *current) Skipped(steps int) {
	p.lastStep += cluster.Time(steps) * p.engine.Step()
	for _, last := range p.satisfied {
		*last = p.lastStep
	}
}

// ReclaimDelay allows for the timeout, or a pause that has just begun, and then for the wait.
func (p *current) ReclaimDelay() (delay cluster.Time, doubt string) {
	timeout, doubts := p.planTimeout(p.s.root)
	return max(timeout, p.options.Wait+p.options.Pause) + p.options.Wait + 2*p.engine.Step(), strings.Join(slices.Compact(doubts), ", and ")
}
