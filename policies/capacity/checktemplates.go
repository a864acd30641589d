package capacity

import (
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
)

// checkParentOnDemand refuses the keys under a queue's on_demand that cannot be meant.
func checkParentOnDemand(q *queue) error {
	switch spec, key := q.Spec(), q.Setting("on_demand"); {
	case spec.OnDemand == nil:
		return nil
	case spec.Reservable:
		return fault.Key(key, "a reservable queue can have no children; remove one of the two keys")
	case spec.OnDemand.Managed && len(spec.Queues) > 0:
		return fault.Key(key+".managed", "a managed parent can have no declared children; move them elsewhere")
	default:
		return q.tree.checkOnDemand(spec.OnDemand, key+".")
	}
}

// checkOnDemand takes the start of the rules' scenario keys.
func (t *tree) checkOnDemand(rules *cluster.OnDemand, prefix string) error {
	isNamed := func(template cluster.Queue) bool { return template.Name != cluster.AnyName }
	switch {
	case rules.Strict && !rules.Managed:
		return fault.Key(prefix+"strict", "only a managed parent can be strict; set managed, or remove this")
	case rules.Managed && (len(rules.Parents) > 0 || slices.ContainsFunc(rules.Leaves, isNamed)):
		return fault.Key(prefix+"managed",
			`a managed parent makes only leaves, from one template; name that "*", and remove the others`)
	}
	for i, templates := range [][]cluster.Queue{rules.Leaves, rules.Parents} {
		list, seen := prefix+[]string{"leaves", "parents"}[i], map[string]bool{}
		for k := range templates {
			template := &templates[k]
			if seen[template.Name] || template.Name == "" || strings.Contains(template.Name, ".") {
				return fault.Key(list, `the template %s has no name, a dot in it, or that of another; `+
					`give it a queue's name, or "*" for any`, fault.Quote(template.Name))
			}
			seen[template.Name] = true
			if err := t.checkTemplate(template, list+"."+template.Name+".", rules.Managed, i == 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tree) checkTemplate(template *cluster.Queue, prefix string, managed, isLeaf bool) error {
	switch {
	case len(template.Queues) > 0 || template.Reservable:
		return fault.Key(prefix+"name", "a template can neither declare children nor be reservable; remove that")
	case isLeaf && template.OnDemand != nil:
		return fault.Key(prefix+"on_demand", "a leaf makes no queues; move this template to parents")
	case !isLeaf && rulesOf(template).Managed:
		return fault.Key(prefix+"on_demand.managed", "only a declared queue can be managed; remove this")
	}
	if factor := template.UserLimitFactor; factor != nil {
		if err := checkFactor(*factor, prefix+"user_limit_factor"); err != nil {
			return err
		}
	}
	if err := t.checkOrders(template, prefix); err != nil {
		return err
	}
	shares := map[string]cluster.LabelShare{prefix: {Capacity: template.Capacity, MaxCapacity: template.MaxCapacity}}
	for label, stated := range template.Partitions {
		shares[prefix+"partitions."+label+"."] = stated
	}
	for _, start := range slices.Sorted(maps.Keys(shares)) {
		stated, key := shares[start], keysFrom(start)
		if err := t.checkForms(stated.Capacity, stated.MaxCapacity, key); err != nil {
			return err
		}
		if !goesByWeight(stated.Capacity) && !managed && !t.Vectors {
			return fault.Key(key("capacity"), "any number of queues may be made from this template, so they cannot "+
				"all have a percentage or amounts; give a weight such as 2w, or make their parent managed")
		}
	}
	if isLeaf {
		return nil
	}
	return t.checkOnDemand(rulesOf(template), prefix+"on_demand.")
}
