package slurm

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/policies/slurm/limits"
	"github.com/planstep/planstep/policies/slurm/state"
)

// warnOfSettings tells of settings that are valid, but seldom do what their authors meant.
func (s *Scheduler) warnOfSettings(database *accounts.Database) {
	s.warnOfWindow()
	s.warnOfWeights(database)
	s.warnOfLimits(database)
}

const shortWindow = "scheduler.bf_window is %v, but %s %q %s %v: backfill books no nodes for a job that could start only after " +
	"the window, so small jobs can starve large ones; raise it to the longest limit"

func (s *Scheduler) warnOfWindow() {
	var longest *partition
	for _, p := range s.partitions {
		if p.MaxTime != never && p.options.State == "up" && (longest == nil || p.MaxTime > longest.MaxTime) {
			longest = p
		}
	}
	if longest != nil && s.outlastsWindow(longest.MaxTime) {
		s.engine.Warn(shortWindow, s.options.BfWindow, "partition", longest.Name, "allows", *longest.options.MaxTime)
		s.warnedOfWindow = true
	}
}

// warnOfJob tells, once, of a limit that is longer than the window in a partition that has no MaxTime.
func (s *Scheduler) warnOfJob(j *job) {
	if !s.warnedOfWindow && j.Limit != never && s.outlastsWindow(j.Limit) {
		s.engine.Warn(shortWindow, s.options.BfWindow, "job", j.Sim.ID(), "has a limit of",
			cluster.Time(j.Limit)*cluster.Second)
		s.warnedOfWindow = true
	}
}

func (s *Scheduler) outlastsWindow(limit int64) bool {
	return s.options.Backfill && limit > seconds(s.options.BfWindow)
}

func (s *Scheduler) warnOfWeights(database *accounts.Database) {
	o := &s.options.Priority
	ofDatabase := o.WeightAge + o.WeightAssoc + o.WeightFairshare + o.WeightQOS
	weighted := ofDatabase+o.WeightJobSize+o.WeightPartition > 0 || len(o.WeightTRES) > 0
	switch {
	case !o.Multifactor() && weighted:
		s.engine.Warn("the weights of scheduler.priority have no effect unless its type is multifactor " +
			"(PriorityType=priority/multifactor)")
	case !o.Multifactor():
	case !weighted:
		s.engine.Warn("every weight of scheduler.priority is 0, so jobs go in order of submission; " +
			"set one, such as weight_fairshare (PriorityWeightFairshare)")
	case !database.Exists() && ofDatabase > 0:
		s.engine.Warn("the weights of age, fair share, associations and QOS have no effect without a database; " +
			"give sacctmgr.dump beside slurm.conf, or set scheduler.accounting.database")
	default:
		s.warnOfFairShare(database)
		s.warnOfEqualFactors(database)
	}
}

func (s *Scheduler) warnOfFairShare(database *accounts.Database) {
	o := &s.options.Priority
	if o.WeightFairshare == 0 {
		return
	}
	const name = "scheduler.priority.weight_fairshare (PriorityWeightFairshare)"
	users := 0
	for _, a := range database.Associations[1:] {
		if a.User != "" {
			users++
		}
	}
	switch {
	case !database.Open() && !competes(database):
		s.engine.Warn("%s cannot matter, as no two users compete: they are one, or share through Fairshare=parent", name)
	case o.WeightFairshare < int64(users):
		s.engine.Warn("%s is %d, too little to tell %d users apart, since priorities are whole numbers; "+
			"multiply all weights by 1000", name, o.WeightFairshare, users)
	case o.WeightAge >= 100*o.WeightFairshare:
		wait := cluster.RoundTime(float64(o.MaxAge) * float64(o.WeightFairshare) / float64(o.WeightAge))
		s.engine.Warn("%s can hardly matter beside weight_age: a wait of %v earns as much as the best fair share; raise it",
			name, wait.Up(cluster.Minute))
	}
	if o.DampeningFactor != 1 && !o.Has("NO_FAIR_TREE") {
		s.engine.Warn("scheduler.priority.dampening_factor (FairShareDampeningFactor) has no effect under Fair Tree")
	}
}

// competes reports whether any two users, root aside, can differ in their fair share.
func competes(database *accounts.Database) bool {
	var first *accounts.Association
	for _, a := range database.Associations {
		if a.User == "" || a.User == "root" {
			continue
		}
		for a.Defers() {
			a = a.Parent
		}
		if first != nil && a != first {
			return true
		}
		first = a
	}
	return false
}

func (s *Scheduler) warnOfEqualFactors(database *accounts.Database) {
	o := &s.options.Priority
	otherPriority := func(q *accounts.QOS) bool { return q.Priority != database.QOS[0].Priority }
	if o.WeightQOS > 0 && !slices.ContainsFunc(database.QOS, otherPriority) {
		s.engine.Warn("scheduler.priority.weight_qos (PriorityWeightQOS) cannot matter, as every QOS has the same priority")
	}
	otherFactor := func(p *state.Partition) bool { return p.JobFactor != s.partitions[0].JobFactor }
	if o.WeightPartition > 0 && !slices.ContainsFunc(s.site.Partitions, otherFactor) {
		s.engine.Warn("scheduler.priority.weight_partition (PriorityWeightPartition) cannot matter, " +
			"as every partition has the same priority_job_factor")
	}
}

func (s *Scheduler) warnOfLimits(database *accounts.Database) {
	if !database.Enforces("limits") {
		if key := limits.FirstStated(database); key != "" {
			s.engine.Warn("%s and any other limits have no effect unless scheduler.accounting.enforce "+
				"(AccountingStorageEnforce) has limits or safe", key)
		}
		return
	}
	if key := limits.FirstStated(database, "grp_tres_mins"); key != "" && !database.Enforces("safe") {
		s.engine.Warn("%s stops jobs from starting once it is spent; that Slurm then also kills running jobs, "+
			"unless AccountingStorageEnforce has safe, is not modelled", key)
	}
	if key := limits.FirstStated(database, "grp_tres_mins", "grp_tres_run_mins"); key != "" && !s.options.Priority.Multifactor() {
		s.engine.Warn("%s counts a job's minutes only at its end, as priority/basic has no periodic accounting; "+
			"this has not been compared with Slurm", key)
	}
}
