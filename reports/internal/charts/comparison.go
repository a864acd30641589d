package charts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// Limits that keep the figures of a large comparison legible, and quick to make.
const (
	mostOverlaid = 8  // variants, in one panel or side by side
	mostPooled   = 10 // seeds in a distribution
	mostListed   = 60 // variants, in rows
)

// ForComparison returns the figures of a comparison.
func ForComparison(c *result.Comparison, selection Selection) (*Set, error) {
	set, trials := new(Set), c.FirstRuns()
	if len(trials) == 0 {
		return &Set{Notes: []string{"Every run failed, so there is nothing to draw."}}, nil
	}
	if len(c.Variants) > mostListed {
		set.Notes = append(set.Notes,
			fmt.Sprintf("The chart of metrics shows the first %d of the %d variants.", mostListed, len(c.Variants)))
	}
	if len(trials) > mostOverlaid {
		set.Notes = append(set.Notes,
			fmt.Sprintf("Utilization and distributions are drawn for the first %d of the %d variants.", mostOverlaid,
				len(c.Variants)))
		trials = trials[:mostOverlaid]
	}
	data, err := readAll(c, trials, selection)
	if err != nil {
		return nil, err
	}
	pooled, err := pooledFigures(c, trials, data)
	if err != nil {
		return nil, err
	}
	selected, err := selection.estimates(c)
	if err != nil {
		return nil, err
	}
	packing, err := packingOfVariants(c, trials, data)
	if err != nil {
		return nil, err
	}
	set.Figures = slices.Concat([]*figure.Figure{metricsFigure(selected)}, packing, sweeps(selected))
	set.addGroups(selection, selected)
	set.Figures = append(append(set.Figures, pooled...), sideBySide(c, trials, data))
	return set, set.narrow(selection)
}

func readAll(c *result.Comparison, trials []reports.Trial, selection Selection) ([]*runData, error) {
	runs, data := make([]*result.Run, len(trials)), make([]*runData, len(trials))
	for i, trial := range trials {
		var err error
		runs[i], err = c.Open(trial)
		if err != nil {
			return nil, err
		}
	}
	g, err := newGroups(selection, runs...)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		data[i], err = newRunData(run, selection, g)
		if err != nil {
			return nil, err
		}
		if err := data[i].refineUse(); err != nil {
			return nil, err
		}
	}
	return data, slices.MaxFunc(data, func(a, b *runData) int { return int(a.end - b.end) }).checkWindow()
}

// refineUse reads the containers only where that gives more detail.
func (s *runData) refineUse() error {
	if !s.windowed() {
		return nil
	}
	if err := s.eachJob(func(*result.Job, int) {}); err != nil {
		return err
	}
	return s.readContainers()
}

// pooledFigures are of the jobs of each variant's first seeds.
func pooledFigures(c *result.Comparison, firsts []reports.Trial, data []*runData) ([]*figure.Figure, error) {
	var curves []curve
	var labels []string
	deadlines := make([]deadlineRow, len(firsts))
	for i, first := range firsts {
		pooled := curve{label: c.Label(first.Variant), style: lookOf(c.Index(first.Variant)).line}
		trials := c.Runs[first.Variant]
		for _, trial := range trials[:min(mostPooled, len(trials))] {
			run, err := c.Open(trial)
			if err != nil {
				return nil, err
			}
			counts, err := newDeadlineCounts(run, 0)
			if err != nil {
				return nil, err
			}
			measured, err := run.MeasuredSpan()
			if err != nil {
				return nil, err
			}
			counts.rows = deadlines
			err = run.EachJob(func(job *result.Job) {
				if data[i].measures(job, measured) {
					pooled.add(job)
					counts.add(job, i)
				}
			})
			if err != nil {
				return nil, err
			}
		}
		curves, labels = append(curves, pooled), append(labels, pooled.label)
	}
	seeds := human.Counted(min(mostPooled, len(c.Seeds)), "seed")
	return append([]*figure.Figure{distributions(curves, "the measured jobs of "+seeds, data[0].Shown)},
		deadlineFigures(labels, deadlines, "each variant's, over "+seeds+",")...), nil
}

// sideBySide has a row for each variant and a column for each resource, all on the same scales.
func sideBySide(c *result.Comparison, trials []reports.Trial, data []*runData) *figure.Figure {
	const mostColumns = 3
	from, to, cell, names := cluster.Never, cluster.Time(0), cluster.Time(0), []string{}
	for _, s := range data {
		from, to, cell = min(from, s.grid.from), max(to, s.grid.to), max(cell, s.grid.width)
		for _, t := range s.shownTypes() {
			if name := s.Types[t].Name; len(names) < mostColumns && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	f := &figure.Figure{
		Name: "utilization", Title: "Utilization side by side", Columns: len(names), SharedX: true,
		PanelHeight: panelHeight(len(data)),
		Caption: fmt.Sprintf("What each queue uses under each variant, with seed %d, in means over at most %s. The line of the capacity ends with the run.",
			trials[0].Seed, human.Seconds(cell.Seconds())),
		Legend: data[0].groups.keys(),
	}
	axis, clock := timeAxis(from, to)
	f.Panels = make([]figure.Panel, len(data)*len(names))
	for column, name := range names {
		for row, panel := range utilizationPanels(data, name, axis, clock) {
			panel.Title = strings.TrimSuffix(c.Label(trials[row].Variant)+". "+panel.Title, ". ")
			f.Panels[row*len(names)+column] = panel
		}
	}
	f.Legend = withCapacity(f)
	return f
}
