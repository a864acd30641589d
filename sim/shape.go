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
	family     *family
	types      []int // those that it needs

	share int64 // of one device, if it needs less than a whole one

	labelled *Reason // of waiting for its label; nil until anywhere is set

	ifEmpty emptyCache
	fitting fittingCache
	unheld  unheldCache
	probes  []*probe // of the room index, for each number of slots that it is asked for with
}

// A family is the shapes that differ in memory alone.
type family struct {
	shapes int
	gangs  map[int]bool // the sizes above 1 in which they have been waited for
}

type shapeKey struct {
	size  cluster.Resources
	label string
}

// A shapeTable has each shape once.
type shapeTable struct {
	engine   *Engine
	byKey    map[shapeKey]*shape
	families map[shapeKey]*family // by their size without memory
}

func (table *shapeTable) of(size cluster.Resources, label string) *shape {
	if table.engine.rules.IgnoreLabels {
		label = ""
	}
	key := shapeKey{size, label}
	if table.byKey[key] == nil {
		table.byKey[key] = table.newShape(size, label)
	}
	return table.byKey[key]
}

func (table *shapeTable) newShape(size cluster.Resources, label string) *shape {
	f := &table.engine.fleet
	s := &shape{size: size, need: f.enforcedPart(size), id: len(table.byKey), label: label}
	s.fitting.version, s.fitting.gainsAtCeiling = -1, -1
	labels := strings.Split(label, "|")
	for _, p := range f.partitions {
		if label == "*" || slices.Contains(labels, p.label) {
			s.partitions = append(s.partitions, p)
		}
	}
	if t := f.deviceType; t >= 0 && size[t] < wholeDevice {
		s.share = size[t]
	}
	for t, amount := range s.need {
		if amount > 0 {
			s.types = append(s.types, t)
		}
	}
	s.family = table.familyOf(s)
	s.family.shapes++
	return s
}

// familyOf returns the family of a new shape. One that may use several partitions is alone in its own, since a
// scheduler may choose among them by size.
func (table *shapeTable) familyOf(s *shape) *family {
	key := shapeKey{s.size, s.label}
	if len(s.partitions) == 1 {
		key.size[cluster.Memory] = 0
	}
	if table.families[key] == nil {
		table.families[key] = &family{gangs: map[int]bool{}}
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
