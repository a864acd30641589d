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
	inCohort                int // its place there
	lastSatisfied           cluster.Time
	pausedUntil             cluster.Time
	fairDeficit, minDeficit cluster.Resources
}

// leafStarvation is what preemption knows of a leaf.
type leafStarvation struct {
	terms                     *terms
	cohorts                   []*cohort // by the ends of their pauses
	lastAtMinimum, lastAtFair cluster.Time
	fairTarget, minTarget     int64 // classic: memory, as of the last step
}

// current is the preemption of Hadoop 3. It reviews every leaf in each step, and frees room on one node for each request
// of a starved job.
type current struct {
	preemption
	search
	survey

	found     bool            // this review has found some job starved
	starved   []starved       // those that are in no cohort
	owed      []*job          // those that have had a minimum deficit since the last review
	satisfied []*cluster.Time // the times that the latest review has set
	pauses    []cluster.Time  // their ends, in order
	wake      cluster.Time
}

// A starved is a job with the memory in its deficits.
type starved struct {
	*job
	deficitMiB int64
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
	p.lastStep, p.wake, p.found = p.engine.Now(), cluster.Never, false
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
	p.reviewBelow(p.s.root)
	for _, leaf := range p.s.withMinimum {
		if leaf.line.size == 0 {
			p.reviewLeaf(leaf)
		}
	}
	if p.found {
		p.relieve()
	}
}

// reviewBelow reviews the leaves, from q down, in which jobs wait.
func (p *current) reviewBelow(q *queue) {
	if len(q.children) == 0 {
		p.reviewLeaf(q)
		return
	}
	for m := range q.line.all {
		p.reviewBelow(m.queue)
	}
}

func (p *current) reviewLeaf(leaf *queue) {
	first := len(p.starved)
	if p.reviewFairShares(leaf); leaf.hasMin {
		p.reviewMinimum(leaf, p.starved[first:])
	}
}

// relieve marks containers for the starved jobs whose deficits cover some.
func (p *current) relieve() {
	p.starved = slices.DeleteFunc(p.starved, func(j starved) bool {
		return j.deficitMiB < p.s.smallest[cluster.Memory] && !p.s.plain && (!p.s.suspends || j.Suspended().IsZero())
	})
	slices.SortFunc(p.starved, func(a, b starved) int {
		return cmp.Or(cmp.Compare(a.deficitMiB, b.deficitMiB), a.key.number-b.key.number)
	})
	p.reviews++
	for _, j := range p.starved {
		p.markFor(j.job)
	}
	p.pauses, p.wake = append(p.pauses, p.pauseEnd()), p.lastStep
}

// pauseEnd returns until when a job that starves now is left out. That includes the rest of this review.
func (p *current) pauseEnd() cluster.Time { return p.lastStep + max(p.options.Wait+p.options.Pause, 1) }

// goThrough visits a leaf's waiting jobs that are not paused, in order, for as long as it is told to go on.
func (p *current) goThrough(leaf *queue, visit func(*job) (goOn bool)) {
	leaf.line.find(func(a *appetite) bool { return a.paused <= p.lastStep || p.s.plain }, func(n *lineNode) bool {
		j := n.Value.job
		stop := j.pausedUntil <= p.lastStep && !visit(j)
		n.Own.paused = j.pausedUntil
		return stop
	})
}

// reviewFairShares goes through a leaf's waiting jobs, up to the first that is not starved.
func (p *current) reviewFairShares(leaf *queue) {
	terms := p.termsOf(leaf)
	if terms.fairTimeout == cluster.Never || leaf.line.size == 0 {
		return
	}
	due, stop := part(p.s.jobShare(leaf.line.first().job), terms.threshold), (*job)(nil)
	idly := p.starvesIdly(leaf, &due)
	review := func(j *job) (goOn bool) {
		if !p.s.sharesEqually(leaf) {
			due = part(p.s.jobShare(j), terms.threshold)
		}
		if !p.isStarved(j, &due, terms.fairTimeout) {
			stop = j
		} else if !idly || !p.enrol(j, &due) {
			p.starve(j)
		}
		return stop != j
	}
	if !idly {
		p.renewCohorts(leaf, &due, nil)
	}
	if p.goThrough(leaf, review); p.renewCohorts(leaf, &due, stop) {
		p.goThrough(leaf, review)
	}
}

// isStarved sets a job's fair deficit, and reports whether it has one.
func (p *current) isStarved(j *job, due *cluster.Resources, timeout cluster.Time) bool {
	var target cluster.Resources
	for t := range p.s.types {
		target[t] = min(due[t], j.usage[t]+j.lacks[t])
	}
	if !p.hasTimedOut(p.s.isBelow(j.leaf.policy, &j.usage, &target), &j.lastSatisfied, timeout) {
		j.fairDeficit = cluster.Resources{}
		return false
	}
	j.fairDeficit = less(target, j.usage)
	return true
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
	p.found = true
	j.pausedUntil, p.starved = p.pauseEnd(), append(p.starved, starved{j, j.deficitMiB()})
}

func (j *job) deficitMiB() int64 {
	if j.owed {
		return j.fairDeficit[cluster.Memory] + j.minDeficit[cluster.Memory]
	}
	return j.fairDeficit[cluster.Memory]
}

// clearMinDeficits starts a review, in which each job that is reached gets its minimum deficit anew.
func (p *current) clearMinDeficits() {
	p.owed = slices.DeleteFunc(p.owed, func(j *job) bool {
		if j.listed && j.pausedUntil <= p.lastStep {
			j.minDeficit, j.owed = cluster.Resources{}, false
		}
		return j.admitted == nil || !j.owed
	})
}

// reviewMinimum spreads what a leaf lacks of its minimum, beyond what its starved jobs claim already, over its waiting jobs.
// The starved are the first of those.
func (p *current) reviewMinimum(leaf *queue, already []starved) {
	lack := less(leaf.min.Min(leaf.demand()), leaf.usage)
	if !p.hasTimedOut(!lack.IsZero(), &leaf.lastAtMinimum, p.termsOf(leaf).minTimeout) {
		return
	}
	for _, j := range already {
		lack = less(lack, j.fairDeficit)
	}
	for i := 0; i < len(already) && !lack.IsZero(); i++ {
		p.owe(already[i].job, &lack)
		already[i].deficitMiB = already[i].job.deficitMiB()
	}
	p.goThrough(leaf, func(j *job) bool {
		if lack.IsZero() {
			return false
		}
		p.owe(j, &lack)
		p.starve(j)
		return true
	})
}

// owe gives a job its minimum deficit, out of what its leaf lacks.
func (p *current) owe(j *job, lack *cluster.Resources) {
	if wanted := less(j.lacks, j.fairDeficit); p.s.compare(j.leaf.policy, &wanted, lack) > 0 {
		j.minDeficit, *lack = less(wanted, *lack), cluster.Resources{} // Hadoop's slip: the lack itself was surely meant
	} else {
		j.minDeficit, *lack = wanted, less(*lack, wanted)
	}
	j.owed, p.owed = !j.minDeficit.IsZero(), append(p.owed, j)
	p.s.whet(j)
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
