// Package charts makes the figures of a run and of a comparison, from their folders alone. Each table is read as a
// stream into a fixed number of cells, so a figure's size does not grow with the run.
package charts

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// A Set is the figures of a result.
type Set struct {
	Figures []*figure.Figure
	Notes   []string // which were left out, and why
}

// ForRun returns the figures of a run.
func ForRun(run *result.Run, selection Selection) (*Set, error) {
	for _, name := range selection.Shown {
		if _, err := knownMetric(name, run.Metrics); err != nil {
			return nil, err
		}
	}
	g, err := newGroups(selection, run)
	if err != nil {
		return nil, err
	}
	s, err := newRunData(run, selection, g)
	if err != nil {
		return nil, err
	}
	if err := s.checkWindow(); err != nil {
		return nil, err
	}
	s.measured, err = run.MeasuredSpan()
	if err != nil {
		return nil, err
	}
	set, err := s.figures()
	if err != nil {
		return nil, err
	}
	set.addGroups(selection, nil)
	return set, set.narrow(selection)
}

// runData is what the figures of one run need from its tables.
type runData struct {
	*result.Run
	Selection
	groups groups
	grid   grid
	start  cluster.Time // of usage.arrow
	end    cluster.Time // of the run
	lead   int          // the type for the charts that show one

	measured result.Span // of submit times; only for the charts of a single run

	nodes    []node              // that were ever up, in order
	offered  []bool              // by type, whether any of them has it
	capacity []*level            // by type
	groupOf  result.ByKey[uint8] // one more than its group, and 0 for a job that is not shown

	used, pending, guaranteed [][]*level  // by type and group
	idle                      *idleLevels // nil unless the run has executors, and they were read
}

func newRunData(run *result.Run, selection Selection, g groups) (*runData, error) {
	s := &runData{Run: run, Selection: selection, groups: g}
	for _, step := range []func() error{s.layGrid, s.readNodes, s.chooseLead, s.readUsage} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// layGrid makes each cell of a whole run cover whole buckets of usage.arrow.
func (s *runData) layGrid() error {
	bucket := cluster.Millisecond
	err := s.Read("usage", func(b *table.Batch) {
		if start, end := b.Ints("start_ms"), b.Ints("end_ms"); b.Len > 0 {
			if b.First == 0 {
				s.start = cluster.Time(start[0])
				bucket = max(bucket, cluster.Time(end[0]-start[0]))
			}
			s.end = cluster.Time(end[b.Len-1])
		}
	})
	from, to := max(s.start, s.From), min(s.end, cmp.Or(s.To, s.end))
	if to <= from {
		to = max(s.To, from+cluster.Second)
	}
	if s.windowed() {
		bucket = cluster.Millisecond
	}
	s.grid = newGrid(from, to, bucket)
	return err
}

func (s *runData) checkWindow() error {
	if s.From > 0 && s.From >= s.end {
		return fault.At(fault.Place{File: "--from"}, "%v is not before the end of the run, at %v; give an earlier time",
			s.From, s.end)
	}
	if s.To > 0 && s.To <= s.start {
		return fault.At(fault.Place{File: "--to"}, "nothing happens before %v, and %v is no later; give a later time",
			s.start, s.To)
	}
	return nil
}

// amounts returns a column for each type.
func (s *runData) amounts(b *table.Batch, prefix string) (columns [][]float64) {
	for _, t := range s.Types {
		columns = append(columns, b.Floats(prefix+t.Column))
	}
	return columns
}

// shownTypes returns the selected type, or the types that some job used, or else those that the nodes have.
func (s *runData) shownTypes() []int {
	if s.Resource != "" {
		return []int{s.lead}
	}
	var used, offered []int
	for t := range s.Types {
		if s.Metrics["utilization."+s.Types[t].Name] > 0 || s.used != nil && slices.Max(total(s.grid, s.used[t])) > 0 {
			used = append(used, t)
		}
		if s.offered[t] {
			offered = append(offered, t)
		}
	}
	switch {
	case used != nil:
		return used
	case offered != nil:
		return offered
	}
	return []int{0}
}

// chooseLead takes the busiest of the types that the scheduler enforced.
func (s *runData) chooseLead() error {
	if s.Resource != "" {
		s.lead = slices.Index(s.Resources, s.Resource)
		if s.lead < 0 {
			return fault.At(fault.Place{File: "--resource"}, "%s", fault.Unknown("resource", s.Resource, s.Resources))
		}
		return nil
	}
	types := s.shownTypes()
	enforced := slices.DeleteFunc(slices.Clone(types), func(t int) bool { return !s.Types[t].Enforced })
	if len(enforced) > 0 {
		types = enforced
	}
	s.lead = slices.MaxFunc(types, func(a, b int) int {
		return cmp.Compare(s.Metrics["utilization."+s.Types[a].Name], s.Metrics["utilization."+s.Types[b].Name])
	})
	return nil
}

func (s *runData) newLevels() (byType [][]*level) {
	for range s.Types {
		byType = append(byType, s.grid.newLevels(len(s.groups.list)))
	}
	return byType
}

func (s *runData) readUsage() error {
	s.used, s.pending, s.guaranteed = s.newLevels(), s.newLevels(), s.newLevels()
	return s.Read("usage", func(b *table.Batch) {
		start, end, queue := b.Ints("start_ms"), b.Ints("end_ms"), b.Texts("queue")
		used, pending, guaranteed := s.amounts(b, "used_"), s.amounts(b, "pending_"), s.amounts(b, "guaranteed_")
		for i := range b.Len {
			g, shown := s.groups.byQueue[queue[i]]
			from, to := cluster.Time(start[i]), cluster.Time(end[i])
			for t := 0; shown && t < len(s.Types); t++ {
				s.used[t][g].add(from, to, used[t][i])
				s.pending[t][g].add(from, to, pending[t][i])
				s.guaranteed[t][g].add(from, to, guaranteed[t][i])
			}
		}
	})
}

// eachJob shows the jobs of the queues that are shown.
func (s *runData) eachJob(visit func(job *result.Job, group int)) error {
	return s.EachJob(func(job *result.Job) {
		if g, shown := s.groups.byQueue[job.Queue]; shown {
			s.groupOf.Set(job.Key, uint8(g+1))
			visit(job, g)
		}
	})
}
