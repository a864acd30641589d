package reservation

import (
	"iter"

	"github.com/google/btree"

	"github.com/planstep/planstep/cluster"
)

// A timeline is a run-length encoded load: it keeps only the instants at which the load changes.
type timeline struct {
	changes *btree.BTreeG[change]
	floor   cluster.Time // what lies before is forgotten
}

// A change sets the load until the next one.
type change struct {
	at   cluster.Time
	load *cluster.Resources
}

// nothing is the load before a timeline's first change. It is only ever read.
var nothing cluster.Resources

func newTimeline() *timeline {
	const degree = 16
	return &timeline{changes: btree.NewG(degree, func(a, b change) bool { return a.at < b.at })}
}

// at returns the load at an instant. Do not change it.
func (l *timeline) at(t cluster.Time) *cluster.Resources {
	load := &nothing
	l.changes.DescendLessOrEqual(change{at: t}, func(c change) bool {
		load = c.load
		return false
	})
	return load
}

// An interval is the half-open time from start to end.
type interval struct{ start, end cluster.Time }

// over yields the stretches of constant load that make up [from, to).
func (l *timeline) over(from, to cluster.Time) iter.Seq2[interval, *cluster.Resources] {
	return func(yield func(interval, *cluster.Resources) bool) {
		last, more := change{from, l.at(from)}, from < to
		l.changes.AscendRange(change{at: from + 1}, change{at: to}, func(c change) bool {
			more, last = yield(interval{last.at, c.at}, last.load), c
			return more
		})
		if more {
			yield(interval{last.at, to}, last.load)
		}
	}
}

// add adds n times amount to the load over [from, to); n may be negative.
func (l *timeline) add(from, to cluster.Time, amount *cluster.Resources, n int) {
	if from = max(from, l.floor); from >= to {
		return
	}
	before, after := l.at(from-1), *l.at(to)
	first := l.at(from)
	if first == before {
		first = new(*before)
		l.changes.ReplaceOrInsert(change{from, first})
	}
	last := first
	l.changes.AscendRange(change{at: from}, change{at: to}, func(c change) bool {
		c.load.Add(amount, n)
		last = c.load
		return true
	})
	if *last == after {
		l.changes.Delete(change{at: to})
	} else {
		l.changes.ReplaceOrInsert(change{to, new(after)})
	}
	if *first == *before {
		l.changes.Delete(change{at: from})
	}
}

// forget drops what lies before an instant.
func (l *timeline) forget(before cluster.Time) {
	if before <= l.floor {
		return
	}
	l.floor = before
	first, found := l.changes.Min()
	if !found || first.at >= before {
		return
	}
	load := l.at(before)
	for ; found && first.at <= before; first, found = l.changes.Min() {
		l.changes.DeleteMin()
	}
	if !load.IsZero() {
		l.changes.ReplaceOrInsert(change{before, load})
	}
}
