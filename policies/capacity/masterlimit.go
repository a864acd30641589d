package capacity

import (
	"slices"

	"github.com/planstep/planstep/policies/internal/heartbeat"
)

// A masterLimit keeps the masters of one leaf in one partition from taking the room that their tasks need. A job is
// served only once it is admitted, and from then on its master counts here, running or not.
type masterLimit struct {
	share    *share
	fraction setting
	admitted resources
	count    int      // of the admitted masters
	waiting  waitlist // by priority and submission
	smallest smallestMasterCache
}

func newMasterLimit(sh *share) masterLimit {
	return masterLimit{share: sh, fraction: sh.queue.masterLimit, smallest: newSmallestMasterCache(),
		waiting: heartbeat.NewWaitlist[groupKey](firstCome)}
}

// An admissionPass is what holds throughout one, in one partition.
type admissionPass struct {
	ofQueue resources
	users   int
	first   *user // whose master has fitted the leaf's limit
}

// admit is an admission pass: by priority and submission, it admits the waiting jobs whose masters fit the limits, and
// passes over the others (Hadoop: AbstractLeafQueue.activateApplications). A pass follows a job's entering or leaving
// and a change of the guarantee, and nothing else.
func (q *queue) admit() {
	users := q.users.sharing()
	for _, p := range q.admitsIn {
		m := &q.shares[p].masters
		if m.waiting.Empty() {
			continue
		}
		pass := admissionPass{ofQueue: m.ofQueue(), users: users}
		for a := m.next(&pass); a != nil; a = m.next(&pass) {
			a.setState(admitted)
		}
	}
	q.admitsIn = slices.DeleteFunc(q.admitsIn, func(p int) bool { return q.shares[p].masters.waiting.Empty() })
}

// next returns the first waiting job that may be admitted, or nil.
func (m *masterLimit) next(pass *admissionPass) (first *app) {
	if m.smallest.rulesOutAll(m, &pass.ofQueue) {
		return nil
	}
	m.waiting.Walk(func(a *app) heartbeat.Next {
		allowed := m.allows(a, pass)
		if !allowed {
			return heartbeat.NextGroup
		}
		first = a
		return heartbeat.Stop
	})
	return first
}

// allows reports whether a job's master fits the limit of the leaf and that of its user. The first always does.
// Hadoop works out one user's limit in a pass, so under quirks the weight of the first to get that far holds for all.
func (m *masterLimit) allows(a *app, pass *admissionPass) bool {
	c, size := &m.share.tree.calc, requestOf(a.Master()).size
	inQueue, byUser := m.admitted.Plus(size), a.user.parts[m.share.partition.id].masters.Plus(size)
	if m.count > 0 && !c.Fits(&inQueue, &pass.ofQueue) {
		return false
	}
	if pass.first == nil || !m.share.tree.Quirks {
		pass.first = a.user
	}
	return m.count == 0 || c.Fits(&byUser, new(m.ofUser(pass.first.weight.value, pass.ofQueue, pass.users)))
}

// base returns what the limit is a fraction of. Without quirks the leaves of a plan may each use the plan's guarantee,
// so that best-effort jobs can fill the room that reservations leave idle.
func (m *masterLimit) base() resources {
	sh := m.share
	if sh.queue.planned && !sh.tree.Quirks {
		return sh.parent.guarantee
	}
	return sh.guarantee
}

// ofQueue returns the leaf's limit. Under quirks idle room counts too, as much as there was when the leaf was last
// offered a node (Hadoop: AbstractLeafQueue.calculateAndGetAMResourceLimitPerPartition).
func (m *masterLimit) ofQueue() resources {
	sh, t, base := m.share, m.share.tree, m.base()
	if t.Quirks && sh.partition.id == 0 {
		if last := t.onCluster().Min(t.calc.Down(sh.maximum), sh.queue.lastLimit); t.calc.Fits(&base, &last) {
			base = last
		}
	}
	return t.calc.Part(base, m.fraction.value)
}

// ofUser returns the limit of one of some users: their even or minimum part of the leaf's, times the user limit factor
// (Hadoop: AbstractLeafQueue.getUserAMResourceLimitPerPartition).
func (m *masterLimit) ofUser(weight float64, ofQueue resources, users int) resources {
	q, c, fraction := m.share.queue, &m.share.tree.calc, m.fraction.value
	if factor := q.userLimitFactor.value; factor >= 0 {
		part := max(c.Over(q.minUserPercent.value, 100), c.Over(1, float64(users)))
		fraction = c.Times(c.Times(fraction, min(1, c.Times(part, weight))), factor)
	}
	return q.tree.onCluster().Min(c.Part(m.base(), fraction), ofQueue)
}

// addWaiting groups a job with those of the same user and size of master, since a pass treats them alike.
func (m *masterLimit) addWaiting(a *app) {
	master := requestOf(a.Master())
	a.admissionGroup = m.waiting.Add(a, groupKey{user: a.user, shape: master.Shape(), gang: 1})
	m.smallest.add(master.size)
	if i, found := slices.BinarySearch(a.leaf.admitsIn, master.home); !found {
		a.leaf.admitsIn = slices.Insert(a.leaf.admitsIn, i, master.home)
	}
}

func (m *masterLimit) removeWaiting(a *app) { m.waiting.Remove(a, a.admissionGroup) }

// masterLimit returns the limit that applies to the job's master, which it must have.
func (a *app) masterLimit() *masterLimit { return &requestOf(a.Master()).homeShare().masters }

// chargeMaster books the job's master, if it has one, as admitted; or with -1 takes it out.
func (a *app) chargeMaster(sign int) {
	if a.Master() == nil {
		return
	}
	m, master := a.masterLimit(), requestOf(a.Master())
	m.count += sign
	m.admitted.Add(&master.size, sign)
	a.user.parts[master.home].masters.Add(&master.size, sign)
}
