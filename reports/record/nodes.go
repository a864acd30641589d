package record

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/traces/spool"
)

// nodeIntervals are those in which the nodes were up, sorted by node and then by time. Failures over years make
// millions of them, however little work there is.
type nodeIntervals struct {
	nodes     []cluster.Node
	intervals spool.Sorter
	fail      func(error)
}

// nodeIntervalBytes is how much of them is kept in memory.
const nodeIntervalBytes = 16 << 20

func (s *nodeIntervals) add(n *sim.NodeRecord) {
	var end [8]byte
	binary.LittleEndian.PutUint64(end[:], uint64(n.End))
	if err := s.intervals.Add(int64(n.Number), int64(n.Start), end[:]); err != nil {
		s.fail(err)
	}
}

// all yields the intervals, once they have been sorted.
func (s *nodeIntervals) all(yield func(sim.NodeRecord) bool) {
	for next := s.intervals.Records(); ; {
		record, err := next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.fail(err)
			}
			return
		}
		start, end := cluster.Time(record.Tie), cluster.Time(binary.LittleEndian.Uint64([]byte(record.Data)))
		if !yield(sim.NodeRecord{Number: int(record.Key), Node: &s.nodes[record.Key], Start: start, End: end}) {
			return
		}
	}
}

// offeredMS returns the resource-milliseconds that the nodes offered within a span.
func (s *nodeIntervals) offeredMS(within span) (offered [cluster.MaxTypes]float64) {
	for n := range s.all {
		ms := float64(within.overlap(n.Start, n.End))
		for t, amount := range &n.Node.Capacity {
			offered[t] += float64(amount) * ms
		}
	}
	return offered
}

// writeNodes comes after the run, which alone knows the enforced types.
func (t *tables) writeNodes(intervals *nodeIntervals, enforced []string, rules simapi.Rules) {
	w := t.add("nodes")
	var all, binding []string
	for _, typ := range t.types {
		all = append(all, typ.Column())
		if slices.Contains(enforced, typ.Name) {
			binding = append(binding, typ.Column())
		}
	}
	w.Metadata[table.ResourcesKey], w.Metadata[table.EnforcedKey] = strings.Join(all, ","), strings.Join(binding, ",")
	w.Metadata[table.MastersKey] = strconv.FormatBool(!rules.NoMasters)
	if rules.Enlarges {
		w.Metadata[table.EnlargesKey] = "true"
	}
	node, name, rack, label := w.Int32("node"), w.Text("name"), w.Text("rack"), w.Text("label")
	start, end, capacity := w.Int64("start_ms"), w.Int64("end_ms"), declareResources(w, t.types, "", "")
	var speed *table.Float
	if t.has.execution != nil {
		speed = w.Float("speed")
	}
	for n := range intervals.all {
		node.Add(n.Number)
		name.Add(n.Node.Name)
		rack.Add(n.Node.Rack)
		label.Add(n.Node.Group.Label)
		start.Add(int64(n.Start))
		end.Add(int64(n.End))
		capacity.Add(&n.Node.Capacity)
		if speed != nil {
			speed.Add(n.Node.Group.Pace())
		}
		w.EndRow()
	}
}
