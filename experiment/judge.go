package experiment

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/interval"
	"github.com/planstep/planstep/reports/tabulate"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// An Outcome is how something that a search tried fares against the targets.
type Outcome struct {
	Meets  bool                `json:"meets"`
	Misses []string            `json:"misses"`
	Values map[string]*float64 `json:"values"` // of the search's metrics: means over the seeds
	// JobsLeft are the jobs that the search's reference does in whole and these runs do not, over all seeds.
	JobsLeft int `json:"jobs_left"`

	rejects bool    // one of those jobs
	undone  int     // all jobs that are not done in whole
	excess  float64 // by what shares of their bounds the targets are missed, in all
	refusal error   // of the scenario
}

// What runs can miss beside the targets.
const (
	missesJobs = "all jobs finish"
	missesRun  = "the scenario is valid"
)

func (o *Outcome) value(metric string) float64 { return *cmp.Or(o.Values[metric], new(math.NaN())) }

// row returns the cells of a table with the metrics, the jobs left and the verdict.
func (o *Outcome) row(name string, metrics []string) []string {
	row, verdict := []string{name}, "misses"
	for _, metric := range metrics {
		row = append(row, tabulate.Value(o.value(metric)))
	}
	if o.Meets {
		verdict = "meets"
	} else if o.refusal != nil {
		verdict = "refused"
	}
	return append(row, strconv.Itoa(o.JobsLeft), verdict)
}

// A judge holds the runs of a search against its targets. The first run that it sees of each seed is the reference:
// others must do every job that this one does, or they could win by leaving out, rejecting, stranding or cutting
// the work.
type judge struct {
	experiment *Experiment
	targets    []target
	excused    map[int64]map[int64]string // by seed, the jobs that the reference does not do, with their states
	jobs       map[int64]int              // by seed, how many the reference is given
}

// openJudged starts the experiment of a search, whose metrics include those of the targets.
func openJudged(design Design, targets []string) (*Experiment, *judge, error) {
	j := &judge{excused: map[int64]map[int64]string{}, jobs: map[int64]int{}}
	for _, text := range targets {
		t, err := parseTarget(text)
		if err != nil {
			return nil, nil, err
		}
		j.targets = append(j.targets, t)
		if !slices.Contains(design.Metrics, t.metric) {
			design.Metrics = append(design.Metrics, t.metric)
		}
	}
	no := conf.NewScalar("false", fault.Place{File: "the search"})
	spare := []scenario.Setting{{Key: "results.containers", Value: no}}
	design.Inputs.Settings = append(spare, design.Inputs.Settings...)
	e, err := newExperiment(design, 1)
	if err != nil {
		return nil, nil, err
	}
	e.metricFlag, j.experiment = "--target", e
	return e, j, nil
}

// runsOfVariant picks one variant's from runs that come seed by seed.
func runsOfVariant(runs []run, variant, variants int) (own []run) {
	for i := variant; i < len(runs); i += variants {
		own = append(own, runs[i])
	}
	return own
}

// outcome checks the means over a variant's runs. A variant that the scenario refuses, say for want of a node that it
// names, misses; any other failure, and any of the reference, is an error.
func (j *judge) outcome(runs []run) (Outcome, error) {
	o := Outcome{Values: map[string]*float64{}, Misses: []string{}}
	metrics := j.experiment.design.Metrics
	means := make([]interval.Series, len(metrics))
	for i := range runs {
		r := &runs[i]
		if r.err != nil && (!fault.Is(r.err) || j.excused[r.seed] == nil) {
			return o, fmt.Errorf("seed %d: %w", r.seed, r.err)
		} else if r.err != nil {
			o.Misses, o.refusal = []string{missesRun}, r.err
			return o, nil
		}
		summary, err := j.experiment.summaryOf(r)
		if err == nil {
			err = j.countLeft(&o, r, summary)
		}
		if err != nil {
			return o, fmt.Errorf("seed %d: %w", r.seed, err)
		}
		for m, value := range valuesOf(summary, metrics) {
			means[m].Add(value)
		}
	}
	for m, name := range metrics {
		o.Values[name] = means[m].Mean()
	}
	for _, target := range j.targets {
		if value := o.value(target.metric); !target.metBy(value) {
			o.Misses = append(o.Misses, target.text)
			o.excess += target.excess(value)
		}
	}
	if o.JobsLeft > 0 {
		o.Misses = append(o.Misses, missesJobs)
	}
	o.Meets = len(o.Misses) == 0
	return o, nil
}

func (j *judge) countLeft(o *Outcome, r *run, summary *reports.Summary) error {
	undone, err := undoneJobs(filepath.Join(j.experiment.draft.Name, r.folder()), summary.Metrics)
	jobs := int(summary.Metrics["jobs.total"])
	if j.excused[r.seed] == nil {
		j.excused[r.seed], j.jobs[r.seed] = undone, jobs
	}
	o.JobsLeft += max(0, j.jobs[r.seed]-jobs)
	o.undone += len(undone)
	for job, state := range undone {
		if j.excused[r.seed][job] == "" {
			o.JobsLeft++
			o.rejects = o.rejects || state == "rejected"
		}
	}
	return err
}

// undoneJobs returns the states of the jobs that did not finish, or were cut before they were nearly done. In a
// packing experiment none is meant to end.
func undoneJobs(dir string, m reports.Metrics) (map[int64]string, error) {
	undone := map[int64]string{}
	if m["jobs.finished"]-m["jobs.cut"] == m["jobs.total"] || m.Packed() != "" {
		return undone, nil
	}
	return undone, table.Read(filepath.Join(dir, "jobs.arrow"), func(b *table.Batch) error {
		jobs, reasons := b.Ints("job"), b.Texts("reason")
		for i, state := range b.Texts("state") {
			if state != "finished" || reasons[i] == sim.CutAtLimit {
				undone[jobs[i]] = state
			}
		}
		return nil
	})
}
