package sim

import (
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
)

// A shape is a normalized size with a label. Requests of one shape share it, and with it what is known about their
// room.
type shape struct {
	need       cluster.Resources // the part of size that must fit
	size       cluster.Resources
	id         int
	label      string
	partitions []*Partition
	anywhere   *shape // the same size on any node; nil until needed
	family     *shape // the first of those that differ from it in memory alone; see familyOf
	types      []int  // those that it needs

	share int64 // of one device, if it needs less than a whole one

	labelled *Reason // of waiting for its label; nil until anywhere is set

	ifEmpty emptyCache
	fitting fittingCache
	unheld  unheldCache
	probes  []*probe // of the room index, for each number of slots that it is asked for with
}

type shapeKey struct {
	size  cluster.Resources
	label string
}

// A shapeTable has each shape once.
type shapeTable struct {
	engine   *Engine
	byKey    map[shapeKey]*shape
	families map[shapeKey]*shape // by their size without memory
}

func (table *shapeTable) of(size cluster.Resources, label string) *shape {
	e := table.engine
	if e.rules.IgnoreLabels {
		label = ""
	}
	s := table.byKey[shapeKey{size, label}]
	if s == nil {
		s = &shape{size: size, need: e.fleet.enforcedPart(size), id: len(table.byKey), label: label}
		s.fitting.version, s.fitting.gainsAtCeiling = -1, -1
		labels := strings.Split(label, "|")
		for _, p := range e.fleet.partitions {
			if label == "*" || slices.Contains(labels, p.label) {
				s.partitions = append(s.partitions, p)
			}
		}
		if t := e.fleet.deviceType; t >= 0 && size[t] < wholeDevice {
			s.share = size[t]
		}
		for t, amount := range s.need {
			if amount > 0 {
				s.types = append(s.types, t)
			}
		}
		s.family = table.familyOf(s)
		table.byKey[shapeKey{size, label}] = s
	}
	return s
}

// familyOf returns the family of a new shape. One that may use several partitions is alone in its own, since a
// scheduler may choose among them by size.
func (table *shapeTable) familyOf(s *shape) *shape {
	if len(s.partitions) != 1 {
		return s
	}
	key := shapeKey{s.size, s.label}
	key.size[cluster.Memory] = 0
	if table.families[key] == nil {
		table.families[key] = s
	}
	return table.families[key]
}

// onAnyNode returns the shape of the same size that may use every node.
func (table *shapeTable) onAnyNode(s *shape) *shape {
	if s.anywhere == nil {
		s.anywhere = table.of(s.size, "*")
		s.labelled = &Reason{Cause: WrongLabel, Setting: "label", Value: s.label}
	}
	return s.anywhere
}

func (s *shape) mayUse(p *Partition) bool { return slices.Contains(s.partitions, p) }

// countIn returns how many containers of the shape fit in some room, leaving out one type, or none with -1.
func (s *shape) countIn(room *cluster.Resources, except int) int {
	count := int64(math.MaxInt32)
	for _, t := range s.types {
		switch free, need := room[t], s.need[t]; {
		case t == except:
		case free < need:
			return 0
		case need == 1:
			count = min(count, free)
		default:
			count = min(count, free/need)
		}
	}
	return int(count)
}
