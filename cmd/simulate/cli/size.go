package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports/render"
)

var sizeCommand = command{
	name: "size", args: "[SCENARIO]", summary: "find the fewest nodes that meet some targets",
	examples: []string{
		"simulate size scenario.yaml --target 'wait_s.p95<=300'",
		"simulate size --trace jobs.swf.gz --scheduler easy --node-size vcores=16 --target 'wait_s.mean<=1h' --max 64",
		"simulate size scenario.yaml --target 'queues.prod.wait_s.p99<=1m' --target 'deadlines.met_share>=95%' --seeds 5",
	},
	setup: func(flags *pflag.FlagSet) action {
		x, goal := addExperimentFlags(flags, "size", 1), experiment.Goal{}
		flags.StringArrayVar(&goal.Targets, "target", nil, "a metric of the summary with a `BOUND`, as in 'wait_s.p95<=300'; repeatable")
		flags.IntVar(&goal.Least, "min", 1, "try no fewer than `N` nodes")
		flags.IntVar(&goal.Most, "max", 0, "try no more than `N` nodes (default: 16 times the scenario's, and at least 256)")
		flags.IntVar(&goal.Tries, "tries", experiment.DefaultTries, "after the bisection, go on with the sizes around its answer until `N` have been tried")
		return func(ctx context.Context, con *console, args []string) error {
			if err := x.complete(con, args); err != nil {
				return err
			}
			return x.size(ctx, con, goal)
		}
	},
}

func (x *experimentFlags) size(ctx context.Context, con *console, goal experiment.Goal) error {
	draft, err := x.out.claim(folder.Begin)
	if err != nil {
		return err
	}
	defer draft.Discard()
	search, err := experiment.OpenSearch(ctx, x.design, goal)
	if err != nil {
		return err
	}
	defer search.Close()
	con.warn(search.Warnings...)
	if err := search.Spare(x.out.dir); err != nil {
		return err
	}
	sizing, err := search.Find(ctx, draft.Dir)
	x.bar.clear()
	if err != nil {
		return err
	}
	if err := (&render.Options{NoCharts: x.out.noCharts}).Write(ctx, draft.Dir); err != nil {
		return err
	}
	if err := draft.Commit(); err != nil {
		return err
	}
	con.warn(search.LaterWarnings()...)
	if sizing.Nodes == nil {
		err = errors.New("no size meets the targets")
	}
	return cmp.Or(x.out.print(con, sizing.JSON,
		sizing.Format(x.style)+"\n"+x.style.Remark(x.out.whereabouts("search"))), err)
}
