// Package experiment runs variants of a scenario over several seeds, compares them, and searches for the smallest
// cluster or the best settings.
package experiment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/scenario"
)

// Limits on the size of an experiment.
const (
	maxVariants = 10_000
	maxRuns     = 1_000_000
)

// A Design says what to compare.
type Design struct {
	Inputs   scenario.Inputs
	Vary     []string // each as in KEY=A,B; they are crossed with each other and with the scenario's named variants
	Seeds    int      // how many, counting up from the scenario's
	Baseline string   // a variant's name; empty is the first
	Within   []string // varied keys in which a variant must not differ from its baseline
	Metrics  []string // to print; empty is the usual ones. Those of a queue are kept only if they are named here.
	Workers  int      // runs at a time; 0 is one for each core
	Command  string   // for the record

	// Unrepeatable is for policies whose code no file shows: no other experiment's runs are reused.
	Unrepeatable bool

	// Progress, if set, hears of each run that ends, on one goroutine at a time. A total of 0 is unknown.
	Progress func(done, total int)
}

// A variant is one point of the cross product.
type variant struct {
	name     string
	settings []scenario.Setting
	siblings []scenario.Setting // follow from those; see rescaleSiblings
	baseline int                // the index of the variant that it is compared with
	finished map[int64]string   // by seed, the folders of its runs, if they were made before

	// What validation found.
	inputs        string            // the fingerprint of its files
	chosenCluster string            // describes its cluster, if nobody stated those nodes
	loadedOn      cluster.Resources // the capacity to which workload.load scales its arrivals; zero without that key
	sacctSize     string            // if it follows from its scheduler
	step          cluster.Time
	hasTrace      bool
	windows       int // among which the seed chooses; 0 if it does not
}

func (v *variant) values() map[string]string {
	values := map[string]string{}
	for _, setting := range v.settings {
		values[setting.Key] = setting.Value.String()
	}
	return values
}

// An axis is one thing in which variants differ: a varied key, or the scenario's named variants.
type axis struct {
	key     string // empty for the named variants
	choices []choice
}

// A choice is one place on an axis.
type choice struct {
	name     string
	settings []scenario.Setting
}

// axes returns the named variants, and then each varied key with the values that parse finds in its text. withKeys
// names the choices of a lone key as those of several are.
func (d *Design) axes(withKeys bool, parse func(text string) ([]scenario.Setting, error)) (axes []axis, err error) {
	named, err := namedVariants(d.Inputs)
	if err != nil {
		return nil, err
	} else if named != nil {
		axes = []axis{{choices: named}}
	}
	several := withKeys || len(axes)+len(d.Vary) > 1
	for _, vary := range d.Vary {
		settings, err := parse(vary)
		if err != nil {
			return nil, err
		}
		key := settings[0].Key
		if slices.ContainsFunc(axes, func(a axis) bool { return a.key == key }) {
			return nil, fault.At(varyFlag, "%s is varied twice; list all its values in one --vary", key)
		}
		axes = append(axes, axisOf(settings, several))
	}
	return axes, nil
}

// axisOf names each choice by its value, and by its key too where a bare value would not tell.
func axisOf(settings []scenario.Setting, several bool) axis {
	a := axis{key: settings[0].Key}
	telling := !several || slices.Contains([]string{"scheduler", "placer", "planner", "estimator"}, a.key)
	for _, setting := range settings {
		name := setting.Value.String()
		if !telling || name == "" {
			name = a.key + "=" + name
		}
		a.choices = append(a.choices, choice{name, []scenario.Setting{setting}})
	}
	return a
}

// with returns the variant with one more choice made.
func (v *variant) with(c choice) variant {
	return variant{name: strings.TrimSpace(v.name + " " + c.name), settings: slices.Concat(v.settings, c.settings)}
}

// expand returns the variants. The last --vary changes fastest.
func (d *Design) expand() ([]variant, error) {
	axes, err := d.axes(false, parseList)
	if err != nil {
		return nil, err
	}
	variants := []variant{{}}
	for _, a := range axes {
		if len(variants)*len(a.choices) > maxVariants {
			return nil, fault.At(varyFlag, "there would be more than %d variants; vary fewer keys or values",
				maxVariants)
		}
		var crossed []variant
		for i := range variants {
			for _, c := range a.choices {
				crossed = append(crossed, variants[i].with(c))
			}
		}
		variants = crossed
	}
	variants[0].name = cmp.Or(variants[0].name, "scenario")
	return variants, checkVariants(variants)
}

var varyFlag = fault.Place{File: "--vary"}

func checkVariants(variants []variant) error {
	seen := map[string]bool{}
	for _, v := range variants {
		if seen[v.name] {
			return fault.At(varyFlag, "the variant %s comes twice; remove one", fault.Quote(v.name))
		}
		seen[v.name] = true
		for _, setting := range v.settings {
			if setting.Key == "seed" {
				return fault.At(setting.Value.At,
					"every variant gets the same seeds; choose them with --seed and --seeds")
			}
		}
	}
	return nil
}

// parseList reads KEY=A,B.
func parseList(text string) (settings []scenario.Setting, err error) {
	key, list, _ := strings.Cut(text, "=")
	for _, value := range splitList(list) {
		if value == "" {
			return nil, fault.At(varyFlag, "%s lacks a value; write KEY=A,B, as in scheduler=fcfs,easy",
				fault.Quote(text))
		}
		setting, err := scenario.ParseSetting(varyFlag.File, key+"="+value)
		if err != nil {
			return nil, err
		}
		settings = append(settings, setting)
	}
	return settings, nil
}

// splitList cuts at the commas that stand outside brackets and quotes.
func splitList(text string) (items []string) {
	depth, start, quote := 0, 0, rune(0)
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && (depth > 0 || strings.TrimSpace(text[start:i]) == ""):
			quote = c
		case strings.ContainsRune("[{(", c):
			depth++
		case strings.ContainsRune("]})", c):
			depth--
		case c == ',' && depth == 0:
			items = append(items, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(items, strings.TrimSpace(text[start:]))
}
