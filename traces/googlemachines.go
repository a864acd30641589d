package traces

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
)

var google2011Machines = Format{
	Name: "google-2011-machines", Doc: "machine_events of Google's 2011 trace", Machines: true,
	Detect: googleMachineEvents.matches,
	Read:   func(r *Reading) error { return readGoogleMachines(r, readMachineEvents2011) },
}

var google2019Machines = Format{
	Name: "google-2019-machines", Doc: "machine_events of Google's 2019 trace", Machines: true,
	Detect: hasKey("switch_id", "platform_id"),
	Read:   func(r *Reading) error { return readGoogleMachines(r, readMachineEvents2019) },
}

var googleMachineEvents = schema{
	columns: strings.Fields(`time|timestamp machine_id event_type platform_id
		cpus|capacity_cpu memory|capacity_memory`),
	looks: func(cells []string) bool {
		return numbersAt(cells, 0, 1, 4, 5) && isCode(cells[2]) && !input.IsNumber(cells[3]) && cells[3] != ""
	},
}

// The events of a machine, as numbered in 2011.
const (
	machineAdd = iota
	machineRemove
	machineUpdate
)

type machineEvent struct {
	Time        cluster.Time
	Type        int
	Rack        string
	CPU, Memory float64
}

func readMachineEvents2011(r *Reading, events *groups[machineEvent]) error {
	const time, machine, kind, cpu, memory = 0, 1, 2, 4, 5
	return googleMachineEvents.read(r, func(row *row) string {
		event := machineEvent{
			Time: googleTime(row.within(time, 0, math.MaxInt64)), Type: int(row.whole(kind, machineUpdate)),
			CPU: row.amount(cpu, 1), Memory: row.amount(memory, 1),
		}
		id := row.whole(machine, 1<<53)
		if row.bad {
			return notANumber
		}
		events.add(strconv.FormatInt(id, 10), int64(event.Time), row.Place(), event)
		return ""
	})
}

func readMachineEvents2019(r *Reading, events *groups[machineEvent]) error {
	return r.eachObject(func(o object) {
		r.Rows++
		capacity := o.child("capacity")
		event := machineEvent{
			Time: googleTime(o.number("time", 0, 0, math.MaxInt64)),
			Type: o.whole("type", 0, 0, machineUpdate+1) - 1, Rack: o.text("switch_id"),
			CPU: capacity.number("cpus", 0, 0, 1), Memory: capacity.number("memory", 0, 0, 1),
		}
		if event.Type < 0 || o.text("machine_id") == "" {
			r.Skip(o.At, "event without a type or a machine")
			return
		}
		events.add(o.text("machine_id"), int64(event.Time), o.At, event)
	})
}

// A machineLife follows one machine through its events.
type machineLife struct {
	cluster.NodeGroup
	added bool
	at    fault.Place
	rank  int64
}

func readGoogleMachines(r *Reading, read func(*Reading, *groups[machineEvent]) error) error {
	events := groups[machineEvent]{r: r}
	defer events.close()
	if err := read(r, &events); err != nil {
		return err
	}
	options := &r.Settings.Google
	if options.Overcommit > 1 {
		r.Notes = append(r.Notes, fmt.Sprintf("each machine offers %v times its capacity, as Google's scheduler "+
			"overcommits (workload.google.overcommit); utilization is a share of that", options.Overcommit))
	}
	var lives []machineLife
	var life machineLife
	err := events.each(func(m *member[machineEvent]) {
		if life.Name == "" {
			life.Name, life.Rack = strings.Clone(m.Group), strings.Clone(m.Row.Rack)
			life.at, life.rank = events.place(m), m.Rank
		}
		size := options.size(m.Row.CPU*options.Overcommit, m.Row.Memory*options.Overcommit)
		skipped := life.follow(&m.Row, size)
		if skipped != "" {
			r.Skip(events.place(m), skipped)
		}
	}, func() {
		if life.added && len(lives) <= cluster.MaxNodes {
			lives = append(lives, life)
		}
		life = machineLife{}
	})
	slices.SortFunc(lives, func(a, b machineLife) int { return int(a.rank - b.rank) })
	nodes := r.newMachineSet().asCluster()
	for _, life := range lives {
		skipped := nodes.add(life.at, life.NodeGroup)
		if skipped != "" {
			r.Skip(life.at, skipped)
		}
	}
	return err
}

// follow applies the next event, or returns why it does not. A machine keeps the first capacity that is stated.
func (m *machineLife) follow(event *machineEvent, size cluster.Size) (skipped string) {
	if len(m.Size) < 2 {
		m.Size = size
	}
	switch up := m.added && m.Leave == nil; {
	case event.Time == cluster.Never:
		return "event after the window"
	case event.Type == machineUpdate:
		if len(size) > 0 && !slices.Equal(size, m.Size) {
			return "change of capacity"
		}
	case up == (event.Type == machineAdd):
		return "machine that is added while up, or removed while down"
	case up && event.Time == m.Join:
		m.added = false
	case up:
		m.Leave = new(event.Time)
	case !m.added:
		m.added, m.Join = true, event.Time
	default:
		if event.Time > *m.Leave {
			m.Outages = append(m.Outages, cluster.Outage{From: *m.Leave, To: event.Time})
		}
		m.Leave = nil
	}
	return ""
}
