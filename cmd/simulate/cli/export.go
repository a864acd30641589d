package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/flat"
	"github.com/planstep/planstep/reports/export"
)

var exportCommand = command{
	name: "export", args: "DIR", summary: "write the tables of a result or a comparison as CSV or Parquet",
	examples: []string{"simulate export result-1 --to csv", "simulate export study --to parquet --out tables"},
	setup: func(flags *pflag.FlagSet) action {
		to := flags.String("to", string(flat.CSV), "the `FORMAT`: csv or parquet")
		out := flags.String("out", "", "write into this `DIR` (default: csv/ or parquet/ in the result's)")
		quiet := flags.Bool("quiet", false, "print only errors")
		return func(ctx context.Context, con *console, args []string) error {
			format := flat.Format(strings.ToLower(*to))
			if format != flat.CSV && format != flat.Parquet {
				return fault.At(fault.Place{File: "--to"}, "%s",
					fault.Unknown("format", *to, []string{string(flat.CSV), string(flat.Parquet)}))
			}
			paths, err := export.Tables(ctx, args[0], *out, format)
			if err != nil || *quiet {
				return err
			}
			return con.say(strings.Join(paths, "\n") + "\n")
		}
	},
}
