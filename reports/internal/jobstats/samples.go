package jobstats

import (
	"iter"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
)

// A Sample is what is kept of a job until the metrics are worked out. It holds no pointer.
type Sample struct {
	Submit, Wait, Pending, Turnaround cluster.Time
	Slowdown                          float64
	Finished, HasDeadline, InTime     bool

	// These are for the caller to fill in, and to group by.
	Reserves bool
	User     int32
}

// Sample returns the job's sample.
func (j *Job) Sample() Sample {
	return Sample{
		Submit: j.Submit, Wait: j.Wait(), Pending: j.Pending, Turnaround: j.End - j.Submit, Slowdown: j.Slowdown(),
		Finished: j.Finished(), HasDeadline: j.Deadline != cluster.Never, InTime: j.InTime(),
	}
}

// The metrics that each finished job has a value of.
const (
	wait = iota
	pending
	turnaround
	slowdown
)

const msPerSecond = float64(cluster.Second)

var metrics = [...]struct {
	name    string
	divisor float64 // times are summed in milliseconds, which is exact
}{{"wait_s", msPerSecond}, {"pending_s", msPerSecond}, {"turnaround_s", msPerSecond}, {"bounded_slowdown", 1}}

// Measure sets measured.jobs, the metrics of deadlines, and the mean, the percentiles and the maximum of each job
// metric. It goes through the chunks of measured jobs a few times, and returns the moments of their slowdowns.
func Measure(m reports.Metrics, chunks iter.Seq[[]Sample]) *Moments {
	var sums [len(metrics)]Moments
	var values metricValues
	deadlines, met := 0, 0
	for chunk := range chunks {
		values.show(chunk, func(metric int, values []float64) { sums[metric].Add(values...) })
		for i := range chunk {
			if chunk[i].HasDeadline {
				deadlines++
			}
			if chunk[i].HasDeadline && chunk[i].InTime {
				met++
			}
		}
	}
	m["measured.jobs"] = float64(sums[wait].Count)
	m["deadlines.jobs"], m["deadlines.met"] = float64(deadlines), float64(met)
	m["deadlines.met_share"] = Ratio(met, deadlines)
	percentiles := FindPercentiles(sums[:], func(see func(metric int, values []float64)) {
		for chunk := range chunks {
			values.show(chunk, see)
		}
	})
	for i, metric := range metrics {
		m[metric.name+".mean"], m[metric.name+".max"] = sums[i].Mean()/metric.divisor, sums[i].Max()/metric.divisor
		percentiles[i].Measure(m, metric.name, metric.divisor)
	}
	return &sums[slowdown]
}

// metricValues is memory for the values of each metric.
type metricValues [len(metrics)][]float64

// show calls see with each metric's values for the finished jobs of a chunk.
func (v *metricValues) show(chunk []Sample, see func(metric int, values []float64)) {
	waits, pendings, turnarounds, slowdowns := v[wait][:0], v[pending][:0], v[turnaround][:0], v[slowdown][:0]
	for i := range chunk {
		if s := &chunk[i]; s.Finished {
			waits, pendings = append(waits, float64(s.Wait)), append(pendings, float64(s.Pending))
			turnarounds, slowdowns = append(turnarounds, float64(s.Turnaround)), append(slowdowns, s.Slowdown)
		}
	}
	*v = metricValues{wait: waits, pending: pendings, turnaround: turnarounds, slowdown: slowdowns}
	for metric, values := range v {
		see(metric, values)
	}
}
