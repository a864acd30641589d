package charts

import (
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// logCharts show a run against the log that it replays.
type logCharts struct {
	s                  *runData
	waits, turnarounds *scatter
	grid               grid               // the log can reach beyond the end of the run
	logged             []*level           // by type
	spread             bool               // some job has both a logged start and a logged end
	inExecutors        result.ByKey[bool] // by job
}

// newLogCharts returns nil unless the run replays a log.
func (s *runData) newLogCharts() (*logCharts, error) {
	m := s.Metrics
	if !(m["log.jobs"] > 0) {
		return nil, nil
	}
	c := &logCharts{
		s: s, grid: s.grid,
		waits:       newScatter("wait", m["wait_s.max"], m["log.wait_s.max"]),
		turnarounds: newScatter("turnaround", m["turnaround_s.max"], m["log.turnaround_s.max"]),
	}
	end := cluster.RoundTime(m["log.last_end_s"] * float64(cluster.Second))
	if s.To > 0 {
		end = min(end, s.To)
	}
	if end > s.grid.to {
		c.grid = newGrid(s.grid.from, end, s.grid.width)
	}
	c.logged = c.grid.newLevels(len(s.Types))
	return c, s.Read("stages", func(b *table.Batch) {
		for row, job := range b.Ints("job") {
			if result.IsExecutors(b, row) && job >= 0 && float64(job) < m["jobs.total"] {
				c.inExecutors.Set(int(job), true)
			}
		}
	})
}

func (c *logCharts) add(job *result.Job) {
	if c == nil || !job.Finished() {
		return
	}
	started, ended := job.LoggedStart != cluster.Never, job.LoggedEnd != cluster.Never
	measured := c.s.measures(job, c.s.measured)
	if started && measured {
		wait := job.Wait()
		if c.inExecutors.Get(job.Key) { // as in the summary: its logged start is that of its driver
			wait = min(job.Start, job.End) - job.Submit
		}
		c.waits.add(job.LoggedStart-job.Submit, wait)
	}
	if ended && measured {
		c.turnarounds.add(job.LoggedEnd-job.Submit, job.End-job.Submit)
	}
	if !started || !ended || job.LoggedEnd <= job.LoggedStart {
		return
	}
	c.spread = true
	for t, l := range c.logged {
		l.add(job.LoggedStart, job.LoggedEnd, (job.Used[t]-job.Lost[t])/(job.LoggedEnd-job.LoggedStart).Seconds())
	}
}

// figures comes after the containers were read, which refines the use in a window.
func (c *logCharts) figures() ([]*figure.Figure, error) {
	figures := []*figure.Figure{c.scatters()}
	if !c.spread {
		return figures, nil
	}
	capacity, err := c.s.capacityOn(c.grid)
	if err != nil {
		return nil, err
	}
	simulated, err := c.simulated()
	return append(figures, c.utilization(simulated, capacity)), err
}

func (c *logCharts) scatters() *figure.Figure {
	most := max(c.waits.most(), c.turnarounds.most())
	ramp := heatRamp()[heatSteps/4:] // a lone job must show on white
	return &figure.Figure{
		Name: "log", Title: "Logged against simulated times",
		Caption: "Each measured job's time in the log and in the run, on logarithmic axes. " +
			"A job below the diagonal was quicker in the run.",
		Columns: 2, Wraps: true, PanelHeight: 190,
		Legend: []figure.Key{
			{Label: "Jobs in a cell: 1", Fill: ramp[0]},
			{Label: human.Count(float64(max(most, 2))), Fill: ramp[len(ramp)-1]},
			{Label: "as logged", Line: diagonal},
		},
		Panels: []figure.Panel{c.waits.panel(ramp, most), c.turnarounds.panel(ramp, most)},
	}
}

// simulated returns each type's use on the log's grid.
func (c *logCharts) simulated() ([][]float64, error) {
	means := make([][]float64, len(c.s.Types))
	if c.grid == c.s.grid {
		for t := range means {
			means[t] = total(c.grid, c.s.used[t])
		}
		return means, nil
	}
	levels := c.grid.newLevels(len(means))
	err := c.s.Read("usage", func(b *table.Batch) {
		start, end, queue := b.Ints("start_ms"), b.Ints("end_ms"), b.Texts("queue")
		for t, used := range c.s.amounts(b, "used_") {
			for i := range b.Len {
				if _, shown := c.s.groups.byQueue[queue[i]]; shown {
					levels[t].add(cluster.Time(start[i]), cluster.Time(end[i]), used[i])
				}
			}
		}
	})
	for t, l := range levels {
		means[t] = l.means()
	}
	return means, err
}

func (c *logCharts) utilization(simulated [][]float64, offered []*level) *figure.Figure {
	fill, line := blend(white, grey, 0.6), draw.LineStyle{Color: hues[0], Width: 0.8}
	f := &figure.Figure{
		Name: "log-utilization", Title: "Logged and simulated utilization", SharedX: true,
		Caption: "For the log, the work of each job that finished in the run is spread evenly " +
			"from its logged start to its logged end.",
		Legend: []figure.Key{{Label: "logged", Fill: fill}, {Label: "simulated", Line: line}},
	}
	axis, clock := c.grid.axis()
	edges, showsCapacity := clock.edges(c.grid), false
	for _, t := range c.s.shownTypes() {
		label, factor := unitOf(c.s.Types[t])
		logged, run := times(c.logged[t].means(), factor), times(simulated[t], factor)
		height := max(slices.Max(logged), slices.Max(run))
		layers := []figure.Layer{
			figure.Area{Outline: figure.Steps(edges, logged), Color: fill},
			figure.Line{Points: figure.Steps(edges, run), Style: line},
		}
		if capacity := times(offered[t].means(), factor); !dwarfs(slices.Min(capacity), height) {
			layers = append(layers, figure.Line{Points: figure.Steps(edges, capacity), Style: solid})
			height = max(height, slices.Max(capacity))
			showsCapacity = true
		}
		f.Panels = append(f.Panels, figure.Panel{X: axis, Y: amountAxis(label, height), Layers: layers})
	}
	if showsCapacity {
		f.Legend = append(f.Legend, capacityKey)
	}
	f.PanelHeight = panelHeight(len(f.Panels))
	return f
}
