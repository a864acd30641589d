package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/explain"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/result"
	"github.com/planstep/planstep/internal/spell"
)

var explainCommand = command{
	name: "explain", args: "DIR [JOB]", summary: "tell why a job, or each queue, waited, and which setting is behind it",
	examples: []string{"simulate explain result-1 job_0042", "simulate explain result-1"},
	setup: func(flags *pflag.FlagSet) func(context.Context, *console, []string) error {
		var out outputFlags
		flags.BoolVar(&out.json, "json", false, "print the explanation as JSON, with all queues")
		queues := flags.Uint16("queues", 20, "list at most `N` queues")
		return func(ctx context.Context, con *console, args []string) error {
			q := question{jobs: args[1:], queues: int(*queues)}
			answer := q.ofRun
			if result.IsComparison(args[0]) {
				answer = q.ofComparison
			}
			data, text, err := answer(ctx, args[0])
			if err != nil {
				return err
			}
			return out.print(con, jsonOf(data), text)
		}
	},
}

// A question is about one job, or else about the queues. Its answers come as data and as text.
type question struct {
	jobs   []string
	queues int
}

func (q question) ofRun(ctx context.Context, dir string) (data any, text string, err error) {
	run, err := result.Open(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	if len(q.jobs) > 0 {
		story, err := explain.Job(run, q.jobs[0])
		if err != nil {
			return nil, "", err
		}
		return story, story.String(), nil
	}
	overview, err := explain.Run(run)
	if err != nil {
		return nil, "", err
	}
	return overview, overview.Text(q.queues), nil
}

// ofComparison answers for the first run of each variant.
func (q question) ofComparison(ctx context.Context, dir string) (data any, text string, err error) {
	c, err := result.OpenComparison(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	byVariant, texts := map[string]any{}, []string{}
	for _, trial := range c.FirstRuns() {
		if byVariant[trial.Variant], text, err = q.ofRun(ctx, c.Path(trial)); err != nil {
			return nil, "", err
		}
		texts = append(texts, fmt.Sprintf("== %s, seed %d, in %s\n\n%s", spell.Printable(trial.Variant), trial.Seed, c.Path(trial), text))
	}
	if len(texts) == 0 {
		return nil, "", fault.At(fault.Place{File: dir}, "every run failed, so there is no wait to explain; runs.csv has the errors")
	}
	return byVariant, strings.Join(texts, "\n"), nil
}
