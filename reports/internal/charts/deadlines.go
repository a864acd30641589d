package charts

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/figure"
	"github.com/planstep/planstep/reports/internal/result"
)

// What can become of a deadline.
const (
	met = iota
	metThoughRefused
	refused
	missed
)

var deadlineKeys = [...]struct {
	label string
	color color.NRGBA
}{{"met", hues[0]}, {"met, though refused", hues[4]}, {"refused", grey}, {"missed", hues[5]}}

// A deadlineRow counts jobs by what became of their deadlines.
type deadlineRow [len(deadlineKeys)]float64

// deadlineCounts sorts the jobs of one run into rows.
type deadlineCounts struct {
	refused result.ByKey[bool] // its reservation was
	rows    []deadlineRow
}

func newDeadlineCounts(run *result.Run, rows int) (*deadlineCounts, error) {
	d := &deadlineCounts{rows: make([]deadlineRow, rows)}
	if !run.Has("reservations") {
		return d, nil
	}
	return d, run.Read("reservations", func(b *table.Batch) {
		jobs := b.Ints("job")
		for i, state := range b.Texts("state") {
			if state == "refused" && jobs[i] >= 0 && float64(jobs[i]) < run.Metrics["jobs.total"] {
				d.refused.Set(int(jobs[i]), true)
			}
		}
	})
}

func (d *deadlineCounts) add(job *result.Job, row int) {
	wasRefused := d.refused.Get(job.Key) || job.State == "rejected"
	switch {
	case job.Deadline == cluster.Never:
	case job.InTime() && wasRefused:
		d.rows[row][metThoughRefused]++
	case job.InTime():
		d.rows[row][met]++
	case wasRefused:
		d.rows[row][refused]++
	default:
		d.rows[row][missed]++
	}
}

// deadlineFigures returns a figure with a bar for each row that has deadlines, or none.
func deadlineFigures(names []string, rows []deadlineRow, whose string) []*figure.Figure {
	panel := figure.Panel{X: figure.Axis{Max: 100, Label: "Jobs with a deadline (%)"}}
	var shown []string
	var seen deadlineRow
	for i, row := range rows {
		total, end := row[met]+row[metThoughRefused]+row[refused]+row[missed], 0.0
		for fate, jobs := range row {
			if jobs > 0 {
				panel.Layers = append(panel.Layers, figure.Bar{
					From: end, To: end + 100*jobs/total, Y: float64(len(shown)), Thickness: 0.7, Color: deadlineKeys[fate].color,
				})
				end += 100 * jobs / total
				seen[fate]++
			}
		}
		if total > 0 {
			shown = append(shown, names[i])
		}
	}
	if shown == nil {
		return nil
	}
	panel.Y = figure.RowAxis(slices.Clip(shown))
	f := &figure.Figure{
		Name: "deadlines", Title: "Deadlines", Panels: []figure.Panel{panel}, PanelHeight: vg.Length(barHeight * len(shown)),
		Caption: "What became of the deadlines: " + whose + " in shares of its jobs that have one. A job counts as " +
			"refused if it, or its reservation, was turned away. Any warm-up and cool-down are left out.",
	}
	for fate, key := range deadlineKeys {
		if seen[fate] > 0 {
			f.Legend = append(f.Legend, figure.Key{Label: key.label, Fill: key.color})
		}
	}
	return []*figure.Figure{f}
}
