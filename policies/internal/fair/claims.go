package fair

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A claim gives a job the first offer of a node on which containers were marked for it. It keeps no room from other jobs.
type claim struct {
	job     *job
	amounts cluster.Resources
}

type claimBook struct {
	claims     [][]claim // by node, oldest first; nil until the first
	claimCount int
	claimants  []*job // scratch
}

func (s *Scheduler) claimsOn(n *sim.Node) []claim {
	if s.claimCount == 0 {
		return nil
	}
	return s.claims[n.ID()]
}

// claimOf returns a job's claim on a node, or nil. It is good until the node's claims change.
func (s *Scheduler) claimOf(j *job, n *sim.Node) *claim {
	claims := s.claimsOn(n)
	for i := range claims {
		if claims[i].job == j {
			return &claims[i]
		}
	}
	return nil
}

func (s *Scheduler) addClaim(j *job, n *sim.Node, amounts cluster.Resources) {
	if own := s.claimOf(j, n); own != nil {
		own.amounts.Add(&amounts, 1)
		return
	}
	if s.claims == nil {
		s.claims = make([][]claim, len(s.engine.Nodes()))
	}
	s.claims[n.ID()] = append(s.claims[n.ID()], claim{j, amounts})
	s.claimCount++
	s.duty.Add(n)
}

// spendClaim takes what a job is given on a node off its claim there.
func (s *Scheduler) spendClaim(j *job, n *sim.Node, size *cluster.Resources, count int) {
	if own := s.claimOf(j, n); own != nil {
		own.amounts = less(own.amounts, size.Times(count))
		s.dropClaims(n, func(c claim) bool { return c.amounts.IsZero() })
	}
}

func (s *Scheduler) dropClaims(n *sim.Node, over func(claim) bool) {
	if before := len(s.claimsOn(n)); before > 0 {
		s.claims[n.ID()] = slices.DeleteFunc(s.claims[n.ID()], over)
		dropped := before - len(s.claims[n.ID()])
		s.claimCount, s.busy = s.claimCount-dropped, s.busy || dropped > 0
	}
}

// serveClaims drops the claims of jobs that no longer starve, and offers the node to each of the others alone.
func (s *Scheduler) serveClaims(n *sim.Node) {
	if len(s.claimsOn(n)) == 0 {
		return
	}
	s.dropClaims(n, func(c claim) bool {
		return c.job.admitted == nil || !s.isShort(c.job) || !c.job.owed && c.job.fairDeficit.IsZero()
	})
	for _, c := range s.claimsOn(n) {
		s.claimants = append(s.claimants, c.job)
	}
	for i, j := range s.claimants {
		for s.claimants[i] = nil; j.listed && s.claimOf(j, n) != nil && s.offerForClaim(j, n) == granted; {
			s.busy = true
		}
	}
	s.claimants = s.claimants[:0]
}

// offerForClaim leaves the node's reservation standing, as Hadoop does even if it is for the request that is served.
func (s *Scheduler) offerForClaim(j *job, n *sim.Node) answer {
	var held *sim.Request
	if holds := n.Holds(); len(holds) > 0 {
		held = holds[0].Request()
	}
	s.offer.suspended = s.hasSuspended(n)
	result := s.offerToJob(j)
	if held != nil && len(n.Holds()) == 0 {
		s.engine.Hold(held, n)
	}
	return result
}
