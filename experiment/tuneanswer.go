package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/tabulate"
	"github.com/planstep/planstep/scenario"
)

// A Verdict is what the fresh seeds say of a tuning's winner.
type Verdict string

// The verdicts.
const (
	Gain        Verdict = "gain"        // its interval lies on the better side of the scenario as given
	Noise       Verdict = "noise"       // its interval includes that
	Loss        Verdict = "loss"        // it is worse, and may have won for the targets or for doing more jobs
	Unconfirmed Verdict = "unconfirmed" // seeds make no difference, so there is no second opinion
	Unchanged   Verdict = "unchanged"   // nothing that was tried beat the scenario as given
	Missed      Verdict = "missed"      // it misses a target or leaves jobs, in the search or under the fresh seeds
)

// A Tuning is the outcome of a [Tuner], and the content of tune.json.
type Tuning struct {
	Metric  string   `json:"metric"`
	Targets []string `json:"targets"`
	Verdict Verdict  `json:"verdict"`
	// Change has the winner's settings by scenario key, and Native the same as lines for Hadoop's or Slurm's files.
	Change map[string]string `json:"change"`
	Native []string          `json:"native"`
	// Confirmed is the winner's metric under the fresh seeds, with its difference from the scenario as given.
	Confirmed *reports.Estimate `json:"confirmed"`
	Runs      int               `json:"runs"`
	Tried     []Attempt         `json:"tried"` // those that had all the search's seeds first, and then the best first
	Metrics   []string          `json:"metrics"`
	Notes     []string          `json:"notes"`
}

// An Attempt is a setting that the search tried.
type Attempt struct {
	Name  string `json:"name"`
	Seeds int    `json:"seeds"`
	Outcome
}

// conclude writes the tuning, and its winner beside the scenario as given as a comparison under the fresh seeds.
func (c *contest) conclude(ctx context.Context) (*Tuning, error) {
	z := &Tuning{
		Metric: c.metric, Metrics: c.design.Metrics, Targets: []string{}, Change: map[string]string{}, Runs: c.spent,
		Native: []string{},
	}
	for _, target := range c.targets {
		z.Targets = append(z.Targets, target.text)
	}
	all := append([]*candidate{c.given}, c.tried...)
	slices.SortStableFunc(all, func(a, b *candidate) int {
		if len(a.runs) != len(b.runs) {
			return len(b.runs) - len(a.runs)
		}
		return c.compare(a, b)
	})
	for _, each := range all {
		z.Tried = append(z.Tried, Attempt{each.name, len(each.runs), each.Outcome})
	}
	compared, err := c.writeComparison(ctx)
	if err != nil {
		return nil, err
	}
	if c.winner != c.given {
		z.Confirmed = new(compared.Variants[1].Metrics[c.metric])
		change, err := scenario.Change(c.design.Inputs, slices.Concat(c.winner.settings, c.winner.siblings))
		if err != nil {
			return nil, err
		}
		z.Change, z.Native = change.Keys, change.Native
	}
	z.Verdict = c.verdict(z.Confirmed)
	z.Notes = slices.Concat([]string{c.answer(z)}, c.unequalTerms(compared), c.limits(), c.clusterNotes())
	text, err := z.JSON()
	if err == nil {
		err = c.draft.Save(folder.TuneFile, text)
	}
	if err != nil {
		return nil, err
	}
	return z, c.draft.Commit()
}

func (c *contest) writeComparison(ctx context.Context) (*reports.Comparison, error) {
	shown := c.confirmation[:]
	if c.winner == c.given {
		shown = []*candidate{c.given}
	}
	var runs []run
	for seed := range shown[0].runs {
		for _, each := range shown {
			runs = append(runs, each.runs[seed])
		}
	}
	for _, each := range shown {
		if _, err := c.screen(ctx, &each.variant); err != nil { // the notes need its step and its cluster
			return nil, err
		}
		c.variants = append(c.variants, each.variant)
	}
	return c.merge(ctx, runs)
}

func (c *contest) verdict(confirmed *reports.Estimate) Verdict {
	switch {
	case !c.winner.Meets || c.winner != c.given && !c.confirmation[1].Meets:
		return Missed
	case c.winner == c.given:
		return Unchanged
	case c.fixed:
		return Unconfirmed
	}
	d := confirmed.Difference.Times(c.sign)
	switch {
	case d.N < 2:
		return Noise
	case d.Low == nil: // the difference is the same under every seed
		d.Low, d.High = d.Mean, d.Mean
	}
	switch {
	case max(*d.Low, *d.High) < 0:
		return Gain
	case min(*d.Low, *d.High) > 0:
		return Loss
	}
	return Noise
}

func (c *contest) answer(z *Tuning) string {
	switch {
	case !c.winner.Meets:
		return fmt.Sprintf("No setting was found to meet the targets. The nearest, %s, misses %s.",
			fault.Quote(c.winner.name), strings.Join(c.winner.Misses, " and "))
	case z.Verdict == Unchanged:
		return "No setting that was tried is better than the scenario as given."
	}
	before, after := c.confirmation[0], c.confirmation[1]
	text := fmt.Sprintf("%s goes from %s to %s", c.metric, tabulate.Value(before.value(c.metric)),
		tabulate.Value(after.value(c.metric)))
	if z.Verdict == Unconfirmed {
		return fmt.Sprintf("With %s, %s. That is not confirmed: seeds make no difference here, and the best of many "+
			"settings may owe its lead to accidents of this one trace. Set %s.",
			fault.Quote(c.winner.name), text, windowAdvice)
	}
	text = fmt.Sprintf("Under %s that the search did not use, %s with %s (difference %s).",
		human.Counted(len(c.fresh), "seed"), text, fault.Quote(c.winner.name),
		tabulate.Difference(z.Confirmed.Difference))
	switch {
	case z.Verdict == Missed:
		return text + " But there it misses " + strings.Join(after.Misses, " and ") + "; give more --seeds."
	case z.Verdict == Gain:
		return text + " The gain is confirmed."
	case !before.Meets:
		return text + " That is no gain, but it meets the targets, which the scenario as given does not."
	case after.undone < before.undone:
		return text + " That is no gain, but it finishes more jobs."
	case z.Verdict == Loss:
		return text + " That is worse, so keep the scenario as given."
	}
	return text + " That is within noise, so there is no evidence of a gain; more --seeds and --runs would tell."
}

// unequalTerms say what else than its policies the winner may owe its lead to.
func (c *contest) unequalTerms(compared *reports.Comparison) []string {
	notes := c.stepNotes()
	for _, v := range compared.Variants {
		if v.Mean(reports.ToldTrueDuration) > 0 {
			notes = append(notes, fmt.Sprintf(trueDurationsNote, "variant "+fault.Quote(v.Name)))
		}
		if d := v.Metrics[c.metric].Difference; d != nil && d.DifferentJobs {
			notes = append(notes, fmt.Sprintf("The two figures of %s do not cover the same jobs.", c.metric))
		}
	}
	return notes
}

// limits say what the answer rests on.
func (c *contest) limits() []string {
	notes := []string{fmt.Sprintf("The search tried %d of %s settings, in %s.", len(c.tried),
		human.Count(float64(c.grid().Size())), human.Counted(c.spent, "run"))}
	refused := slices.IndexFunc(c.tried, func(each *candidate) bool { return each.refusal != nil })
	if refused >= 0 {
		notes = append(notes, fmt.Sprintf("The scenario refuses %d of them, such as %s: %v", len(c.tried)-refused,
			fault.Quote(c.tried[refused].name), c.tried[refused].refusal))
	}
	if c.given.undone > 0 {
		notes = append(notes, fmt.Sprintf("The scenario as given does not finish, or cuts, %s under the search's "+
			"seeds, which no setting is blamed for.", human.Counted(c.given.undone, "job")))
	}
	if note := c.coverageNote(); note != "" && !c.fixed {
		notes = append(notes, note)
	}
	return notes
}

// ReadTuning reads the outcome in a tuning's folder.
func ReadTuning(dir string) (*Tuning, error) {
	text, err := os.ReadFile(filepath.Join(dir, folder.TuneFile))
	if err != nil {
		return nil, err
	}
	z := new(Tuning)
	return z, json.Unmarshal(text, z)
}

// JSON returns the text of tune.json.
func (z *Tuning) JSON() ([]byte, error) { return plainJSON(z) }

// Format lays out the best settings, the answer, and the change that it would take.
func (z *Tuning) Format(style tabulate.Style) string {
	const most = 10
	rows := [][]string{slices.Concat([]string{"settings", "seeds"}, z.Metrics, []string{"jobs left", "verdict"})}
	for i, a := range z.Tried {
		if i < most || a.Name == asGiven {
			rows = append(rows, slices.Insert(a.row(a.Name, z.Metrics), 1, fmt.Sprint(a.Seeds)))
		}
	}
	text := style.Page([]tabulate.Grid{{Title: "The best in the search, which flatters them", Rows: rows}}, z.Notes)
	if len(z.Change) == 0 {
		return text
	}
	text += "\n" + style.Remark("The change, as scenario keys:")
	for _, key := range slices.Sorted(maps.Keys(z.Change)) {
		text += style.Remark("  --set " + shellquote.Join(key+"="+z.Change[key]))
	}
	if len(z.Native) > 0 {
		text += style.Remark("In the cluster's own files:")
	}
	for _, line := range z.Native {
		text += style.Remark("  " + line)
	}
	return text
}
