package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/experiment"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/split"
)

// spreadFlags are the flags that spread a study over several machines.
type spreadFlags struct {
	flags        *pflag.FlagSet
	shard        string
	submit, wait bool
	options      []string
	array        experiment.JobArray
}

// slurmOnly are the flags that mean nothing without --slurm.
var slurmOnly = []string{"sbatch", "shards", "throttle", "wait"}

func addSpreadFlags(flags *pflag.FlagSet) *spreadFlags {
	f := &spreadFlags{flags: flags}
	flags.StringVar(&f.shard, "shard", "", "do only part `I/N` of the runs; the same command without it finishes and merges")
	flags.BoolVar(&f.submit, "slurm", false, "submit the runs to Slurm as a job array, with a job that merges them")
	flags.StringArrayVar(&f.options, "sbatch", nil,
		"pass `OPTIONS` to sbatch, as in --sbatch='-p short --mem=4G'; repeatable")
	flags.IntVar(&f.array.Shards, "shards", 0,
		"the array's `N` tasks, within Slurm's limit (default: one for each run, up to 100)")
	flags.IntVar(&f.array.Throttle, "throttle", 0, "let at most `N` of those tasks run at once")
	flags.BoolVar(&f.wait, "wait", false, "wait for Slurm's jobs, and print the outcome")
	return f
}

// run does the study, or the part of it that the flags say.
func (f *spreadFlags) run(ctx context.Context, con *console, x *experimentFlags, s study) error {
	switch err := f.check(x); {
	case err != nil:
		return err
	case f.submit:
		return f.submitToSlurm(ctx, con, x, s)
	case f.flags.Changed("shard"):
		return x.runShard(ctx, con, s, f.shard)
	}
	return x.runHere(ctx, con, s)
}

func (f *spreadFlags) check(x *experimentFlags) error {
	switch stray := slices.IndexFunc(slurmOnly, f.flags.Changed); {
	case !f.submit && stray >= 0:
		return fault.New("--%s is for Slurm; add --slurm, or leave it out", slurmOnly[stray])
	case !f.submit:
		return nil
	case f.flags.Changed("shard"):
		return fault.New("--slurm makes the shards itself; leave out --shard, or give their number with --shards")
	case f.array.Shards < 0:
		return fault.New("--shards %d is negative; give 1 or more", f.array.Shards)
	case f.array.Throttle < 0:
		return fault.New("--throttle %d is negative; give 1 or more", f.array.Throttle)
	case slices.Contains(x.given.traces, "-"):
		return fault.New("Slurm's jobs cannot read this standard input; give the trace as a file")
	}
	return nil
}

// jobArgs returns the command line without what concerns only the submission. Slurm runs it in the current folder.
func (f *spreadFlags) jobArgs(dir string) []string {
	args := []string{f.flags.Name(), "--out=" + dir}
	f.flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if !slices.Contains(slurmOnly, flag.Name) && !slices.Contains([]string{"slurm", "out", "force"}, flag.Name) {
			for _, value := range values {
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	})
	if f.flags.NArg() > 0 {
		args = append(args, "--", f.flags.Arg(0))
	}
	return args
}

func (f *spreadFlags) submitToSlurm(ctx context.Context, con *console, x *experimentFlags, s study) error {
	for _, text := range f.options {
		words, err := shellquote.Split(text)
		if err != nil {
			return fault.New("--sbatch %s: %v; close the quote", fault.Quote(text), err)
		}
		f.array.Options = append(f.array.Options, words...)
	}
	array, err := f.array.Fit(ctx)
	if err != nil {
		return err
	}
	if err := x.open(ctx, con, s, folder.Resume); err != nil {
		return err
	}
	jobs, err := s.Submit(ctx, array, f.jobArgs(x.out.dir))
	x.close(s)
	if err != nil {
		return err
	}
	news := fmt.Sprintf("Slurm job %s does %s in %s, and job %s merges them into %s. Their logs are in %s.\n",
		jobs.Array, human.Counted(s.Runs(), "run"), human.Counted(jobs.Shards, "shard"), jobs.Merge, x.out.dir,
		jobs.Logs)
	if !f.wait {
		return x.out.print(con, jsonOf(jobs), news)
	}
	if !x.out.quiet {
		con.tell(news + "They go on if you stop waiting.")
	}
	return x.await(ctx, con, s, jobs)
}

func (x *experimentFlags) await(ctx context.Context, con *console, s study, jobs *experiment.Submission) error {
	if err := jobs.Wait(ctx); err != nil {
		return err
	}
	comparison, err := reports.ReadComparison(x.out.dir)
	if err != nil {
		return fmt.Errorf("job %s ended without a comparison; "+
			"see the logs in %s, and repeat the command to do what is missing", jobs.Merge, jobs.Logs)
	}
	if x.by.By != "" {
		x.split, err = split.Of(ctx, x.out.dir, x.by.Rule)
	}
	if err := cmp.Or(err, s.print(con)); err != nil {
		return err
	}
	if slices.ContainsFunc(comparison.Variants, func(v reports.Variant) bool { return v.Failed > 0 }) {
		return fmt.Errorf("some runs failed; see the logs in %s", jobs.Logs)
	}
	return nil
}
