// Package describe tells what the workload of a scenario holds, for `simulate trace info`.
package describe

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/traces"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/demand"
	"github.com/planstep/planstep/workload/survey"
)

// Info describes a workload after its transforms, and the trace that it came from.
type Info struct {
	Format       string             `json:"format,omitempty"`
	Files        []string           `json:"files,omitempty"`
	Rows         int                `json:"rows"`
	Skipped      Tally              `json:"skipped"`
	Repaired     Tally              `json:"repaired"`
	Notes        []string           `json:"notes,omitempty"`
	OffsetS      float64            `json:"offset_s"` // subtracted from the trace's times
	Jobs         int                `json:"jobs"`
	Containers   int64              `json:"containers"`
	Users        int                `json:"users"`
	Queues       []string           `json:"queues"`
	Labels       []string           `json:"labels,omitempty"`
	Deadlines    int                `json:"deadlines"`
	Reservations int                `json:"reservations"`
	Programs     int                `json:"programs"` // these jobs add nothing to work, load and sizes
	FirstSubmitS float64            `json:"first_submit_s"`
	SpanS        float64            `json:"span_s"`  // from the first submission to the last
	Cluster      string             `json:"cluster"` // where it came from
	Nodes        int                `json:"nodes"`
	Capacity     string             `json:"capacity"`
	Work         map[string]float64 `json:"work"`         // by columns such as vcores_s
	OfferedLoad  map[string]float64 `json:"offered_load"` // by type; empty if all jobs arrive at once
	Sizes        []Spread           `json:"sizes"`
}

// A Tally counts rows by reason.
type Tally struct {
	Rows    int      `json:"rows"`
	Reasons []Reason `json:"reasons,omitempty"`
}

// A Reason is why some rows were skipped or repaired.
type Reason struct {
	Reason string   `json:"reason"`
	Rows   int      `json:"rows"`
	First  []string `json:"first"` // as file:line
	Text   string   `json:"-"`     // all of that on one line
}

// A Spread is the distribution of one quantity over the jobs.
type Spread struct {
	Name string  `json:"name"`
	Mean float64 `json:"mean"`
	Min  float64 `json:"min"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

func spreadOf(name string, values []float64) Spread {
	slices.Sort(values)
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, values, nil) }
	return Spread{name, stat.Mean(values, nil), values[0], at(0.5), at(0.95), at(0.99), at(1)}
}

// Workload goes through the scenario's jobs once.
func Workload(ctx context.Context, s *scenario.Scenario) (*Info, error) {
	info := &Info{Work: map[string]float64{}, OfferedLoad: map[string]float64{}}
	var survey survey.Survey
	var tasks, lengths, vcoreSeconds []float64
	types, users, asked := s.Cluster.Types, map[string]bool{}, demand.New(s.Cluster)
	err := workload.Each(ctx, s.Jobs(), func(job *workload.Job) error {
		before := survey.Containers
		survey.Add(job, s.Tree.At)
		length, work := asked.Add(job)
		for i, t := range types {
			work[i] /= float64(t.Scale() * int64(cluster.Second))
			info.Work[t.Column()+"_s"] += work[i]
		}
		users[cmp.Or(job.User, "default")] = true
		if job.Deadline > 0 {
			info.Deadlines++
		}
		if job.Program == nil {
			tasks = append(tasks, float64(survey.Containers-before))
			lengths = append(lengths, length.Seconds())
			vcoreSeconds = append(vcoreSeconds, work[cluster.Vcores])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	info.Jobs, info.Containers = survey.Jobs, survey.Containers
	info.Reservations, info.Programs = survey.Reservations, survey.Programs
	info.Users, info.Queues, info.Labels = len(users), survey.Queues.Names(), survey.Labels.Names()
	info.FirstSubmitS, info.SpanS = survey.First.Seconds(), (survey.Last - survey.First).Seconds()
	if len(tasks) > 0 {
		info.Sizes = []Spread{spreadOf("containers", tasks), spreadOf("duration_s", lengths),
			spreadOf("vcores_s", vcoreSeconds)}
	}
	info.describeCluster(s, asked.Loads())
	if trace := s.Trace(); trace != nil {
		info.describeTrace(trace)
	}
	return info, nil
}

func (info *Info) describeCluster(s *scenario.Scenario, loads []float64) {
	total := s.Capacity()
	info.Cluster, info.Nodes, info.Capacity = s.ClusterOrigin(), len(s.Cluster.Nodes), s.Cluster.Types.Format(total)
	for t, load := range loads {
		if total[t] > 0 {
			info.OfferedLoad[s.Cluster.Types[t].Name] = load
		}
	}
}

func (info *Info) describeTrace(trace *traces.Trace) {
	report := trace.Report
	info.Format, info.Rows, info.Notes, info.OffsetS = report.Format, report.Rows, report.Notes, trace.Offset.Seconds()
	for _, file := range report.Inputs {
		info.Files = append(info.Files, file.Path)
	}
	info.Skipped, info.Repaired = tallyOf(report.Skipped), tallyOf(report.Repaired)
}

func tallyOf(counted traces.Tally) Tally {
	tally := Tally{Rows: counted.Rows}
	for _, r := range counted.Reasons {
		reason := Reason{Reason: r.Text, Rows: r.Rows, Text: r.String()}
		for _, at := range r.First {
			reason.First = append(reason.First, at.String())
		}
		tally.Reasons = append(tally.Reasons, reason)
	}
	return tally
}
