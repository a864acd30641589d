package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
)

var tuneCommand = command{
	name: "tune", args: "[SCENARIO]", summary: "search for the settings that give the best value of a metric",
	examples: []string{
		"simulate tune scenario.yaml --minimize wait_s.p95 --vary queues.prod.capacity=30..90 --vary placer=first-fit,tetris",
		"simulate tune scenario.yaml --maximize deadlines.met_share --target 'wait_s.mean<=5m' --vary planner.margin=1s..10m",
		"simulate tune scenario.yaml --minimize wait_s.mean --vary step=1s..1m --runs 2000 --out study --slurm --wait",
	},
	setup: func(flags *pflag.FlagSet) action {
		x, aim := addExperimentFlags(flags, "tune", experiment.DefaultTuneSeeds), experiment.Aim{}
		flags.StringArrayVar(&x.design.Vary, "vary", nil, "search a key's values, as in `KEY=A,B` or KEY=LOW..HIGH; repeatable")
		flags.StringVar(&aim.Minimize, "minimize", "", "the `METRIC` to lower, such as wait_s.p95")
		flags.StringVar(&aim.Maximize, "maximize", "", "the `METRIC` to raise, such as deadlines.met_share")
		flags.StringArrayVar(&aim.Targets, "target", nil, "a metric with a `BOUND` to keep, as in 'wait_s.p99<=1h'; repeatable")
		flags.IntVar(&aim.Runs, "runs", experiment.DefaultRuns, "do at most `N` runs, with those that confirm the winner")
		spread := addSpreadFlags(flags)
		return func(ctx context.Context, con *console, args []string) error {
			if err := x.complete(con, args); err != nil {
				return err
			}
			return spread.run(ctx, con, x, &tuning{x: x, aim: aim})
		}
	},
}

// tuning is the study of simulate tune.
type tuning struct {
	x   *experimentFlags
	aim experiment.Aim
	*experiment.Tuner
}

func (t *tuning) open(ctx context.Context) (warnings []string, err error) {
	t.Tuner, err = experiment.OpenTuner(ctx, t.x.design, t.aim)
	if err != nil {
		return nil, err
	}
	return t.Warnings, nil
}

func (t *tuning) work(ctx context.Context) (concluded bool, err error) {
	_, err = t.Tune(ctx)
	return err == nil, err
}

func (t *tuning) print(con *console) error {
	z, err := experiment.ReadTuning(t.x.out.dir)
	if err != nil {
		return err
	}
	if z.Verdict == experiment.Missed {
		err = errors.New("no setting meets the targets")
	}
	text := z.Format(t.x.style) + "\n" + t.x.style.Remark(t.x.out.whereabouts("search"))
	return cmp.Or(t.x.out.print(con, z.JSON, text), err)
}

func (t *tuning) afterShard(runs int) string {
	if runs == 0 {
		return "had nothing to do in this round. Once none has, repeat the command without --shard."
	}
	return fmt.Sprintf("did its %d of this round's runs. Once all have, repeat them for the next round.", runs)
}
