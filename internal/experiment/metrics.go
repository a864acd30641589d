package experiment

import (
	"maps"
	"math"
	"slices"
	"strings"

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
func (e *Experiment) checkMetrics(flag string) error {
	for _, name := range e.design.Metrics {
		if !e.metrics[name] && len(e.metrics) > 0 {
			return fault.At(fault.Place{File: flag}, "%s", fault.Unknown("metric", name, e.metricNames()))
		}
	}
	return nil
}
