package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
)

var compareCommand = command{
	name: "compare", args: "[SCENARIO|RESULT...]",
	summary: "run variants of a scenario over several seeds, and compare them; or compare finished results",
	examples: []string{
		"simulate compare --trace jobs.swf.gz --vary scheduler=fcfs,easy,conservative --out batch",
		"simulate compare scenario.yaml --vary placer=first-fit,tetris --vary step=1s,10s --seeds 20 --table latex",
		"simulate compare scenario.yaml --vary scheduler=fcfs,easy --vary workload.load=0.7,0.9 --within workload.load",
		"simulate compare --trace jobs.jsonl --vary hadoop-conf=conf/today,conf/planned --by user",
		"simulate compare result-1 result-2",
		"simulate compare scenario.yaml --seeds 100 --out study --shard 3/8",
		"simulate compare scenario.yaml --seeds 100 --out study --slurm --sbatch=--time=2:00:00 --wait",
	},
	setup: func(flags *pflag.FlagSet) action {
		x := addExperimentFlags(flags, "comparison", 1)
		flags.StringArrayVar(&x.design.Vary, "vary", nil, "try each value of a key, as in `KEY=A,B`; repeat it for the cross product")
		flags.StringVar(&x.design.Baseline, "baseline", "", "the `VARIANT` that the others are compared with (default: the first)")
		flags.StringSliceVar(&x.design.Within, "within", nil, "take differences only between variants with the same values of these `KEYS`")
		flags.StringSliceVar(&x.design.Metrics, "metric", nil, "print these `METRICS`, such as wait_s.p99 or queues.prod.wait_s.mean")
		x.by = addByFlags(flags)
		spread := addSpreadFlags(flags)
		return func(ctx context.Context, con *console, args []string) error {
			c := &comparing{x: x}
			if len(args) > 1 || len(args) == 1 && folder.IsResult(args[0]) {
				c.finished, args = args, nil
			}
			if err := cmp.Or(x.complete(con, args), c.check(flags)); err != nil {
				return err
			}
			return spread.run(ctx, con, x, c)
		}
	},
}

// comparing is the study of simulate compare.
type comparing struct {
	x        *experimentFlags
	finished []string // the folders of results to compare, in place of a scenario
	*experiment.Experiment
}

// forFinished are the flags that mean something where no run is made.
var forFinished = []string{
	"out", "force", "no-charts", "json", "quiet", "workers", "table", "baseline", "within", "metric", "by", "bins",
}

func (c *comparing) check(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if c.finished != nil && !slices.Contains(forFinished, flag.Name) {
			err = fault.New("--%s cannot change finished results; leave it out, or name a scenario file, such as "+
				"the scenario.yaml of one of them", flag.Name)
		}
	})
	return cmp.Or(err, c.x.by.check())
}

func (c *comparing) open(ctx context.Context) (warnings []string, err error) {
	if c.finished != nil {
		c.Experiment, err = experiment.OpenFinished(c.x.design, c.finished)
	} else {
		c.Experiment, err = experiment.Open(ctx, c.x.design)
	}
	if err != nil {
		return nil, err
	}
	return c.Warnings, nil
}

func (c *comparing) work(ctx context.Context) (concluded bool, err error) {
	comparison, err := c.Compare(ctx)
	return comparison != nil, err
}

func (c *comparing) print(con *console) error {
	x := c.x
	comparison, err := reports.ReadComparison(x.out.dir)
	if err != nil {
		return err
	}
	comparison.Split = x.split
	return x.out.print(con, comparison.JSON, x.style.Format(comparison, x.design.Metrics)+
		x.style.FormatSplit(comparison.Split, x.design.Metrics)+"\n"+x.style.Remark(x.out.whereabouts("comparison")))
}

func (c *comparing) afterShard(runs int) string {
	return fmt.Sprintf("is done: %s of %d. Once all are, repeat the command without --shard.",
		human.Counted(runs, "run"), c.Runs())
}
