package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/planstep/planstep/experiment/internal/optimize"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
)

// A tuning goes in rounds, each of which follows from the results before it and not from the number of cores: two runs
// of the scenario as given, the others of that, settings spread over the grid, several rounds of those that promise
// most, the finalists under all seeds, and the winner under fresh ones.
const (
	guidedRounds = 6
	allRounds    = guidedRounds + 5
	finalists    = 3
)

// A candidate is one setting of all varied keys, with its outcome under the seeds that it has had.
type candidate struct {
	variant
	Outcome
	point optimize.Point // nil for the scenario as given
	runs  []run
}

// A contest is the state of a tuning.
type contest struct {
	*Tuner
	// do sees to a round's runs, which come seed by seed.
	do func(ctx context.Context, runs []run, seeds int) error

	given        *candidate
	tried        []*candidate // the best first
	seeds, fresh []int64
	fixed        bool // seeds make no difference to the scenario as given, nor to the winner once that is known
	spent        int  // runs
	winner       *candidate
	confirmation [2]*candidate // of the scenario as given and of the winner, under the fresh seeds
}

// Tune does the runs that a prepared folder lacks, and writes the outcome.
func (t *Tuner) Tune(ctx context.Context) (*Tuning, error) {
	if err := t.draft.Withdraw(); err != nil {
		return nil, err
	}
	c := &contest{Tuner: t, do: func(ctx context.Context, runs []run, _ int) error { return t.execute(ctx, runs, 0) }}
	if err := c.play(ctx); err != nil {
		return nil, err
	}
	return c.conclude(ctx)
}

var errOpenRound = errors.New("the round is not complete")

// RunShard does a shard's part of the first round whose runs the folder lacks, and returns their number.
func (t *Tuner) RunShard(ctx context.Context, shard Shard) (done int, err error) {
	c := &contest{Tuner: t, do: func(ctx context.Context, runs []run, seeds int) error {
		if !slices.ContainsFunc(runs, func(r run) bool { return t.lacks(ctx, &r) }) {
			return t.execute(ctx, runs, 0)
		}
		mine := shard.of(runs, seeds)
		done = len(mine)
		return cmp.Or(t.execute(ctx, mine, len(mine)), errOpenRound)
	}}
	if err := c.play(ctx); !errors.Is(err, errOpenRound) {
		return 0, err
	}
	return done, nil
}

// lacks reports whether the folder does not have a run that the scenario takes.
func (e *Experiment) lacks(ctx context.Context, r *run) bool {
	s, err := e.identify(ctx, r)
	if err != nil {
		return false
	}
	if _, missing := reports.ReadSummary(filepath.Join(e.draft.Name, r.folder())); missing == nil {
		return false
	}
	_, err = s.Screen(ctx)
	return !fault.Is(err)
}

// Submit is like [Experiment.Submit], with an array for each round.
func (t *Tuner) Submit(ctx context.Context, array JobArray, args []string) (*Submission, error) {
	array.Shards = min(array.Shards, max(t.aim.Runs/guidedRounds, 1))
	return t.submit(ctx, array, args, allRounds)
}

func (c *contest) play(ctx context.Context) error {
	if err := c.runGiven(ctx); err != nil {
		return err
	}
	if err := c.search(ctx); err != nil {
		return err
	}
	leaders := slices.Clone(c.tried[:min(finalists, len(c.tried))])
	if err := c.round(ctx, leaders, c.seeds); err != nil {
		return err
	}
	c.winner = slices.MinFunc(append([]*candidate{c.given}, leaders...), c.compare) // a tie goes to the first
	if math.IsNaN(c.winner.value(c.metric)) && c.winner.Meets {
		return c.refuseValueless(c.metric)
	}
	if c.winner == c.given {
		return nil
	}
	return c.confirm(ctx)
}

// confirm runs the winner and the scenario as given under the fresh seeds. One is enough if seeds make no difference to
// either; the winner may draw what the other does not, say with a random placer.
func (c *contest) confirm(ctx context.Context) error {
	c.confirmation = [2]*candidate{{variant: c.given.variant}, {variant: c.winner.variant}}
	if c.fixed {
		if err := c.round(ctx, c.confirmation[:], c.fresh[:1]); err != nil {
			return err
		}
		c.fixed = c.sameMetrics(&c.winner.runs[0], &c.confirmation[1].runs[0])
	}
	if c.fixed {
		return nil
	}
	return c.round(ctx, c.confirmation[:], c.fresh)
}

// sameMetrics compares two runs that a round has judged.
func (c *contest) sameMetrics(a, b *run) bool {
	first, _ := c.summaryOf(a) // the round has read them
	second, _ := c.summaryOf(b)
	return first != nil && second != nil &&
		maps.EqualFunc(first.Metrics, second.Metrics, func(a, b float64) bool { return cmp.Compare(a, b) == 0 })
}

// runGiven runs the scenario as given, and settles the seeds: if two give the same, more would be wasted.
func (c *contest) runGiven(ctx context.Context) error {
	c.given, c.seeds, c.fresh = &candidate{variant: c.Tuner.given}, c.Tuner.seeds, c.Tuner.fresh
	probe := &candidate{variant: c.given.variant}
	all := slices.Concat(c.seeds, c.fresh)
	if err := c.round(ctx, []*candidate{probe}, all[:2]); err != nil {
		return err
	}
	if err := c.checkGiven(&probe.runs[0]); err != nil {
		return err
	}
	c.fixed = c.sameMetrics(&probe.runs[0], &probe.runs[1])
	if c.fixed {
		c.seeds, c.fresh = all[:1], all[1:][:len(c.fresh)]
	}
	c.spent = 0 // those two are among the runs to come
	return c.round(ctx, []*candidate{c.given}, c.seeds)
}

// search tries as many settings as the budget allows, under a third of the seeds unless it allows more for the whole
// grid.
func (c *contest) search(ctx context.Context) error {
	grid, all := c.grid(), len(c.seeds)
	left := c.aim.Runs - c.spent - 2*len(c.fresh)
	few := min(all, max((all+2)/3, left/grid.Size()))
	if left < finalists*all {
		few = all // too little for finalists
	}
	count := min(grid.Size(), (left-min(finalists, grid.Size())*(all-few))/few)
	spread := count
	if count < grid.Size() {
		spread = min(count, max(count/3, len(c.axes)+1))
	}
	if err := c.try(ctx, grid.Spread(spread), c.seeds[:few]); err != nil {
		return err
	}
	for rounds := guidedRounds; rounds > 0 && len(c.tried) < count; rounds-- {
		batch := (count - len(c.tried) + rounds - 1) / rounds
		if err := c.try(ctx, grid.Next(c.ranks(), batch), c.seeds[:few]); err != nil {
			return err
		}
	}
	return nil
}

func (c *contest) try(ctx context.Context, points []optimize.Point, seeds []int64) error {
	var batch []*candidate
	for _, p := range points {
		batch = append(batch, &candidate{variant: c.variantAt(p), point: p})
	}
	err := c.round(ctx, batch, seeds)
	c.tried = append(c.tried, batch...)
	slices.SortStableFunc(c.tried, c.compare)
	return err
}

// round runs candidates, which have all had the same seeds, under the rest of some seeds, and judges them.
func (c *contest) round(ctx context.Context, candidates []*candidate, seeds []int64) error {
	if len(candidates) == 0 || len(candidates[0].runs) == len(seeds) {
		return nil
	}
	var variants []variant
	for _, each := range candidates {
		variants = append(variants, each.variant)
	}
	seeds = seeds[len(candidates[0].runs):]
	runs := runsOf(variants, seeds)
	c.spent += len(runs)
	err := c.do(ctx, runs, len(seeds))
	if err != nil {
		return err
	}
	for i, each := range candidates {
		each.runs = append(each.runs, runsOfVariant(runs, i, len(candidates))...)
		each.Outcome, err = c.outcome(each.runs)
		if err != nil {
			return fmt.Errorf("variant %s, %w", fault.Quote(each.name), err)
		}
	}
	return nil
}

// compare puts first what the scenario takes, then what does all the jobs of the reference, then what does more jobs,
// then what misses the targets by less, and only then what has the better value.
func (c *contest) compare(a, b *candidate) int { return slices.Compare(c.merit(a), c.merit(b)) }

func (c *contest) merit(each *candidate) []float64 {
	if each.refusal != nil {
		return []float64{math.Inf(1)}
	}
	value := c.sign * each.value(c.metric)
	if math.IsNaN(value) {
		value = math.Inf(1)
	}
	return []float64{float64(each.JobsLeft), float64(each.undone), each.excess, float64(len(each.Misses)), value}
}

func (c *contest) ranks() (tries []optimize.Try) {
	for from, to := 0, 0; from < len(c.tried); from = to {
		for to < len(c.tried) && c.compare(c.tried[from], c.tried[to]) == 0 {
			to++
		}
		for _, each := range c.tried[from:to] {
			tries = append(tries, optimize.Try{Point: each.point, Rank: float64(from+to-1) / 2})
		}
	}
	return tries
}
