package fair

import "github.com/planstep/planstep/cluster"

// A member is a job or a queue, as the queue above it sees it.
type member struct {
	left, right, up *member
	rank            uint64 // a member is above those of lower rank
	listed          bool
	known           bool // below is up to date; if so, it is for all below too
	key             key

	own   appetite
	below appetite // of this member and those below it in the tree

	weight float64
	usage  cluster.Resources
	doomed cluster.Resources // of usage, what preemption has chosen
	job    *job              // one of these two is set
	queue  *queue
}

func (s *Scheduler) newMember() member {
	s.members++
	rank := s.members * 0x9e3779b97f4a7c15
	rank = (rank ^ rank>>31) * 0xbf58476d1ce4e5b9
	return member{rank: rank ^ rank>>29, weight: 1, own: ravenous}
}

// A line is the members of a queue that want something, in order. It is a treap, so that each subtree can keep the sum of
// its members' appetites. Unlike package treap it takes lists as keys, and renews a sum only when an offer is declined,
// which keeps a grant cheap. The shape of the tree decides nothing.
type line struct {
	top   *member
	width int // of the keys
}

func (l *line) first() *member {
	if l.top == nil {
		return nil
	}
	return l.top.leftmost()
}

func (m *member) leftmost() *member {
	for m.left != nil {
		m = m.left
	}
	return m
}

// next returns the member behind m, or nil.
func (m *member) next() *member {
	if m.right != nil {
		return m.right.leftmost()
	}
	for m.up != nil && m.up.right == m {
		m = m.up
	}
	return m.up
}

// previous returns the member ahead of m, or nil.
func (m *member) previous() *member {
	if m.left != nil {
		for m = m.left; m.right != nil; {
			m = m.right
		}
		return m
	}
	for m.up != nil && m.up.left == m {
		m = m.up
	}
	return m.up
}

// place puts a member where its key says, whether it was in the line or not.
func (l *line) place(m *member) {
	if m.listed {
		if next := m.next(); next == nil || m.before(next, l.width) {
			if previous := m.previous(); previous == nil || previous.before(m, l.width) {
				return
			}
		}
		l.remove(m)
	}
	link := &l.top
	for *link != nil {
		if m.up = *link; m.before(m.up, l.width) {
			link = &m.up.left
		} else {
			link = &m.up.right
		}
	}
	*link, m.listed = m, true
	m.up.forget()
	for m.up != nil && m.up.rank < m.rank {
		l.lift(m)
	}
}

// remove takes a member out, if it is in.
func (l *line) remove(m *member) {
	if !m.listed {
		return
	}
	m.forget()
	for m.left != nil && m.right != nil {
		if m.left.rank > m.right.rank {
			l.lift(m.left)
		} else {
			l.lift(m.right)
		}
	}
	heir := m.left
	if heir == nil {
		heir = m.right
	}
	l.replace(m, heir)
	m.left, m.right, m.up, m.listed = nil, nil, nil, false
}

// lift turns the tree so that m takes the place of the member above it.
func (l *line) lift(m *member) {
	up, inner := m.up, m.right
	l.replace(up, m)
	if up.left == m {
		up.left, m.right = inner, up
	} else {
		inner = m.left
		up.right, m.left = inner, up
	}
	if inner != nil {
		inner.up = up
	}
	up.up, m.known = m, false
}

// replace hangs heir, which may be nil, where m hangs.
func (l *line) replace(m, heir *member) {
	switch {
	case m.up == nil:
		l.top = heir
	case m.up.left == m:
		m.up.left = heir
	default:
		m.up.right = heir
	}
	if heir != nil {
		heir.up = m.up
	}
}

// forget voids the sums from m, which may be nil, to the top.
func (m *member) forget() {
	for ; m != nil && m.known; m = m.up {
		m.known = false
	}
}

// sum renews m.below from sums that are known.
func (m *member) sum() {
	m.below, m.known = m.own, true
	if m.left != nil {
		m.below.add(&m.left.below)
	}
	if m.right != nil {
		m.below.add(&m.right.below)
	}
}
