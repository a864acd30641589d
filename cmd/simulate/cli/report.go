package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"gonum.org/v1/plot/vg"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/reports/render"
	"github.com/planstep/planstep/reports/tabulate"
)

var reportCommand = command{
	name: "report", args: "DIR", summary: "draw the charts and report.html of a result again, from its tables",
	examples: []string{
		"simulate report result-1 --from 6h --to 12h --queue prod",
		"simulate report result-1 --format pdf --width 8.5cm --out paper",
		"simulate report study --chart metrics --metric wait_s.p95 --label easy=EASY --width 8.5cm --height 5cm",
	},
	setup: func(flags *pflag.FlagSet) action {
		given, by := addReportFlags(flags), addByFlags(flags)
		return func(ctx context.Context, con *console, args []string) error {
			options, err := given.options()
			if err := cmp.Or(err, by.check()); err != nil {
				return err
			}
			options.By, options.Warn = by.Rule, func(text string) { con.warn(text) }
			if err := options.Write(ctx, args[0]); err != nil || given.quiet {
				return err
			}
			out := options.Out
			return con.say(fmt.Sprintf("%sThe report is %s, and the charts are in %s\n",
				strings.TrimPrefix(tabulate.Text.FormatSplit(options.Split, options.Shown), "\n"),
				filepath.Join(out, folder.PageFile), filepath.Join(out, folder.ChartsFolder)))
		}
	},
}

type reportFlags struct {
	render.Options
	from, to, width, height string
	formats                 []string
	quiet                   bool
}

func addReportFlags(flags *pflag.FlagSet) *reportFlags {
	f := new(reportFlags)
	flags.StringSliceVar(&f.Charts, "chart", nil, "draw only these `CHARTS`, such as metrics or utilization")
	flags.StringSliceVar(&f.Shown, "metric", nil, "draw only these `METRICS`, such as wait_s.p95")
	flags.StringVar(&f.from, "from", "", "draw only from this `TIME` of the run, such as 6h")
	flags.StringVar(&f.to, "to", "", "draw only up to this `TIME`")
	flags.StringSliceVar(&f.Queues, "queue", nil,
		"draw only these `QUEUES`, with commas between; a parent stands for those below it")
	flags.StringVar(&f.Resource, "resource", "", "draw only this resource `TYPE` (default: all, or the busiest where one is shown)")
	flags.BoolVar(&f.Percent, "percent", false, "draw utilization in percent of the capacity")
	flags.StringArrayVar(&f.Labels, "label", nil, "replace words in the charts, as in `OLD=NEW`; repeatable")
	flags.StringSliceVar(&f.formats, "format", []string{"png", "svg"}, "the charts' `FORMATS`: png, svg, pdf")
	flags.StringVar(&f.width, "width", "7in", "the charts' width, a `LENGTH` such as 3.3in, 8.5cm or 240pt")
	flags.StringVar(&f.height, "height", "",
		"their height, a `LENGTH`; a chart that needs more takes it (default: each has its own)")
	flags.StringVar(&f.Out, "out", "", "write into this `DIR` instead of the result's")
	flags.BoolVar(&f.quiet, "quiet", false, "print only errors")
	return f
}

func (f *reportFlags) options() (render.Options, error) {
	o := f.Options
	err := cmp.Or(parseTime("--from", f.from, &o.From), parseTime("--to", f.to, &o.To),
		parseLength("--width", f.width, 2*vg.Inch, &o.Size.Width),
		parseLength("--height", f.height, vg.Inch, &o.Size.Height))
	if err != nil {
		return o, err
	}
	if f.to != "" && o.To <= o.From {
		return o, fault.At(fault.Place{File: "--to"},
			"%v is not after the window's start, %v; give a later time", o.To, o.From)
	}
	return o, fault.In(o.SetFormats(f.formats), fault.Place{File: "--format"})
}

func parseTime(flag, text string, into *cluster.Time) error {
	if text == "" {
		return nil
	}
	return fault.In(into.UnmarshalText([]byte(text)), fault.Place{File: flag})
}

func parseLength(flag, text string, least vg.Length, into *vg.Length) (err error) {
	const most = 30 * vg.Inch
	if text == "" {
		return nil
	}
	*into, err = vg.ParseLength(text)
	if err != nil || !(*into >= least && *into <= most) {
		return fault.At(fault.Place{File: flag},
			"%s is not a length from %gin to %gin; give one with its unit, such as 3.3in or 8.5cm",
			fault.Quote(text), least/vg.Inch, most/vg.Inch)
	}
	return nil
}
