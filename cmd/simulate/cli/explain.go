package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/reports/explain"
)

var explainCommand = command{
	name: "explain", args: "DIR [JOB]",
	summary:  "tell why a job, or each queue, waited, and which setting is behind it",
	examples: []string{"simulate explain result-1 job_0042", "simulate explain result-1"},
	setup: func(flags *pflag.FlagSet) action {
		var out outputFlags
		flags.BoolVar(&out.json, "json", false, "print the explanation as JSON, with all queues")
		queues := flags.Uint16("queues", 20, "list at most `N` queues")
		return func(ctx context.Context, con *console, args []string) error {
			question := explain.Question{Queues: int(*queues)}
			if len(args) > 1 {
				question.Job = &args[1]
			}
			data, text, err := question.Answer(ctx, args[0])
			if err != nil {
				return err
			}
			return out.print(con, jsonOf(data), text)
		}
	},
}
