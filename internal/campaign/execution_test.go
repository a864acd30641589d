package campaign

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/planstep/planstep/internal/simtest"
)

var jobID = regexp.MustCompile(`\{id: j\d+,`)

// withLogs gives the first job of a scenario a logged start, and most of the others.
func withLogs(r *rand.Rand, text string) string {
	waits := []string{"0", "3", "0.25", "40", "100", ""}
	choices := len(waits) - 1
	return jobID.ReplaceAllStringFunc(text, func(id string) string {
		wait := waits[r.IntN(choices)]
		choices = len(waits)
		if wait == "" {
			return id
		}
		return id + " logged: {wait: " + wait + "},"
	})
}

// drawExecution returns an execution section for some scenarios.
func drawExecution(r *rand.Rand) string {
	if r.IntN(2) > 0 {
		return ""
	}
	keys := simtest.SomeOf(r, 2, "launch_delay: 2|launch_delay: 0.3",
		"slowdown: {rack: 1.5, any: 3}|slowdown: {any: 1.1}", "spread: {nodes: 1.3, racks: 2}|spread: {racks: 1.7}",
		"task_failures: 0.1|task_failures: {probability: 0.4, attempts: 2}")
	return "execution: {" + strings.Join(keys, ", ") + "}\n"
}

var nodeGroup = regexp.MustCompile(`(?m)^    - \{count: `)

// withSpeeds gives the node groups of some scenarios speeds of their own.
func withSpeeds(r *rand.Rand, text string) string {
	if r.IntN(3) > 0 {
		return text
	}
	return nodeGroup.ReplaceAllStringFunc(text, func(string) string {
		return "    - {speed: " + simtest.OneOf(r, "0.6", "1", "2", "7") + ", count: "
	})
}

// withDependencies has some jobs of some scenarios come after others.
func withDependencies(r *rand.Rand, text string) string {
	if r.IntN(4) > 0 {
		return text
	}
	var earlier []string
	return jobID.ReplaceAllStringFunc(text, func(keys string) string {
		id := strings.TrimSuffix(strings.TrimPrefix(keys, "{id: "), ",")
		if len(earlier) > 0 && r.IntN(3) == 0 {
			keys += fmt.Sprintf(" after: [%s, %s], think: %s, after_any: %t,", simtest.OneOf(r, earlier...),
				simtest.OneOf(r, earlier...), simtest.OneOf(r, "0", "0", "4", "0.5"), r.IntN(2) == 0)
		}
		earlier = append(earlier, id)
		return keys
	})
}
