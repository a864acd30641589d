package hadoop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// fairRules has our name for each of the Fair Scheduler's placement rules.
var fairRules = map[string]string{
	"specified": "specified", "user": "user", "nestedUserQueue": "user", "primaryGroup": "primary_group",
	"secondaryGroupExistingQueue": "secondary_group", "default": "default", "reject": "reject",
}

func newFairRule(name string, create *conf.Node) *conf.Node {
	rule := newRule(create.At, "rule", name)
	put(rule, create, "create")
	return rule
}

// translatePlacement returns the rules of <queuePlacementPolicy> or, without one, those that two keys of yarn-site.xml
// make (Hadoop: QueuePlacementPolicy).
func (x *fairTranslator) translatePlacement(policy *element) *conf.Node {
	create := x.or("true", fairPrefix+"allow-undeclared-pools")
	byUser := x.or("true", fairPrefix+"user-as-default-queue")
	if policy == nil {
		rules := &conf.Node{Kind: conf.List, At: byUser.At, Items: []*conf.Node{newFairRule("specified", create)}}
		if isTrue(byUser) {
			rules.Items = append(rules.Items, newFairRule("user", create.Clone()))
		}
		rules.Items = append(rules.Items, newFairRule("default", fixed("true", "")))
		return rules
	}
	rules := &conf.Node{Kind: conf.List, At: policy.value().At}
	elements := rulesIn(policy)
	for i, e := range elements {
		rule := x.translateRule(e)
		if parents := rulesIn(e); len(parents) > 0 {
			x.nest(rule, parents[len(parents)-1])
		} else if e.attributes["name"] == "nestedUserQueue" {
			x.fail(e.at, "the rule nestedUserQueue has no rule inside; add the one that names the parent queue")
		}
		switch last := i == len(elements)-1; {
		case last && !isTerminal(rule):
			x.warn(e.at, "Hadoop would refuse the file, as a job can get past the last rule; here such a job is rejected")
		case !last && isTerminal(rule):
			x.warn(e.at, "Hadoop would refuse the file, as no job reaches the rules after this one")
		}
		rules.Items = append(rules.Items, rule)
	}
	if len(rules.Items) == 0 {
		rules.Items = append(rules.Items, newRule(rules.At, "rule", "reject"))
	}
	return rules
}

func rulesIn(e *element) []*element {
	return slices.DeleteFunc(slices.Clone(e.children),
		func(e *element) bool { return !strings.EqualFold(e.name, "rule") })
}

// translateRule leaves out the rule's parent.
func (x *fairTranslator) translateRule(e *element) *conf.Node {
	name, create := e.attributes["name"], e.value()
	if fairRules[name] == "" {
		x.fail(e.at, "%s", fault.Unknown("placement rule", name, slices.Sorted(maps.Keys(fairRules))))
	}
	create.Text = cmp.Or(e.attributes["create"], "true")
	rule := newFairRule(cmp.Or(fairRules[name], "reject"), x.strictBoolean(create))
	if queue := e.attributes["queue"]; name == "default" && queue != "" {
		put(rule, conf.NewScalar(queue, create.At), "queue")
	}
	return rule
}

// nest gives a rule its parent. Hadoop does not read the parent's own.
func (x *fairTranslator) nest(rule *conf.Node, parent *element) {
	if len(rulesIn(parent)) > 0 {
		x.warn(parent.at, "the rule inside this one is ignored, as in Hadoop, which nests rules one deep")
	}
	put(rule, x.translateRule(parent), "below")
}

// isTerminal reports whether Hadoop takes a rule for one that no job gets past.
func isTerminal(rule *conf.Node) bool {
	switch rule.Get("rule").Text {
	case "reject":
		return true
	case "specified", "secondary_group":
		return false
	}
	return isTrue(rule.Get("create")) && (rule.Get("below") == nil || isTerminal(rule.Get("below")))
}
