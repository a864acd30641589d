package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/flat"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/scenario/describe"
	"github.com/planstep/planstep/traces/export"
)

// sampleGenerator is what trace generate draws from without a scenario.
const sampleGenerator = `workload.generate={jobs: 1000, arrivals: {every: 30s, kind: daily}, users: {count: 20, skew: 1}, queues: [prod, adhoc],
  classes: {kind: mapreduce, memory: 2Gi, vcores: 1, master: {memory: 1Gi, vcores: 1},
    count: {dist: pareto, mean: 40, shape: 1.3, max: 2000}, duration: {dist: lognormal, mean: 90s, stddev: 120s, min: 1s}}}`

var traceInfoCommand = command{
	name: "trace info", args: "[FILE...]",
	summary: "describe a trace, or a scenario's workload: counts, span, load, sizes, repairs",
	examples: []string{
		"simulate trace info day.swf.gz",
		"simulate trace info FB-2010.tsv --nodes 3000 --node-size memory=16Gi,vcores=8 --json",
	},
	setup: setupTraceInfo,
}

var traceConvertCommand = command{
	name: "trace convert", args: "[FILE...]",
	summary: "write a trace, after any transforms, as native JSON Lines, SWF or a flat table",
	examples: []string{
		"simulate trace convert day.swf.gz --out day.jsonl",
		"simulate trace convert sacct.log --set workload.first=1000 --out small.swf.gz",
	},
	setup: setupTraceConvert,
}

var traceGenerateCommand = command{
	name: "trace generate", args: "[SCENARIO]",
	summary: "draw jobs from a scenario's generators, or from a sample one, and write them as a trace",
	examples: []string{
		"simulate trace generate --jobs 500 --seed 7 --out jobs.jsonl",
		"simulate trace generate examples/generated.yaml --out day.jsonl.zst",
	},
	setup: setupTraceGenerate,
}

// workloadInputs takes the arguments as the parts of a trace, but for one whose name is that of a scenario file.
func (f *scenarioFlags) workloadInputs(con *console, args []string) (scenario.Inputs, error) {
	var scenarios []string
	for _, arg := range args {
		if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(arg))) {
			scenarios = append(scenarios, arg)
		} else {
			f.traces = append(f.traces, arg)
		}
	}
	if len(scenarios) > 1 || len(scenarios)+len(f.traces)+len(f.sets) == 0 {
		return scenario.Inputs{}, fault.New("name a trace, with its parts if it has several, or one scenario file")
	}
	return f.inputs(con, scenarios)
}

func setupTraceInfo(flags *pflag.FlagSet) action {
	var out outputFlags
	flags.BoolVar(&out.json, "json", false, "print the description as JSON")
	given := addScenarioFlags(flags)
	return func(ctx context.Context, con *console, args []string) error {
		in, err := given.workloadInputs(con, args)
		if err != nil {
			return err
		}
		s, err := scenario.Load(ctx, in)
		if err != nil {
			return err
		}
		defer s.Close()
		info, err := describe.Workload(ctx, s)
		if err != nil {
			return s.Locate(err)
		}
		return out.print(con, jsonOf(info), info.String())
	}
}

func setupTraceConvert(flags *pflag.FlagSet) action {
	output, given := addTraceOutput(flags), addScenarioFlags(flags)
	return func(ctx context.Context, con *console, args []string) error {
		in, err := given.workloadInputs(con, args)
		if err != nil {
			return err
		}
		return output.write(ctx, con, in)
	}
}

func setupTraceGenerate(flags *pflag.FlagSet) action {
	jobs := flags.String("jobs", "", "stop the first generator after `N` jobs")
	output, given := addTraceOutput(flags), addScenarioFlags(flags)
	return func(ctx context.Context, con *console, args []string) error {
		in, err := given.inputs(con, args)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			sample, _ := scenario.ParseSetting("the sample generator,", sampleGenerator) // a test reads it
			in.Settings = slices.Insert(in.Settings, 0, sample)
		}
		if settings, err := scenario.Settings(in); err != nil {
			return err
		} else if settings.Find("workload.generate") == nil {
			return fault.At(fault.Place{File: in.File},
				"the scenario has no generator; add one under workload.generate, or write its jobs with trace convert")
		}
		if flags.Changed("jobs") {
			limit, err := scenario.ParseSetting("--jobs, which sets", "workload.generate.0.jobs="+*jobs)
			if err != nil {
				return err
			}
			in.Settings = append(in.Settings, limit)
		}
		return output.write(ctx, con, in)
	}
}

// traceOutput is the flags that say where a trace goes.
type traceOutput struct {
	path, format string
	force, quiet bool
}

func addTraceOutput(flags *pflag.FlagSet) *traceOutput {
	o := &traceOutput{}
	flags.StringVar(&o.path, "out", "",
		"the `FILE` to write, compressed if its name ends in .gz or .zst (default: standard output)")
	flags.StringVar(&o.format, "to", "",
		"the `FORMAT` to write: native, swf, csv or parquet (default: by the file's name, else native)")
	flags.BoolVar(&o.force, "force", false, "replace the file, if it is a trace that simulate wrote")
	flags.BoolVar(&o.quiet, "quiet", false, "print no warnings")
	return o
}

// tableExtension matches a name that promises a format which is not written.
var tableExtension = regexp.MustCompile(`(?i)\.(tsv|psv|arrow|feather|xlsx?|ya?ml|xml)(\.gz|\.zst)?$`)

// formatOfName returns the format that the last telling extension of a file's name stands for, or nothing.
func formatOfName(path string) string {
	extensions := strings.Split(strings.ToLower(filepath.Base(path)), ".")[1:]
	for _, extension := range slices.Backward(extensions) {
		switch extension {
		case "jsonl", "json":
			return "native"
		case "swf", string(flat.CSV), string(flat.Parquet):
			return extension
		}
	}
	return ""
}

func (o *traceOutput) write(ctx context.Context, con *console, in scenario.Inputs) error {
	format := strings.ToLower(o.format)
	formats := []string{"native", "swf", string(flat.CSV), string(flat.Parquet)}
	if format != "" && !slices.Contains(formats, format) {
		return fault.At(fault.Place{File: "--to"}, "%s", fault.Unknown("format", o.format, formats))
	}
	format = cmp.Or(format, formatOfName(o.path))
	if extension := tableExtension.FindStringSubmatch(o.path); format == "" && extension != nil {
		return fault.At(fault.Place{File: o.path},
			"a trace cannot be written as %s; end the name in .jsonl, .swf, .csv or .parquet, or choose the format with --to",
			extension[1])
	}
	write := func(w io.Writer) error {
		s, err := scenario.Load(ctx, in)
		if err != nil {
			return err
		}
		defer s.Close()
		if err := folder.Spare(o.path, s.InputFiles()); err != nil {
			return err
		}
		var losses []string
		switch format {
		case "swf":
			losses, err = export.SWF(ctx, w, s.Cluster, s.PoolNodes(), s.Jobs)
		case string(flat.CSV), string(flat.Parquet):
			losses, err = export.Table(ctx, w, flat.Format(format), s.Cluster, s.Jobs)
		default:
			err = export.Native(ctx, w, s.Doc.Cluster.Spec, s.PoolNodes(), s.Jobs())
		}
		if !o.quiet {
			con.warn(slices.Concat(s.Warnings, losses, keysLeftOut(&s.Doc.Workload))...)
		}
		return s.Locate(err)
	}
	if o.path == "" || o.path == "-" {
		return export.Buffered(con.out, write)
	}
	return export.ToFile(ctx, o.path, o.force, write)
}

// keysLeftOut warns of the keys of a workload that are not written into its jobs.
func keysLeftOut(w *scenario.WorkloadSection) (warnings []string) {
	for key, set := range map[string]bool{
		"estimates": w.Estimates == "perfect", "replicas": w.Replicas > 0, "typical": len(w.Typical) > 0,
		"groups": len(w.Groups) > 0, "group_files": len(w.GroupFiles) > 0,
		"reservations": len(w.Reservations) > 0, "reservation_files": len(w.ReservationFiles) > 0,
	} {
		if set {
			warnings = append(warnings, "a trace does not keep workload."+key+"; set it again when you run the trace")
		}
	}
	slices.Sort(warnings)
	return warnings
}
