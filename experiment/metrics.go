package experiment

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/external"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/explain"
)

const (
	queuesPrefix = "queues."
	causesPrefix = "pending_by_cause_s."
)

// metricsOf returns the metrics of a whole run, with those of its queues and those of causes that the design names.
func (e *Experiment) metricsOf(summary *reports.Summary) reports.Metrics {
	for _, name := range e.design.Metrics {
		for queue, metric := range readings(name) {
			from := summary.Metrics
			if queue != "" {
				from = summary.Queues[queue]
			}
			if value, listed := from[metric]; listed || from != nil && isOfCause(metric) {
				summary.Metrics[name] = value
			}
		}
	}
	return summary.Metrics
}

// readings yields each queue and metric that a name may stand for, since a queue's path may end at any dot. The queue
// is empty for a metric of the whole run.
func readings(name string) iter.Seq2[string, string] {
	return func(yield func(queue, metric string) bool) {
		path, ofQueue := strings.CutPrefix(name, queuesPrefix)
		if !ofQueue {
			yield("", name)
			return
		}
		for dot, c := range path {
			if c == '.' && dot > 0 && !yield(path[:dot], path[dot+1:]) {
				return
			}
		}
	}
}

// isOfCause reports whether a metric is the time pending for one of the engine's causes. A summary leaves out those
// that took no time.
func isOfCause(metric string) bool {
	cause, found := strings.CutPrefix(metric, causesPrefix)
	return found && explain.Wait{Cause: cause}.Meaning() != ""
}

// metricNames lists the metrics that some run has.
func (e *Experiment) metricNames() []string { return slices.Sorted(maps.Keys(e.metrics)) }

// checkMetrics refuses a name that no run had.
func (e *Experiment) checkMetrics() error {
	return e.refuseMetrics(e.metrics, func(name string) bool { return e.metrics[name] })
}

// screenMetrics refuses a name that no run can have.
func (e *Experiment) screenMetrics() error { return e.refuseMetrics(e.certain, e.mayCome) }

func (e *Experiment) refuseMetrics(known map[string]bool, valid func(name string) bool) error {
	for _, name := range e.design.Metrics {
		if len(known) == 0 || valid(name) {
			continue
		}
		at := fault.Place{File: cmp.Or(e.metricFlag, "--metric")}
		if strings.HasPrefix(name, "log.") && !known["log.jobs"] {
			return fault.At(at, "%s needs a trace with logged starts or ends, and submit times that workload.load, "+
				"arrival_scale and jitter do not move", fault.Quote(name))
		}
		return fault.At(at, "%s", fault.Unknown("metric", name, slices.Sorted(maps.Keys(known))))
	}
	return nil
}

// refuseValueless is the error for a search by a metric that is a figure of nothing.
func (e *Experiment) refuseValueless(metric string) error {
	return fault.At(fault.Place{File: e.metricFlag}, "%s has no value in the runs, so there is nothing to search for; "+
		"see that there are jobs which it covers, and that they finish", fault.Quote(metric))
}

var uncertainFamilies = []string{causesPrefix, "reservations.", "plan.", "prediction.", external.FigurePrefix}

// mayCome reports whether a run could have a metric. Only runs can tell of causes, plans, predictions, queues and a
// policy's own figures.
func (e *Experiment) mayCome(name string) bool {
	for _, metric := range readings(name) {
		family, _, _ := strings.Cut(metric, ".")
		if e.certain[metric] || e.families[family] || slices.Contains(uncertainFamilies, family+".") {
			return true
		}
	}
	return false
}

// coversDifferentJobs reports whether a metric covers other jobs in one run than in another. A queue's metric depends on
// that queue's jobs alone.
func coversDifferentJobs(name string, a, b *reports.Summary) bool {
	for queue, metric := range readings(name) {
		if coverage(a, queue).DiffersIn(metric, coverage(b, queue)) {
			return true
		}
	}
	return false
}

// coverage returns that of a queue or, without one, of the whole run.
func coverage(summary *reports.Summary, queue string) (c reports.Coverage) {
	if queue != "" {
		return reports.Coverage{Finished: summary.FinishedDigests[queue], Unmeasured: summary.UnmeasuredDigests[queue]}
	}
	for name, finished := range summary.FinishedDigests {
		c.Finished, c.Unmeasured = c.Finished.Plus(finished), c.Unmeasured.Plus(summary.UnmeasuredDigests[name])
	}
	return c
}
