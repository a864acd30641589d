package sim

import (
	"cmp"
	"iter"
	"slices"
)

// A container is in two lists at once, each with its own pair of links.
const (
	byRequest = iota
	byNode
)

type containerList struct{ first, last *Container }

// all yields the containers of a request's list as they are, without splitting a series.
func (l *containerList) all() iter.Seq[*Container] {
	return func(yield func(*Container) bool) {
		for c := l.first; c != nil && yield(c); {
			c = c.links[byRequest].next
		}
	}
}

func (l *containerList) push(c *Container, by int) {
	c.links[by].prev, c.links[by].next = l.last, nil
	if l.last == nil {
		l.first = c
	} else {
		l.last.links[by].next = c
	}
	l.last = c
}

func (l *containerList) insertAfter(prev, c *Container, by int) {
	link := &c.links[by]
	link.prev, link.next, prev.links[by].next = prev, prev.links[by].next, c
	if link.next == nil {
		l.last = c
	} else {
		link.next.links[by].prev = c
	}
}

func (l *containerList) remove(c *Container, by int) {
	link := c.links[by]
	if link.prev == nil {
		l.first = link.next
	} else {
		link.prev.links[by].next = link.next
	}
	if link.next == nil {
		l.last = link.prev
	} else {
		link.next.links[by].prev = link.prev
	}
}

// listByNode starts to keep the nodes' lists of containers. Most runs never ask for one, and in a large cluster
// each link is a cache miss.
func (e *Engine) listByNode() {
	if e.containers.listsByNode {
		return
	}
	e.containers.listsByNode = true
	var all []*Container
	for j := e.jobs.first; j != nil; j = j.next {
		for _, r := range j.served {
			all = slices.AppendSeq(all, r.containers.all())
		}
	}
	slices.SortStableFunc(all, func(a, b *Container) int { return cmp.Compare(a.launched, b.launched) })
	for _, c := range all {
		c.node.containers.push(c, byNode)
	}
}
