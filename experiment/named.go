package experiment

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/registry"
	"github.com/planstep/planstep/scenario"
)

// namedVariants reads the scenario's `variants`, or returns nil.
func namedVariants(in scenario.Inputs) (choices []choice, err error) {
	const form = "as in variants: {plain: {}, backfill: {scheduler: easy}}"
	base, err := scenario.Settings(in)
	section := base.Get("variants")
	if err != nil || section == nil {
		return nil, err
	}
	if section.Kind != conf.Map || len(section.Keys) > maxVariants {
		return nil, fault.At(section.At, "variants: give up to %d names, each with its settings, %s", maxVariants, form)
	}
	for i, name := range section.Keys {
		v, settings := choice{name: name}, section.Items[i]
		if name == "" || settings.Kind != conf.Map && settings.Kind != conf.Null {
			return nil, fault.At(settings.At, "variant %s needs a name, and keys with values, %s", fault.Quote(name),
				form)
		}
		for k, key := range settings.Keys {
			if slices.Contains(strings.Split(key, "."), "") ||
				scenario.IsTranslatedKey(key) && settings.Items[k].Kind != conf.Scalar {
				return nil, fault.At(settings.Items[k].At, "%s is not a setting that --set would take; write it %s",
					fault.Quote(key), form)
			}
			v.settings = append(v.settings, leaves(base, key, settings.Items[k])...)
		}
		choices = append(choices, v)
	}
	return choices, nil
}

// leaves breaks a map into a setting for each of its keys, so that it changes only those in the base. A policy with its
// name and a distribution with its kind stay whole, since the options of the old one mean nothing to the new.
func leaves(base *conf.Node, key string, value *conf.Node) (settings []scenario.Setting) {
	old, isPolicy := base.Find(key), slices.Contains(registry.Seams, registry.Seam(key))
	namesItsKind := isPolicy && value.Get("name") != nil || value.Get("dist") != nil
	// A scalar has no keys to keep, unless it is short for a policy or a list's item of that name.
	replacesScalar := old != nil && old.Kind == conf.Scalar && !isPolicy && !strings.HasSuffix(key, "."+old.Text)
	if value.Kind != conf.Map || namesItsKind || replacesScalar || old == nil && len(value.Keys) == 0 {
		return []scenario.Setting{{Key: key, Value: value}}
	}
	for i, name := range value.Keys {
		settings = append(settings, leaves(base, key+"."+name, value.Items[i])...)
	}
	return settings
}
