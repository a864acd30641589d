package heartbeat

import (
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/internal/sorted"
)

// A Waitlist holds waiting work in order, in groups of items that fare alike. When one item is turned away the rest of
// its group need not be asked, so a walk costs as much as there are groups, and not items.
//
// No two items may tie. Take an item out before its place in the order changes, and add it again afterwards.
type Waitlist[K, T comparable] struct {
	before  func(a, b T) bool
	groups  sorted.List[*Group[K, T]] // by their first items
	byKey   map[K]*Group[K, T]
	spare   pool.Pool[Group[K, T]]
	cursors sorted.List[cursor[K, T]] // by their next items
}

// A Group is the items of a [Waitlist] with one key. It is reused once its last item has been removed.
type Group[K, T comparable] struct {
	Key K
	Tag int // the scheduler's to use; 0 in a new group

	first T
	items sorted.List[T]
}

// First returns the group's first item.
func (g *Group[K, T]) First() T { return g.first }

// Items returns the group's items in order. The slice is good until the next change.
func (g *Group[K, T]) Items() []T { return g.items.Items() }

// A cursor is the rest of a group in a walk.
type cursor[K, T comparable] struct {
	group *Group[K, T]
	next  int
}

func (c cursor[K, T]) item() T { return c.group.Items()[c.next] }

// NewWaitlist returns an empty list with the given order.
func NewWaitlist[K, T comparable](before func(a, b T) bool) Waitlist[K, T] {
	l := Waitlist[K, T]{before: before, byKey: map[K]*Group[K, T]{}}
	l.groups.Before = func(a, b *Group[K, T]) bool { return before(a.first, b.first) }
	l.cursors.Before = func(a, b cursor[K, T]) bool { return before(a.item(), b.item()) }
	return l
}

// Empty reports whether nothing waits.
func (l *Waitlist[K, T]) Empty() bool { return l.groups.Len() == 0 }

// Groups returns the groups in the order of their first items. The slice is good until the next change.
func (l *Waitlist[K, T]) Groups() []*Group[K, T] { return l.groups.Items() }

// Add puts an item in the group of a key, and returns that group.
func (l *Waitlist[K, T]) Add(item T, key K) *Group[K, T] {
	if g := l.byKey[key]; g != nil {
		g.items.Insert(item)
		l.reorder(g)
		return g
	}
	l.spare.Recycle()
	g := l.spare.Take()
	g.Key, g.Tag, g.first, g.items.Before = key, 0, item, l.before
	g.items.Insert(item)
	l.byKey[key] = g
	l.groups.Insert(g)
	return g
}

// Remove takes an item out of the group that Add returned for it.
func (l *Waitlist[K, T]) Remove(item T, g *Group[K, T]) {
	g.items.Remove(item)
	if g.items.Len() > 0 {
		l.reorder(g)
		return
	}
	l.groups.Remove(g)
	delete(l.byKey, g.Key)
	l.spare.Give(g)
}

// FixAll follows a change in the order of any number of items, which were not taken out for it.
func (l *Waitlist[K, T]) FixAll() {
	for _, g := range l.Groups() {
		g.items.FixAll()
		g.first = g.Items()[0]
	}
	l.groups.FixAll()
}

// reorder moves a group whose first item may have changed.
func (l *Waitlist[K, T]) reorder(g *Group[K, T]) {
	if first := g.Items()[0]; first != g.first {
		i := l.groups.Index(g)
		g.first = first
		l.groups.Fix(i)
	}
}

// A Next tells a walk how to go on.
type Next uint8

// The ways to go on.
const (
	Stop      Next = iota
	NextItem       // with the next in order, of whichever group
	NextGroup      // the same, but without the rest of this item's group
)

// Walk visits the items in order. The zero key is for items that are like no other, so its group is never skipped.
// A visit that changes the list must stop the walk.
func (l *Waitlist[K, T]) Walk(visit func(T) Next) {
	if l.cursors.Len() > 0 {
		l.cursors.Clear()
	}
	var unlike K
	for groups := l.Groups(); len(groups)+l.cursors.Len() > 0; {
		var at cursor[K, T]
		if l.cursors.Len() == 0 || len(groups) > 0 && l.before(groups[0].first, l.cursors.Items()[0].item()) {
			at.group, groups = groups[0], groups[1:]
		} else {
			at = l.cursors.TakeFirst()
		}
		next := visit(at.item())
		if next == Stop {
			return
		}
		if at.next+1 < at.group.items.Len() && (next == NextItem || at.group.Key == unlike) {
			l.cursors.Insert(cursor[K, T]{at.group, at.next + 1})
		}
	}
}
