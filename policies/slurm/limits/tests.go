package limits

import (
	"math"

	"github.com/planstep/planstep/internal/bitset"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/policies/slurm/state"
)

// Admit applies the limits at submission, and says why the job is rejected. It is billed as in the first partition that
// it names. The first task of an array counts for all, as so many jobs.
func (l *Limits) Admit(j *state.Job, r *Record, jobs int64) (refusal string) {
	alone := request{amounts: l.billing.Billed(j.Partitions[0], j.Asked), safe: true}
	for _, in := range r.partitions {
		for i := range in.submit {
			if limit := &in.submit[i]; limit.tally.submitted+jobs > limit.value {
				return limit.refusal()
			}
		}
		if j.Limit == 0 {
			j.Limit = l.defaultTime(in, &alone.amounts)
		}
		if !in.denies {
			continue
		}
		alone.minutes = accounts.Minutes(j.LimitIn(in.partition))
		if in.wall != nil && alone.minutes > in.wall.value {
			return in.wall.refusal()
		}
		for i := range in.denied {
			if limit := &in.denied[i]; limit.broken(&alone, &tally{}) {
				return limit.refusal()
			}
		}
	}
	return ""
}

// defaultTime returns the time limit that a job without one is given, or 0: MaxWall, and under DenyOnLimit no more than
// the limits on minutes allow.
func (l *Limits) defaultTime(in inPartition, asked *state.Amounts) (seconds int64) {
	minutes := int64(math.MaxUint32)
	if in.wall != nil {
		minutes = in.wall.value
	}
	for _, limit := range in.denied {
		if amount := asked[limit.typ]; in.denies && limit.kind.countsMinutes() && amount > 0 {
			minutes = min(minutes, limit.value/amount)
		}
	}
	if minutes >= math.MaxUint32 {
		return 0
	}
	return min(60*max(minutes, 1), l.quirks.longestDefault(in.partition))
}

func (l *limit) refusal() string { return "it breaks " + l.reason.Setting + " (" + l.reason.Word + ")" }

// TestCounts tests the limits on running jobs and on wall time.
func (r *Record) TestCounts(j *state.Job, p *state.Partition) *state.Reason {
	return r.in(p).testCounts(j, p)
}

func (r *rules) testCounts(j *state.Job, p *state.Partition) *state.Reason {
	for i := range r.counts {
		limit := &r.counts[i]
		if limit.kind == maxWall {
			if accounts.Minutes(j.LimitIn(p)) > limit.value {
				return limit.reason
			}
		} else if limit.tally.running >= limit.value {
			return limit.reason
		}
	}
	return nil
}

// TestEarly is the test before nodes are chosen: the counts, and then whether the job alone has too many nodes.
func (r *Record) TestEarly(j *state.Job, p *state.Partition) *state.Reason {
	in := r.in(p)
	if reason := in.testCounts(j, p); reason != nil {
		return reason
	}
	if in.mostNodes != nil && j.Asked[state.Node] > in.mostNodes.value {
		return in.mostNodes.reason
	}
	return nil
}

// TestLate tests the limits on size. nodes is nil if they are not known.
func (l *Limits) TestLate(j *state.Job, r *Record, p *state.Partition, amounts state.Amounts,
	nodes []int) *state.Reason {
	in := r.in(p)
	if len(in.sizes) == 0 {
		return nil
	}
	asked := request{l.billing.Billed(p, amounts), nodes, l.quirks.minutesTested(j, p), r.factor == 0, l.safe}
	for i := range in.sizes {
		if limit := &in.sizes[i]; limit.broken(&asked, limit.tally) {
			return limit.reason
		}
	}
	return nil
}

// A request is what a job would have.
type request struct {
	amounts state.Amounts
	nodes   []int // nil if they are not known
	minutes int64
	free    bool // its UsageFactor is 0, so what others have pledged and spent does not count against it
	safe    bool // it must be able to end within GrpTRESMins
}

// broken reports whether a request breaks a limit on size, beside the jobs of a tally.
func (l *limit) broken(r *request, others *tally) bool {
	amount := r.amounts[l.typ]
	if l.kind == minTRES {
		return amount < l.value
	}
	if amount == 0 {
		return false
	}
	switch l.kind {
	case maxTRES:
		return amount > l.value
	case maxTRESPerNode:
		return amount/max(1, r.amounts[state.Node]) > l.value
	case grpTRES, maxTRESPA, maxTRESPU:
		if l.typ == state.Node && r.nodes != nil {
			amount = others.newAmong(r.nodes)
		}
		return others.allocated[l.typ]+amount > l.value
	}
	own, pledged, spent := float64(amount)*float64(r.minutes), 0.0, 0.0
	if !r.free {
		pledged, spent = math.Floor(others.pledged[l.typ]/60), math.Floor(others.spent[l.typ]/60)
	}
	switch most := float64(l.value); {
	case l.kind == maxTRESMins:
		return own > most
	case l.kind == grpTRESRunMins:
		return own+pledged > most
	case r.safe:
		return own+pledged+spent > most
	default:
		return spent >= most
	}
}

// Favoured adds to a set the nodes that the job's limits on nodes count already, and reports whether there is any.
func (r *Record) Favoured(p *state.Partition, nodes bitset.Set) (found bool) {
	add := func(t *tally) {
		for node := range t.nodes {
			nodes.Add(node)
			found = true
		}
	}
	in := r.in(p)
	for _, t := range in.favouring {
		add(t)
	}
	for _, t := range in.groupsOfNode {
		if t.hasRun {
			add(t)
			break
		}
	}
	return found
}
