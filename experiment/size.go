package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/scenario"
)

const nodesKey = "cluster.size.nodes"

// Without a stated maximum, the search goes up to this many times the scenario's own nodes, and at least to leastMost.
const (
	headroom  = 16
	leastMost = 256
)

// ampleNodes is a size past which a search goes only while more nodes help, since each takes about a KiB.
var ampleNodes = 1 << 16

// A Goal says what a cluster must achieve, and between which numbers of nodes to look.
type Goal struct {
	Targets     []string
	Least, Most int // a Most of 0 follows from the scenario
	Tries       int // the scan that follows the bisection ends when so many sizes have been tried
}

// A Search looks for the fewest nodes that meet a goal. Close it when done.
type Search struct {
	*Experiment
	goal Goal
	*judge
	largest int // of the sizes to try: the goal's Most, halved any number of times

	trials []*trial // by number of nodes
	untold []string // see LaterWarnings
}

// A trial is one size with its runs.
type trial struct {
	Point
	runs []run
}

// OpenSearch checks a search, and runs nothing. Of the design it heeds the inputs, the seeds and how to run.
func OpenSearch(ctx context.Context, design Design, goal Goal) (*Search, error) {
	s := &Search{goal: goal}
	if len(goal.Targets) == 0 {
		return nil, fault.New("there is nothing to meet; give a target, as in --target 'wait_s.p95<=300'")
	}
	var err error
	s.Experiment, s.judge, err = openJudged(design, goal.Targets)
	if err != nil {
		return nil, err
	}
	if err := s.check(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func sized(nodes int) variant {
	return variant{
		name:     strconv.Itoa(nodes),
		settings: []scenario.Setting{numberSetting("size", nodesKey, int64(nodes))},
	}
}

// check settles the range, and refuses a scenario in which more nodes would not be more room for the same work.
func (s *Search) check(ctx context.Context) error {
	own, err := s.load(ctx, &variant{})
	if err != nil {
		return err
	}
	goal, nodes := &s.goal, own.Cluster.Nodes
	usual := min(max(headroom*len(nodes), headroom*min(goal.Least, cluster.MaxNodes), leastMost), cluster.MaxNodes)
	goal.Most = cmp.Or(goal.Most, usual)
	if goal.Least < 1 || goal.Least > goal.Most || goal.Most > cluster.MaxNodes {
		return fault.New("--min %d and --max %d are no range of nodes; keep them in order, from 1 to %d", goal.Least,
			goal.Most, cluster.MaxNodes)
	}
	if goal.Tries < 0 || goal.Tries > maxVariants {
		return fault.At(fault.Place{File: "--tries"}, "%d is out of range; give from 0 to %d", goal.Tries, maxVariants)
	}
	if own.Doc.Workload.Load != nil {
		return own.Locate(fault.Key("workload.load",
			"this scales the work with the cluster, so every size is as busy; remove it for a search"))
	}
	if own.SharesPool() {
		return fault.New("more nodes would only share the trace's pool of processors; " +
			"give their size, as in --node-size vcores=16")
	}
	s.largest = goal.Most
	for s.largest > max(usual, ampleNodes) {
		s.largest /= 2
	}
	return s.validate(ctx, []variant{sized(s.largest)})
}

func (s *Search) try(ctx context.Context, sizes ...int) error {
	var variants []variant
	for _, nodes := range sizes {
		variants = append(variants, sized(nodes))
	}
	runs := runsOf(variants, s.seeds)
	if err := cmp.Or(s.execute(ctx, runs, 0), s.checkMetrics()); err != nil {
		return err
	}
	for i, nodes := range sizes {
		t := &trial{Point{Nodes: nodes}, runsOfVariant(runs, i, len(sizes))}
		if err := s.judgeTrial(t); err != nil {
			return err
		}
		s.trials = append(s.trials, t)
	}
	slices.SortFunc(s.trials, func(a, b *trial) int { return a.Nodes - b.Nodes })
	return nil
}

func (s *Search) judgeTrial(t *trial) (err error) {
	t.Outcome, err = s.outcome(t.runs)
	if err != nil {
		return fmt.Errorf("with %d nodes and %w", t.Nodes, err)
	}
	return nil
}
