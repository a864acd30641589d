package explain

import (
	"context"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports/internal/result"
)

// A Question asks why one job waited, or else why each queue did.
type Question struct {
	Job    *string
	Queues int // the most that the text lists
}

// Answer reads the folder of a run or of a comparison, and answers both as data and as text.
func (q Question) Answer(ctx context.Context, dir string) (data any, text string, err error) {
	if result.IsComparison(dir) {
		return q.ofComparison(ctx, dir)
	}
	return q.ofRun(ctx, dir)
}

func (q Question) ofRun(ctx context.Context, dir string) (data any, text string, err error) {
	run, err := result.Open(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	if q.Job != nil {
		story, err := Job(run, *q.Job)
		if err != nil {
			return nil, "", err
		}
		return story, story.String(), nil
	}
	overview, err := Run(run)
	if err != nil {
		return nil, "", err
	}
	return overview, overview.Text(q.Queues), nil
}

// ofComparison answers for the first run of each variant.
func (q Question) ofComparison(ctx context.Context, dir string) (data any, text string, err error) {
	c, err := result.OpenComparison(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	byVariant, texts := map[string]any{}, []string{}
	for _, trial := range c.FirstRuns() {
		byVariant[trial.Variant], text, err = q.ofRun(ctx, c.Path(trial))
		if err != nil {
			return nil, "", err
		}
		texts = append(texts, fmt.Sprintf("== %s, seed %d, in %s\n\n%s", human.Printable(c.Label(trial.Variant)),
			trial.Seed, c.Path(trial), text))
	}
	if len(texts) == 0 {
		return nil, "", fault.At(fault.Place{File: dir},
			"every run failed, so there is no wait to explain; runs.csv has the errors")
	}
	return byVariant, strings.Join(texts, "\n"), nil
}
