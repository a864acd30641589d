package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/scenario"
)

// mostSizedSeeds bounds the seeds whose workloads the sizing rule looks at, since every shard must do that anew.
const mostSizedSeeds = 32

// validate settles the cluster, starts each variant's policies and shows them the jobs.
func (e *Experiment) validate(ctx context.Context, variants []variant) error {
	if err := e.sizeOnce(ctx, variants); err != nil {
		return err
	}
	warnings := make([][]string, len(variants))
	err := e.eachVariant(ctx, variants, func(i int) (err error) {
		warnings[i], err = e.screen(ctx, &variants[i])
		return err
	})
	if err != nil {
		return err
	}
	for i := range variants {
		e.early.add(variants[i].name, warnings[i])
	}
	e.Warnings = e.early.texts(len(variants), nil)
	return e.screenMetrics()
}

// eachVariant checks variants in parallel. Of several bad ones it names the first.
func (e *Experiment) eachVariant(ctx context.Context, variants []variant, check func(i int) error) error {
	refusals := make([]error, len(variants))
	err := e.parallel(ctx, len(variants), func(_ context.Context, i int) error {
		refusals[i] = check(i) // not cut short by a later variant's refusal
		return refusals[i]
	})
	for i, refusal := range refusals {
		if refusal != nil {
			return fmt.Errorf("variant %s: %w", fault.Quote(variants[i].name), refusal)
		}
	}
	return err
}

// sizeOnce finds the seeds, and the nodes that serve every variant which leaves its cluster to the sizing rule.
func (e *Experiment) sizeOnce(ctx context.Context, variants []variant) error {
	needs := make([]scenario.RuleNodes, len(variants))
	err := e.eachVariant(ctx, variants, func(i int) error {
		e.rescaleSiblings(&variants[i])
		s, err := e.load(ctx, &variants[i])
		if err != nil {
			return err
		}
		if i == 0 {
			e.seeds = seedsFrom(s.Doc.Seed, e.design.Seeds)
		}
		needs[i] = s.RuleNodes()
		for n := 1; needs[i] != nil && n < min(e.design.Seeds, mostSizedSeeds); n++ {
			// A seed that cannot be loaded is reported when its run fails.
			if other, err := e.load(ctx, &variants[i],
				numberSetting("--seeds", "seed", s.Doc.Seed+int64(n))); err == nil {
				needs[i].Cover(other.RuleNodes())
			}
		}
		return nil
	})
	e.ruleNodes = scenario.RuleNodes{}
	for _, need := range needs {
		e.ruleNodes.Cover(need)
	}
	return err
}

func seedsFrom(first int64, count int) (seeds []int64) {
	for n := range int64(count) {
		seeds = append(seeds, first+n)
	}
	return seeds
}

func (e *Experiment) screen(ctx context.Context, v *variant) (warnings []string, err error) {
	s, err := e.load(ctx, v)
	if err != nil {
		return nil, err
	}
	v.chosenCluster, v.sacctSize = s.ChosenCluster(), s.DefaultSacctSize()
	if s.Doc.Workload.Load != nil {
		v.loadedOn = s.Capacity()
	}
	v.step, v.hasTrace, v.windows = s.Doc.Step, s.Trace() != nil, s.Windows()
	if v.windows > 0 && v.windows < e.design.Seeds {
		return nil, s.Locate(fault.Key("workload.window", "%d seeds need as many windows, but the workload "+
			"has %d of these; shorten them or list more, or give fewer --seeds", e.design.Seeds, v.windows))
	}
	v.inputs, err = s.Fingerprint()
	if err != nil {
		return nil, err
	}
	screening, err := s.Screen(ctx)
	var certain reports.Metrics
	if err == nil && len(e.design.Metrics) > 0 {
		certain, err = s.Metrics(ctx)
	}
	files := s.InputFiles()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, path := range files {
		e.inputs[path] = true
	}
	for name := range certain {
		e.certain[name] = true
	}
	for _, figure := range screening.Figures {
		family, _, _ := strings.Cut(figure, ".")
		e.families[family] = true
	}
	return slices.Concat(s.Warnings, screening.Warnings), err
}
