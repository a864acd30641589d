package reports

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/folder"
	"github.com/planstep/planstep/internal/table"
)

// A Comparison is the content of comparison.json: variants of a scenario, each run with the same seeds.
type Comparison struct {
	Version  string   `json:"version"` // of the program
	Command  string   `json:"command,omitempty"`
	Setup    Setup    `json:"setup"`  // what all runs have in common; the rest is empty
	Varied   []string `json:"varied"` // the scenario keys in which the variants differ
	Seeds    []int64  `json:"seeds"`
	Baseline string   `json:"baseline"` // the name of a variant
	// Within are the keys in which a variant never differs from its baseline, so that each of their values has its own.
	Within   []string  `json:"within,omitempty"`
	Notes    []string  `json:"notes"`    // what a reader must know to trust the figures
	Warnings []string  `json:"warnings"` // of the runs, each once
	Variants []Variant `json:"variants"`

	Split *Split `json:"split,omitempty"` // only in what a command prints with --by
}

// Index returns the place of the variant with that name, or -1.
func (c *Comparison) Index(variant string) int {
	return slices.IndexFunc(c.Variants, func(v Variant) bool { return v.Name == variant })
}

// Label returns the [Variant.Label] of the variant with that name.
func (c *Comparison) Label(variant string) string {
	if i := c.Index(variant); i >= 0 {
		return c.Variants[i].Label()
	}
	return variant
}

// IsBaseline reports whether other variants are compared with this one, and it with none.
func (c *Comparison) IsBaseline(v *Variant) bool { return v.Name == cmp.Or(v.Baseline, c.Baseline) }

// BaselineLabel says what differences are taken from.
func (c *Comparison) BaselineLabel() string {
	base := c.Index(c.Baseline)
	if len(c.Within) == 0 || base < 0 {
		return c.Label(c.Baseline)
	}
	return c.Variants[base].LabelWithout(c.Within...) + " with the same " + strings.Join(c.Within, " and ")
}

// A Variant is one setting of the varied keys, with its figures.
type Variant struct {
	Name     string              `json:"name"`
	Settings map[string]string   `json:"settings"`
	Baseline string              `json:"baseline,omitempty"` // its own, if the comparison has keys under Within
	Runs     int                 `json:"runs"`
	Failed   int                 `json:"failed"`
	Metrics  map[string]Estimate `json:"metrics"` // by dotted name
}

// Mean returns the variant's mean of a metric, or NaN.
func (v *Variant) Mean(metric string) float64 {
	return *cmp.Or(v.Metrics[metric].Mean, new(math.NaN()))
}

// Means returns the variant's mean of each metric.
func (v *Variant) Means() Metrics {
	means := Metrics{}
	for name := range v.Metrics {
		means[name] = v.Mean(name)
	}
	return means
}

// HasDifferentJobs reports whether some metric covers other jobs than the baseline's does.
func (v *Variant) HasDifferentJobs() bool {
	for _, e := range v.Metrics {
		if e.Difference != nil && e.Difference.DifferentJobs {
			return true
		}
	}
	return false
}

// Label is the variant's name in tables and charts. It shows an advantage that no real scheduler has.
func (v *Variant) Label() string {
	if v.Mean(ToldTrueDuration) > 0 {
		return v.Name + " (true durations)"
	}
	return v.Name
}

// LabelWithout returns the label less what it says of some varied keys: their values, with or without the key. A name
// that stands for such a value without stating it gives way to the variant's other settings.
func (v *Variant) LabelWithout(keys ...string) string {
	name, suffix := " "+v.Name+" ", strings.TrimPrefix(v.Label(), v.Name)
	for _, key := range keys {
		value, set := v.Settings[key]
		switch keyed, bare := " "+key+"="+value+" ", " "+value+" "; {
		case !set:
		case strings.Contains(name, keyed):
			name = strings.Replace(name, keyed, " ", 1)
		case strings.Contains(name, bare):
			name = strings.Replace(name, bare, " ", 1)
		default:
			return strings.TrimSpace(v.settingsWithout(keys) + suffix)
		}
	}
	return strings.TrimSpace(strings.TrimSpace(name) + suffix)
}

func (v *Variant) settingsWithout(keys []string) string {
	var others []string
	for _, key := range slices.Sorted(maps.Keys(v.Settings)) {
		if !slices.Contains(keys, key) {
			others = append(others, key+"="+v.Settings[key])
		}
	}
	return strings.Join(others, ", ")
}

// An Estimate is a mean over seeds with its 95% confidence interval. There is no interval where the values do not vary,
// and no mean where there are none.
type Estimate struct {
	N    int      `json:"n"`
	Mean *float64 `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Difference is this variant less the baseline, seed by seed. The baseline has none.
	Difference *Estimate `json:"difference,omitempty"`
	// DifferentJobs is set on a difference in a metric of the finished or the measured jobs, if under some seed those
	// were not the baseline's. A variant can then look better by finishing less.
	DifferentJobs bool `json:"different_jobs,omitempty"`
}

// Times returns the estimate in another unit.
func (e Estimate) Times(factor float64) Estimate {
	for _, figure := range []**float64{&e.Mean, &e.Low, &e.High} {
		if *figure != nil {
			*figure = new(**figure * factor)
		}
	}
	if e.Difference != nil {
		e.Difference = new(e.Difference.Times(factor))
	}
	return e
}

// The symbols that may follow a difference.
const (
	Significant   = "*"
	DifferentJobs = "†"
)

// Symbol returns what follows a difference in a table, with a space before it, or nothing.
func (e *Estimate) Symbol() string {
	switch {
	case e.Mean != nil && e.DifferentJobs:
		return " " + DifferentJobs
	case e.Low != nil && e.High != nil && (*e.Low > 0 || *e.High < 0):
		return " " + Significant
	}
	return ""
}

// JSON returns the text of comparison.json.
func (c *Comparison) JSON() ([]byte, error) {
	text, err := json.MarshalIndent(struct {
		Program       string `json:"program"`
		FormatVersion int    `json:"format_version"`
		*Comparison
	}{folder.Program, table.FormatVersion, c}, "", "  ")
	return append(text, '\n'), err
}

// ReadComparison reads the figures of a comparison's folder.
func ReadComparison(dir string) (*Comparison, error) {
	var c struct {
		Comparison
		FormatVersion int `json:"format_version"`
	}
	text, err := os.ReadFile(filepath.Join(dir, folder.ComparisonFile))
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		return nil, fault.At(fault.Place{File: dir},
			"this is not a finished comparison (%v); run simulate compare to its end", err)
	}
	if c.FormatVersion != table.FormatVersion {
		return nil, fault.At(fault.Place{File: dir},
			"this is no comparison of format version %d; run simulate compare again", table.FormatVersion)
	}
	return &c.Comparison, nil
}
