package slurm

import (
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/slurm/accounts"
	"github.com/planstep/planstep/policies/slurm/limits"
	"github.com/planstep/planstep/policies/slurm/priority"
	"github.com/planstep/planstep/policies/slurm/state"
)

// accounting joins the database, the priorities and the limits. It keeps the ticks, at which jobs are charged.
type accounting struct {
	database   *accounts.Database
	billing    *accounts.Billing
	priorities *priority.Priorities
	limits     *limits.Limits // nil unless they are enforced

	ticks           bool
	alwaysAccrue    bool
	chargesEveryEnd bool
	lastTick        int64 // or the boot, before the first
}

// books are the accounting's record of a job.
type books struct {
	priority.Record
	accounts.Standing
	limits *limits.Record // nil unless limits are enforced
	cost   float64        // of its allocation, for a second
}

// newAccounting returns the priorities and limits of a run.
func newAccounting(o *Options, site *state.Site) (*accounting, error) {
	database, err := accounts.New(&o.Accounting)
	if err != nil {
		return nil, fault.Under(err, accounts.Key)
	}
	for _, p := range site.Partitions {
		if err := database.CheckQOS(p.QOS); err != nil {
			return nil, fault.Under(err, "scheduler", "partitions", p.Name, "qos")
		}
	}
	a := &accounting{database: database, ticks: o.Priority.Multifactor() && database.Exists(),
		alwaysAccrue: o.Priority.Has("ACCRUE_ALWAYS"), chargesEveryEnd: !o.Quirks}
	a.billing, err = accounts.NewBilling(site, o.Priority.Has("MAX_TRES"))
	if err != nil {
		return nil, fault.Under(err, "scheduler")
	}
	a.priorities, err = priority.New(&o.Priority, site, database)
	if err != nil {
		return nil, fault.Under(err, "scheduler", "priority")
	}
	if database.Enforces("limits") {
		a.limits = limits.New(database, a.billing, o.Quirks)
	}
	return a, nil
}

// identify finds a new job's association and QOS, from its partitions as it names them.
func (a *accounting) identify(j *job) (refusal string) {
	b := &j.books
	b.Standing, refusal = a.database.Identify(&j.Job)
	if refusal == "" && a.limits != nil {
		b.limits = a.limits.NewRecord(&j.Job, b.Standing)
		j.limited = b.limits.Limited()
	}
	return refusal
}

// admit applies the limits at submission, and may give a time limit to a job without one. The job may still be rejected
// for its nodes, so it counts nothing.
func (a *accounting) admit(j *job, jobs int) (refusal string) {
	if a.limits == nil {
		return ""
	}
	return a.limits.Admit(&j.Job, j.books.limits, int64(jobs))
}

// submitted gives a job that is accepted, or requeued, its priorities.
func (a *accounting) submitted(j *job, now int64) {
	b := &j.books
	a.priorities.Submitted(&j.Job, &b.Record, b.Standing, now)
	if a.limits != nil {
		b.limits.Submitted()
	}
}

// accrue sets when a job begins to gain age: when it became eligible, or under a limit on that, when its turn comes.
// It reports whether that is settled.
func (a *accounting) accrue(j *job, now int64) (done bool) {
	b := &j.books
	switch {
	case a.alwaysAccrue:
		b.Accrues = j.Submit
	case a.limits == nil:
		b.Accrues = j.Eligible
	case j.Eligible <= now:
		counted := b.limits.Accrue()
		if !counted {
			return false
		}
		b.Accrues = j.Eligible
		if b.limits.LimitsAccrual() {
			b.Accrues = now
		}
	}
	return b.Accrues != never
}

func (a *accounting) started(j *job) {
	j.books.cost = a.billing.Cost(j.Partition, &j.Allocated)
	if a.limits != nil {
		a.limits.Started(&j.Job, j.books.limits)
	}
}

// ended follows the end of a wait, or of a run, whose last stretch it charges. Slurm's quirk is to do that only where
// limits are enforced.
func (a *accounting) ended(j *job, now int64) {
	switch {
	case j.phase != active:
		if a.limits != nil {
			j.books.limits.Withdrawn()
		}
	case a.limits != nil:
		a.charge(j, now, true)
		j.books.limits.Ended(&j.Job)
	case a.chargesEveryEnd:
		a.charge(j, now, true)
	}
}

// charge adds a job's use since the last tick, or its start, to the usage of its owners. All of it fades as if it were
// as old as its first second.
func (a *accounting) charge(j *job, now int64, ends bool) {
	b, from := &j.books, max(j.Start, a.lastTick)
	left := a.priorities.Left(now - from)
	b.Charge(float64(now-from) * left * b.cost * b.QOS.Factor())
	if a.limits != nil {
		b.limits.Charge(&j.Job, from, now, left, ends)
	}
}

func (a *accounting) nextTick() int64 {
	if !a.ticks {
		return never
	}
	return a.lastTick + a.priorities.Period()
}

// tick is given the running jobs and the pending ones that are in no cohort, in order of submission. It reports
// whether it stored a priority.
func (a *accounting) tick(jobs []*job, now int64) (stored bool) {
	left := a.priorities.LeftAtTick(now)
	a.priorities.BeforeCharges(left)
	if a.limits != nil {
		a.limits.Fade(left)
	}
	chargesFirst := a.priorities.ChargesFirst()
	if chargesFirst {
		for _, j := range jobs {
			if j.phase == active {
				a.charge(j, now, false)
			}
		}
		a.priorities.AfterCharges()
	}
	for _, j := range jobs {
		if j.phase != active {
			stored = a.priorities.Update(&j.Job, &j.books.Record, now) || stored
		} else if !chargesFirst {
			a.charge(j, now, false)
		}
	}
	a.lastTick = now
	return stored
}

// testCounts tests the limits on running jobs and on wall time. Like the next two, it makes one that is broken the
// job's reason.
func (s *Scheduler) testCounts(j *job, p *partition) (passed bool) {
	return !j.limited || s.noteLimit(j, j.books.limits.TestCounts(&j.Job, &p.Partition))
}

// testEarly is the test of the limits that comes before nodes are chosen.
func (s *Scheduler) testEarly(j *job, p *partition) (passed bool) {
	return !j.limited || s.noteLimit(j, j.books.limits.TestEarly(&j.Job, &p.Partition))
}

// testLate is the test that follows, for a job that is limited. Nodes is nil if none were found.
func (s *Scheduler) testLate(j *job, p *partition, amounts state.Amounts, nodes []int) (passed bool) {
	return s.noteLimit(j, s.accounting.limits.TestLate(&j.Job, j.books.limits, &p.Partition, amounts, nodes))
}

// noteLimit notes the limit that a test has found broken, or nil. A test that passes clears only a plain reason.
func (s *Scheduler) noteLimit(j *job, broken *state.Reason) (passed bool) {
	if broken != nil || j.limitedBy && j.reason.Plain {
		s.setReason(j, broken)
		j.limitedBy = broken != nil
	}
	return broken == nil
}
