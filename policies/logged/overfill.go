package logged

import (
	"fmt"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// overfill measures how far, and for how long, the containers use more than the nodes that are up have in all.
type overfill struct {
	engine      *sim.Engine
	since       cluster.Time // when used or total last changed
	used, total cluster.Resources

	time  cluster.Time // in which some type was overfilled
	peaks [cluster.MaxTypes]peak
}

// A peak is the largest excess of one type.
type peak struct {
	excess, total int64
	at            cluster.Time
}

// advance counts the time since the last change, and takes note of the nodes as they are now.
func (o *overfill) advance() {
	now := o.engine.Now()
	if now > o.since && !o.total.Holds(&o.used) {
		o.time += now - o.since
		for t, excess := range o.used.Minus(o.total) {
			if excess > o.peaks[t].excess {
				o.peaks[t] = peak{excess, o.total[t], o.since}
			}
		}
	}
	o.since, o.total = now, o.engine.Total()
}

func (o *overfill) add(size *cluster.Resources, count int) {
	o.advance()
	o.used.Add(size, count)
}

// report returns the figures for the summary, and warns if there was any excess.
func (o *overfill) report() map[string]float64 {
	o.advance()
	figures := map[string]float64{"logged.overfilled_s": o.time.Seconds()}
	var peaks []string
	for t, typ := range o.engine.Cluster().Types {
		p := o.peaks[t]
		figures["logged.overfill."+typ.Column()] = typ.Value(p.excess)
		if p.excess > 0 {
			peaks = append(peaks,
				fmt.Sprintf("%s beyond its %s (at %v)", typ.Format(p.excess), typ.Format(p.total), p.at))
		}
	}
	if len(peaks) > 0 {
		o.engine.Warn("with their logged starts the jobs overfill the cluster for %v in all, by up to %s; "+
			"the real cluster had more than this one, or its jobs shared resources or were suspended",
			o.time, strings.Join(peaks, " and "))
	}
	return figures
}
