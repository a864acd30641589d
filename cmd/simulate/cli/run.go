package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports/render"
	"github.com/planstep/planstep/reports/tabulate"
	"github.com/planstep/planstep/scenario"
)

var runCommand = command{
	name: "run", args: "[SCENARIO]", summary: "run one scenario, and write its tables, summary and charts",
	examples: []string{
		"simulate run --trace jobs.swf.gz --scheduler easy --out easy",
		"simulate run scenario.yaml --set queues.prod.capacity=80 --json",
		"simulate run --trace jobs.jsonl --hadoop-conf /etc/hadoop/conf --nodes 100",
	},
	setup: func(flags *pflag.FlagSet) action {
		given, out, by := addScenarioFlags(flags), addOutputFlags(flags, "result"), addByFlags(flags)
		return func(ctx context.Context, con *console, args []string) error {
			in, err := given.inputs(con, args)
			if err := cmp.Or(err, by.check()); err != nil {
				return err
			}
			return runScenario(ctx, con, in, out, by)
		}
	},
}

func runScenario(ctx context.Context, con *console, in scenario.Inputs, out *outputFlags, by *byFlags) error {
	draft, err := out.claim(folder.Begin) // before a long trace is read
	if err != nil {
		return err
	}
	defer draft.Discard()
	s, err := scenario.Load(ctx, in)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := folder.Spare(out.dir, s.InputFiles()); err != nil {
		return err
	}
	con.warn(s.Warnings...)
	bar := out.progress(con, "jobs")
	how := scenario.Recording{
		Dir: draft.Dir, Command: con.commandLine(),
		Progress: func(_ cluster.Time, ended int) { bar.show(ended, s.JobCount()) },
	}
	summary, err := s.Record(ctx, how)
	if err == nil && !out.noCharts && by.By == "" {
		err = render.Draw(ctx, draft.Dir)
	}
	bar.clear()
	if err == nil {
		err = draft.Commit()
	}
	if err != nil {
		return err
	}
	con.warn(summary.Warnings[len(s.Warnings):]...)
	if by.By != "" { // only the tables can tell whether the rule fits, so a slip in it must not cost the run
		draft.Discard() // drawing claims the folder itself
		summary.Split, err = by.draw(ctx, out)
		if err != nil {
			return err
		}
	}
	return out.print(con, summary.JSON,
		fmt.Sprintf("%v%s\n%s\n", summary, tabulate.Text.FormatSplit(summary.Split, nil), out.whereabouts("result")))
}
