package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
)

type node struct {
	name, rack, label string
	speed             float64
	capacity          vector
	up                []interval // in order
	stays             []stay
}

type interval struct{ start, end int64 }

// A stay is count times a shape over an interval.
type stay struct {
	interval
	shape, count int32
}

func (a *auditor) readNodes() error {
	header, err := table.ReadHeader(a.path("nodes"))
	if err != nil {
		return err
	}
	a.types = strings.Split(header.Metadata[table.ResourcesKey], ",")
	a.shapeIDs = map[vector]int32{}
	a.nodeKeys = map[int64]*node{}
	a.unseenMasters = header.Metadata[table.MastersKey] == "false"
	a.enlarges = header.Metadata[table.EnlargesKey] == "true"
	enforced, stated := header.Metadata[table.EnforcedKey]
	if !stated || a.types[0] == "" || len(a.types) > cluster.MaxTypes {
		return fault.At(fault.Place{File: a.path("nodes")},
			"the metadata does not list the resource types; run the scenario again")
	}
	for t, name := range a.types {
		if slices.Contains(strings.Split(enforced, ","), name) {
			a.enforced = append(a.enforced, t)
		}
	}
	err = a.read("nodes", func(b *table.Batch) {
		keys, names, starts := b.Ints("node"), b.Texts("name"), b.Ints("start_ms")
		ends, sizes := b.Ints("end_ms"), a.amounts(b, "", "")
		racks, labels, speeds := b.Texts("rack"), b.Texts("label"), slices.Repeat([]float64{1}, len(keys))
		if a.model.stated {
			speeds = b.Floats("speed")
		}
		for i, key := range keys {
			n := a.nodeKeys[key]
			if n == nil {
				n = &node{name: names[i], rack: racks[i], label: labels[i], speed: speeds[i], capacity: sizes.vector(i)}
				a.nodeKeys[key] = n
				a.nodes = append(a.nodes, n)
			} else if n.name != names[i] || n.capacity != sizes.vector(i) {
				a.breach(Keys, "nodes row %d gives node %d another name or size than an earlier row", b.First+i, key)
			}
			n.up = append(n.up, interval{starts[i], ends[i]})
		}
	})
	for _, n := range a.nodes {
		slices.SortFunc(n.up, func(x, y interval) int {
			return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end))
		})
		for i, up := range n.up {
			if up.end < up.start || i > 0 && up.start < n.up[i-1].end {
				a.breach(NodesUp, "node %q is up from %d to %d ms, which is backwards or overlaps the interval before",
					n.name, up.start, up.end)
			}
		}
	}
	return err
}

func (n *node) isUp(during interval) bool {
	i, _ := slices.BinarySearchFunc(n.up, during.end, func(up interval, end int64) int {
		return cmp.Compare(up.end, end)
	})
	return i < len(n.up) && n.up[i].start <= during.start
}

// sweep shows the sum of the stays after each instant at which it rises, until see returns false. Stays of no length
// take no room.
func (a *auditor) sweep(stays []stay, see func(time int64, sum *vector) bool) {
	ends := slices.Clone(stays)
	slices.SortFunc(stays, func(x, y stay) int { return cmp.Compare(x.start, y.start) })
	slices.SortFunc(ends, func(x, y stay) int { return cmp.Compare(x.end, y.end) })
	var sum vector
	add := func(s stay, sign int64) {
		for t := range a.types {
			sum[t] += sign * int64(s.count) * a.shapes[s.shape][t]
		}
	}
	for i, s := range stays {
		add(s, 1)
		if i+1 < len(stays) && stays[i+1].start == s.start {
			continue
		}
		for ; len(ends) > 0 && ends[0].end <= s.start; ends = ends[1:] {
			add(ends[0], -1)
		}
		if !see(s.start, &sum) {
			return
		}
	}
}

// checkFit reports the first instant at which stays need more than a capacity.
func (a *auditor) checkFit(rule Rule, owner string, stays []stay, capacity vector) {
	a.sweep(stays, func(time int64, sum *vector) bool {
		for _, t := range a.enforced {
			if sum[t] > capacity[t] {
				a.breach(rule, "%s uses %v %s at %d ms, and has only %v",
					owner, float64(sum[t])/thousandths, a.types[t], time, float64(capacity[t])/thousandths)
				return false
			}
		}
		return true
	})
}

func (a *auditor) checkCapacity() error {
	for _, n := range a.nodes {
		a.checkFit(Capacity, "node "+fault.Quote(n.name), n.stays, n.capacity)
		n.stays = nil
		if a.ctx.Err() != nil {
			break
		}
	}
	return a.ctx.Err()
}

// checkPlan checks the plan against the cluster at its largest, since a plan cannot foresee that nodes will fail.
func (a *auditor) checkPlan() error {
	if !a.has("plan") {
		return nil
	}
	var offered, booked []stay
	for _, n := range a.nodes {
		for _, up := range n.up {
			offered = append(offered, stay{interval{up.start, max(up.end, up.start+1)}, a.shape(n.capacity), 1})
		}
	}
	var largest vector
	a.sweep(offered, func(_ int64, sum *vector) bool {
		for t := range largest {
			largest[t] = max(largest[t], sum[t])
		}
		return true
	})
	err := a.read("plan", func(b *table.Batch) {
		starts, ends, sizes := b.Ints("start_ms"), b.Ints("end_ms"), a.amounts(b, "", "")
		for i := range starts {
			if size := sizes.vector(i); ends[i] < starts[i] || slices.Min(size[:]) < 0 {
				a.breach(Plan, "plan row %d has a negative length or amount", b.First+i)
			} else {
				booked = append(booked, stay{interval{starts[i], ends[i]}, a.shape(size), 1})
			}
		}
	})
	a.checkFit(Plan, "the plan", booked, largest)
	return err
}
