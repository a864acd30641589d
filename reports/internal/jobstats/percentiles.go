package jobstats

import (
	"math"
	"slices"
	"strconv"

	"github.com/planstep/planstep/reports"
)

var percents = [...]int{50, 95, 99}

// Percentiles are the 50th, 95th and 99th of some numbers, by nearest rank. They are NaN if there are none.
type Percentiles [len(percents)]float64

// Measure sets the metrics NAME.p50 and so on.
func (p *Percentiles) Measure(m reports.Metrics, name string, divisor float64) {
	for i, percent := range percents {
		m[name+".p"+strconv.Itoa(percent)] = p[i] / divisor
	}
}

// FindPercentiles finds those of some metrics, given their moments and a way to see all their values again.
func FindPercentiles(sums []Moments, scan func(see func(metric int, values []float64))) []Percentiles {
	found, open := make([]Percentiles, len(sums)), make([][]*selection, len(sums))
	for metric, sum := range sums {
		var ranks []rank
		for i, percent := range percents {
			found[metric][i] = math.NaN()
			ranks = append(ranks, rank{(percent*sum.Count+99)/100 - 1, &found[metric][i]})
		}
		if sum.Count > 0 {
			open[metric] = selectWithin(bin{sum.Count, math.Float64bits(sum.least), math.Float64bits(sum.greatest)}, ranks)
		}
	}
	for len(slices.Concat(open...)) > 0 {
		scan(func(metric int, values []float64) {
			for _, s := range open[metric] {
				s.see(values)
			}
		})
		for metric, selections := range open {
			open[metric] = nil
			for _, s := range selections {
				open[metric] = append(open[metric], s.endPass()...)
			}
		}
	}
	return found
}
