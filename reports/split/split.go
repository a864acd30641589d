// Package split gives the job metrics of a finished run or comparison by group.
package split

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/planstep/planstep/internal/flat"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/result"
	"github.com/planstep/planstep/reports/interval"
)

// File is the name of a split in a result's folder.
const File = "groups.csv"

// Of splits the result in a folder.
func Of(ctx context.Context, dir string, rule Rule) (*reports.Split, error) {
	c, err := openAsComparison(ctx, dir)
	if err != nil {
		return nil, err
	}
	return OfComparison(c, rule)
}

// OfComparison splits a comparison that is open.
func OfComparison(c *result.Comparison, rule Rule) (*reports.Split, error) {
	g, err := rule.fit(c.AllRuns)
	if err != nil {
		return nil, err
	}
	t := &tally{of: c, contrasts: map[Label][]map[string]*interval.Contrast{}, jobs: map[Label]float64{}}
	for _, seed := range c.Seeds {
		runs, err := measureSeed(c, seed, g)
		if err != nil {
			return nil, err
		}
		t.add(runs)
	}
	return t.split(rule.By, g.numeric), nil
}

func openAsComparison(ctx context.Context, dir string) (*result.Comparison, error) {
	if result.IsComparison(dir) {
		return result.OpenComparison(ctx, dir)
	}
	return result.Alone(ctx, dir), nil
}

// measureSeed returns each variant's groups under one seed, which are nil if its run failed.
func measureSeed(c *result.Comparison, seed int64, g *grouping) ([]map[Label]figures, error) {
	runs := make([]map[Label]figures, len(c.Variants))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for v, variant := range c.Variants {
		trials := c.Runs[variant.Name]
		if i := slices.IndexFunc(trials, func(t reports.Trial) bool { return t.Seed == seed }); i >= 0 {
			work.Go(func() error {
				run, err := c.Open(trials[i])
				if err == nil {
					runs[v], err = g.measure(run)
				}
				return err
			})
		}
	}
	return runs, work.Wait()
}

// A tally gathers the groups' figures over the seeds.
type tally struct {
	of        *result.Comparison
	contrasts map[Label][]map[string]*interval.Contrast // by group, variant and metric
	jobs      map[Label]float64
}

// add takes the runs of one seed. A group counts under the seeds at which some variant has a job in it.
func (t *tally) add(runs []map[Label]figures) {
	labels, none := map[Label]bool{}, new(jobSet).figures()
	for _, groups := range runs {
		for label, f := range groups {
			labels[label] = true
			t.jobs[label] += f.metrics["jobs.total"]
		}
	}
	for label := range labels {
		if t.contrasts[label] == nil {
			t.contrasts[label] = make([]map[string]*interval.Contrast, len(runs))
		}
		in := func(v int) figures {
			if f, present := runs[v][label]; present {
				return f
			}
			return none
		}
		for v, groups := range runs {
			if groups != nil {
				base := t.baselineOf(v)
				t.addRun(&t.contrasts[label][v], in(v), in(base), runs[base] != nil)
			}
		}
	}
}

func (t *tally) addRun(contrasts *map[string]*interval.Contrast, own, baseline figures, hasBaseline bool) {
	if *contrasts == nil {
		*contrasts = map[string]*interval.Contrast{}
	}
	for name, value := range own.metrics {
		c := cmp.Or((*contrasts)[name], new(interval.Contrast))
		(*contrasts)[name] = c
		if hasBaseline {
			c.Add(value, baseline.metrics[name], own.coverage.DiffersIn(name, baseline.coverage))
		} else {
			c.Add(value, math.NaN(), false)
		}
	}
}

func (t *tally) baselineOf(variant int) int {
	return max(0, t.of.Index(cmp.Or(t.of.Variants[variant].Baseline, t.of.Baseline)))
}

func (t *tally) split(by string, ordered bool) *reports.Split {
	s := &reports.Split{By: by, Binned: ordered, Of: t.of.Comparison, Groups: []reports.Group{}}
	labels := slices.SortedFunc(maps.Keys(t.contrasts), func(a, b Label) int {
		return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(t.jobs[b], t.jobs[a]), cmp.Compare(a.Name, b.Name))
	})
	for _, label := range labels {
		group := reports.Group{Name: label.Name}
		for v, variant := range t.of.Variants {
			variant.Metrics = map[string]reports.Estimate{}
			for name, c := range t.contrasts[label][v] {
				variant.Metrics[name] = c.Estimate(t.baselineOf(v) == v)
			}
			group.Variants = append(group.Variants, variant)
		}
		s.Groups = append(s.Groups, group)
	}
	return s
}

// CSV returns the text of [File], with a row for each group, variant and metric.
func CSV(s *reports.Split) []byte {
	var columns []flat.Column
	for _, name := range []string{
		"by", "group", "variant", "metric", "seeds", "mean", "low", "high",
		"difference", "difference_low", "difference_high", "different_jobs",
	} {
		columns = append(columns, flat.Column{Name: name})
	}
	var text bytes.Buffer
	w := flat.CSV.NewWriter(&text, columns)
	for _, group := range s.Groups {
		for _, v := range group.Variants {
			for _, name := range slices.Sorted(maps.Keys(v.Metrics)) {
				e := v.Metrics[name]
				d := cmp.Or(e.Difference, new(reports.Estimate))
				row := []any{s.By, group.Name, v.Name, name, int64(e.N)}
				for _, figure := range []*float64{e.Mean, e.Low, e.High, d.Mean, d.Low, d.High} {
					row = append(row, flat.Number(*cmp.Or(figure, new(math.NaN()))))
				}
				_ = w.Row(append(row, d.DifferentJobs)) // a buffer takes everything
			}
		}
	}
	_ = w.Close()
	return text.Bytes()
}
