package main

import (
	"errors"
	"fmt"
	"path/filepath"
)

// A realTrace is a file of the corpus, with its list of machines if it has one.
type realTrace struct{ name, jobs, machines string }

var realTraces = []realTrace{
	{"NASA iPSC", "swf/NASA-iPSC-1993-3.1-cln.swf.gz", ""},
	{"KTH", "swf/KTH-SP2-1996-2.1-cln.swf.gz", ""},
	{"CTC", "swf/CTC-SP2.easy-result.swf.gz", ""},
	{"Curie sample", "swf/CEA-Curie-sample.swf.gz", ""},
	{"Curie", "swf/CEA-Curie.easy-result.swf.gz", ""},
	{"RICC", "swf/RICC-2010-2.swf.gz", ""},
	{"MetaCentrum", "swf/metacentrum-wagap-2013.swf.gz", "swf/metacentrum-wagap-2013.swf.machines"},
	{"XDMoD", "slurm-sacct/xdmod-phillips.log.gz", ""},
	{"Facebook 2009", "swim/FB-2009_samples_24_times_1hr_0.tsv", ""},
	{"Facebook 2010", "swim/FB-2010_samples_24_times_1hr_withInputPaths_0.tsv.gz", ""},
	{"Mumak", "rumen/mumak-19-jobs.trace.json.gz", ""},
	{"Gridmix", "rumen/gridmix-trace_12m.json.gz", ""},
	{"Alibaba 2017", "alibaba-2017/batch_task.csv.gz", "alibaba-2017/server_event.csv"},
	{"Alibaba 2018", "alibaba-2018/batch_task.selected_DAGs.csv.gz", "alibaba-2018/machine_meta.csv.gz"},
	{"Alibaba GPU", "alibaba-gpu-2023/openb_pod_list_default.csv.gz", "alibaba-gpu-2023/openb_node_list_all_node.csv"},
	{"Google", "google-2011/task_events-part-00000-of-00500.csv.gz",
		"google-2011/machine_events-part-00000-of-00001.csv.gz"},
	{"Philly", "philly/jobs.json.gz", ""},
}

// everyScheduler leaves out logged, which most of the traces cannot feed, and external.
var everyScheduler = []string{
	"fifo", "fcfs", "easy", "pick", "conservative", "preemptive", "slurm", "capacity", "fair", "slots",
}

// everyTrace prints the processor's seconds for each scheduler on each real trace, as it is and overloaded.
func (b *bench) everyTrace() error {
	printHead(append([]string{"Trace"}, everyScheduler...)...)
	for _, trace := range realTraces {
		settings := []string{"workload.trace=" + filepath.Join(b.corpus, trace.jobs)}
		if trace.machines != "" {
			settings = append(settings, "cluster.file="+filepath.Join(b.corpus, trace.machines))
		}
		if err := b.underEveryScheduler(trace.name, settings); err != nil {
			return err
		}
		if err := b.underEveryScheduler(trace.name+", load 1.2", append(settings, "workload.load=1.2")); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) underEveryScheduler(name string, settings []string) error {
	if !b.only.MatchString(name) {
		return nil
	}
	cells := []string{name}
	for _, scheduler := range everyScheduler {
		took, err := b.simulate(run{settings: append([]string{"scheduler=" + scheduler}, settings...), limit: b.limit})
		switch {
		case errors.Is(err, errTooLong):
			cells = append(cells, fmt.Sprintf("over %.0f", b.limit.Seconds()))
		case err != nil:
			return err
		default:
			cells = append(cells, fmt.Sprintf("%.1f", took.processor))
		}
	}
	printRow(cells...)
	return nil
}
