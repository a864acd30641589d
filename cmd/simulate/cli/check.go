package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/scenario"
)

func init() {
	commands = append(commands, command{
		name: "check", rank: 80, args: "[SCENARIO]", summary: "validate a scenario and warn of traps, without running it",
		examples: []string{"simulate check scenario.yaml", "simulate check --trace jobs.jsonl --hadoop-conf /etc/hadoop/conf --nodes 100"},
		setup: func(flags *pflag.FlagSet) func(context.Context, *console, []string) error {
			given := addScenarioFlags(flags)
			resolved := flags.Bool("print", false, "print the resolved scenario, with every default")
			return func(ctx context.Context, con *console, args []string) error {
				in, err := given.inputs(con, args)
				if err != nil {
					return err
				}
				return check(ctx, con, in, *resolved)
			}
		},
	})
}

func check(ctx context.Context, con *console, in scenario.Inputs, printResolved bool) error {
	s, err := scenario.Load(ctx, in)
	if err != nil {
		return err
	}
	defer s.Close()
	con.warn(s.Warnings...)
	warnings, err := s.Screen(ctx)
	if err != nil {
		return err
	}
	con.warn(warnings...)
	if printResolved {
		text, err := s.Resolved().YAML()
		if err == nil {
			_, err = con.out.Write(text)
		}
		return err
	}
	_, err = fmt.Fprintf(con.out, "The scenario is valid. Scheduler: %s. Nodes: %d. Warnings: %d.\n",
		s.Doc.Scheduler.Name(), len(s.Cluster.Nodes), len(s.Warnings)+len(warnings))
	return err
}
