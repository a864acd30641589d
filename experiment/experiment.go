package experiment

import (
	"cmp"
	"context"
	"crypto/rand"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/scenario"
)

// An Experiment is a design whose variants have all been found valid. Close it when done.
type Experiment struct {
	Warnings []string // that are known before the runs, each once

	design        Design
	draft         *folder.Draft // of its folder; see Prepare
	variants      []variant
	baseline      int // the variant that the design names as such
	seeds         []int64
	files         *scenario.Files    // variants share the traces that they read alike
	program       string             // see programHash
	metricFlag    string             // that named the design's metrics, if not --metric
	ruleNodes     scenario.RuleNodes // for the variants that state no cluster
	finishedNotes []string           // on results that were made before
	early, late   warningList        // from before the runs, and from their summaries

	mu       sync.Mutex // guards the fields below, and calls of Progress
	done     int
	reused   int
	had      map[runKey]bool // the keys of the runs so far
	metrics  map[string]bool // the names that some run has
	certain  map[string]bool // those that every run of some variant has, if the design names any
	families map[string]bool // the first words of the policies' own
	inputs   map[string]bool // the files of the variants
}

// Open checks every variant of a design, and runs none.
func Open(ctx context.Context, design Design) (*Experiment, error) {
	variants, err := design.expand()
	if err != nil {
		return nil, err
	}
	e, err := newExperiment(design, len(variants))
	if err != nil {
		return nil, err
	}
	e.variants = variants
	if err := e.findBaselines(); err != nil {
		return nil, err
	}
	if err := e.validate(ctx, e.variants); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func newExperiment(design Design, variants int) (e *Experiment, err error) {
	if design.Seeds < 1 || design.Seeds > maxRuns/variants {
		return nil, fault.At(fault.Place{File: "--seeds"}, "%d seeds are out of range; give from 1 to %d", design.Seeds,
			maxRuns/variants)
	}
	if design.Workers < 0 {
		return nil, fault.At(fault.Place{File: "--workers"}, "%d is negative; give 1 or more, or 0 for all cores",
			design.Workers)
	}
	e = blank(design, &scenario.Files{})
	e.program, err = programHash(design.Inputs)
	if design.Unrepeatable {
		e.program += rand.Text()
	}
	return e, err
}

func blank(design Design, files *scenario.Files) *Experiment {
	return &Experiment{
		design: design, files: files, had: map[runKey]bool{},
		metrics: map[string]bool{}, certain: map[string]bool{}, families: map[string]bool{}, inputs: map[string]bool{},
	}
}

// CheckVariants checks a scenario's named variants, if it has any, and returns their warnings. It reads through files.
func CheckVariants(ctx context.Context, in scenario.Inputs, files *scenario.Files) ([]string, error) {
	if named, err := namedVariants(in); named == nil {
		return nil, err
	}
	e := blank(Design{Inputs: in}, files)
	variants, err := e.design.expand()
	if err != nil {
		return nil, err
	}
	err = e.validate(ctx, variants)
	return e.Warnings, err
}

// Close removes what the traces keep on disk.
func (e *Experiment) Close() { e.files.Close() }

// Runs returns the number of runs.
func (e *Experiment) Runs() int { return len(e.variants) * e.design.Seeds }

// Reused returns how many runs were not done, as the folder already had them.
func (e *Experiment) Reused() int { return e.reused }

// parallel calls work for 0 to n-1 on the workers, until one call fails.
func (e *Experiment) parallel(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(e.design.Workers, runtime.GOMAXPROCS(0)))
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error { return work(inner, i) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// load resolves a variant under further settings.
func (e *Experiment) load(ctx context.Context, v *variant, more ...scenario.Setting) (*scenario.Scenario, error) {
	s, err := scenario.Parse(e.inputsWith(slices.Concat(v.settings, v.siblings, more), len(v.settings) > 0))
	if err != nil {
		return nil, err
	}
	s.Share(e.files)
	s.ShareNodes(e.ruleNodes)
	return s, s.Resolve(ctx)
}

func (e *Experiment) inputsWith(settings []scenario.Setting, compared bool) scenario.Inputs {
	in := e.design.Inputs
	in.Settings, in.Compared = slices.Concat(in.Settings, settings), compared
	return in
}

func numberSetting(flag, key string, value int64) scenario.Setting {
	return scenario.Setting{Key: key, Value: conf.NewScalar(strconv.FormatInt(value, 10), fault.Place{File: flag})}
}
