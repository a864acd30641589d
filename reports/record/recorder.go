package record

import (
	"cmp"
	"context"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/jobstats"
	"github.com/planstep/planstep/sim"
)

// A recorder hands what the engine tells to the tables, and to the tallies behind the summary.
type recorder struct {
	types   cluster.Types
	options Options
	has     features
	tables  *tables // nil if only the summary is wanted
	spill   *spillFile

	measured span // of submit times, as far as is known: its end only grows
	paths    pathFinder

	jobs    *jobTally
	nodes   nodeIntervals
	usage   *usageTally
	plans   *planTallies
	log     *logTally     // nil unless the run replays a log
	packing *packingTally // nil unless the run is a packing experiment
}

// features are what only some runs have. Each brings columns or metrics of its own.
type features struct {
	estimator    bool
	execution    *sim.Execution         // nil without that model
	labels       *cluster.LabelSettings // nil unless some node has a label, and the scheduler heeds it
	dependencies bool
	executors    bool
}

// newRecorder returns a recorder that writes no tables if out has no folder. It calls fail to end the run.
func newRecorder(cfg *sim.Config, out *Output, fail func(error)) *recorder {
	types, spill := cfg.Cluster.Types, &spillFile{dir: out.Dir, fail: fail}
	r := &recorder{
		types: types, options: out.Options, spill: spill, measured: span{to: -1},
		has:     features{estimator: cfg.Estimator != nil, dependencies: cfg.Dependencies != nil, executors: cfg.Executors},
		jobs:    newJobTally(types, spill),
		nodes:   nodeIntervals{nodes: cfg.Cluster.Nodes, fail: fail},
		usage:   newUsageTally(types, cfg.Scheduler.Rules().Enforced),
		plans:   newPlanTallies(),
		packing: newPackingTally(cfg.Cluster, out.Options.Packed),
	}
	r.nodes.intervals.Memory = nodeIntervalBytes
	if cfg.Execution.AppliesTo(cfg.Cluster) {
		r.has.execution = &cfg.Execution
	}
	isLabelled := func(n cluster.Node) bool { return n.Group.Label != "" }
	if !cfg.Scheduler.Rules().IgnoreLabels && slices.ContainsFunc(cfg.Cluster.Nodes, isLabelled) {
		r.has.labels = &cfg.Cluster.LabelSettings
	}
	if out.Dir != "" {
		r.tables = newTables(out, types, r.has, fail)
	}
	if out.Log.Replayed {
		r.log = &logTally{differences: out.Log.Differences, samples: spillList[logSample]{file: spill}}
	}
	if r.options.WarmUp > 0 || r.options.CoolDown > 0 {
		r.usage.changes = &spillList[change]{file: spill}
	}
	return r
}

func (r *recorder) run(ctx context.Context, cfg sim.Config) (summary *reports.Summary, err error) {
	defer func() { err = cmp.Or(err, r.close()) }()
	relay := newRelay(len(r.types), r.take)
	cfg.Recorder = relay
	cfg.Jobs = relay.watch(cfg.Jobs)
	result, err := sim.Run(ctx, cfg)
	relay.close()
	if err != nil {
		return nil, err
	}
	if err := r.nodes.intervals.Sort(); err != nil {
		return nil, err
	}
	r.usage.close(result.End)
	if r.tables != nil {
		r.tables.jobs.flush(r.measured)
		r.tables.writeNodes(&r.nodes, result.Enforced, cfg.Scheduler.Rules())
		r.usage.write(r.tables.add("usage"))
	}
	return r.summarize(&result), nil
}

func (r *recorder) close() (err error) {
	if r.tables != nil {
		err = r.tables.close()
	}
	r.nodes.intervals.Close()
	return cmp.Or(err, r.spill.remove())
}

func (r *recorder) take(b *batch) {
	r.usage.arrivals = span{b.arrivals.from + r.options.WarmUp, b.arrivals.to - r.options.CoolDown}
	r.measured.from = r.usage.arrivals.from
	for i := range b.nodes {
		r.nodes.add(&b.nodes[i])
	}
	for _, reserved := range b.reserved {
		r.plans.deadlines[reserved.job] = reserved.deadline
	}
	for _, reservation := range b.reservations {
		r.plans.addReservation(reservation)
	}
	r.takeLevels(b.levels, b.amounts)
	r.packing.add(b.containers, b.jobs)
	for i := range b.containers {
		r.jobs.addContainers(&b.containers[i])
	}
	for i := range b.tasks {
		r.jobs.addContainers(&b.tasks[i].ContainerRecord)
	}
	for i := range b.jobs {
		r.addJob(&b.jobs[i])
	}
	if r.tables != nil {
		r.tables.addBatch(b)
	}
}

func (r *recorder) takeLevels(levels []level, amounts []int64) {
	var usage sim.Usage
	for _, l := range levels {
		for t := range r.types {
			usage.Used[t], usage.Pending[t], usage.Guaranteed[t] = amounts[0], amounts[1], amounts[2]
			amounts = amounts[3:]
		}
		usage.Key, usage.Queue = l.key, l.queue
		if l.key == wholeCluster {
			r.usage.setCapacity(l.now, &usage.Guaranteed)
		} else {
			r.usage.set(l.now, &usage)
		}
	}
}

func (r *recorder) addJob(j *sim.JobRecord) {
	stats := jobstats.Job{
		ID: j.ID, State: j.State.String(), Reason: j.Reason, Ideal: r.paths.idealTime(j),
		Submit: j.Submit, Start: j.Start, FirstTask: j.FirstTask, End: j.End, Deadline: j.Deadline,
	}
	for _, wait := range j.Waits {
		stats.Pending += wait.Time
	}
	r.measured.to = max(r.measured.to, j.Submit-r.options.CoolDown)
	r.jobs.add(j, &stats)
	r.plans.addJob(j, &stats)
	if r.log != nil {
		r.log.add(j, &stats)
	}
	if r.tables != nil {
		r.tables.addJob(j, &stats, r.measured)
	}
}
