package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/experiment"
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
	s, err := scenario.Parse(in)
	if err != nil {
		return err
	}
	var files scenario.Files
	defer files.Close()
	s.Share(&files)
	if err := s.Resolve(ctx); err != nil {
		return err
	}
	con.warn(s.Warnings...)
	warnings, err := screen(ctx, s, &files)
	if con.warn(warnings...); err != nil {
		return err
	}
	if printResolved {
		_, err := con.out.Write(s.Resolved().YAML())
		return err
	}
	_, err = fmt.Fprintf(con.out, "The scenario is valid. Scheduler: %s. Nodes: %d. Warnings: %d.\n",
		s.Doc.Scheduler.Name(), len(s.Cluster.Nodes), len(s.Warnings)+len(warnings))
	return err
}

// screen returns the warnings of the scenario's policies, and those that only its variants have.
func screen(ctx context.Context, s *scenario.Scenario, files *scenario.Files) ([]string, error) {
	screening, err := s.Screen(ctx)
	if err != nil {
		return nil, err
	}
	told := slices.Concat(s.Warnings, screening.Warnings)
	more, err := experiment.CheckVariants(ctx, s.Inputs, files)
	return append(screening.Warnings, slices.DeleteFunc(more, func(warning string) bool {
		return slices.ContainsFunc(told, func(own string) bool { return strings.HasSuffix(warning, own) })
	})...), err
}
