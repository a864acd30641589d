package reports

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// ToldTrueDuration is the metric that counts the jobs whose true duration a policy was given in place of an estimate.
const ToldTrueDuration = "jobs.told_true_duration"

// Types returns the resource types that the metrics cover, in order of their names.
func (m Metrics) Types() (types []string) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if typ, ok := strings.CutPrefix(name, "utilization."); ok {
			types = append(types, typ)
		}
	}
	return types
}

// Packed returns the resource type that a packing experiment has filled, or nothing for another run.
func (m Metrics) Packed() string {
	for name := range m {
		if typ, ok := strings.CutPrefix(name, "packing.allocated."); ok {
			return typ
		}
	}
	return ""
}

// PackingHeadlines returns the metrics that stand for runs that are all packing experiments, in which no job ends and
// time means nothing. It is nil for others.
func PackingHeadlines(runs ...Metrics) []string {
	if len(runs) == 0 || slices.ContainsFunc(runs, func(m Metrics) bool { return m.Packed() == "" }) {
		return nil
	}
	typ := runs[0].Packed()
	return []string{"packing.allocated." + typ, "packing.lost." + typ, "packing.dropped"}
}

// DrainMatters reports whether the time after the last arrival moves a type's utilization by more than three points.
func (m Metrics) DrainMatters(typ string) bool {
	arriving, known := m["utilization_arriving."+typ]
	return known && math.Abs(arriving-m["utilization."+typ]) > 0.03
}

// Oversubscribed reports whether containers used more of a type than the nodes have, on average over the run or while
// jobs arrived. Only a type that the scheduler does not enforce can be.
func (m Metrics) Oversubscribed(typ string) bool {
	const full = 1 + 1e-9
	return m["utilization."+typ] > full || m["utilization_arriving."+typ] > full
}

// LostWork returns the metrics by which to tell the work that a family ("preemption" or "failures") lost: those of
// GPUs and other special types if it lost any, else that of vcores, else that of memory.
func (m Metrics) LostWork(family string) []string {
	vcores, memory := family+".lost_vcores_s", family+".lost_memory_mb_s"
	var special []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if strings.HasPrefix(name, family+".lost_") && m[name] > 0 && name != vcores && name != memory {
			special = append(special, name)
		}
	}
	switch {
	case special != nil:
		return special
	case m[vcores] > 0:
		return []string{vcores}
	case m[memory] > 0:
		return []string{memory}
	}
	return nil
}

// A Coverage identifies the jobs behind the figures of a run, or of a part of its jobs.
type Coverage struct {
	Finished Digest
	// Unmeasured are those of them in the warm-up or the cool-down, if [Metrics.PoliciesMoveSubmits].
	Unmeasured Digest
}

// PoliciesMoveSubmits reports whether some jobs are submitted when others end, so that the policies have a say in which
// jobs are measured.
func (m Metrics) PoliciesMoveSubmits() bool { return m["dependency.jobs"] > 0 }

// DiffersIn reports whether a metric covers other jobs than it does under another coverage.
func (c Coverage) DiffersIn(metric string, other Coverage) bool {
	switch family, _, _ := strings.Cut(metric, "."); {
	case family == "makespan_s":
		return c.Finished != other.Finished
	case family == "deadlines": // a job that did not finish counts, as a miss
		return c.Finished == other.Finished && c.Unmeasured != other.Unmeasured
	case slices.Contains([]string{"wait_s", "pending_s", "turnaround_s", "bounded_slowdown", "fairness", "log"}, family),
		strings.HasPrefix(metric, "reservations.best_effort_wait_s."):
		return c != other
	}
	return false
}
