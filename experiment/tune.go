package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/experiment/internal/optimize"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/stream"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// The command's defaults for [Aim.Runs] and for the seeds.
const (
	DefaultRuns      = 200
	DefaultTuneSeeds = 5
)

// asGiven names the scenario without any change, which is the baseline and the reference of a tuning.
const asGiven = "as given"

// An Aim says what settings are to achieve.
type Aim struct {
	Minimize, Maximize string // one of them names a metric
	Targets            []string
	Runs               int // at most, those that confirm the winner included
}

// A Tuner searches the design's lists and ranges for the settings that serve an aim best. Close it when done.
type Tuner struct {
	*Experiment
	*judge
	aim    Aim
	metric string
	sign   float64 // of the metric, such that less is better
	axes   []axis
	given  variant
	fresh  []int64 // the seeds that the search leaves alone
}

// OpenTuner checks a tuning, and runs nothing.
func OpenTuner(ctx context.Context, design Design, aim Aim) (*Tuner, error) {
	t := &Tuner{aim: aim, metric: cmp.Or(aim.Minimize, aim.Maximize), sign: 1, given: variant{name: asGiven}}
	if (aim.Minimize == "") == (aim.Maximize == "") {
		return nil, fault.New("name one metric to improve, as in --minimize wait_s.p95 or --maximize deadlines.met_share")
	}
	design.Metrics = []string{t.metric}
	var err error
	t.Experiment, t.judge, err = openJudged(design, aim.Targets)
	if err != nil {
		return nil, err
	}
	t.metricFlag = "--minimize or --target"
	if aim.Maximize != "" {
		t.sign, t.metricFlag = -1, "--maximize or --target"
	}
	if err := t.check(ctx); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Runs returns the budget.
func (t *Tuner) Runs() int { return t.aim.Runs }

func (t *Tuner) check(ctx context.Context) (err error) {
	searched, fresh := t.design.Seeds, max(t.design.Seeds, 2)
	if least := 2*searched + 2*fresh + 1; t.aim.Runs < least || t.aim.Runs > maxRuns {
		return fault.At(fault.Place{File: "--runs"}, "%d is out of range; with %d seeds give from %d to %d, or give "+
			"fewer --seeds", t.aim.Runs, searched, least, maxRuns)
	}
	t.design.Seeds = searched + fresh
	alone := []variant{t.given}
	err = t.validate(ctx, alone)
	if windows := alone[0].windows; windows > 0 && windows < t.design.Seeds {
		return fmt.Errorf("the search takes %d seeds, and %d more confirm its winner: %w", searched, fresh, err)
	} else if err != nil {
		return err
	}
	t.given, t.seeds, t.fresh = alone[0], t.seeds[:searched], t.seeds[searched:]
	t.axes, err = t.design.axes(true, func(text string) ([]scenario.Setting, error) {
		return parseRange(text, func(setting scenario.Setting) bool {
			_, err := scenario.Parse(t.inputsWith([]scenario.Setting{setting}, true))
			return err == nil
		})
	})
	if err != nil {
		return err
	}
	if len(t.axes) == 0 {
		return fault.New("there is nothing to search; give --vary KEY=A,B or --vary KEY=LOW..HIGH")
	}
	for _, a := range t.axes {
		if err := a.checkMeasuresAlike(); err != nil {
			return err
		}
	}
	return t.checkChoices(ctx)
}

// checkMeasuresAlike refuses settings of what is measured, by which a candidate could win without running any better.
func (a *axis) checkMeasuresAlike() error {
	for _, c := range a.choices {
		for _, setting := range c.settings {
			if key := setting.Key + "."; strings.HasPrefix(key, "results.") || strings.HasPrefix(key, "workload.window.") {
				return fault.At(setting.Value.At, "%s changes what is measured, and not how the jobs fare; "+
					"give it one value, with --set", setting.Key)
			}
		}
	}
	return nil
}

// checkChoices refuses a value that the scenario takes with none of some values of the other keys: a slip, most likely.
// Of a range it looks at the ends.
func (t *Tuner) checkChoices(ctx context.Context) error {
	const attempts = 16
	for a, axis := range t.axes {
		var variants []variant
		for i, c := range axis.choices {
			if !axis.ordered() || i == 0 || i == len(axis.choices)-1 {
				variants = append(variants, new(variant).with(c))
			}
		}
		if err := checkVariants(variants); err != nil {
			return err
		}
		points := t.grid().Spread(attempts)
		err := t.eachVariant(ctx, variants, func(i int) (refusal error) {
			for _, p := range points {
				p = slices.Clone(p)
				p[a] = slices.IndexFunc(axis.choices, func(c choice) bool { return c.name == variants[i].name })
				_, err := t.screen(ctx, new(t.variantAt(p)))
				if !fault.Is(err) {
					return err
				}
				refusal = cmp.Or(refusal, err)
			}
			return refusal
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tuner) grid() *optimize.Grid {
	var axes []optimize.Axis
	for _, a := range t.axes {
		axes = append(axes, optimize.Axis{Size: len(a.choices), Ordered: a.ordered()})
	}
	return optimize.NewGrid(axes, stream.Of(uint64(t.seeds[0]), "tune").Rand())
}

func (t *Tuner) variantAt(p optimize.Point) (v variant) {
	for a, place := range p {
		v = v.with(t.axes[a].choices[place])
	}
	t.rescaleSiblings(&v)
	return v
}

// checkGiven refuses a scenario whose end in time decides which jobs finish.
func (t *Tuner) checkGiven(r *run) error {
	summary, err := t.summaryOf(r)
	if err != nil {
		return fmt.Errorf("the scenario %s: %w", asGiven, err)
	}
	if summary.Stopped == sim.CutOffByUntil && summary.Metrics.Packed() == "" {
		return fault.New("until leaves jobs unfinished, so a setting could win by putting off the long ones; " +
			"remove it, and bound the work with workload.window or workload.first")
	}
	return t.checkMetrics()
}
