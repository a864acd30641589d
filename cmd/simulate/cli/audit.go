package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/reports/audit"
)

var auditCommand = command{
	name: "audit", args: "DIR", summary: "check a result again, from its tables alone",
	examples: []string{"simulate audit result-1"},
	setup: func(flags *pflag.FlagSet) action {
		out := new(outputFlags)
		out.addPrinting(flags)
		return func(ctx context.Context, con *console, args []string) error {
			return auditFolder(ctx, con, args[0], out)
		}
	},
}

func auditFolder(ctx context.Context, con *console, dir string, out *outputFlags) error {
	report, err := audit.Folder(ctx, dir)
	if err != nil {
		return err
	}
	text := ""
	if report.Err() == nil {
		text = fmt.Sprintf("The audit passed. Jobs: %d. Rows of containers: %d.\n", report.Jobs, report.Rows)
	}
	if err := out.print(con, jsonOf(report), text); err != nil {
		return err
	}
	return report.Err()
}
