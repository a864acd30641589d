package cli

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports/render"
	"github.com/planstep/planstep/reports/tabulate"
	"github.com/planstep/planstep/scenario"
)

//go:embed demo.yaml
var demoScenario []byte

const demoSeeds = 5

const demoIntroduction = `Pipelines with deadlines, high-memory jobs and ad hoc queries share 16 nodes for six hours: under Hadoop 1's slots, under
YARN's Capacity Scheduler with fix-point preemption, and with reservations for the pipelines.

`

var demoCommand = command{
	name: "demo", summary: "compare three ways of scheduling one built-in workload, and write a report",
	examples: []string{"simulate demo"},
	setup: func(flags *pflag.FlagSet) action {
		out := addOutputFlags(flags, "demo")
		return func(ctx context.Context, con *console, _ []string) error { return demo(ctx, con, out) }
	},
}

func demo(ctx context.Context, con *console, out *outputFlags) error {
	tree, err := conf.ParseYAML(demoScenario, "demo.yaml")
	if err != nil {
		return err
	}
	x := &experimentFlags{out: out, bar: out.progress(con, "runs")}
	x.design = experiment.Design{
		Seeds: demoSeeds, Command: con.commandLine(), Progress: x.bar.show,
		Metrics: []string{
			"deadlines.met_share", "turnaround_s.mean", "queues.analytics.wait_s.mean",
			"preemption.containers",
		},
	}
	for i, key := range tree.Keys {
		x.design.Inputs.Settings = append(x.design.Inputs.Settings, scenario.Setting{Key: key, Value: tree.Items[i]})
	}
	e := &comparing{x: x}
	if err := x.open(ctx, con, e, folder.Resume); err != nil {
		return err
	}
	defer x.close(e)
	comparison, err := e.Compare(ctx)
	x.bar.clear()
	if err != nil {
		return err
	}
	x.tellOfRuns(con, e)
	if err := completeDemo(ctx, x.draft, out); err != nil {
		return err
	}
	return out.print(con, comparison.JSON,
		demoIntroduction+tabulate.Text.Format(comparison, x.design.Metrics)+demoAdvice(out))
}

// completeDemo adds the scenario for the user to edit, and draws a run of each variant beside the comparison.
func completeDemo(ctx context.Context, draft *folder.Draft, out *outputFlags) error {
	err := draft.Save(folder.ScenarioFile, demoScenario)
	if err == nil {
		err = draft.Commit()
	}
	draft.Discard() // drawing claims the folder itself
	if err != nil || out.noCharts {
		return err
	}
	return render.ComparisonWithRuns(ctx, out.dir)
}

func demoAdvice(out *outputFlags) string {
	advice := fmt.Sprintf("\nAsk why jobs waited:  simulate explain %s\nEdit and run again:   simulate compare %s --seeds %d\n",
		shellquote.Join(filepath.ToSlash(out.dir)),
		shellquote.Join(filepath.ToSlash(filepath.Join(out.dir, folder.ScenarioFile))), demoSeeds)
	if out.noCharts {
		return advice
	}
	return advice + "\nThe report is " + filepath.Join(out.dir, folder.PageFile) + "\n"
}
