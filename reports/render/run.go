package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/explain"
	"github.com/planstep/planstep/reports/internal/charts"
	"github.com/planstep/planstep/reports/internal/result"
)

func runPage(ctx context.Context, dir string, o Options) (*page, error) {
	run, err := result.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	var (
		overview *explain.Overview
		losses   *grid
		group    errgroup.Group
	)
	group.Go(func() (err error) { overview, err = explain.Run(run); return err })
	group.Go(func() (err error) { losses, err = unfinishedJobs(run); return err })
	set, err := charts.ForRun(run, o.Selection)
	if err = cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	metrics := slices.DeleteFunc(queueMetrics(run.Resources, run.Setup), func(m result.Metric) bool {
		return m.Optional && !m.Tells(m.In(run.Metrics))
	})
	p := &page{
		Title: "Planstep run", Answer: runAnswer(run.Summary, overview), Facts: run.Facts(), Version: run.Version,
		Notes: coverage(run.Summary), Warnings: warnings(run.Summary),
		Headlines: headlines(run.Summary),
		Tables: []*grid{
			queueTable(run.Queues, metrics, overview), causeTable(overview), worstTable(overview),
			preemptionTable(overview), losses,
		},
	}
	p.Lead = []*grid{logTable(run.Summary), groupTable(o.Split)}
	p.addCharts(set, o.Selection)
	p.addInput(run.Summary)
	if run.Command != "" {
		p.Listings = append(p.Listings, listing{Title: "The command", Text: run.Command})
	}
	return p, p.addScenario("The scenario with every default: save it as scenario.yaml, and run simulate run scenario.yaml", dir)
}

func warnings(s *reports.Summary) (warnings []string) {
	if s.Stopped != "" {
		warnings = append(warnings, "The run was stopped: "+s.Stopped)
	}
	return append(warnings, s.Warnings...)
}

// coverage says where the figures of a run mean less than they seem to.
func coverage(s *reports.Summary) (alerts []string) {
	if left := s.Metrics["measured.left_out"]; left > 0 {
		alerts = append(alerts,
			fmt.Sprintf("Wait, turnaround and slowdown leave out %s of the %s: those that did not finish, and any in the warm-up or the cool-down.",
				human.Count(left), human.Counted(int(s.Metrics["jobs.total"]), "job")))
	}
	for _, typ := range s.Resources {
		if s.Metrics.Oversubscribed(typ) {
			alerts = append(alerts,
				"Oversubscription: the scheduler does not enforce "+typ+", and tasks run as if the nodes had enough.")
		}
	}
	return alerts
}

func headlines(s *reports.Summary) []headline {
	shown := []headline{{"Jobs finished", human.Count(s.Metrics["jobs.finished"])}}
	for _, metric := range result.Headlines(s.Resources, s.Metrics) {
		if value := metric.In(s.Metrics); metric.Tells(value) {
			shown = append(shown, headline{metric.Label, metric.Kind.Format(value)})
		}
	}
	return shown
}

func logTable(s *reports.Summary) *grid {
	scope := "Over the " + human.Counted(int(s.Metrics["log.jobs"]), "measured job") + " of which the log tells."
	g := &grid{
		ID: "log", Title: "Against the log", Columns: []string{"Figure", "Logged", "Simulated", "Off by"},
		Note: strings.Join(slices.Concat([]string{scope}, s.Metrics.LogFit(), s.LogNotes), " "),
	}
	for _, mean := range s.Metrics.LogMeans() {
		gap := number(result.Share, mean.Simulated/mean.Logged-1)
		gap.Text = mean.Gap()
		g.add(text(mean.Label), number(result.Seconds, mean.Logged), number(result.Seconds, mean.Simulated), gap)
	}
	return g
}

func queueMetrics(resources []string, setup reports.Setup) []result.Metric {
	metrics := []result.Metric{
		{Key: "jobs.total", Label: "Jobs"}, {Key: "jobs.finished", Label: "Finished"},
		{Key: "wait_s.mean", Label: "Mean wait", Kind: result.Seconds},
		{Key: "wait_s.p95", Label: "p95 wait", Kind: result.Seconds},
		{Key: "bounded_slowdown.mean", Label: "Mean slowdown"},
	}
	for _, name := range resources {
		metrics = append(metrics,
			result.Metric{Key: "utilization." + name, Label: "Share of " + name, Kind: result.Share, Optional: true})
	}
	if !setup.NoGuarantees {
		metrics = append(metrics,
			result.Metric{Key: "guarantee.below_s", Label: "Below guarantee", Kind: result.Seconds, Optional: true})
	}
	return append(metrics, result.Metric{Key: "preemption.containers", Label: "Preempted", Optional: true})
}

func queueTable(queues map[string]reports.Metrics, metrics []result.Metric, o *explain.Overview) *grid {
	g := &grid{
		ID: "queues", Title: "Queues", Note: "The queues that had jobs. Click a heading to sort by it.",
		Columns: []string{"Queue"},
	}
	for _, metric := range metrics {
		g.Columns = append(g.Columns, metric.Label)
	}
	g.Columns = append(g.Columns, "Pending in all", "Main cause")
	for _, q := range o.Queues {
		row := []cell{text(result.QueueName(q.Name))}
		for _, metric := range metrics {
			row = append(row, number(metric.Kind, metric.In(queues[q.Name])))
		}
		g.add(append(row, number(result.Seconds, q.Pending), text(q.MainCause()))...)
	}
	return g
}

// mostRows bounds a table that could have a row for each job.
const mostRows = 100

func causeTable(o *explain.Overview) *grid {
	g := &grid{
		ID: "causes", Title: "Why jobs waited",
		Note:    "All time with a request pending, by its cause and the setting behind that.",
		Columns: []string{"Cause", "Pending", "Share", "Setting"},
	}
	if len(o.Waits) > mostRows {
		g.Note += fmt.Sprintf(" These are the largest %d of %d; simulate explain lists all.", mostRows, len(o.Waits))
	}
	for _, w := range o.Waits[:min(mostRows, len(o.Waits))] {
		cause := text(w.Name())
		cause.Detail = w.Meaning()
		g.add(cause, number(result.Seconds, w.Seconds), number(result.Share, w.Share), text(w.Behind()))
	}
	return g
}

func worstTable(o *explain.Overview) *grid {
	g := &grid{
		ID: "worst", Title: "Worst-served jobs",
		Note: "The jobs that had a request pending for longest. For the story of one, run simulate explain DIR JOB.",
		Columns: []string{
			"Job", "Queue", "User", "State", "Submitted", "Pending", "Wait", "Slowdown", "Preempted",
			"Main cause",
		},
	}
	for _, w := range o.Worst {
		job, wait, slowdown := w.Job, math.NaN(), math.NaN()
		if job.Finished() || job.FirstTask != cluster.Never {
			wait = job.Wait().Seconds()
		}
		if job.Finished() {
			slowdown = job.Slowdown()
		}
		g.add(text(job.ID), text(job.Queue), text(job.User), text(job.State),
			number(result.Seconds, job.Submit.Seconds()),
			number(result.Seconds, w.Pending), number(result.Seconds, wait), number(result.Number, slowdown),
			count(job.Preempted), text(w.MainCause()))
	}
	return g
}

func preemptionTable(o *explain.Overview) *grid {
	g := &grid{
		ID: "preemption", Title: "Repeated preemption",
		Note:    "Stages that were given containers anew and preempted again, with the most work lost first.",
		Columns: []string{"Job", "Queue", "Stage", "Tasks", "Containers preempted", "Rounds", "Work lost"},
	}
	for _, s := range o.Repeated {
		g.add(text(s.Job), text(s.Queue), text(s.Stage), count(s.Tasks), count(s.Containers), count(s.Rounds),
			number(result.Seconds, s.Lost))
	}
	return g
}

func unfinishedJobs(run *result.Run) (*grid, error) {
	g := &grid{
		ID: "unfinished", Title: "Jobs that did not finish",
		Columns: []string{"State", "Jobs", "First job", "Reason"},
	}
	if run.Metrics["jobs.finished"] == run.Metrics["jobs.total"] {
		return g, nil
	}
	type fate struct{ state, reason string }
	counts, first := map[fate]int{}, map[fate]string{}
	err := run.EachJob(func(job *result.Job) {
		if f := (fate{job.State, job.Reason}); !job.Finished() {
			counts[f]++
			first[f] = cmp.Or(first[f], job.ID)
		}
	})
	fates := slices.SortedFunc(maps.Keys(counts), func(a, b fate) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a.state, b.state), strings.Compare(a.reason, b.reason))
	})
	if len(fates) > mostRows {
		g.Note = fmt.Sprintf("These are the most frequent %d of %d reasons; jobs.arrow has all.", mostRows, len(fates))
	}
	for _, f := range fates[:min(mostRows, len(fates))] {
		g.add(text(f.state), count(counts[f]), text(first[f]), text(f.reason))
	}
	return g, err
}

func (p *page) addInput(s *reports.Summary) {
	note := "No trace was read, so no row was skipped or repaired."
	if t := s.Trace; t.Rows > 0 {
		note = fmt.Sprintf("The trace has %s: %s skipped, %s repaired.", human.Counted(t.Rows, "row"),
			human.Count(float64(t.Skipped)), human.Count(float64(t.Repaired)))
	}
	repairs := &grid{ID: "repairs", Title: "Skipped and repaired rows", Columns: []string{"Action", "Rows", "Reason"}}
	for i, counts := range []map[string]int{s.Trace.SkippedByReason, s.Trace.RepairedByReason} {
		for _, reason := range slices.Sorted(maps.Keys(counts)) {
			repairs.add(text([]string{"skipped", "repaired"}[i]), count(counts[reason]), text(reason))
		}
	}
	files := &grid{ID: "files", Title: "Files", Columns: []string{"File", "SHA-256"}}
	for _, input := range s.Inputs {
		files.add(text(input.Path), text(input.SHA256))
	}
	p.InputNotes = append(p.InputNotes, note)
	p.Inputs = []*grid{repairs, files}
}
