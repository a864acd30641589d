package slurm

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/sim"
)

func (s *Scheduler) checkPreemption() error {
	if s.options.PreemptType != "none" && s.engine.Action().Suspends() {
		return fault.Key("preemption.action", "the scheduler slurm cancels or requeues jobs, and suspends none; "+
			"give kill or checkpoint")
	}
	return nil
}

// mayPreempt reports whether a job in a partition could have any victim.
func (s *Scheduler) mayPreempt(j *job, p *partition) bool {
	switch s.options.PreemptType {
	case "partition_prio":
		return p.Tier > s.lowestTier
	case "qos":
		return s.preemptRank(j.books.QOS) > 0
	}
	return false
}

// preemptRank returns the length of the longest chain of QOS below one, each of which may preempt the next.
func (s *Scheduler) preemptRank(qos *accounts.QOS) int {
	rank, known := s.preemptRanks[qos]
	if known || qos == nil {
		return rank
	}
	s.preemptRanks[qos] = 0 // so that a circle ends
	for _, other := range s.accounting.database.QOS {
		if qos.Preempts(other) {
			rank = max(rank, s.preemptRank(other)+1)
		}
	}
	s.preemptRanks[qos] = rank
	return rank
}

// tierOf returns what the queue is sorted by first. A job goes before those that it may preempt.
func (s *Scheduler) tierOf(j *job, p *partition) int32 {
	const tierBits = 16
	if s.options.PreemptType == "qos" {
		return int32(s.preemptRank(j.books.QOS)<<tierBits + p.Tier)
	}
	return int32(p.Tier)
}

// rankAsVictim returns the rank by which a running job is chosen as a victim, lowest first, and its PreemptMode.
func (s *Scheduler) rankAsVictim(victim *job) (rank int64, mode string) {
	if s.options.PreemptType != "qos" {
		rank, mode = int64(victim.Partition.Tier), s.partitions[victim.Partition.Index].options.PreemptMode
	} else if qos := victim.books.QOS; qos != nil {
		rank, mode = qos.Priority, qos.PreemptMode
	}
	return rank, cmp.Or(mode, s.options.PreemptMode)
}

// preemptable returns the running jobs on a partition's nodes that a job may preempt: those of the lowest tier or QOS
// first, and then those with the fewest nodes.
func (s *Scheduler) preemptable(j *job, p *partition) (jobs []*job) {
	if !s.mayPreempt(j, p) {
		return nil
	}
	for _, r := range s.byEnd {
		v := r.job
		yields := v.Partition.Tier < p.Tier
		if s.options.PreemptType == "qos" {
			yields = j.books.QOS.Preempts(v.books.QOS)
		}
		if _, mode := s.rankAsVictim(v); yields && mode != "off" && !v.interrupted && nodesIn(p.nodes, v) > 0 {
			jobs = append(jobs, v)
		}
	}
	slices.SortFunc(jobs, func(a, b *job) int {
		rankA, _ := s.rankAsVictim(a)
		rankB, _ := s.rankAsVictim(b)
		return cmp.Or(cmp.Compare(rankA, rankB), len(a.Nodes)-len(b.Nodes), a.Number-b.Number)
	})
	return jobs
}

func nodesIn(set bitset.Set, j *job) (count int) {
	for _, i := range j.Nodes {
		if set.Has(i) {
			count++
		}
	}
	return count
}

// chooseVictims returns the nodes that a job would get among the given ones by preemption, and whom it preempts for
// them. It takes jobs away until there is room. Then it does so once more, beginning with the last of those and going
// on by how many of the chosen nodes each has, which often takes fewer (preempt_reorder_count).
func (s *Scheduler) chooseVictims(j *job, d *need, given bitset.Set) (nodes bitset.Set, victims []*job) {
	jobs := s.preemptable(j, d.partition)
	nodes, taken := s.takeAwayInOrder(j, d, given, jobs)
	if nodes == nil {
		return nil, nil
	}
	if taken > 1 {
		last := jobs[taken-1]
		copy(jobs[1:taken], jobs)
		jobs[0] = last
		slices.SortStableFunc(jobs[1:taken], func(a, b *job) int { return nodesIn(nodes, b) - nodesIn(nodes, a) })
		nodes, taken = s.takeAwayInOrder(j, d, given, jobs)
	}
	return nodes, slices.DeleteFunc(jobs[:taken], func(v *job) bool { return nodesIn(nodes, v) == 0 })
}

// takeAwayInOrder returns the nodes that a job gets without the first so many of some running jobs, or nil.
func (s *Scheduler) takeAwayInOrder(j *job, d *need, given bitset.Set, jobs []*job) (nodes bitset.Set, taken int) {
	s.beginForecast(d, given, d.suitable)
	for ; nodes == nil && taken < len(jobs); taken++ {
		relevant := s.takeAway(d, jobs[taken])
		if relevant {
			nodes = s.chooseInForecast(j, d)
		}
	}
	s.putBack()
	return nodes, taken
}

// preempt cancels or requeues a running job. Its nodes are clearing until the pass is over, so whoever wants them has
// to wait for the next.
func (s *Scheduler) preempt(victim *job) {
	s.evict(victim)
	s.forgetRoom()
	if victim.left {
		return
	}
	var containers []sim.Victim
	for c := range victim.request.Containers() {
		containers = append(containers, sim.Victim{Container: c})
	}
	s.engine.Preempt(containers)
	if _, mode := s.rankAsVictim(victim); mode == "cancel" || !s.requeues(victim) {
		victim.left, victim.failed = true, true
		s.engine.Fail(victim.Sim, "it was preempted and not requeued (PreemptMode)")
	}
}
