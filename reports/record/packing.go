package record

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/sim"
)

// A packingTally sums up a packing experiment, in the one type that it fills. A nil one ignores everything.
type packingTally struct {
	typ                       int
	name                      string
	total, arrived, allocated int64
	dropped                   int // jobs that got no task
}

func newPackingTally(c *cluster.Cluster, name string) *packingTally {
	if name == "" {
		return nil
	}
	b := &packingTally{typ: c.Types.Index(name), name: name}
	for i := range c.Nodes {
		b.total += c.Nodes[i].Capacity[b.typ]
	}
	return b
}

func (p *packingTally) add(containers []sim.ContainerRecord, jobs []sim.JobRecord) {
	if p == nil {
		return
	}
	for i := range containers {
		if c := &containers[i]; c.Outcome == sim.Unfinished {
			amount := c.Allocation[p.typ] * int64(c.Count)
			p.allocated += amount
			if c.Stage < 0 {
				p.arrived += amount
			}
		}
	}
	for i := range jobs {
		for _, stage := range jobs[i].Stages {
			p.arrived += stage.Size[p.typ] * int64(stage.Count)
		}
		if jobs[i].FirstTask == cluster.Never {
			p.dropped++
		}
	}
}

func (p *packingTally) measure(m reports.Metrics) {
	if p == nil {
		return
	}
	total := float64(p.total)
	m["packing.arrived."+p.name] = float64(p.arrived) / total
	m["packing.allocated."+p.name] = float64(p.allocated) / total
	m["packing.lost."+p.name] = float64(min(p.arrived, p.total)-p.allocated) / total
	m["packing.dropped"] = float64(p.dropped)
}
