package fair_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

func init() {
	policies.RegisterScheduler("fair-model", "", newModel)
	policies.RegisterPreemption("fair-model", "", newPreemptionModel)
}

type resources = cluster.Resources

// A model is the Fair Scheduler written naively: it offers every node to every job, and works out usage, demand, order
// and shares from the engine's facts each time. It shares only its options with the scheduler, and must run every step.
type model struct {
	sim.BaseScheduler
	fair.Options
	e    builtin.Engine
	asks simtest.Asks

	entries  int
	tables   *hashorder.Tables
	creation hashorder.Creation
	added    []*sim.Queue // during the run

	jobs     []*modelJob // in age order
	weights  map[*sim.Queue]float64
	smallest resources // of the sizes asked for
	claims   map[*sim.Node][]*modelClaim
	delays   map[*sim.Request]*modelDelay
	chances  map[*sim.Container]int // to resume
	gangs    map[*sim.Container]int // numbered from 1
	granting int                    // the number of the gang that is being granted
	granted  int                    // gangs so far

	kept   *sim.Request // by the guard
	missed map[*sim.Request]cluster.Time

	usedBefore resources // when the heartbeat began
	round      modelRound
	reasons    map[sim.Reason]*sim.Reason
}

type modelJob struct {
	*sim.Job
	runnable   bool
	entry      int // counts the entries into leaves
	share      resources
	containers hashorder.Counter

	satisfied, pausedUntil  cluster.Time
	fairDeficit, minDeficit resources
}

type modelClaim struct {
	job     *modelJob
	amounts resources
}

func newModel(options fair.Options) (sim.Scheduler, error) {
	return &model{
		Options: options, smallest: cluster.Unlimited(), weights: map[*sim.Queue]float64{},
		claims: map[*sim.Node][]*modelClaim{}, delays: map[*sim.Request]*modelDelay{},
		chances: map[*sim.Container]int{}, gangs: map[*sim.Container]int{}, missed: map[*sim.Request]cluster.Time{},
		round: newModelRound(), reasons: map[sim.Reason]*sim.Reason{},
	}, nil
}

func (*model) Rules() simapi.Rules {
	return simapi.Rules{OffersNodes: true, IgnoreLabels: true, SetsGuarantees: true, Resumes: true}
}

func (m *model) Start(e *sim.Engine) error {
	m.e = builtin.Of(e)
	if m.Quirks {
		m.tables, m.creation = hashorder.NewTables(m.e), hashorder.FairCreation(e.Root())
		m.tables.TagContainers = true
	}
	return nil
}

func (m *model) types() int { return len(m.e.Cluster().Types) }

func own(j *sim.Job) *modelJob { return j.Tag.(*modelJob) }

func byAge(a, b *modelJob) int {
	return cmp.Or(cmp.Compare(a.Entered(), b.Entered()), a.Number()-b.Number())
}

func (j *modelJob) wanted() resources { return j.Pending().Plus(j.Suspended()) }
func (j *modelJob) demand() resources { return j.Used().Plus(j.wanted()) }

func (j *modelJob) isIn(q *sim.Queue) bool {
	above := j.Queue()
	for above != nil && above != q {
		above = above.Parent()
	}
	return above == q
}

// sum adds up an amount over the jobs in and below a queue.
func (m *model) sum(q *sim.Queue, amount func(*modelJob) resources) (sum resources) {
	for _, j := range m.jobs {
		if j.isIn(q) {
			each := amount(j)
			sum.Add(&each, 1)
		}
	}
	return sum
}

func (m *model) usage(q *sim.Queue) resources { return m.sum(q, (*modelJob).Used) }

// runnable returns the runnable jobs in and below a queue, in age order.
func (m *model) runnable(q *sim.Queue) (jobs []*modelJob) {
	for _, j := range m.jobs {
		if j.runnable && j.isIn(q) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func leavesOf(q *sim.Queue) (leaves []*sim.Queue) {
	if len(q.Children()) == 0 {
		return []*sim.Queue{q}
	}
	for _, child := range q.Children() {
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

func minus(a, b resources) resources { return a.Minus(b).Max(resources{}) }

func scaled(a resources, by float64) resources {
	for t := range a {
		a[t] = int64(float64(a[t]) * by)
	}
	return a
}

// Route knows one list of placement rules: the rule user alone.
func (m *model) Route(j *sim.Job) (*sim.Queue, string) {
	if len(m.Placement) == 0 {
		return m.e.FindQueue(j.NamedQueue()), ""
	}
	if q := m.e.Queue(j.User()); q != nil {
		return q, ""
	}
	m.added = append(m.added, m.e.AddQueue(m.e.Root(), cluster.Queue{Name: j.User()}))
	return m.added[len(m.added)-1], ""
}

func (m *model) Refuse(j *sim.Job) string {
	most := m.maximum(j.Queue())
	for _, r := range j.Requests() {
		for t, amount := range r.Size() {
			if amount > 0 && most[t] == 0 && m.e.Total()[t] > 0 && (r.IsMaster() || j.Master() == nil) {
				return fmt.Sprintf("the job needs %s to start, but the maximum of queue %q allows none",
					m.e.Cluster().Types[t].Name, j.Queue().Path())
			}
		}
	}
	return ""
}

func (m *model) JobEntered(sj *sim.Job) {
	m.entries++
	j := &modelJob{Job: sj, entry: m.entries, satisfied: m.e.Now()}
	sj.Tag = j
	j.runnable = m.runningLimit(j) == nil
	m.jobs = append(m.jobs, j)
	slices.SortFunc(m.jobs, byAge)
}

func (m *model) JobLeft(sj *sim.Job) {
	own(sj).runnable = false
	m.jobs = slices.DeleteFunc(m.jobs, func(j *modelJob) bool { return j.Job == sj })
	for _, r := range sj.Requests() {
		delete(m.delays, r)
	}
	m.admit(sj.User(), sj.Queue())
}

func (m *model) JobMoved(sj *sim.Job, from *sim.Queue) {
	j := own(sj)
	m.entries++
	j.entry = m.entries
	j.runnable = j.runnable || m.runningLimit(j) == nil
	m.admit(sj.User(), from)
}

func (m *model) admit(user string, leaf *sim.Queue) {
	for _, j := range m.toTry(user, leaf) {
		if !j.runnable && m.runningLimit(j) == nil {
			j.runnable = true
			m.noteUnseen(j)
		}
	}
}

// runningLimit returns the limit on running jobs that keeps a job from becoming runnable, or nil.
func (m *model) runningLimit(j *modelJob) *sim.Reason {
	ofUser := 0
	for _, other := range m.jobs {
		if other.runnable && other.User() == j.User() {
			ofUser++
		}
	}
	if m.UserMaxRunning != nil && ofUser >= *m.UserMaxRunning {
		return m.reason(sim.ApplicationLimit, nil, "scheduler.user_max_running")
	}
	for q := j.Queue(); q != nil; q = q.Parent() {
		limit, setting := m.QueueMaxRunning, "scheduler.queue_max_running"
		if q.Spec().MaxRunning != nil {
			limit, setting = q.Spec().MaxRunning, q.Setting("max_running")
		}
		if limit != nil && len(m.runnable(q)) >= *limit {
			return m.reason(sim.ApplicationLimit, q, setting)
		}
	}
	return nil
}

func (m *model) Asked(r *sim.Request, n int) {
	m.smallest = m.smallest.Min(r.Size())
	if r.Waiting() == n {
		delete(m.round.passedUp, r)
	}
	m.noteUnseen(own(r.Job()))
	if r.Waiting() == 0 {
		m.stopGuarding(r)
	}
}

func (m *model) Started(c *sim.Container) {
	m.gangs[c] = m.granting
	m.tables.Started(c, &own(c.Job()).containers)
	m.spendClaim(c, c.Request().Size())
}

func (m *model) Resized(c *sim.Container, change resources) {
	m.spendClaim(c, change.Max(resources{}))
	m.noteRelease(c.Node())
}

func (m *model) Ended(c *sim.Container, _ sim.Outcome) {
	m.tables.Ended(c, &own(c.Job()).containers)
	delete(m.gangs, c)
	delete(m.chances, c)
	m.noteRelease(c.Node())
}

func (m *model) NodeDown(n *sim.Node) {
	m.tables.NodeDown(n)
	delete(m.claims, n)
}

func (m *model) claimOf(j *modelJob, n *sim.Node) *modelClaim {
	if i := slices.IndexFunc(m.claims[n], func(c *modelClaim) bool { return c.job == j }); i >= 0 {
		return m.claims[n][i]
	}
	return nil
}

func (m *model) addClaim(j *modelJob, n *sim.Node, amounts resources) {
	if m.claimOf(j, n) == nil {
		m.claims[n] = append(m.claims[n], &modelClaim{job: j})
	}
	m.claimOf(j, n).amounts.Add(&amounts, 1)
}

func (m *model) spendClaim(c *sim.Container, each resources) {
	n := c.Node()
	if claim := m.claimOf(own(c.Job()), n); claim != nil {
		claim.amounts = minus(claim.amounts, each.Times(c.Count()))
		m.claims[n] = slices.DeleteFunc(m.claims[n], func(c *modelClaim) bool { return c.amounts.IsZero() })
	}
}

func (*model) Dominant() bool              { return false }
func (*model) LeafRemoved(*sim.Queue)      {}
func (m *model) LeafAdded(leaf *sim.Queue) { m.weights[leaf], m.added = 0, append(m.added, leaf) }

// PlanCapacity is the steady share: every queue counts as active, and every type is divided.
func (m *model) PlanCapacity(q *sim.Queue) (steady resources) {
	if q.Parent() == nil {
		return m.e.Total()
	}
	above, siblings := m.PlanCapacity(q.Parent()), q.Parent().Children()
	return divide(above, m.types(), m.termsOf(siblings))[slices.Index(siblings, q)].Min(above)
}

func (m *model) Entitle(leaf *sim.Queue, amounts resources) {
	capacity := m.PlanCapacity(leaf.Parent())
	m.weights[leaf] = 0
	if t := slices.IndexFunc(capacity[:], func(amount int64) bool { return amount > 0 }); t >= 0 {
		m.weights[leaf] = float64(float32(amounts[t]) / float32(capacity[t]))
	}
	m.e.SetGuarantee(leaf, amounts)
}

func isBooked(leaf *sim.Queue) bool {
	return leaf.Parent().Spec().Reservable && !strings.HasSuffix(leaf.Name(), "-default")
}
