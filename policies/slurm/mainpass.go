package slurm

import (
	"slices"

	"github.com/planstep/planstep/internal/bitset"
)

// mainPass starts jobs in the order of the queue. The first job of a partition that finds no room keeps the partition's
// nodes from all later jobs. A pass that is not full stops at default_queue_depth.
func (s *Scheduler) mainPass(full bool) {
	if !s.hasWork() {
		return
	}
	for _, j := range s.watched {
		if j.waits() && j.Begin <= s.now && j.places[0].brokenBy(j) == nil {
			s.testEligible(j)
		}
	}
	s.buildQueue()
	s.mainPasses++
	if full {
		s.lastFullVersion = s.version()
	}
	copy(s.attempts.blocked, s.down)
	for _, p := range s.partitions {
		p.failed, p.reached = false, 0
	}
	o := &s.options
	depth, starts := o.DefaultQueueDepth, 0
	if s.quirks.oneMoreDeep {
		depth++
	}
	for i := 0; ; i++ {
		e := s.entryAt(i)
		if e == nil {
			return
		}
		taken := e.waits() && s.takeMainTurn(e)
		if !taken {
			continue
		}
		p := e.partition()
		p.reached++
		if o.PartitionJobDepth > 0 && p.reached > o.PartitionJobDepth {
			continue
		}
		depth--
		if depth < 0 && !full {
			return
		}
		if p.failed {
			s.change()
			if !s.uncached && !slices.ContainsFunc(s.partitions, (*partition).mayStartMore) {
				return
			}
			continue
		}
		result := s.tryInTurn(e.job, e.place())
		switch result {
		case hasStarted:
			e.noteStart()
			e.goOnAfterStart()
			starts++
			if starts == o.SchedMaxJobStart {
				return
			}
		case findsNoRoom:
			p.failed = true
			s.attempts.blocked.AddAll(p.nodes)
			s.setBlocker(p, e.job)
		}
	}
}

func (p *partition) mayStartMore() bool { return p.queued > 0 && !p.failed }

// tryInTurn is the main pass's attempt to start a job.
func (s *Scheduler) tryInTurn(j *job, p *place) result {
	stillOver := j.limitedBy && j.reason.Plain && !s.testCounts(j, p.partition)
	if stillOver {
		return isOverLimit
	}
	blocked := s.attempts.blocked
	if p.count-bitset.CountBoth(p.nodes, blocked) < j.nodes {
		s.setReason(j, nil)
		s.change()
		return findsNoRoom
	}
	return s.attempt(j, p, p.nodes, blocked)
}
