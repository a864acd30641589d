package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
)

// findBaselines gives each variant the one that it is compared with. That is the design's baseline, but with the
// variant's own values of the keys under Within; where there is no such variant, it is the first with those values.
func (e *Experiment) findBaselines() (err error) {
	varied := e.variedKeys()
	for _, key := range e.design.Within {
		if !slices.Contains(varied, key) {
			return fault.At(fault.Place{File: "--within"}, "%s", fault.Unknown("varied key", key, varied))
		}
	}
	e.baseline, err = e.namedBaseline()
	if err != nil {
		return err
	}
	own, wanted := e.splitValues(&e.variants[e.baseline])
	first, alike := map[string]int{}, map[string]int{own: e.baseline}
	groups := make([]string, len(e.variants))
	for i := range e.variants {
		group, others := e.splitValues(&e.variants[i])
		groups[i] = group
		if _, known := first[group]; !known {
			first[group] = i
		}
		if _, known := alike[group]; !known && others == wanted {
			alike[group] = i
		}
	}
	baselines := maps.Clone(first)
	maps.Copy(baselines, alike)
	for i := range e.variants {
		e.variants[i].baseline = baselines[groups[i]]
	}
	if len(e.design.Within) > 0 && len(baselines) == len(e.variants) {
		return fault.At(fault.Place{File: "--within"}, "no two variants have the same %s, so none could be compared; "+
			"vary another key too", strings.Join(e.design.Within, " and "))
	}
	return nil
}

// namedBaseline finds the design's baseline by its name, which need not include the keys under Within.
func (e *Experiment) namedBaseline() (int, error) {
	if e.design.Baseline == "" {
		return 0, nil
	}
	var names, shortNames []string
	for _, v := range e.variants {
		described := reports.Variant{Name: v.name, Settings: v.values()}
		names, shortNames = append(names, v.name), append(shortNames, described.LabelWithout(e.design.Within...))
	}
	if i := slices.Index(slices.Concat(names, shortNames), e.design.Baseline); i >= 0 {
		return i % len(names), nil
	}
	return 0, fault.At(fault.Place{File: "--baseline"}, "%s", fault.Unknown("variant", e.design.Baseline, names))
}

// splitValues returns two texts: of a variant's values of the keys under Within, and of its other ones.
func (e *Experiment) splitValues(v *variant) (within, others string) {
	values, inside := v.values(), map[string]string{}
	for _, key := range e.design.Within {
		inside[key] = values[key]
		delete(values, key)
	}
	return fmt.Sprintf("%q", inside), fmt.Sprintf("%q", values)
}

// variedKeys returns the keys that some variant sets, in order of appearance.
func (e *Experiment) variedKeys() []string {
	keys := []string{}
	for _, v := range e.variants {
		for _, setting := range v.settings {
			if !slices.Contains(keys, setting.Key) {
				keys = append(keys, setting.Key)
			}
		}
	}
	return keys
}

// withinNotes point out differences that mix a change of policy with one of the work or of the cluster.
func (e *Experiment) withinNotes() []string {
	varied := e.variedKeys()
	conditions := slices.DeleteFunc(slices.Clone(varied), func(key string) bool {
		return !strings.HasPrefix(key, "workload.") && !strings.HasPrefix(key, "cluster.")
	})
	if len(e.design.Within) > 0 || len(e.design.Vary) == 0 || len(conditions) == 0 || len(conditions) == len(varied) {
		return nil
	}
	return []string{fmt.Sprintf("The differences include the effect of %s. To compare under equal conditions, "+
		"add --within %s.", strings.Join(conditions, " and "), strings.Join(conditions, ","))}
}
