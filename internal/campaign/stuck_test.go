package campaign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// An excuse is how well a cause explains that a job can never finish.
type excuse int

const (
	none         excuse = iota
	behindOthers        // it is as good as the excuse of some other job
	good
)

var (
	causeInReason = regexp.MustCompile(`with the cause (\w+)$`)
	goodReason    = regexp.MustCompile(`deadlock|restarted|never get their room back|faster than they swap`)
)

// checkStuck looks for a good cause behind the jobs that a run gave up on: a limit or a node that is too small for a
// request, room that idle containers take, or work that is cut again and again.
func checkStuck(s *scenario.Scenario, record *simtest.Record) *finding {
	if record.Stopped == "" || s.Doc.Until > 0 && record.End == s.Doc.Until {
		return nil
	}
	var best excuse
	var found *finding
	for _, job := range record.Jobs {
		if job.State != sim.JobUnfinished || strings.HasSuffix(job.Reason, "which never ended") {
			continue
		}
		var last sim.Cause
		if match := causeInReason.FindStringSubmatch(job.Reason); match != nil {
			last = sim.Cause(match[1])
		}
		own := judge(last, s, record)
		if goodReason.MatchString(job.Reason) {
			own = good
		}
		for _, wait := range job.Waits { // while nodes fail, the last cause may be that of a moment
			if record.Stopped != "stuck" && wait.Time > s.Doc.StallLimit/4 {
				own = max(own, judge(wait.Reason.Cause, s, record))
			}
		}
		found = &finding{kind: "a job is stuck with the cause " + string(last), detail: job.ID + ": " + job.Reason}
		best = max(best, own)
		if own == none {
			return found
		}
	}
	if best == good {
		return nil
	}
	return found
}

// endedBadly is also true of a job that ran past its limit and ended before Slurm's next check could cut it.
func endedBadly(job sim.JobRecord) bool {
	overran := func(s sim.StageRecord) bool { return s.UserEstimate > 0 && s.Longest > s.UserEstimate }
	return job.State == sim.JobFailed || sim.IsCut(job.Reason) ||
		job.State == sim.JobFinished && slices.ContainsFunc(job.Stages, overran)
}

// restartsForEver reports whether a job was given up as its work is cut again and again. Until then it kept taking room.
func restartsForEver(job sim.JobRecord) bool {
	return job.State == sim.JobUnfinished && strings.Contains(job.Reason, "restarted")
}

func judge(cause sim.Cause, s *scenario.Scenario, record *simtest.Record) excuse {
	roomIsTaken := slices.ContainsFunc(record.Rows, func(row simtest.Row) bool {
		return row.Outcome == sim.Unfinished || row.Outcome == sim.Lost && row.End-row.Start > s.Doc.StallLimit/4
	})
	nodesHaveLeft := slices.ContainsFunc(record.Nodes, func(n sim.NodeRecord) bool { return n.Node.Group.Leave != nil })
	switch cause {
	case sim.NodeSize, sim.QueueMaximum, sim.UserLimit, sim.NotLocal, sim.PartitionLimit:
		return good
	case sim.MasterLimit:
		// as in Hadoop, it may admit none
		if guard := s.Doc.Scheduler.Get("avoid_deadlock"); guard != nil && guard.Text == "false" {
			return good
		}
		return behindOthers
	case sim.NotEligible: // under slurm, afterok waits for ever
		if slices.ContainsFunc(record.Jobs, endedBadly) {
			return good
		}
		return behindOthers
	case sim.ApplicationLimit, sim.AnotherJobsTurn:
		return behindOthers
	case sim.ClusterFull, sim.Fragmentation, sim.GangTooLarge, sim.WrongLabel, sim.NodeQueue:
		// These two stand in for node_size: the first comes before it, and the second is the cause where the nodes that
		// are left have a label that the queue may not use.
		lacksNodes := cause == sim.NodeQueue || cause == sim.WrongLabel && nameOf(s.Doc.Scheduler) == "capacity"
		if roomIsTaken || lacksNodes && nodesHaveLeft || slices.ContainsFunc(record.Jobs, restartsForEver) {
			return good
		}
	}
	return none
}

// checkLivelock holds preemption to its promise that it keeps no job from finishing. Hadoop's choice of victims makes
// none. Where nodes fail or leave, or the run is cut short, ending later may be enough to stop a job, so those
// scenarios are left out too.
func checkLivelock(s *scenario.Scenario, record *simtest.Record) *finding {
	says := func(keys *conf.Node, key, value string) bool {
		return keys.Get(key) != nil && keys.Get(key).Text == value
	}
	losesNodes := func(n cluster.Node) bool { return n.Group.MTBF > 0 || n.Group.Leave != nil }
	if says(s.Doc.Scheduler, "quirks", "true") || says(s.Doc.Preemption, "skip_futile", "false") ||
		slices.ContainsFunc(s.Cluster.Nodes, losesNodes) || s.Doc.Until > 0 && record.End == s.Doc.Until {
		return nil
	}
	return compareWithCalm(s, record)
}

// compareWithCalm looks for a job that was left unfinished, and that finishes without any preemption.
func compareWithCalm(s *scenario.Scenario, record *simtest.Record) *finding {
	if record.Stopped == "" {
		return nil
	}
	calm, err := simtest.Try(s, giveUp, func(cfg *sim.Config) { cfg.Preemptions = nil })
	if err != nil {
		return nil
	}
	// Where jobs deadlock even without preemption, any change of order may catch another. So may a job's restart, after
	// which its master runs beside others that it had kept out.
	mayDeadlock := calm.Stopped != "" || s.Doc.Preemption.Get("masters").Name() == "true"
	for i, job := range record.Jobs {
		endless := restartsForEver(job)
		if job.State == sim.JobUnfinished && calm.Jobs[i].State == sim.JobFinished && (endless || !mayDeadlock) {
			return &finding{kind: "preemption keeps a job from finishing", detail: job.ID + ": " + job.Reason}
		}
	}
	return nil
}
