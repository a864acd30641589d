package result

import (
	"math"
	"slices"

	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
)

// A Kind is how a metric is counted.
type Kind int

// The kinds.
const (
	Number Kind = iota
	Seconds
	Share
)

// Format writes a value of that kind.
func (k Kind) Format(value float64) string {
	return [...]func(float64) string{human.Number, human.Seconds, human.Share}[k](value)
}

// A Metric is a figure of the summary, with its name for people.
type Metric struct {
	Key, Label string
	Kind       Kind
	Optional   bool // it is of no interest where it is 0
}

// LeftOut are the counts of the jobs that the job metrics leave out, or that were cut short.
var LeftOut = []string{"jobs.rejected", "jobs.failed", "jobs.unfinished", "jobs.cut"}

// Headlines returns the metrics that a report and a printed comparison lead with, for some runs or variants with those
// resource types.
func Headlines(resources []string, runs ...reports.Metrics) []Metric {
	var metrics []Metric
	add := func(optional bool, keys ...string) {
		for _, key := range keys {
			metric := Describe(key)
			metric.Optional = optional
			metrics = append(metrics, metric)
		}
	}
	if packing := reports.PackingHeadlines(runs...); packing != nil {
		add(false, packing...)
		return metrics
	}
	add(false, "wait_s.mean", "wait_s.p95", "turnaround_s.mean", "bounded_slowdown.mean", "makespan_s")
	for _, name := range resources {
		add(true, "utilization."+name)
		if slices.ContainsFunc(runs, func(m reports.Metrics) bool { return m.Oversubscribed(name) }) {
			metrics[len(metrics)-1].Label = "Use of " + name + ", oversubscribed"
		}
		if slices.ContainsFunc(runs, func(m reports.Metrics) bool { return m.DrainMatters(name) }) {
			add(true, "utilization_arriving."+name)
		}
	}
	var lost []string
	for _, m := range runs {
		lost = append(lost, m.LostWork("preemption")...)
	}
	slices.Sort(lost)
	add(true, "executors.idle_share", "preemption.containers")
	add(true, slices.Compact(lost)...)
	add(false, "deadlines.met_share", "reservations.accepted_share", "locality.node")
	add(false, "log.wait_s.mean", "log.turnaround_error.p50")
	add(true, LeftOut...)
	return metrics
}

// In returns the metric's value, which is NaN if there is none.
func (m Metric) In(metrics reports.Metrics) float64 {
	if value, ok := metrics[m.Key]; ok {
		return value
	}
	return math.NaN()
}

// Tells reports whether a value of the metric is worth showing.
func (m Metric) Tells(value float64) bool { return value > 0 || value == 0 && !m.Optional }

// HeadlinesOf returns the metrics that tell something of some variant.
func HeadlinesOf(variants []reports.Variant, resources []string) []Metric {
	var means []reports.Metrics
	for i := range variants {
		means = append(means, variants[i].Means())
	}
	return slices.DeleteFunc(Headlines(resources, means...), func(metric Metric) bool {
		return !slices.ContainsFunc(means, func(m reports.Metrics) bool { return metric.Tells(metric.In(m)) })
	})
}

// A Unit is the one in which a metric of several variants is shown.
type Unit struct {
	Title  string  // the metric's label with the unit
	Factor float64 // from the summary's unit
}

// UnitFor chooses the unit that suits the variant with the highest mean.
func (m Metric) UnitFor(variants []reports.Variant) Unit {
	highest := 0.0
	for _, v := range variants {
		if mean := v.Metrics[m.Key].Mean; mean != nil {
			highest = max(highest, *mean)
		}
	}
	switch name, seconds := human.TimeUnit(highest); {
	case m.Kind == Share:
		return Unit{m.Label + " (%)", 100}
	case m.Kind != Seconds:
		return Unit{m.Label, 1}
	case highest > 0 && highest < 1:
		return Unit{m.Label + " (ms)", 1000}
	default:
		return Unit{m.Label + " (" + name + ")", 1 / seconds}
	}
}
