package sim

import (
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
)

// A shape is a normalized size with a label. Requests of one shape share it, and with it what is known about their room.
type shape struct {
	need       cluster.Resources // the part of size that must fit
	size       cluster.Resources
	id         int
	label      string
	partitions []*Partition

	share           int64 // of one device, if it needs less than a whole one
	needBesideShare cluster.Resources

	// How many would fit on empty nodes, as of fleetVersion.
	fleetVersion  int
	counted, open int

	// How many fit the free room, as of roomVersion: by the totals, and on nodes, counted up to searched.
	roomVersion             int
	byTotals, fit, searched int
}

type shapeKey struct {
	size  cluster.Resources
	label string
}

type shapeTable struct {
	shapes    map[shapeKey]*shape
	lastShape *shape
}

func (e *Engine) shapeOf(size cluster.Resources, label string) *shape {
	if e.rules.IgnoreLabels {
		label = ""
	}
	if s := e.lastShape; s != nil && s.size == size && s.label == label {
		return s
	}
	s := e.shapes[shapeKey{size, label}]
	if s == nil {
		s = &shape{size: size, need: e.enforcedPart(size), id: len(e.shapes), label: label, roomVersion: -1}
		labels := strings.Split(label, "|")
		for _, p := range e.partitions {
			if label == "*" || slices.Contains(labels, p.label) {
				s.partitions = append(s.partitions, p)
			}
		}
		if t := e.deviceType; t >= 0 && size[t] < wholeDevice {
			s.share, s.needBesideShare = size[t], s.need
			s.needBesideShare[t] = 0
		}
		if e.shapes == nil {
			e.shapes = map[shapeKey]*shape{}
		}
		e.shapes[shapeKey{size, label}] = s
	}
	e.lastShape = s
	return s
}

func (s *shape) mayUse(p *Partition) bool { return slices.Contains(s.partitions, p) }

// countOnEmpty returns how many containers of the shape an empty node of the given capacity holds.
func (e *Engine) countOnEmpty(s *shape, capacity *cluster.Resources) int {
	if s.share > 0 {
		return min(capacity.Count(&s.needBesideShare), int(capacity[e.deviceType]/wholeDevice*(wholeDevice/s.share)))
	}
	return capacity.Count(&s.need)
}

// surveyFleet brings s.counted and s.open up to date.
func (e *Engine) surveyFleet(s *shape) {
	if s.fleetVersion == e.fleetVersion {
		return
	}
	s.fleetVersion, s.counted, s.open = e.fleetVersion, 0, 0
	for _, kind := range e.kinds {
		if s.mayUse(kind.partition) {
			each := e.countOnEmpty(s, &kind.capacity)
			s.counted += each * kind.counted
			s.open += each * kind.open
		}
	}
}

// countRoom returns how many containers of the shape fit the free room, holds aside. It may stop counting at enough.
func (e *Engine) countRoom(s *shape, enough int) int {
	if s.roomVersion != e.roomVersion {
		s.roomVersion, s.byTotals, s.fit, s.searched = e.roomVersion, 0, 0, 0
		for _, p := range s.partitions {
			s.byTotals += p.free.Count(&s.need)
		}
	}
	if enough > s.searched && s.byTotals > 0 {
		s.fit, s.searched = 0, math.MaxInt
		for n := e.nextRoom(s, nil); n != nil; n = e.nextRoom(s, n) {
			if s.fit += n.count(s); s.fit >= enough {
				s.searched = s.fit
				break
			}
		}
	}
	return s.fit
}

// nextRoom returns the first node after the given one, or from the start, on which the shape fits.
func (e *Engine) nextRoom(s *shape, after *Node) (first *Node) {
	if len(e.dirtyNodes) > 0 {
		e.refreshIndex()
	}
	for _, p := range s.partitions {
		from := 0
		if after != nil && after.partition == p {
			from = after.slot + 1
		} else if after != nil {
			from, _ = slices.BinarySearchFunc(p.nodes, after.id, func(n *Node, id int) int { return n.id - id })
		}
		if slot := p.index.next(from, &s.need); slot >= 0 && (first == nil || p.nodes[slot].id < first.id) {
			first = p.nodes[slot]
		}
	}
	return first
}
