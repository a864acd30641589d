package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/tabulate"
)

// A Sizing is the outcome of a search, and the content of size.json.
type Sizing struct {
	Nodes *int `json:"nodes"` // the fewest that meet the targets; nil if none of those tried does
	// AllFrom is the size from which all that were tried meet the targets; nil if the largest does not.
	AllFrom *int `json:"all_from"`
	// Scanned is the range around Nodes in which no size was skipped, or nil. Outside it only some were tried.
	Scanned   *[2]int  `json:"scanned"`
	Targets   []string `json:"targets"`
	Monotonic bool     `json:"monotonic"`
	Curve     []Point  `json:"curve"`
	Notes     []string `json:"notes"`

	Warnings []string `json:"warnings"` // of the runs at the size of the answer, or else at the largest

	metrics       []string
	trueDurations bool
}

// A Point is a size that was tried.
type Point struct {
	Nodes int `json:"nodes"`
	Outcome
}

// conclude writes the sizing, and the sizes that were tried as a comparison with the answer for its baseline.
func (s *Search) conclude(ctx context.Context) (*Sizing, error) {
	z := &Sizing{metrics: s.design.Metrics}
	s.baseline = len(s.trials) - 1
	for i, t := range s.trials {
		z.Curve = append(z.Curve, t.Point)
		s.variants = append(s.variants, *t.runs[0].variant)
		if t.Meets && z.Nodes == nil {
			z.Nodes, s.baseline = &t.Nodes, i
		}
		if !t.Meets {
			z.AllFrom = nil
		} else if z.AllFrom == nil {
			z.AllFrom = &t.Nodes
		}
	}
	for _, target := range s.targets {
		z.Targets = append(z.Targets, target.text)
	}
	z.Monotonic = z.AllFrom == z.Nodes && !slices.ContainsFunc(z.metrics, z.turns)
	if z.Nodes != nil {
		z.Scanned = s.scannedAround(*z.Nodes)
	}
	z.Notes = []string{z.answer(), s.limits(z)}
	if s.largest < s.goal.Most {
		z.Notes = append(z.Notes, fmt.Sprintf("It did not go on to %d nodes, as %d left no sign that more would help. "+
			"A higher --min starts it higher.", s.goal.Most, s.largest))
	}
	if jobs := len(s.excused[s.seeds[0]]); jobs > 0 {
		z.Notes = append(z.Notes, fmt.Sprintf("Even %d nodes do not finish %s, which no size is blamed for.",
			s.largest, human.Counted(jobs, "job")))
	}
	if err := s.addWarnings(z, s.trials[s.baseline]); err != nil {
		return nil, err
	}
	for i := range s.variants {
		s.variants[i].baseline = s.baseline
	}
	var runs []run
	for seed := range s.seeds {
		for _, t := range s.trials {
			runs = append(runs, t.runs[seed])
		}
	}
	if _, err := s.merge(ctx, runs); err != nil {
		return nil, err
	}
	text, err := z.JSON()
	if err != nil {
		return nil, err
	}
	if err := s.draft.Save(folder.SizeFile, text); err != nil {
		return nil, err
	}
	return z, s.draft.Commit()
}

// scannedAround returns the widest range around a size in which each was tried, or is known to be too small.
func (s *Search) scannedAround(nodes int) *[2]int {
	from, to := nodes, nodes
	for s.tried(from - 1) {
		from--
	}
	if from <= s.tooSmall()+1 {
		from = s.goal.Least
	}
	for s.tried(to + 1) {
		to++
	}
	return &[2]int{from, to}
}

// addWarnings takes those of one size that have not been told. Smaller sizes are expected to reject jobs.
func (s *Search) addWarnings(z *Sizing, t *trial) error {
	var warnings warningList
	for i := range t.runs {
		summary, err := s.summaryOf(&t.runs[i])
		if err != nil {
			return err
		}
		warnings.addRun("", summary)
		z.trueDurations = z.trueDurations || summary.Metrics[reports.ToldTrueDuration] > 0
	}
	z.Warnings = warnings.texts(1, nil)
	s.untold = warnings.texts(1, &s.early)
	return nil
}

// LaterWarnings returns those of [Sizing.Warnings] that were not known before the search.
func (s *Search) LaterWarnings() []string { return s.untold }

func (z *Sizing) answer() string {
	least, most, goal := z.Curve[0].Nodes, z.Curve[len(z.Curve)-1].Nodes, strings.Join(z.Targets, " and ")
	if z.Nodes == nil {
		return fmt.Sprintf("No size from %d to %d nodes was found to meet %s. Raise --max, or ease a target.",
			least, most, goal)
	}
	text := fmt.Sprintf("The smallest cluster that meets %s has %s.", goal, human.Counted(*z.Nodes, "node"))
	if z.AllFrom == z.Nodes {
		return text + " All larger sizes that were tried meet that too."
	}
	miss := slices.IndexFunc(z.Curve, func(p Point) bool { return p.Nodes > *z.Nodes && !p.Meets })
	text += fmt.Sprintf(" The curve is not monotonic: %d nodes miss what %d meet", z.Curve[miss].Nodes, *z.Nodes)
	if z.AllFrom == nil {
		return text + ", as does the largest size."
	}
	return text + fmt.Sprintf(". From %d nodes on, all sizes that were tried meet it.", *z.AllFrom)
}

// limits says which sizes the answer rests on.
func (s *Search) limits(z *Sizing) string {
	least, most := s.goal.Least, s.largest
	text := fmt.Sprintf("The search tried %s from %d to %d nodes.", human.Counted(len(s.trials), "size"), least, most)
	switch {
	case z.Scanned == nil && len(s.gapMiddles()) == 0, z.Scanned != nil && *z.Scanned == [2]int{least, most}:
		return text + " No other size in that range could meet the targets."
	case z.Scanned == nil:
		return text + " One between them may meet the targets; --tries allows more."
	}
	text += fmt.Sprintf(" It skipped none that could meet the targets from %d to %d.", z.Scanned[0], z.Scanned[1])
	if z.Scanned[0] > least {
		text += " A smaller one may meet them too; --tries allows more."
	}
	return text
}

// turns reports whether a metric moves both ways by more than noise, over the sizes that finish the same jobs.
func (z *Sizing) turns(metric string) bool {
	const noise = 0.01
	rises, falls, last := false, false, math.NaN()
	for _, p := range z.Curve {
		if value := p.value(metric); p.JobsLeft == 0 && !math.IsNaN(value) {
			margin := noise * math.Abs(last)
			rises, falls, last = rises || value > last+margin, falls || value < last-margin, value
		}
	}
	return rises && falls
}

// JSON returns the text of size.json.
func (z *Sizing) JSON() ([]byte, error) { return plainJSON(z) }

func plainJSON(value any) ([]byte, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // targets are full of < and >
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return []byte(text.String()), err
}

// Format lays out the curve and the answer.
func (z *Sizing) Format(style tabulate.Style) string {
	rows := [][]string{slices.Concat([]string{"nodes"}, z.metrics, []string{"jobs left", "verdict"})}
	for i, p := range z.Curve {
		if !z.shows(i) {
			continue
		}
		rows = append(rows, p.row(strconv.Itoa(p.Nodes), z.metrics))
	}
	title := "Sizes tried"
	if len(rows) <= len(z.Curve) {
		title = fmt.Sprintf("%d of the %d sizes tried", len(rows)-1, len(z.Curve))
	}
	if z.trueDurations {
		title += " (true durations)"
	}
	return style.Page([]tabulate.Grid{{Title: title, Rows: rows}}, z.Notes)
}

// shows reports whether the table has a point of the curve. Of a long curve it has every so many, and those between
// which the answer changes.
func (z *Sizing) shows(i int) bool {
	const evenRows = 16
	last := len(z.Curve) - 1
	return i%(last/evenRows+1) == 0 || i == last ||
		z.Curve[i].Meets != z.Curve[i-1].Meets || z.Curve[i].Meets != z.Curve[i+1].Meets
}
