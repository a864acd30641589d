package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/scenario"
)

var checkCommand = command{
	name: "check", args: "[SCENARIO]", summary: "validate a scenario and warn of likely mistakes, without running it",
	examples: []string{
		"simulate check scenario.yaml",
		"simulate check --trace jobs.jsonl --hadoop-conf /etc/hadoop/conf --nodes 100",
	},
	setup: func(flags *pflag.FlagSet) action {
		given, out := addScenarioFlags(flags), new(outputFlags)
		out.addPrinting(flags)
		resolved := flags.Bool("print", false, "print the resolved scenario, with every default")
		return func(ctx context.Context, con *console, args []string) error {
			if *resolved && out.json {
				return fault.New("--print writes YAML; leave out --json")
			}
			in, err := given.inputs(con, args)
			if err != nil {
				return err
			}
			return check(ctx, con, in, out, *resolved)
		}
	},
}

func check(ctx context.Context, con *console, in scenario.Inputs, out *outputFlags, printResolved bool) error {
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
	con.warn(warnings...)
	if err != nil {
		return err
	}
	if printResolved {
		return con.say(string(s.Resolved().YAML()))
	}
	scheduler, nodes := s.Doc.Scheduler.Name(), len(s.Cluster.Nodes)
	warnings = append(append([]string{}, s.Warnings...), warnings...)
	return out.print(con, jsonOf(map[string]any{"scheduler": scheduler, "nodes": nodes, "warnings": warnings}),
		fmt.Sprintf("The scenario is valid. Scheduler: %s. Nodes: %d. Warnings: %d.\n", scheduler, nodes,
			len(warnings)))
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
