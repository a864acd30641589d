package capacity_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/sim"
)

// The model's rules for gangs and placers.

// passesStatedMaximum leaves out holds, and maximums that are only the parent's.
func (m *model) passesStatedMaximum(sh *modelShare, more vector) bool {
	for ; sh.parent != nil; sh = sh.parent {
		for t := range m.types {
			if sh.maximum[t] < sh.parent.maximum[t] && sh.used[t]-sh.reserved[t]+more[t] > sh.maximum[t] {
				return true
			}
		}
	}
	return false
}

// lastIsOver reports whether the last of n containers would find its user over their limit.
func (m *model) lastIsOver(sh *modelShare, r *sim.Request, n int) bool {
	user, more := r.Job().User(), r.Size().Times(n-1)
	return m.limitsUsers(sh.q) && m.working(sh.p) &&
		m.less(m.base(sh.p), m.userLimit(sh, user, more), sh.users[user].Plus(more))
}

func (t *modelTurn) tryAnywhere(sh *modelShare, r *sim.Request, headroom vector) (blocks bool) {
	n := r.Gang()
	if len(r.Partitions()) == 1 && n > 1 {
		if t.lastIsOver(sh, r, n) {
			return false
		}
		if t.passesStatedMaximum(sh, r.Size().Times(n)) {
			return t.couldHave(sh, r, n)
		}
	}
	if spots := t.place(sh, r, headroom); spots != nil {
		t.forget(r)
		t.grant(r, spots...)
	} else {
		t.miss(sh, r)
	}
	return false
}

// place takes the placer's choice unless that breaks a limit, and then the first nodes within the limits.
func (t *modelTurn) place(sh *modelShare, r *sim.Request, headroom vector) (first []sim.Spot) {
	allows := func(p, n int) bool {
		there, all := t.share(sh.q, p), r.Size().Times(n)
		open := there.serves(r)
		if t.lending {
			open = t.isShared(p) || r.Gang() > 1
		}
		return open && !t.passesMaximum(there, all) && (there != sh || t.fits(all, headroom)) &&
			(len(r.Partitions()) == 1 || !t.lastIsOver(there, r, n))
	}
	nodes := slices.SortedStableFunc(slices.Values(t.e.Nodes()), func(a, b *sim.Node) int {
		p, q := a.Partition().ID(), b.Partition().ID()
		return cmp.Or(btoi(p != sh.p)-btoi(q != sh.p), p-q)
	})
	withheld := func(n *sim.Node) bool {
		return t.working(n.Partition().ID()) &&
			slices.ContainsFunc(n.Suspended(), func(c *sim.Container) bool { return c.Job().Queue() == sh.q })
	}
	nodes = slices.DeleteFunc(nodes, withheld)
	counts, left := map[int]int{}, r.Gang()
	for _, node := range nodes {
		p, n := node.Partition().ID(), 0
		for ; left > 0 && n < r.RoomOn(node) && allows(p, counts[p]+1); left-- {
			n++
			counts[p]++
		}
		if n > 0 {
			first = append(first, sim.Spot{Node: node, Count: n})
		}
	}
	if left > 0 {
		return nil
	}
	chosen := t.e.Place(r, r.Gang())
	clear(counts)
	for _, spot := range chosen {
		if withheld(spot.Node) {
			return first
		}
		counts[spot.Node.Partition().ID()] += spot.Count
	}
	for p := range counts {
		if !allows(p, counts[p]) {
			return first
		}
	}
	return chosen
}

// The guard against starving.

// Of the jobs of a leaf whose first requests are alike, only the first counts as next in turn.
type alike struct {
	user        string
	shape, gang int
}

func (t *modelTurn) miss(sh *modelShare, r *sim.Request) {
	holds := slices.ContainsFunc(r.Job().Requests(), func(r *sim.Request) bool { return len(r.Holds()) > 0 })
	if r == r.Job().FirstWaiting() && !prefers(r) && !holds && (!r.Borrows() || t.e.HasPlacer()) {
		key := alike{shape: r.Shape(), gang: r.Gang()}
		if t.limitsUsers(sh.q) {
			key.user = r.Job().User()
		}
		if t.missedAlready[key] {
			return
		}
		if t.missedAlready == nil {
			t.missedAlready = map[alike]bool{}
		}
		t.missedAlready[key] = true
	}
	if _, known := t.firstMiss[r]; !known {
		t.firstMiss[r] = t.e.Now()
	}
	if t.kept == nil && t.isHopeful(r) && (t.isOwed(r) || t.e.Now() >= t.firstMiss[r]+t.options.Patience) {
		t.kept = r
	}
}

func (m *model) forget(r *sim.Request) {
	delete(m.firstMiss, r)
	if m.kept == r {
		m.kept = nil
	}
}

func (m *model) isHopeful(r *sim.Request) bool {
	return m.e.CouldFit(r) && slices.ContainsFunc(r.Partitions(), (*sim.Partition).Working)
}

func (m *model) isBlocked(r *sim.Request) bool {
	isKept := func(p *sim.Partition) bool { return slices.Contains(m.kept.Partitions(), p) }
	return m.kept != nil && m.kept != r && slices.ContainsFunc(r.Partitions(), isKept)
}

func (m *model) isOwed(r *sim.Request) bool {
	q := r.Job().Queue()
	return planned(q) && q != q.Parent().Children()[0] &&
		m.share(q, 0).used.Plus(r.Size().Times(r.Gang())).Fits(m.entitled[q])
}

// isAtLimit reports whether limits, holds aside, keep a request out of every partition that has nodes for it.
func (m *model) isAtLimit(r *sim.Request) (limited bool) {
	leaf, user, n := r.Job().Queue(), r.Job().User(), r.Gang()
	if len(r.Partitions()) > 1 {
		n = 1
	}
	for _, p := range r.Partitions() {
		sh := m.share(leaf, p.ID())
		if !sh.serves(r) || p.ID() != home(r, leaf) && !suits(r, p) {
			continue
		}
		used := sh.users[user]
		for _, j := range sh.jobs {
			used = used.Minus(j.reserved[sh.p].Times(btoi(j.User() == user)))
		}
		over := m.isOver(sh, user, used) || n > 1 && m.lastIsOver(sh, r, n)
		over = over && m.isUsersOwnLimit(sh, user, used.Plus(r.Size().Times(n-1)))
		if over || m.passesStatedMaximum(sh, r.Size().Times(n)) {
			limited = true
		} else if m.totals[sh.p] != zero {
			return false
		}
	}
	return limited
}

// isUsersOwnLimit reports whether a user who is over their limit is so by a setting for users, and not by the maximum.
func (m *model) isUsersOwnLimit(sh *modelShare, user string, used vector) bool {
	most, byFactor := m.down(sh.maximum), m.factor(sh.q) >= 0 && sh.guarantee != zero
	if byFactor {
		most = m.scale(math.Floor, m.max(m.totals[sh.p], sh.guarantee, m.unit), m.factor(sh.q))
	}
	if m.less(m.base(sh.p), m.scale(math.Floor, most, weight(sh.q, user)), used) {
		return byFactor || weight(sh.q, user) < 1
	}
	return m.percent(sh.q) < 100 || weight(sh.q, user) < 1
}
