// Package placement chooses a job's queue by rules: the Capacity Scheduler's mappings and the Fair Scheduler's
// placement policy. The first rule that applies to the job proposes a queue, and the scheduler says whether that
// stands.
package placement

import (
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
)

// A Rule proposes a queue for the jobs that it applies to.
type Rule struct {
	User        string `doc:"the rule applies only to this user; %user is anyone"`
	Group       string `doc:"only to the members of this group"`
	Application string `doc:"only to jobs with this attribute name, or else with this id"`

	Rule      string `key:"rule,scalar" default:"default" oneof:"specified,user,primary_group,secondary_group,default,set_default,reject" doc:"proposes the job's queue unless that is default, the user's name, the user's first group, the first further group that has a queue, or the key queue; makes that key the default queue; or rejects the job"`
	Queue     string `doc:"default, set_default: a path, in which %user, %primary_group, %secondary_group, %application, %specified and %default are filled in (default: %default, the queue default)"`
	Below     *Rule  `doc:"user, primary_group, secondary_group: the rule that proposes the parent queue"`
	Create    bool   `default:"true" doc:"the proposal stands even if no such queue is declared, where the scheduler can make it"`
	Otherwise string `oneof:"skip,default,reject" doc:"if it does not stand: try the next rule, use the default queue, or reject the job (default: default under capacity, skip under fair)"`
}

// pattern returns the path that a rule proposes, with variables.
func (r *Rule) pattern() string {
	if r.Queue != "" {
		return r.Queue
	}
	return "%" + r.Rule
}

var variables = []string{"%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"}

// variableAt returns the variable with which some text starts, or nothing.
func variableAt(text string) string {
	for _, variable := range variables {
		if strings.HasPrefix(text, variable) {
			return variable
		}
	}
	return ""
}

// unknownVariable returns the first part of a path that starts with a percent sign but with no variable, or nothing.
func unknownVariable(path string) string {
	for part := range strings.SplitSeq(path, ".") {
		if strings.HasPrefix(part, "%") && variableAt(part) == "" {
			return part
		}
	}
	return ""
}

func (r *Rule) nests() bool {
	return r.Rule == "user" || r.Rule == "primary_group" || r.Rule == "secondary_group"
}

// WarnOfPatterns tells of the rules whose user or group looks like a wildcard or a list, since it is only a name.
func WarnOfPatterns(e *sim.Engine, rules []Rule) {
	for _, r := range rules {
		for _, name := range [...]string{r.User, r.Group} {
			if strings.ContainsAny(name, "*,") {
				e.Warn("a rule that chooses queues applies only to a user or group whose name is %s; "+
					"give each name a rule of its own, or leave the key out for everyone", fault.Quote(name))
			}
		}
	}
}

// Check refuses rules that cannot be meant. key is the scheduler's option that has them.
func Check(rules []Rule, key string) error {
	for i := range rules {
		if err := rules[i].check(); err != nil {
			return fault.Under(err, key, i)
		}
	}
	return nil
}

func (r *Rule) check() error {
	switch {
	case r.Queue != "" && r.Rule != "default" && r.Rule != "set_default":
		return fault.Key("queue", "the rule %s takes no queue; remove it, or use the rule default", r.Rule)
	case r.Queue == "" && r.Rule == "set_default":
		return fault.Key("rule", "set_default lacks its queue; give one")
	case unknownVariable(r.Queue) != "":
		return fault.Key("queue", "%s is no variable; use one of %s", fault.Quote(unknownVariable(r.Queue)),
			strings.Join(variables, ", "))
	case r.Below == nil:
		return nil
	case !r.nests() || r.Below.Rule == r.Rule || r.Below.Rule == "reject" || r.Below.Rule == "set_default":
		return fault.Key("below",
			"the rule %s cannot go below %s; put user, primary_group or secondary_group below another rule that names a queue",
			r.Rule, r.Below.Rule)
	}
	return fault.Under(r.Below.check(), "below")
}
