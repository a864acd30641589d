package capacity_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

// modelSteps is what the model carries from one step to the next, beside its jobs.
type modelSteps struct {
	firstMiss   map[*sim.Request]cluster.Time
	kept        *sim.Request // for which the guard keeps all room
	gangs       map[*sim.Container]*modelGang
	granting    *modelGang
	chances     map[*sim.Container]int // to resume, passed up
	resumesFast map[queueIn]bool
	preempted   map[queueIn]bool // in this step
	placed      []*modelJob      // in this step, for a stage with preferences
	asks        simtest.Asks
}

type modelGang struct{ size int }

type queueIn struct {
	q *sim.Queue
	p int
}

func newModelSteps() modelSteps {
	return modelSteps{firstMiss: map[*sim.Request]cluster.Time{}, gangs: map[*sim.Container]*modelGang{},
		chances: map[*sim.Container]int{}, resumesFast: map[queueIn]bool{}, preempted: map[queueIn]bool{}}
}

func prefers(r *sim.Request) bool {
	return r.Prefers() || r.Strict()
}

func (j *modelJob) changed() { j.keyDue = j.admitted }

func (m *model) Asked(r *sim.Request, n int) {
	j := job(r.Job())
	if r.Waiting() == n {
		m.beginAsking(j)
	}
	if n > 0 && !r.IsMaster() {
		m.needLimit(j.leaf, 0)
	}
	if n < 0 {
		m.endAskingIfServed(j)
		m.forget(r)
	} else if jobOrder(j.leaf) == "size-based" && !r.IsMaster() {
		j.changed()
	}
}

func (m *model) Started(c *sim.Container) {
	j := job(c.Job())
	m.gangs[c] = m.granting
	m.endAskingIfServed(j)
	m.tables.Started(c, &j.containers)
	if !m.usedHold {
		m.changeSums(j.change(c.Node(), c.Request().Size().Times(c.Count())))
		m.dropLimits(j.leaf)
	}
	m.usedHold = false
	m.needLimit(j.leaf, 0)
	if prefers(c.Request()) && jobOrder(j.leaf) == "size-based" {
		m.placed = append(m.placed, j)
	}
}

func (m *model) Ended(c *sim.Container, outcome sim.Outcome) {
	j := job(c.Job())
	j.changed()
	j.hasNews = true
	m.sumEnd(j, c, outcome)
	m.dropLimits(j.leaf)
	m.tables.Ended(c, &j.containers)
	delete(m.chances, c)
}

func (m *model) Resized(c *sim.Container, by vector) {
	job(c.Job()).changed()
	m.changeSums(job(c.Job()).change(c.Node(), by.Times(c.Count())))
}

func (m *model) Held(h *sim.Hold) {
	j, p := job(h.Request().Job()), h.Node().Partition().ID()
	m.holds++
	if j.reserved[p] == zero {
		j.holdingSince[p] = m.holds
	}
	m.tables.Held(h, &j.containers)
	m.changeSums(j.change(h.Node(), h.Request().Size()))
	m.holdChanged(h, false)
}

func (m *model) Dropped(h *sim.Hold, used bool) {
	m.usedHold = used
	if !used {
		m.changeSums(job(h.Request().Job()).change(h.Node(), h.Request().Size().Times(-1)))
	}
	m.tables.Dropped(h)
	m.holdChanged(h, used)
}

func (m *model) holdChanged(h *sim.Hold, used bool) {
	j := job(h.Request().Job())
	j.renewals[h.Request()] = 0
	if !used {
		m.dropLimits(j.leaf)
	}
	if !used || !m.quirks {
		j.changed()
	}
}

func (m *model) Schedule() {
	m.followNodes()
	m.takeCalls(false)
	m.upkeep()
	m.recount()
	m.asks = simtest.Asks{Stale: m.quirks}
	if r := m.kept; r != nil && (!m.e.HasRoom(r) && !m.isHopeful(r) || m.isAtLimit(r)) {
		m.forget(r)
	}
	for _, n := range m.e.Nodes() {
		if n.Open() {
			m.heartbeat(n)
		}
	}
	for again := m.e.HasPlacer(); again; {
		again = false
		for p := range m.totals {
			for m.turn(nil, p).granted {
				again = true
			}
		}
		for p := range m.totals {
			for m.isShared(p) && m.lend(nil, p).granted {
				again = true
			}
		}
	}
	for _, j := range m.placed {
		j.changed()
	}
	m.placed = nil
	clear(m.preempted)
	if m.kept != nil && !m.isHopeful(m.kept) {
		m.forget(m.kept)
	}
}

func (m *model) isFull(n *sim.Node) bool { return !m.fits(m.smallest, n.Free()) }
func (m *model) working(p int) bool      { return m.e.Partitions()[p].Working() }

// isFutile reports whether no node is held in a partition, since no task's end will bring room.
func (m *model) isFutile(p int) bool {
	return !m.working(p) && (!m.quirks || m.count(func(j *modelJob) bool { return j.Suspended() != zero }) > 0)
}

func (m *model) heartbeat(n *sim.Node) {
	if len(n.Holds()) > 0 {
		m.serveHold(n.Holds()[0])
		return
	}
	if m.e.HasPlacer() && len(n.Suspended()) == 0 {
		return
	}
	most, mostOffSwitch := m.options.MaxAssignments, m.options.MaxOffSwitch
	for turns, offSwitch := 1, 0; len(n.Suspended()) > 0 || !m.isFull(n); turns++ {
		t := m.turn(n, n.Partition().ID())
		if !t.proposed && n.Partition().Shared() {
			t = m.lend(n, n.Partition().ID())
		}
		offSwitch += btoi(!t.local)
		if !t.proposed || t.reserves || !t.granted && most < 0 ||
			most >= 0 && turns >= most || mostOffSwitch >= 0 && offSwitch >= max(mostOffSwitch, 1) {
			return
		}
	}
}

func (m *model) serveHold(h *sim.Hold) {
	r, n, j := h.Request(), h.Node(), job(h.Request().Job())
	wanted := r.Waiting() > 0 && r.Gang() == 1
	j.missed[r] += btoi(wanted)
	switch {
	case wanted && r.Fits(n):
		locality := m.takenAs(r, n)
		m.e.Grant(r, sim.Spot{Node: n, Count: 1})
		m.asks.Granted(r, n, locality)
	case !wanted || m.isBlocked(r) || m.isFutile(n.Partition().ID()):
		m.e.Drop(h)
	default:
		j.renewals[r]++
		return
	}
	m.recount()
}

// A modelTurn is one offer down the tree.
type modelTurn struct {
	*model
	node                               *sim.Node
	proposed, granted, reserves, local bool
	missedAlready                      map[alike]bool
}

func (m *model) turn(n *sim.Node, p int) *modelTurn {
	t := &modelTurn{model: m, node: n}
	t.offer(m.share(m.e.Root(), p), m.totals[p])
	if t.proposed {
		m.recount()
	}
	return t
}

func (m *model) childLimit(child *modelShare, ceiling, blocked vector) vector {
	limit := m.down(ceiling.Minus(blocked).Minus(child.parent.used).Plus(child.used))
	if m.quirks {
		return limit
	}
	return limit.Min(child.maximum)
}

func (m *model) isOpen(sh *modelShare, ceiling, reserved vector) bool {
	return m.less(m.total, sh.used, ceiling) || m.options.LookOn && m.less(m.total, sh.used.Minus(reserved), ceiling)
}

// lookOnIn is the partition whose holds look-on leaves out.
func (m *model) lookOnIn(p int) int { return p * btoi(!m.quirks) }

func (m *model) reservedBelow(sh *modelShare) vector {
	reserved := m.share(sh.q, m.lookOnIn(sh.p)).reserved
	if m.quirks {
		return vector{cluster.Memory: reserved[cluster.Memory], cluster.Vcores: reserved[cluster.Vcores]}
	}
	return reserved
}

// offer returns the room that a queue reports as blocked.
func (t *modelTurn) offer(sh *modelShare, limit vector) (blocked vector) {
	if !sh.wants {
		return zero
	}
	ceiling := t.min(t.total, sh.maximum, limit)
	if !t.quirks {
		ceiling = limit
	}
	if len(sh.q.Children()) == 0 {
		return t.offerToLeaf(sh, limit, ceiling)
	}
	if !t.isOpen(sh, ceiling, t.reservedBelow(sh)) {
		return zero
	}
	for _, child := range slices.SortedStableFunc(slices.Values(t.children(sh)), t.compareQueues) {
		room := t.offer(child, t.childLimit(child, t.min(t.total, limit, sh.maximum), blocked))
		switch {
		case t.proposed:
			return zero
		case t.quirks:
			blocked = blocked.Plus(t.max(t.total, room, zero))
		default:
			blocked = blocked.Plus(room.Max(zero))
		}
	}
	return blocked
}

func (m *model) load(sh *modelShare) float64 {
	total := m.totals[sh.p]
	if sh.fraction == 0 {
		return m.div(total, sh.used, total)
	}
	return m.div(total, sh.used, m.max(total, sh.guarantee, m.unit))
}

func compareLoads(a, b *modelShare, ofA, ofB float64) int {
	if !byPriority(a.parent.q) {
		return cmp.Compare(ofA, ofB)
	}
	return cmp.Or(btoi(ofA >= 1)-btoi(ofB >= 1), b.q.Spec().Priority-a.q.Spec().Priority, cmp.Compare(ofA, ofB))
}

func (m *model) compareQueues(a, b *modelShare) int {
	return cmp.Or(btoi(m.preempted[queueIn{a.q, a.p}])-btoi(m.preempted[queueIn{b.q, b.p}]),
		btoi(a.fraction == 0)-btoi(b.fraction == 0), compareLoads(a, b, m.load(a), m.load(b)),
		cmp.Compare(b.fraction, a.fraction))
}

// served returns a leaf's admitted jobs in order, once their keys are up to date.
func (m *model) served(sh *modelShare) []*modelJob {
	jobs := slices.DeleteFunc(slices.Clone(sh.jobs), func(j *modelJob) bool { return !j.admitted })
	if jobOrder(sh.q) == "fifo" {
		slices.SortFunc(jobs, bySubmission)
		return jobs
	}
	weigh := func(v vector) float64 {
		if m.quirks || !m.dominant {
			return float64(v[cluster.Memory])
		}
		return float64(slices.Max(m.total[:])) * m.largestShare(m.total, v)
	}
	for _, j := range jobs {
		if j.keyDue {
			j.key, j.keyDue = weigh(j.Used()), false
			if jobOrder(sh.q) == "size-based" && j.key > 0 {
				j.key /= math.Log1p(weigh(j.Used().Plus(j.Pending()))) / math.Ln2
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *modelJob) int { return cmp.Or(cmp.Compare(a.key, b.key), byAge(a, b)) })
	return jobs
}

func (sh *modelShare) serves(r *sim.Request) bool {
	return r.Waiting() > 0 && sh.open && (sh.p == 0 || !r.Borrows()) &&
		slices.ContainsFunc(r.Partitions(), func(p *sim.Partition) bool { return p.ID() == sh.p })
}

func (t *modelTurn) offerToLeaf(sh *modelShare, limit, ceiling vector) (blocked vector) {
	jobs, headroom := t.served(sh), ceiling.Minus(sh.used)
	if t.node != nil && !t.lending && t.offerToSuspended(sh, headroom) {
		return zero
	}
	if !t.quirks && !t.isOpen(sh, ceiling, zero) {
		slices.SortFunc(jobs, func(a, b *modelJob) int { return a.holdingSince[sh.p] - b.holdingSince[sh.p] })
	}
	t.missedAlready = nil
	for _, j := range jobs {
		if !t.isOpen(sh, ceiling, j.reserved[t.lookOnIn(sh.p)]) {
			if t.quirks {
				break
			}
			continue
		}
		t.lastLimit[sh.q] = limit
		t.needLimit(sh.q, sh.p*(1-2*btoi(t.lending))) // that of the borrowers is kept apart, as -p
		if t.asksIn(sh, j) && t.offerToJob(sh, j, headroom) {
			return headroom
		}
		if t.proposed {
			break
		}
	}
	return zero
}

func (t *modelTurn) offerToSuspended(sh *modelShare, headroom vector) (ends bool) {
	i := slices.IndexFunc(t.node.Suspended(), func(c *sim.Container) bool { return c.Job().Queue() == sh.q })
	if i < 0 {
		return false
	}
	c, user := t.node.Suspended()[i], t.node.Suspended()[i].Job().User()
	isOver := t.isOver(sh, user, sh.users[user]) &&
		t.less(t.base(sh.p), t.userLimitIf(sh, user, zero, true), sh.users[user])
	within := t.fits(t.e.ResumeStep(c).Times(c.Count()), headroom) && !isOver
	if t.e.CanResume(c) && (within || c.Request().Borrows() && t.isShared(sh.p)) {
		t.chances[c]++
		if t.resumesFast[queueIn{sh.q, sh.p}] || t.chances[c] > t.e.Action().ResumeDelay {
			delete(t.chances, c)
			t.e.Resume(c)
			t.proposed, t.granted, t.local = true, true, true
		}
	}
	return t.proposed || t.quirks || t.working(sh.p)
}

// offerToJob reports whether the job blocks the leaf's headroom.
func (t *modelTurn) offerToJob(sh *modelShare, j *modelJob, headroom vector) (blocks bool) {
	lookOn, user := t.options.LookOn, j.User()
	var excess *vector
	if t.isOver(sh, user, sh.users[user]) {
		p := t.lookOnIn(sh.p)
		if !lookOn || t.isOver(sh, user, t.share(sh.q, p).users[user].Minus(j.reserved[p])) {
			return false
		}
		excess = new(sh.users[user].Minus(t.userLimit(sh, user, zero)))
	}
	for _, r := range j.Requests() {
		if r.Waiting() == 0 {
			continue
		}
		if t.isBlocked(r) && t.isOwed(r) && !t.isOwed(t.kept) {
			t.forget(t.kept)
		}
		fits := t.fits(r.Size(), headroom.Plus(j.reserved[sh.p].Times(btoi(lookOn))))
		j.offers[r] += btoi(fits && t.node != nil && !t.isBlocked(r) && (lookOn || t.wantsMore(r)))
		switch {
		case t.isBlocked(r):
			return false
		case !lookOn && !t.wantsMore(r):
		case !fits && (t.quirks || sh.serves(r) && t.couldHave(sh, r, 1)):
			return true
		case t.lending && t.mustWaitToBorrow(r):
			return false
		case !fits || !t.isFor(sh, r):
		case r.Gang() > 1 || t.e.HasPlacer():
			return excess == nil && t.tryAnywhere(sh, r, headroom)
		default:
			t.tryOnNode(sh, r, headroom, excess)
			return false
		}
	}
	return false
}

// couldHave reports whether waiting could bring a request n containers in a leaf.
func (m *model) couldHave(sh *modelShare, r *sim.Request, n int) bool {
	return m.fits(r.Size().Times(n).Plus(m.masters(sh, "")), sh.maximum) && m.working(sh.p) && m.e.CouldFit(r) &&
		(len(r.Partitions()) == 1 || suits(r, m.e.Partitions()[sh.p]))
}

func (m *model) wantsMore(r *sim.Request) bool {
	j, holds, top := job(r.Job()), len(r.Holds()), r.Job().Queue().MaxAllocation()
	if holds == 0 {
		return true
	}
	if !m.quirks {
		top = top.Min(m.e.MaxAllocation())
	}
	smallness := m.f(1 - min(m.ratio(r.Size(), top), m.ratio(top.Minus(m.unit), top)))
	bonus := m.whole(math.Floor, m.mul(m.quo(float64(j.renewals[r]), float64(holds)), smallness))
	return r.Waiting() > holds || r.Waiting()+int(bonus) > holds
}

func (t *modelTurn) locality(r *sim.Request) (locality sim.Locality, accepted bool) {
	if !prefers(r) {
		return sim.Anywhere, true
	}
	if r.Strict() {
		return r.Locality(t.node), r.MayUse(t.node)
	}
	j, up := job(r.Job()), float64(t.e.NodesUp())
	j.missed[r]++
	missed, nodeDelay := float64(j.missed[r]), float64(t.options.NodeDelay)
	places := t.asks.Places(r)
	anyDelay := t.mul(float64(r.Waiting()), min(1, t.quo(float64(places), up)))
	if t.options.RackDelay >= 0 {
		anyDelay = nodeDelay + float64(t.options.RackDelay)
	}
	at := t.takenAs(r, t.node)
	return at, at != sim.Anywhere || places == 0 || missed > min(up, anyDelay)
}

func (m *model) takenAs(r *sim.Request, n *sim.Node) sim.Locality {
	at := m.asks.Locality(r, n)
	if at == sim.RackLocal && job(r.Job()).missed[r] <= min(m.e.NodesUp(), m.options.NodeDelay) {
		return sim.Anywhere
	}
	return at
}

func (t *modelTurn) tryOnNode(sh *modelShare, r *sim.Request, headroom vector, excess *vector) {
	j, size, fits := job(r.Job()), r.Size(), r.Fits(t.node)
	locality, accepted := t.locality(r)
	short := t.max(t.total, size.Minus(headroom), *cmp.Or(excess, &zero))
	trades := !t.wantsMore(r) || t.options.LookOn && !t.fits(short, zero)
	if !accepted || !r.FitsEmpty(t.node) || trades && (len(r.Holds()) == 0 || !fits || !t.fits(short, size)) ||
		!fits && (t.isFull(t.node) || t.isFutile(sh.p)) {
		return
	}
	if locality == sim.NodeLocal || locality == sim.RackLocal && t.options.RackReset {
		j.missed[r] = 0
	}
	j.offers[r] *= btoi(t.lending)
	t.proposed, t.reserves, t.local = true, !fits, locality != sim.Anywhere
	freed := size.Times(btoi(trades))
	switch {
	case t.passesMaximum(sh, size.Minus(freed)), t.isOver(sh, j.User(), sh.users[j.User()].Minus(freed)): // void
	case !fits:
		t.e.Hold(r, t.node)
	default:
		if trades && t.quirks {
			t.e.Drop(t.tables.FirstHold(r))
		} else if trades {
			t.e.Drop(r.Holds()[0])
		}
		t.grant(r, sim.Spot{Node: t.node, Count: 1})
		t.asks.Granted(r, t.node, locality)
	}
}

func (t *modelTurn) grant(r *sim.Request, spots ...sim.Spot) {
	if r.Gang() > 1 {
		t.granting = &modelGang{r.Gang()}
	}
	t.e.Grant(r, spots...)
	t.proposed, t.granted, t.granting = true, true, nil
	job(r.Job()).changed()
}

func (m *model) passesMaximum(sh *modelShare, more vector) bool {
	if sh != nil && m.isLent(sh.p) {
		return !m.fits(m.share(m.e.Root(), sh.p).used.Plus(more), m.totals[sh.p])
	}
	return sh != nil && (!m.fits(sh.used.Plus(more), sh.maximum) || m.passesMaximum(sh.parent, more))
}
