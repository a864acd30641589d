package experiment

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
)

const (
	queuesPrefix = "queues."
	causesPrefix = "pending_by_cause_s."
)

// metricsOf returns the metrics of a whole run, with those of its queues that the design names.
func (e *Experiment) metricsOf(summary *reports.Summary) reports.Metrics {
	metrics := summary.Metrics
	for _, name := range e.design.Metrics {
		rest, ofQueue := strings.CutPrefix(name, queuesPrefix)
		for dot, c := range rest {
			if queue := summary.Queues[rest[:dot]]; ofQueue && c == '.' && queue != nil {
				if value, known := lookUp(queue, rest[dot+1:]); known {
					metrics[name] = value
				}
			}
		}
	}
	return metrics
}

// lookUp returns a metric, or NaN. A cause that a run does not list took no time in it.
func lookUp(metrics reports.Metrics, name string) (value float64, known bool) {
	if value, known = metrics[name]; known || metrics != nil && strings.HasPrefix(name, causesPrefix) {
		return value, true
	}
	return math.NaN(), false
}

// metricNames lists the metrics that some run has.
func (e *Experiment) metricNames() []string { return slices.Sorted(maps.Keys(e.metrics)) }

// checkMetrics refuses a name that no run had. Only runs can tell, since policies add figures of their own.
func (e *Experiment) checkMetrics() error { return e.refuseMetrics(func(string) bool { return false }) }

func (e *Experiment) refuseMetrics(excused func(name string) bool) error {
	for _, name := range e.design.Metrics {
		if !e.metrics[name] && len(e.metrics) > 0 && !excused(name) {
			return fault.At(fault.Place{File: cmp.Or(e.metricFlag, "--metric")}, "%s", fault.Unknown("metric", name, e.metricNames()))
		}
	}
	return nil
}

// noteOpenMetrics takes in what a variant may add to the metrics that every run has.
func (e *Experiment) noteOpenMetrics(types cluster.Types, figures []string) {
	for _, t := range types {
		e.open[t.Name], e.open[t.Column()] = true, true
	}
	for _, figure := range figures {
		family, _, _ := strings.Cut(figure, ".")
		e.open[family] = true
	}
}

// mayYetCome reports whether a later run could have a metric that the earlier ones lack: that of a cause, a plan, a policy,
// another resource type or another queue.
func (e *Experiment) mayYetCome(name string) bool {
	if strings.HasPrefix(name, causesPrefix) || strings.HasPrefix(name, "reservations.") || strings.HasPrefix(name, "plan.") {
		return true
	}
	for word := range e.open {
		if strings.Contains(name, word) {
			return true
		}
	}
	for known := range e.metrics {
		if strings.HasPrefix(name, queuesPrefix) && (strings.HasSuffix(name, "."+known) || strings.Contains(name, "."+causesPrefix)) {
			return true
		}
	}
	return false
}
