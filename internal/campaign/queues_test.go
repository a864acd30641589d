package campaign

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/planstep/planstep/internal/simtest"
)

func queueKeys(r *rand.Rand, oneIn int, leaf bool) string {
	choices := []string{
		"min_user_percent: 25|min_user_percent: 50", "user_limit_factor: 1|user_limit_factor: 2.5",
		"user_weights: {u1: 2}|user_weights: {u0: 0.5}",
		"master_limit: 0.1|master_limit: 1", "max_allocation: {memory: 3Gi}", "priority: 1", "shielded: true",
		"shielded_within: true",
		"min_share: {memory: 6Gi, vcores: 2}|min_share: {memory: 20Gi}", "min_share_timeout: 2",
		"fair_share_timeout: 4", "fair_share_threshold: 0.5",
		"supports_priority: false", "max_active_tasks: 40, max_active_tasks_per_user: 30",
	}
	if leaf {
		choices = append(choices, "job_order: fair|job_order: size-based|job_order: srtf", "policy: fifo|policy: fair",
			"max_jobs: 3|stopped: true", "labels: [x]|labels: [x, y], default_label: x")
	} else {
		choices = append(choices, "queue_order: priority|queue_order: used_memory", "policy: drf")
	}
	return strings.Join(simtest.SomeOf(r, oneIn, choices...), ", ")
}

// queueLine matches a queue of a random scenario, with its path.
var queueLine = regexp.MustCompile(`(?m)^  - \{name: ([\w.]+),.*$`)

// leavesOf returns the paths of the leaves of a random scenario, and the line of each.
func leavesOf(text string) (paths, lines []string) {
	for _, match := range queueLine.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(text, "{name: "+match[1]+".") {
			paths, lines = append(paths, match[1]), append(lines, match[0])
		}
	}
	return paths, lines
}

// withQueuesOnDemand turns, in some scenarios, the last leaf into a parent with a queue for each user. It also returns
// the scheduler's rules that lead there.
func withQueuesOnDemand(r *rand.Rand, text, scheduler string) (changed string, rules map[string]string) {
	paths, lines := leavesOf(text)
	path, line := paths[len(paths)-1], lines[len(lines)-1]
	if r.IntN(3) > 0 || strings.Contains(line, "reservable") {
		return text, nil
	}
	keys := simtest.OneOf(r, "parent: true", "parent: true, child_max_capacity: 40")
	rules = map[string]string{"placement": fmt.Sprintf(
		"[{rule: specified, create: false}, {rule: user, below: {rule: default, queue: %s}}]", path)}
	if scheduler == "capacity" {
		var mapping string
		keys, mapping = drawOnDemand(r)
		rules = map[string]string{"mappings": fmt.Sprintf("[{queue: 'root.%s.%s'}]", path, mapping)}
	}
	return strings.NewReplacer(line, strings.TrimSuffix(line, "}")+", "+keys+"}",
		"queue: "+path+",", "queue: default,").Replace(text), rules
}

// drawOnDemand returns the keys of a parent under capacity, and the path below it of a job's leaf.
func drawOnDemand(r *rand.Rand) (keys, path string) {
	more := strings.Join(simtest.SomeOf(r, 4, ", max_capacity: 60", ", job_order: fair", ", master_limit: 0.2",
		", user_limit_factor: 1"), "")
	switch r.IntN(3) {
	case 0:
		return fmt.Sprintf("on_demand: {managed: true, strict: %t, leaves: {name: '*', capacity: %d%s}}",
			r.IntN(4) == 0, simtest.OneOf(r, 30, 50), more), "%user"
	case 1:
		return "on_demand: {parents: {name: '*', on_demand: {leaves: {name: '*'" + more + "}}}}", "%user.jobs"
	}
	return fmt.Sprintf("on_demand: {max_queues: %d, leaves: [{name: '*'%s}, {name: u1, capacity: 3w}]}",
		simtest.OneOf(r, 2, 100, 100), more), "%user"
}

var labelledNodes = regexp.MustCompile(`rack: r\d.*label: x`)

// withSharedLabels lets, in some of the scenarios with labels, tasks without one borrow labelled nodes.
func withSharedLabels(r *rand.Rand, text string) string {
	if r.IntN(3) > 0 || !labelledNodes.MatchString(text) {
		return text
	}
	return strings.Replace(text, "cluster:\n", "cluster:\n  shared_labels: "+simtest.OneOf(r, "[x]", "[x, y]")+
		simtest.OneOf(r, "", "", "\n  masters_borrow: true", "\n  master_label: x")+"\n", 1)
}
