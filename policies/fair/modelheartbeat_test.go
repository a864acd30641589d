package fair_test

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/sim"
)

// This file is the model's step: heartbeats, limits, holds, delay scheduling, gangs and placers.

type modelAnswer int

const (
	modelDeclines modelAnswer = iota
	modelGrants
	modelHolds
)

func (m *model) Schedule() {
	m.beginRound()
	m.asks = simtest.Asks{Stale: m.StaleRequests}
	m.update()
	m.usedBefore = m.usage(m.e.Root())
	keeps := m.serveKept()
	for _, n := range m.e.Nodes() {
		m.usedBefore = m.usage(m.e.Root())
		if n.Open() && m.serveClaimsAndHold(n) && !keeps && !m.e.HasPlacer() {
			m.offerNode(n)
			continue
		}
		for len(n.Suspended()) > 0 {
			if m.offer(func(j *modelJob) modelAnswer { return m.resume(j, n) }) != modelGrants {
				break
			}
		}
	}
	if keeps {
		return
	}
	for m.e.HasPlacer() {
		m.usedBefore = m.usage(m.e.Root())
		if m.offer(func(j *modelJob) modelAnswer { return m.place(m.pick(j, nil)) }) != modelGrants {
			break
		}
	}
	m.guardNextInTurn()
}

// offer asks the jobs in order until one does not decline.
func (m *model) offer(ask func(*modelJob) modelAnswer) modelAnswer {
	for _, j := range m.waiting(m.e.Root()) {
		if answer := ask(j); answer != modelDeclines {
			return answer
		}
	}
	return modelDeclines
}

func (m *model) offerNode(n *sim.Node) {
	free, before := n.Free(), m.usage(m.e.Root())
	for grants := 1; m.offer(func(j *modelJob) modelAnswer { return m.offerTo(j, n) }) == modelGrants; grants++ {
		more := m.MaxAssign <= 0 || grants < m.MaxAssign
		if m.DynamicMaxAssign {
			more = m.usage(m.e.Root()).Minus(before).Fits(scaled(free, 0.5))
		}
		if !m.AssignMultiple || !more {
			m.round.leftByLimit = m.round.leftByLimit.Max(n.Free())
			return
		}
	}
}

// serveClaimsAndHold reports whether the heartbeat goes on.
func (m *model) serveClaimsAndHold(n *sim.Node) bool {
	m.claims[n] = slices.DeleteFunc(m.claims[n], func(c *modelClaim) bool {
		return !c.job.runnable || !m.isShort(c.job) || c.job.fairDeficit.Plus(c.job.minDeficit).IsZero()
	})
	for _, claim := range slices.Clone(m.claims[n]) {
		for answer := modelGrants; answer == modelGrants && m.claimOf(claim.job, n) != nil; {
			held := heldFor(n)
			answer = m.offerTo(claim.job, n)
			if heldFor(n) != held {
				m.e.Hold(held, n) // a grant for a claim leaves the hold standing
				m.tables.Restored(n.Holds()[0])
			}
		}
	}
	r := heldFor(n)
	switch {
	case r == nil:
		return true
	case !m.isEligible(r, n) || !m.passesMasterLimit(own(r.Job())) || r.Gang() > 1:
		m.e.Drop(n.Holds()[0])
		return true
	case !r.Fits(n) || !m.passesDelay(r, n):
		return false
	}
	m.grant(r, n)
	if m.ReservationEndsHeartbeat {
		m.round.leftByHold = m.round.leftByHold.Max(n.Free())
	} else if !m.AssignMultiple {
		m.round.leftByLimit = m.round.leftByLimit.Max(n.Free())
	}
	return m.AssignMultiple && !m.ReservationEndsHeartbeat
}

func heldFor(n *sim.Node) *sim.Request {
	if len(n.Holds()) == 0 {
		return nil
	}
	return n.Holds()[0].Request()
}

func (m *model) offerTo(j *modelJob, n *sim.Node) modelAnswer {
	if suspendedOn(j, n) != nil {
		return m.resume(j, n)
	}
	switch r := m.pick(j, n); {
	case r == nil:
	case r.Fits(n) && r.Gang() > 1:
		return m.place(r)
	case r.Fits(n):
		m.grant(r, n)
		return modelGrants
	case r.Gang() == 1 && m.mayHold(r, n):
		m.e.Hold(r, n)
		return modelHolds
	}
	return modelDeclines
}

// pick returns the request for which a job would use a node, or with nil any node.
func (m *model) pick(j *modelJob, n *sim.Node) *sim.Request {
	if !m.passesMasterLimit(j) {
		return nil
	}
	for _, r := range j.Requests() {
		if m.isEligible(r, n) && (n == nil || m.passesDelay(r, n)) {
			return r
		}
	}
	return nil
}

func whole(r *sim.Request) resources { return r.Size().Times(r.Gang()) }

func (m *model) isEligible(r *sim.Request, n *sim.Node) bool {
	return r.Waiting() > 0 && (n == nil || r.FitsEmpty(n) && r.MayUse(n)) &&
		(n != nil && r.Gang() == 1 || m.e.CouldFit(r)) && m.overMaximum(r.Job().Queue(), whole(r)) == nil
}

// overMaximum returns the lowest queue from q up that more would take past its maximum, or nil.
func (m *model) overMaximum(q *sim.Queue, more resources) *sim.Queue {
	for q != nil && (q.Spec().MaxCapacity == nil || m.usage(q).Plus(more).Fits(m.maximum(q))) {
		q = q.Parent()
	}
	return q
}

func (m *model) grant(r *sim.Request, n *sim.Node) {
	locality := m.asks.Locality(r, n)
	m.e.Grant(r, sim.Spot{Node: n, Count: 1})
	m.asks.Granted(r, n, locality)
	m.stopGuarding(r)
	if d := m.delays[r]; d != nil {
		d.level = min(d.level, locality)
	}
}

// place grants a request's next gang or container wherever there is room.
func (m *model) place(r *sim.Request) modelAnswer {
	if r == nil || !m.e.HasRoom(r) {
		return modelDeclines
	}
	withheld := func(n *sim.Node) bool { return suspendedOn(own(r.Job()), n) != nil && n.Partition().Working() }
	var first []sim.Spot
	left := r.Gang()
	for _, n := range m.e.Nodes() {
		if count := min(left, r.RoomOn(n)); count > 0 && !withheld(n) {
			first, left = append(first, sim.Spot{Node: n, Count: count}), left-count
		}
	}
	if left > 0 {
		return modelDeclines
	}
	spots := m.e.Place(r, r.Gang())
	if slices.ContainsFunc(spots, func(spot sim.Spot) bool { return withheld(spot.Node) }) {
		spots = first
	}
	if r.Gang() > 1 {
		m.granted++
		m.granting = m.granted
	}
	m.e.Grant(r, spots...)
	m.granting = 0
	m.stopGuarding(r)
	return modelGrants
}

func suspendedOn(j *modelJob, n *sim.Node) *sim.Container {
	for _, c := range n.Suspended() {
		if c.Job() == j.Job {
			return c
		}
	}
	return nil
}

func (m *model) resume(j *modelJob, n *sim.Node) modelAnswer {
	c := suspendedOn(j, n)
	if c == nil || !m.e.CanResume(c) || m.overMaximum(j.Queue(), m.e.ResumeStep(c).Times(c.Count())) != nil {
		return modelDeclines
	}
	m.chances[c]++
	if m.chances[c] <= m.e.Action().ResumeDelay && !m.sum(m.e.Root(), (*modelJob).Pending).IsZero() {
		return modelDeclines
	}
	delete(m.chances, c)
	m.e.Resume(c)
	return modelGrants
}

func (m *model) passesMasterLimit(j *modelJob) bool {
	master := j.Master()
	return master == nil || master.Waiting() == 0 ||
		m.masterLimit(master, m.round.shares[j.Queue()], m.usedBefore) == nil
}

// masterLimit returns the limit that stops a master, given its leaf's share and the usage of the cluster; or nil.
func (m *model) masterLimit(master *sim.Request, share, used resources) *sim.Reason {
	leaf := master.Job().Queue()
	limit, setting := float64(m.MasterLimit), "scheduler.master_limit"
	for q := leaf; q != nil; q = q.Parent() {
		if stated := q.Spec().MasterLimit; stated != nil {
			limit, setting = float64(float32(*stated)), q.Setting("master_limit")
			break
		}
	}
	if limit > 1 {
		return nil
	}
	running, idle := m.sum(leaf, runningMaster), m.e.Total().Minus(used).Min(m.maximum(leaf))
	for t, amount := range running.Plus(master.Size()) {
		base := share[t]
		if base == 0 {
			base = idle[t]
		}
		if float64(amount) > math.Ceil(float64(base)*limit) && (!m.AvoidDeadlock || !running.IsZero()) {
			return m.reason(sim.MasterLimit, leaf, setting)
		}
	}
	for q := leaf; q != nil && m.AvoidDeadlock; q = q.Parent() {
		if q.Parent() != nil && q.Spec().MaxCapacity == nil {
			continue
		}
		running = m.sum(q, runningMaster)
		if !running.IsZero() && !master.Size().Fits(minus(scaled(m.bound(q), max(0.75, limit)), running)) {
			return m.reason(sim.MasterLimit, nil, "scheduler.avoid_deadlock")
		}
	}
	return nil
}

func runningMaster(j *modelJob) (size resources) {
	if master := j.Master(); master != nil && master.Running() > 0 {
		return master.Size()
	}
	return size
}

func (m *model) mayHold(r *sim.Request, n *sim.Node) bool {
	j, room := own(r.Job()), n.Capacity()
	if !m.isShort(j) || m.claimOf(j, n) != nil || heldFor(n) != nil || !m.isLarge(r) {
		return false
	}
	for c := range n.Containers() {
		if c.Request().IsMaster() && m.AvoidDeadlock {
			room = room.Minus(c.Allocation())
		}
	}
	if !r.Size().Fits(room) || len(r.Holds()) >= r.Waiting() && !m.SpareReservations {
		return false
	}
	var nodes, held float32
	for _, other := range m.e.Nodes() {
		if other.Up() && (m.asks.Locality(r, n) == sim.Anywhere || other.Rack() == n.Rack()) {
			nodes++
			if heldFor(other) != nil && heldFor(other).Job() == j.Job {
				held++
			}
		}
	}
	return m.asks.Locality(r, n) == sim.NodeLocal || float64(held) < math.Ceil(float64(nodes*m.ReservableNodes))
}

func (m *model) isLarge(r *sim.Request) bool {
	increment, leaf := m.e.Cluster().Increment, r.Job().Queue()
	if increment.IsZero() && m.ReservationThreshold > 0 {
		return r.Size() != m.smallest
	}
	threshold := scaled(increment, float64(m.ReservationThreshold))
	return slices.Compare(m.measure(leaf, r.Size()), m.measure(leaf, threshold)) >= 0
}

type modelDelay struct {
	level  sim.Locality
	offers int
}

func (m *model) isDelayed(r *sim.Request) bool {
	return r.Prefers() && m.NodeLocality >= 0 && m.RackLocality >= 0 && r.Gang() == 1 && !m.e.HasPlacer()
}

func (m *model) passesDelay(r *sim.Request, n *sim.Node) bool {
	if !m.isDelayed(r) {
		return true
	}
	d, tested := m.delays[r]
	if !tested {
		d = &modelDelay{}
		if nodes, _ := r.PlaceCounts(); nodes == 0 {
			d.level = sim.RackLocal
		}
		m.delays[r] = d
	}
	d.offers++
	threshold := [...]float32{m.NodeLocality, m.RackLocality, float32(math.Inf(1))}[d.level]
	if tested && float64(d.offers) > float64(m.e.NodesUp())*float64(threshold) {
		d.level, d.offers = d.level+1, 0
	}
	near := m.asks.Locality(r, n) <= d.level || m.asks.Places(r) == 0
	if !near && r.Fits(n) {
		m.round.passedUp[r] = d.level
	}
	return near
}

// serveKept tries the request for which the guard keeps room, and reports whether it still does.
func (m *model) serveKept() bool {
	r := m.kept
	if r == nil {
		return false
	}
	if j := own(r.Job()); !m.e.HasRoom(r) && !m.mayGetRoom(r) || !m.passesMasterLimit(j) || !m.isEligible(r, nil) {
		m.stopGuarding(r)
		return false
	}
	return m.place(r) == modelDeclines
}

func (m *model) mayGetRoom(r *sim.Request) bool {
	return m.e.CouldFit(r) && r.Partitions()[0].Working()
}

func (m *model) stopGuarding(r *sim.Request) {
	delete(m.missed, r)
	if m.kept == r {
		m.kept = nil
	}
}

func (m *model) guardNextInTurn() {
	m.usedBefore = m.usage(m.e.Root())
	var r *sim.Request
	for _, j := range m.waiting(m.e.Root()) {
		if r == nil {
			r = m.pick(j, nil)
		}
	}
	if r == nil || r.Gang() == 1 && !m.e.HasPlacer() {
		return
	}
	leaf, due := r.Job().Queue(), cluster.Time(0)
	if !isBooked(leaf) || !m.usage(leaf).Plus(whole(r)).Fits(leaf.Guarantee()) {
		if _, known := m.missed[r]; !known {
			m.missed[r] = m.e.Now()
		}
		due = m.missed[r] + m.Patience
	}
	if m.e.Now() >= due && m.mayGetRoom(r) {
		m.kept = r
	}
}
