package fair

import (
	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/internal/treap"
)

// A waitlist is the members of a queue that want something, in order, so that an offer need not sort them. Those that
// use nothing come first and form a part of their own, so that a backlog of any length is passed in one stride, and
// does not slow the moves of the jobs that run.
type waitlist struct {
	size  int
	parts [2]treap.Tree[demandBound, *member]

	// A few members often take turns at the front for thousands of grants. moveFirst keeps those in a short list, where
	// a move is cheap. Until endTurns has put them back in the parts, only first and moveFirst may be called.
	takingTurns sorted.List[*member]
}

type waitlistEntry = treap.Node[demandBound, *member]

func newWaitlist() waitlist {
	part := treap.Tree[demandBound, *member]{Merge: (*demandBound).add, Before: (*member).before}
	return waitlist{
		parts:       [...]treap.Tree[demandBound, *member]{part, part},
		takingTurns: sorted.List[*member]{Before: (*member).before},
	}
}

// before compares two members of a waitlist by their ranks.
func (m *member) before(other *member) bool {
	if m.entry.Key != other.entry.Key {
		return m.entry.Key < other.entry.Key
	}
	return m.rank.Before(&other.rank)
}

// first returns the first member of a waitlist that has some.
func (w *waitlist) first() *member {
	e := w.parts[0].First()
	if e == nil {
		e = w.parts[1].First()
	}
	if turns := w.takingTurns.Items(); len(turns) > 0 && (e == nil || turns[0].before(e.Value)) {
		return turns[0]
	}
	return e.Value
}

// all yields the members in order.
func (w *waitlist) all(yield func(*member) bool) {
	for i := range w.parts {
		for e := w.parts[i].First(); e != nil; e = e.Next() {
			if !yield(e.Value) {
				return
			}
		}
	}
}

// find reports whether found accepts some member. It goes in order, but past the stretches whose bound enter refuses.
func (w *waitlist) find(enter func(*demandBound) bool, found func(*waitlistEntry) bool) bool {
	return w.parts[0].Find(enter, found) != nil || w.parts[1].Find(enter, found) != nil
}

// remove takes a member out, if it is in.
func (w *waitlist) remove(m *member) {
	if m.listed {
		w.parts[m.part].Remove(&m.entry)
		m.listed = false
		w.size--
	}
}

// setBound changes that of a member, which need not be in the waitlist.
func (w *waitlist) setBound(m *member, bound demandBound) {
	m.entry.Own = bound
	if m.listed {
		w.parts[m.part].Cover(&m.entry)
	}
}

// place puts a member where its usage says, whether it was listed or not. One that is alone needs no rank until another
// comes.
func (w *waitlist) place(m *member, calc *calculator, p policy) {
	if w.size == 1 {
		if m.listed {
			return
		}
		w.rank(w.first(), calc, p)
	}
	w.rank(m, calc, p)
}

func (w *waitlist) rank(m *member, calc *calculator, p policy) {
	m.setRank(calc, p)
	if m.listed && m.part == m.properPart() {
		w.parts[m.part].Move(&m.entry)
		return
	}
	w.remove(m)
	w.insert(m)
	m.listed = true
	w.size++
}

func (w *waitlist) insert(m *member) {
	m.part = m.properPart()
	w.parts[m.part].Insert(&m.entry)
}

// moveFirst is place for the member that came first.
func (w *waitlist) moveFirst(m *member, calc *calculator, p policy) {
	m.setRank(calc, p)
	if turns := w.takingTurns.Items(); len(turns) > 0 && turns[0] == m {
		w.takingTurns.TakeFirst()
	} else {
		w.parts[m.part].Remove(&m.entry)
	}
	w.takingTurns.Insert(m)
}

func (w *waitlist) endTurns() {
	for w.takingTurns.Len() > 0 {
		w.insert(w.takingTurns.TakeFirst())
	}
}

func (m *member) setRank(calc *calculator, p policy) {
	if m.chosen {
		m.entry.Key = m.rank.setChosen(calc, p, m)
	} else {
		m.entry.Key = m.rank.set(calc, p, m, &m.usage)
	}
}

func (m *member) properPart() uint8 {
	if m.entry.Key > 0 {
		return 1
	}
	return 0
}
