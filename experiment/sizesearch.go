package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/planstep/planstep/internal/folder"
)

// DefaultTries is the command's default for [Goal.Tries].
const DefaultTries = 128

// sizesAtOnce is how many sizes a scan tries before it looks at the results. It is fixed, so that the answer does not
// depend on the number of cores.
const sizesAtOnce = 8

// Find searches into an empty folder. It tries the largest size and each half of that, bisects, and then scans the
// sizes around the answer, since more nodes need not schedule better.
func (s *Search) Find(ctx context.Context, dir string) (*Sizing, error) {
	draft, err := folder.Begin(dir, false)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	if err := s.Prepare(draft); err != nil {
		return nil, err
	}
	if err := s.tryHalvings(ctx); err != nil {
		return nil, err
	}
	if err := s.checkValues(); err != nil {
		return nil, err
	}
	for sizes := s.next(); len(sizes) > 0; sizes = s.next() {
		if err := s.try(ctx, sizes...); err != nil {
			return nil, err
		}
	}
	return s.conclude(ctx)
}

// tryHalvings tries the largest size and each half of that, and then raises the largest for as long as that may help.
func (s *Search) tryHalvings(ctx context.Context) error {
	err := s.try(ctx, s.largest)
	if halves := s.halvings(); err == nil && len(halves) > 0 {
		err = s.try(ctx, halves...)
	}
	for err == nil && s.largest < s.goal.Most && s.mayGainFromMore() {
		err = s.doubleLargest(ctx)
	}
	return err
}

// checkValues refuses a target whose metric has a value at no size, although the largest finishes every job.
func (s *Search) checkValues() error {
	for _, target := range s.targets {
		hasValue := func(t *trial) bool { return t.Values[target.metric] != nil }
		if s.trials[len(s.trials)-1].undone == 0 && !slices.ContainsFunc(s.trials, hasValue) {
			return s.refuseValueless(target.metric)
		}
	}
	return nil
}

// mayGainFromMore reports whether the largest size misses a target or leaves a job undone, and either does better than
// half of it or has no figure to compare.
func (s *Search) mayGainFromMore() bool {
	half, whole := s.trials[len(s.trials)-2], s.trials[len(s.trials)-1]
	return (!whole.Meets || whole.undone > 0) &&
		(whole.undone < half.undone || whole.excess < half.excess || math.IsInf(whole.excess, 1) || half.refusal != nil)
}

// doubleLargest makes a larger size the reference, against which the others are judged anew.
func (s *Search) doubleLargest(ctx context.Context) error {
	nodes := s.goal.Most
	for nodes/2 > s.largest {
		nodes /= 2
	}
	s.largest = nodes
	clear(s.excused)
	err := s.try(ctx, nodes)
	for i := 0; err == nil && i < len(s.trials)-1; i++ {
		err = s.judgeTrial(s.trials[i])
	}
	return err
}

// next returns the sizes to try next, or none.
func (s *Search) next() []int {
	if middle, ok := s.bisection(); ok {
		return []int{middle}
	}
	sizes := s.untried()
	return sizes[:max(0, min(len(sizes), sizesAtOnce, s.goal.Tries-len(s.trials)))]
}

func (s *Search) halvings() (sizes []int) {
	for nodes := s.largest; nodes > s.goal.Least; {
		nodes = max(nodes/2, s.goal.Least)
		sizes = append(sizes, nodes)
	}
	return sizes
}

// bisection returns the middle of the lowest gap that ends in a size which meets the goal, or whose ends miss it in
// different ways. It looks no further than the first size that meets it.
func (s *Search) bisection() (middle int, ok bool) {
	for i, low := range s.trials[:len(s.trials)-1] {
		if low.Meets {
			break
		}
		high := s.trials[i+1]
		missAlike := slices.ContainsFunc(low.Misses, func(miss string) bool {
			return slices.Contains(high.Misses, miss)
		})
		if high.Nodes > low.Nodes+1 && !missAlike {
			return (low.Nodes + high.Nodes) / 2, true
		}
	}
	return 0, false
}

// untried returns the sizes that could still change the answer, the likeliest first.
func (s *Search) untried() (sizes []int) {
	first, last, found := s.boundary()
	if !found {
		return s.gapMiddles()
	}
	// A dip or a bump is the likelier the nearer it is to the sizes between which the answer changes.
	distance := func(nodes int) float64 { return max(float64(first)/float64(nodes), float64(nodes)/float64(last), 1) }
	from := max(s.tooSmall()+1, s.goal.Least, first-s.goal.Tries)
	to := min(s.largest, 2*last, last+s.goal.Tries)
	for nodes := from; nodes <= to; nodes++ {
		if !s.tried(nodes) {
			sizes = append(sizes, nodes)
		}
	}
	slices.SortStableFunc(sizes, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	return sizes
}

// boundary returns the first size that meets the goal, and the last at which the answer changes.
func (s *Search) boundary() (first, last int, found bool) {
	for i, t := range s.trials {
		if t.Meets && !found {
			first, last, found = t.Nodes, t.Nodes, true
		} else if found && t.Meets != s.trials[i-1].Meets {
			last = t.Nodes
		}
	}
	return first, last, found
}

// gapMiddles returns a size between each two that were tried, the widest gap by ratio first.
func (s *Search) gapMiddles() (sizes []int) {
	ratios := map[int]float64{}
	for i, low := range s.trials[:len(s.trials)-1] {
		if high := s.trials[i+1]; high.Nodes > low.Nodes+1 && high.Nodes > s.tooSmall() {
			middle := (low.Nodes + high.Nodes) / 2
			sizes = append(sizes, middle)
			ratios[middle] = float64(high.Nodes) / float64(low.Nodes)
		}
	}
	slices.SortStableFunc(sizes, func(a, b int) int { return cmp.Compare(ratios[b], ratios[a]) })
	return sizes
}

// tooSmall returns the largest size below the first that meets the goal which rejects a job that the largest size
// finishes, or 0. Fewer nodes cannot fit that job either.
func (s *Search) tooSmall() (nodes int) {
	for _, t := range s.trials {
		if t.Meets {
			break
		}
		if t.rejects {
			nodes = t.Nodes
		}
	}
	return nodes
}

func (s *Search) tried(nodes int) bool {
	_, found := slices.BinarySearchFunc(s.trials, nodes, func(t *trial, nodes int) int { return t.Nodes - nodes })
	return found
}
