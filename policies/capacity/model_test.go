package capacity_test

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A model is a naive Capacity Scheduler that shares no code with the real one. It gives every node a heartbeat in
// every step, offers each turn to every job, and after each decision counts all use afresh from the engine's facts.
// It remembers only what Hadoop's rules make depend on history. It knows capacities as percentages, and in
// templates as weights and mixed vectors too.
type model struct {
	sim.BaseScheduler
	arithmetic
	options capacity.Options
	rules   simapi.Rules
	e       builtin.Engine

	jobs      []*modelJob // in order of entering
	totals    []vector    // by partition, when guarantees were last worked out
	total     vector
	stale     bool
	smallest  vector // a node with less is full
	lastLimit map[*sim.Queue]vector
	entitled  map[*sim.Queue]vector
	shares    map[*sim.Queue][]modelShare
	holds     int // made so far
	lending   bool
	modelSteps
	modelOnDemand
	modelQuirks
}

type modelJob struct {
	*sim.Job
	leaf                     *sim.Queue
	runnable, admitted       bool
	asking, keyDue, hasNews  bool
	containers               hashorder.Counter
	lastStart                cluster.Time
	key                      float64
	holdingSince             map[int]int // by partition
	missed, renewals, offers map[*sim.Request]int
	used, reserved, askedFor []vector // by partition
}

// A modelShare is a queue in a partition.
type modelShare struct {
	q                     *sim.Queue
	p                     int
	parent                *modelShare
	open, wants           bool
	fraction, maxFraction float64
	guarantee, maximum    vector
	used, reserved        vector
	users                 map[string]vector // what they use
	jobs                  []*modelJob
}

func newModel(options capacity.Options, rules simapi.Rules) *model {
	return &model{options: options, rules: rules, lastLimit: map[*sim.Queue]vector{}, entitled: map[*sim.Queue]vector{},
		modelSteps: newModelSteps(), modelOnDemand: newModelOnDemand(), modelQuirks: newModelQuirks()}
}

func (m *model) Rules() simapi.Rules { return m.rules }
func (m *model) Wake() cluster.Time  { return m.e.Now() }

func (m *model) Start(e *sim.Engine) error {
	m.e, m.totals, m.smallest = builtin.Of(e), make([]vector, len(e.Partitions())), builtin.Of(e).MaxAllocation()
	m.arithmetic = arithmetic{m.options.Quirks, m.options.Calculator == "dominant", 1, e.Cluster().Min.Min(m.smallest)}
	if m.dominant {
		m.types = len(e.Cluster().Types)
	}
	if m.quirks {
		m.smallest, m.tables = m.unit, hashorder.NewTables(m.e)
	}
	return nil
}

func job(j *sim.Job) *modelJob { return j.Tag.(*modelJob) }

func planned(q *sim.Queue) bool { return q.Parent() != nil && q.Parent().Spec().Reservable }

// inherited returns the first value that a queue or one above it states.
func inherited[T comparable](q *sim.Queue, stated func(*cluster.Queue) T, otherwise T) (value T) {
	for ; q != nil; q = q.Parent() {
		if own := stated(q.Spec()); own != value {
			return own
		}
	}
	return otherwise
}

func (m *model) percent(q *sim.Queue) float64 {
	return m.f(*inherited(q, func(q *cluster.Queue) *float64 { return q.MinUserPercent }, &m.options.MinUserPercent))
}

func (m *model) factor(q *sim.Queue) float64 {
	return m.f(*inherited(q, func(q *cluster.Queue) *float64 { return q.UserLimitFactor }, &m.options.UserLimitFactor))
}

func (m *model) masterFraction(q *sim.Queue) float64 {
	return m.f(*inherited(q, func(q *cluster.Queue) *float64 { return q.MasterLimit }, &m.options.MasterLimit))
}

func weight(q *sim.Queue, user string) float64 {
	return inherited(q, func(q *cluster.Queue) float64 { return q.UserWeights[user] }, 1)
}

func jobOrder(q *sim.Queue) string {
	return inherited(q, func(q *cluster.Queue) string { return q.JobOrder }, "fifo")
}

func byPriority(q *sim.Queue) bool {
	return inherited(q, func(q *cluster.Queue) string { return q.QueueOrder }, "") == "priority"
}

func (m *model) limitsUsers(q *sim.Queue) bool {
	weighs := inherited(q, func(q *cluster.Queue) bool { return len(q.UserWeights) > 0 }, false)
	return m.quirks || weighs || m.percent(q) < 100 || m.factor(q) >= 0
}

func mayUse(q *sim.Queue, p *sim.Partition) bool {
	return p.Label() == "" || !inherited(q, func(q *cluster.Queue) bool {
		return q.Labels != nil && !slices.Contains(q.Labels, p.Label())
	}, false)
}

func suits(r *sim.Request, p *sim.Partition) bool {
	return slices.ContainsFunc(p.Nodes(), r.FitsEmpty)
}

// home is the partition in which a request's demand and a master count, or -1.
func home(r *sim.Request, leaf *sim.Queue) int {
	for _, mustSuit := range []bool{true, false} {
		for _, p := range r.Partitions() {
			if mayUse(leaf, p) && (!mustSuit || suits(r, p) || r.Borrows()) {
				return p.ID()
			}
		}
	}
	return -1
}

func (m *model) share(q *sim.Queue, p int) *modelShare { return &m.shares[q][p] }

func (m *model) children(sh *modelShare) (children []*modelShare) {
	for _, q := range sh.q.Children() {
		children = append(children, m.share(q, sh.p))
	}
	return children
}

// recount works out every guarantee and all use from nothing.
func (m *model) recount() {
	m.shares = map[*sim.Queue][]modelShare{}
	m.shareOut(m.e.Root())
	for _, j := range m.jobs {
		n := len(m.totals)
		j.used, j.reserved, j.askedFor = make([]vector, n), make([]vector, n), make([]vector, n)
		wants := make([]bool, n)
		for _, r := range j.Requests() {
			for c := range r.Containers() {
				p := c.Node().Partition().ID()
				j.used[p] = j.used[p].Plus(c.Allocation().Times(c.Count()))
				wants[p] = wants[p] || c.Allocation() != r.Size()
			}
			for _, h := range r.Holds() {
				p := h.Node().Partition().ID()
				j.used[p], j.reserved[p] = j.used[p].Plus(r.Size()), j.reserved[p].Plus(r.Size())
			}
			if r.Waiting() > 0 && (j.admitted || m.quirks) {
				p := home(r, j.leaf)
				j.askedFor[p] = j.askedFor[p].Plus(r.Size().Times(r.Waiting() * btoi(j.admitted)))
				for _, p := range r.Partitions() {
					wants[p.ID()] = wants[p.ID()] || m.share(j.leaf, p.ID()).serves(r)
				}
			}
		}
		for p := range n {
			leaf := m.share(j.leaf, p)
			leaf.jobs, leaf.users[j.User()] = append(leaf.jobs, j), leaf.users[j.User()].Plus(j.used[p])
			for sh := leaf; sh != nil; sh = sh.parent {
				sh.used, sh.reserved = sh.used.Plus(j.used[p]), sh.reserved.Plus(j.reserved[p])
				sh.wants = sh.wants || wants[p]
			}
		}
	}
}

func (m *model) shareOut(q *sim.Queue) {
	m.shares[q] = make([]modelShare, len(m.totals))
	for p, total := range m.totals {
		sh := m.share(q, p)
		*sh = modelShare{q: q, p: p, open: mayUse(q, m.e.Partitions()[p]), fraction: 1, maxFraction: 1,
			guarantee: total, maximum: total, users: map[string]vector{}}
		if q.Parent() != nil {
			sh.parent = m.share(q.Parent(), p)
			m.setGuarantee(sh)
		}
	}
	for _, child := range q.Children() {
		m.shareOut(child)
	}
}

func (m *model) setGuarantee(sh *modelShare) {
	total, above := m.totals[sh.p], sh.parent
	sh.maxFraction, sh.maximum = above.maxFraction, above.maximum
	if planned(sh.q) {
		sh.guarantee, sh.fraction = m.entitled[sh.q], 0
		if sh.p > 0 {
			sh.guarantee = above.guarantee.Times(btoi(sh.q == above.q.Children()[0]))
		}
		if !m.fits(above.guarantee, zero) {
			sh.fraction = m.mul(m.div(total, sh.guarantee, above.guarantee), above.fraction)
		}
		return
	}
	if m.options.Vectors {
		m.setVectors(sh)
		return
	}
	sh.fraction = m.mul(m.partOfParent(sh), above.fraction)
	sh.maxFraction = m.mul(m.quo(m.maxPercent(sh), 100), above.maxFraction)
	for t := range total {
		sh.guarantee[t] = m.whole(math.Floor, float64(total[t])*sh.fraction)
		sh.maximum[t] = m.whole(math.Floor, float64(total[t])*sh.maxFraction)
	}
}

func (m *model) maxPercent(sh *modelShare) float64 {
	_, stated := sh.q.Spec().Partitions[m.e.Partitions()[sh.p].Label()]
	switch most := sh.q.Spec().MaxCapacity; {
	case m.noMaximum[queueIn{sh.q, sh.p}], m.quirks && sh.p > 0 && !stated:
		return 0
	case most != nil && (sh.p == 0 || !m.quirks):
		return most.Ratio.Value
	}
	return 100
}

func (m *model) NodeUp(n *sim.Node) {
	m.tables.NodeUp(n)
	m.nodesChanged()
}

func (m *model) NodeDown(n *sim.Node) {
	m.tables.NodeDown(n)
	m.nodesChanged()
}

func (m *model) nodesChanged() {
	m.stale = true
	if m.quirks {
		m.followNodes()
	}
}

// followNodes gives every leaf its last limit and an admission pass, if nodes have joined or left.
func (m *model) followNodes() {
	if !m.stale {
		return
	}
	m.stale, m.total = false, m.e.Total()
	for i, p := range m.e.Partitions() {
		m.totals[i] = p.Total()
	}
	m.handDownFrom(m.e.Root())
}

// handDownFrom does so below a queue, and gives them their maximums back.
func (m *model) handDownFrom(top *sim.Queue) {
	maps.DeleteFunc(m.noMaximum, func(key queueIn, _ bool) bool { return isBelow(key.q, top) })
	m.recount()
	var handDown func(sh *modelShare, limit vector)
	handDown = func(sh *modelShare, limit vector) {
		m.lastLimit[sh.q] = limit
		m.sumAfresh(sh.q)
		m.admit(sh.q)
		m.dropLimits(sh.q)
		if len(m.usersWith(sh.q, isAdmitted)) > 0 {
			m.needLimit(sh.q, 0)
		}
		for _, child := range m.children(sh) {
			handDown(child, m.childLimit(child, m.min(m.total, limit, sh.maximum), zero))
		}
	}
	handDown(m.share(top, 0), m.total)
}

func (m *model) Refuse(j *sim.Job) string {
	m.followNodes()
	if slices.ContainsFunc(j.Requests(), func(r *sim.Request) bool { return home(r, j.Queue()) < 0 }) {
		return "its queue may not use its label"
	}
	return ""
}

func (m *model) JobEntered(source *sim.Job) {
	m.followNodes()
	j := &modelJob{Job: source, leaf: source.Queue(), holdingSince: map[int]int{},
		missed: map[*sim.Request]int{}, renewals: map[*sim.Request]int{}, offers: map[*sim.Request]int{}}
	m.lastUsed[j.leaf] = m.e.Now()
	if source.Attempt() == 0 {
		m.takeCalls(false)
	} else if before := job(source); m.quirks {
		if before.leaf != j.leaf {
			m.setAsking(before, false)
		}
		j.asking = before.asking
		m.restarting = slices.DeleteFunc(m.restarting, func(other *modelJob) bool { return other == before })
	}
	source.Tag, m.jobs = j, append(m.jobs, j)
	for _, r := range j.Requests() {
		if !m.quirks && !m.fits(m.smallest, r.Size()) {
			m.smallest = m.smallest.Min(r.Size())
		}
	}
	m.runIfAllowed(j)
}

func (m *model) JobLeft(source *sim.Job) {
	m.followNodes()
	j := job(source)
	m.leave(j)
	m.fillPlace(j.User(), j.leaf)
}

func (m *model) JobMoved(source *sim.Job, from *sim.Queue) {
	m.followNodes()
	j := job(source)
	m.leave(j)
	j.leaf, m.jobs = source.Queue(), append(m.jobs, j)
	m.sumMove(j, from)
	m.holds++
	for p := range j.holdingSince {
		j.holdingSince[p] = m.holds
	}
	m.runIfAllowed(j)
	j.keyDue = j.admitted
	m.beginAsking(j)
	m.admit(j.leaf)
	m.fillPlace(j.User(), from)
}

func (m *model) count(test func(*modelJob) bool) (n int) {
	for _, j := range m.jobs {
		n += btoi(test(j))
	}
	return n
}

func (j *modelJob) isPeerOf(other *modelJob) bool {
	return j.leaf == other.leaf && j.User() == other.User()
}

// leave takes a job out. With the last runnable job of a user in a leaf, all of theirs stop asking; under quirks
// they go on, but the user is not active.
func (m *model) leave(j *modelJob) {
	if m.quirks && j.Restarting() {
		j.runnable, j.admitted, m.restarting = false, false, append(m.restarting, j)
	} else {
		m.setAsking(j, false)
	}
	m.jobs = slices.DeleteFunc(m.jobs, func(other *modelJob) bool { return other == j })
	if m.count(func(other *modelJob) bool { return other.isPeerOf(j) && other.runnable }) > 0 {
		return
	}
	m.forgotten[userIn{j.leaf, j.User()}] = true
	for _, other := range m.jobs {
		other.asking = other.asking && (m.quirks || !other.isPeerOf(j))
	}
}

func (m *model) beginAsking(j *modelJob) {
	admitted := m.count(func(other *modelJob) bool { return other.isPeerOf(j) && other.admitted })
	if !j.asking && j.FirstWaiting() != nil && admitted > 0 {
		m.setAsking(j, true)
	}
}

func byAge(a, b *modelJob) int {
	return cmp.Or(cmp.Compare(a.Entered(), b.Entered()), a.Number()-b.Number())
}

func bySubmission(a, b *modelJob) int {
	return cmp.Or(b.Priority()-a.Priority(), a.Number()-b.Number())
}

func (m *model) fillPlace(user string, leaf *sim.Queue) {
	m.admit(leaf)
	for _, j := range m.toTry(user, leaf) {
		m.runIfAllowed(j)
	}
}

func isBelow(q, above *sim.Queue) bool { return q != nil && (q == above || isBelow(q.Parent(), above)) }

func (m *model) runIfAllowed(j *modelJob) {
	reached := func(limit *int, counts func(*modelJob) bool) bool {
		return limit != nil && m.count(func(o *modelJob) bool { return o.runnable && counts(o) }) >= *limit
	}
	if j.runnable || reached(m.options.UserMaxRunning, func(o *modelJob) bool { return o.User() == j.User() }) {
		return
	}
	for q := j.leaf; q != nil; q = q.Parent() {
		if reached(q.Spec().MaxRunning, func(o *modelJob) bool { return isBelow(o.leaf, q) }) {
			return
		}
	}
	j.runnable = true
	if j.Master() == nil {
		j.admitted = true
		m.beginAsking(j)
	} else if m.e.NodesUp() > 0 {
		m.admit(j.leaf)
	}
}

// masters sums the admitted masters of a leaf in a partition, or those of one user there.
func (m *model) masters(sh *modelShare, user string) (sum vector) {
	for _, j := range sh.jobs {
		if j.admitted && j.Master() != nil && home(j.Master(), j.leaf) == sh.p && (user == "" || user == j.User()) {
			sum = sum.Plus(j.Master().Size())
		}
	}
	return sum
}

func (sh *modelShare) has(user string, test func(*modelJob) bool) bool {
	return slices.ContainsFunc(sh.jobs, func(j *modelJob) bool { return j.User() == user && test(j) })
}

func isAsking(j *modelJob) bool   { return j.asking }
func isAdmitted(j *modelJob) bool { return j.admitted }
func isWaiting(j *modelJob) bool  { return j.runnable && !j.admitted }

func (m *model) admit(leaf *sim.Queue) {
	if m.count(func(j *modelJob) bool { return j.leaf == leaf && isWaiting(j) }) == 0 {
		return
	}
	m.recount()
	onlyWaiting, weights := m.onlyWaiting[leaf], map[int]float64{}
	if !m.quirks {
		onlyWaiting = m.countOnlyWaiting(leaf)
	}
	users := max(1, len(m.usersWith(leaf, isAsking))+onlyWaiting)
	for _, j := range slices.SortedFunc(slices.Values(m.share(leaf, 0).jobs), bySubmission) {
		fits := isWaiting(j) && m.masterFits(j, users, weights)
		if fits {
			j.admitted = true
			if !m.quirks {
				m.beginAsking(j)
			}
		}
	}
}

// masterFits notes, by partition, the weight of the first user in a pass whose master fits the limit of the leaf.
func (m *model) masterFits(j *modelJob, users int, weights map[int]float64) bool {
	sh, size, fraction := m.share(j.leaf, home(j.Master(), j.leaf)), j.Master().Size(), m.masterFraction(j.leaf)
	base := sh.guarantee
	if planned(j.leaf) && !m.quirks {
		base = sh.parent.guarantee
	}
	ofQueue := m.part(base, fraction)
	if last := m.min(m.total, m.down(sh.maximum), m.lastLimit[j.leaf]); m.quirks && sh.p == 0 && m.fits(base, last) {
		ofQueue = m.part(last, fraction)
	}
	isFirst := m.masters(sh, "") == zero
	if !isFirst && !m.fits(m.masters(sh, "").Plus(size), ofQueue) {
		return false
	}
	if weights[sh.p] == 0 || !m.quirks {
		weights[sh.p] = weight(j.leaf, j.User())
	}
	if factor := m.factor(j.leaf); factor >= 0 {
		due := max(m.quo(m.percent(j.leaf), 100), m.quo(1, float64(users)))
		fraction = m.mul(m.mul(fraction, min(1, m.mul(due, weights[sh.p]))), factor)
	}
	ofUser := m.min(m.total, m.part(base, fraction), ofQueue)
	return isFirst || m.fits(m.masters(sh, j.User()).Plus(size), ofUser)
}

// userLimit is a user's limit if they had some more.
func (m *model) userLimit(sh *modelShare, user string, more vector) vector {
	return m.userLimitIf(sh, user, more, false)
}

// userLimitIf can count the user as active although they ask for nothing.
func (m *model) userLimitIf(sh *modelShare, user string, more vector, isActive bool) vector {
	if !m.limitsUsers(sh.q) {
		return sh.maximum
	}
	total, active, weights, ratios := m.totals[sh.p], m.unit, 0.0, 0.0
	for name, used := range sh.users {
		used = used.Plus(more.Times(btoi(name == user)))
		ratios += min(m.ratio(used, total), 2)
		if isActive && name == user || sh.has(name, isAsking) && !m.forgotten[userIn{sh.q, name}] {
			active, weights = active.Plus(used), weights+weight(sh.q, name)
		}
	}
	guarantee, now := m.max(total, sh.guarantee, m.unit), m.up(sh.used.Plus(more))
	if m.quirks {
		ratios = float64(max(0, m.sumAfter(modelChange{in: queueIn{sh.q, sh.p}, user: user, by: more})))
	}
	if m.dominant {
		now = m.part(total, m.f(ratios))
	}
	if m.less(total, now, guarantee) {
		now = guarantee
	} else {
		now = now.Plus(m.unit)
	}
	even, most := zero, m.down(sh.maximum)
	if weights > 0 {
		even = m.perType(func(t int) int64 { return m.whole(math.Ceil, m.quo(float64(active[t]), weights)) })
	}
	least := m.perType(func(t int) int64 { return (m.scale(math.Floor, now, m.percent(sh.q))[t] + 99) / 100 })
	if m.factor(sh.q) >= 0 && sh.guarantee != zero {
		most = m.scale(math.Floor, guarantee, m.factor(sh.q))
	}
	if m.isLent(sh.p) {
		most = total
	}
	return m.down(m.scale(math.Floor, m.up(m.min(total, m.max(total, even, least), most)), weight(sh.q, user)))
}

// base is what a user's use and a leaf's take are judged on.
func (m *model) base(p int) vector {
	if m.quirks {
		return m.total
	}
	return m.totals[p]
}

func (m *model) isOver(sh *modelShare, user string, used vector) bool {
	return m.limitsUsers(sh.q) && m.less(m.base(sh.p), m.userLimit(sh, user, zero), used)
}

// What a reservation system needs.

func (m *model) Dominant() bool         { return m.dominant }
func (m *model) LeafAdded(*sim.Queue)   {}
func (m *model) LeafRemoved(*sim.Queue) {}
func (m *model) Entitle(leaf *sim.Queue, room vector) {
	m.entitled[leaf] = room
	m.sumAfresh(leaf)
	m.admit(leaf)
}

func (m *model) PlanCapacity(q *sim.Queue) (room vector) {
	m.followNodes()
	var fraction func(*sim.Queue) float32
	fraction = func(q *sim.Queue) float32 {
		if q.Parent() == nil {
			return 1
		}
		return float32(q.Spec().Capacity.Ratio.Value) / 100 * fraction(q.Parent())
	}
	for t := range room {
		room[t] = int64(float64(m.totals[0][t]) * float64(fraction(q)))
	}
	return room
}
