package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/sim"
)

// Queues are a scheduler's, as the rules see them. Each method takes a name as a rule has put it together.
type Queues interface {
	// Target returns the path of the queue for a job if the proposal stands, and else nothing. With create, the queue
	// need not exist yet, if the scheduler can make it.
	Target(name string, create bool) string
	// Parent is the same for a queue that is to be the parent of the job's.
	Parent(name string, create bool) string
	// Has reports whether there is a queue for a secondary group.
	Has(name string) bool
}

// A Dialect has the points in which Hadoop's schedulers differ.
type Dialect struct {
	// StrictNames has a job's queue without a dot stay a bare name, even if a child of the root has it.
	StrictNames bool

	otherwise       string // for the rules that state none
	firstSecondary  int    // the index of the first group that counts as a secondary one
	needsSomeGroups bool   // a rule that proposes a group rejects the job of a user who has none
}

// The dialects follow CSMappingPlacementRule, and the subclasses of FSPlacementRule.
var (
	Capacity = Dialect{otherwise: "default", firstSecondary: 1}
	Fair     = Dialect{otherwise: "skip", needsSomeGroups: true}
)

// Place tries the rules in turn. It returns the path of a queue, the reason for a rejection, or neither if no rule has
// placed the job. It ends the run if a rule needs groups that nobody has stated.
func (d Dialect) Place(e *sim.Engine, rules []Rule, job *sim.Job, queues Queues) (path, refusal string) {
	p := placing{Dialect: d, engine: e, job: job, queues: queues, defaultQueue: "root.default"}
	for i := range rules {
		path := p.try(&rules[i])
		if p.refusal != "" {
			return "", p.refusal
		}
		if path != "" {
			return path, ""
		}
	}
	return "", ""
}

// placing is one job's way through the rules.
type placing struct {
	Dialect
	engine       *sim.Engine
	job          *sim.Job
	queues       Queues
	defaultQueue string
	refusal      string
}

// try returns the queue that a rule gives the job, if any.
func (p *placing) try(r *Rule) string {
	if !p.applies(r) {
		return ""
	}
	switch r.Rule {
	case "reject":
		p.refusal = fmt.Sprintf("a placement rule rejects a job of user %q for queue %q", p.job.User(),
			p.job.NamedQueue())
		return ""
	case "set_default":
		p.defaultQueue = p.fill(r.Queue, "")
		return ""
	}
	name := p.propose(r)
	path := p.ask(p.queues.Target, name, r.Create)
	otherwise := cmp.Or(r.Otherwise, p.otherwise)
	if path != "" || otherwise == "skip" {
		return path
	}
	reason := fmt.Sprintf("its user is mapped to queue %q, which is no leaf", cmp.Or(name, r.pattern()))
	if otherwise == "default" {
		path = p.ask(p.queues.Target, p.defaultQueue, false)
		reason += ", and there is no leaf " + strings.TrimPrefix(p.defaultQueue, "root.")
	}
	if path == "" {
		p.refusal = cmp.Or(p.refusal, reason)
	}
	return path
}

func (p *placing) ask(question func(string, bool) string, name string, create bool) string {
	if name == "" {
		return ""
	}
	return question(name, create)
}

// applies looks at the groups last, so that a rule for another user needs none.
func (p *placing) applies(r *Rule) bool {
	if r.User != "" && r.User != "%user" && r.User != p.job.User() {
		return false
	}
	if r.Application != "" && p.fill(r.Application, "") != p.application() {
		return false
	}
	return r.Group == "" || slices.Contains(p.groups(), p.fill(r.Group, ""))
}

// propose returns the name that a rule puts together, or nothing if a part of it is missing.
func (p *placing) propose(r *Rule) string {
	if p.needsSomeGroups && (r.Rule == "primary_group" || r.Rule == "secondary_group") {
		if groups, stated := p.engine.Groups(p.job); stated && len(groups) == 0 {
			p.refusal = fmt.Sprintf("the placement rule %s needs a group of user %q, who has none", r.Rule, p.job.User())
		}
	}
	if r.Below == nil {
		return p.fill(r.pattern(), "")
	}
	if !p.applies(r.Below) {
		return ""
	}
	parent := p.ask(p.queues.Parent, p.propose(r.Below), r.Below.Create)
	if parent == "" {
		return ""
	}
	return p.fill(r.pattern(), parent+".")
}

// fill appends a pattern to a path, with its variables filled in. It returns nothing if one of them has no value.
func (p *placing) fill(pattern, path string) string {
	for {
		at := strings.IndexByte(pattern, '%')
		if at < 0 {
			return path + pattern
		}
		path, pattern = path+pattern[:at], pattern[at:]
		name, value := "%", "%"
		if variable := variableAt(pattern); variable != "" {
			name, value = variable, p.value(variable, path)
		}
		if value == "" {
			return ""
		}
		path, pattern = path+value, pattern[len(name):]
	}
}

// value returns that of a variable which follows the start of a path.
func (p *placing) value(variable, start string) string {
	switch variable {
	case "%user":
		return queueName(p.job.User())
	case "%primary_group":
		if groups := p.groups(); len(groups) > 0 {
			return queueName(groups[0])
		}
	case "%secondary_group":
		for i, group := range p.groups() {
			if i >= p.firstSecondary && p.queues.Has(start+queueName(group)) {
				return queueName(group)
			}
		}
	case "%application":
		return p.application()
	case "%specified":
		return p.specified()
	case "%default":
		return p.defaultQueue
	}
	return ""
}

// specified returns the queue that the job names: by a path from the root, or else by its bare name.
func (p *placing) specified() string {
	switch named := p.job.NamedQueue(); {
	case named == "default": // which is what YARN's client sends for none
		return ""
	case named != "root" && (strings.Contains(named, ".") || !p.StrictNames && p.queues.Has("root."+named)):
		return "root." + strings.TrimPrefix(named, "root.")
	default:
		return named
	}
}

// queueName makes one part of a path from the name of a user or a group (Hadoop: FairQueuePlacementUtils.cleanName).
func queueName(name string) string { return strings.ReplaceAll(strings.TrimSpace(name), ".", "_dot_") }

func (p *placing) application() string { return cmp.Or(p.job.Attributes().Get("name"), p.job.ID()) }

func (p *placing) groups() []string {
	groups, stated := p.engine.Groups(p.job)
	if !stated {
		p.engine.Abort(fault.New(`the queue of job %s depends on the groups of user %s, and nobody has stated them; `+
			`give them under workload.groups, as in {ann: [eng, staff], "*": []}, where "*" is everyone else, `+
			`in a file like /etc/group with --set workload.group_files=FILE, in a column group of the trace, `+
			`or in core-site.xml under hadoop.user.group.static.mapping.overrides`,
			fault.Quote(p.job.ID()), fault.Quote(p.job.User())))
	}
	return groups
}
