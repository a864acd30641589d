package campaign

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/planstep/planstep/scenario"
)

var (
	first     = flag.Uint64("first", 0, "the first seed")
	scenarios = flag.Uint64("scenarios", 126, "how many seeds")
	only      = flag.String("policies", "",
		"leave out the seeds whose scheduler_placer_planner_preemption_action does not match this `pattern`")
	write = flag.String("write", "", "write the scenarios to this `folder`, and run none")
)

// patience is how long a scenario of some milliseconds may take before it counts as hung.
const patience = 2 * time.Minute

func TestCampaign(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // little is live, and collecting would take a quarter of the time
	families, wanted, dir := families(t), regexp.MustCompile(*only), t.TempDir()
	counts, met, shrunk := map[string]int{}, map[combination]bool{}, map[string]bool{}
	for seed := *first; seed < *first+*scenarios; seed++ {
		c, plans := pick(families, seed)
		if !wanted.MatchString(c.String()) {
			continue
		}
		repeat := fmt.Sprintf("go test ./internal/campaign -first %d -scenarios 1", seed)
		watchdog := time.AfterFunc(patience, func() {
			panic("a run hangs: " + repeat + " -write DIR writes its scenario")
		})
		text, s, found := accepted(t, dir, c, plans, seed, counts)
		if found == nil && *write != "" {
			save(t, fmt.Sprintf("%06d_%v.yaml", seed, c), text)
		} else if found == nil {
			found = examine(t.Context(), dir, s, counts, "")
		}
		watchdog.Stop()
		counts["scenarios"]++
		if c.placer != "" {
			met[c] = true
		}
		if found == nil {
			continue
		}
		if kind := c.scheduler + found.kind; !shrunk[kind] { // shrinking takes hundreds of runs
			shrunk[kind] = true
			text, found = shrink(t.Context(), dir, text, found)
			t.Errorf("%v: %s\n%s\n%s", c, found.kind, found.detail, text)
		}
		t.Errorf("%v: %s; to repeat it: %s", c, found.kind, repeat)
	}
	counts["combinations"] = len(met)
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%8d %s", counts[what], what)
	}
}

// accepted draws scenarios until one is not refused, as settings that contradict each other are.
func accepted(
	t *testing.T, dir string, c combination, plans bool, seed uint64, counts map[string]int,
) (string, *scenario.Scenario, *finding) {
	const attempts = 20
	for attempt := uint64(0); ; attempt++ {
		text := draw(c, plans, seed*attempts+attempt)
		s, err := load(t.Context(), dir, text)
		if !isRefusal(err) || attempt == attempts-1 {
			return text, s, failure("loading fails", err)
		}
		counts["draws refused"]++
	}
}

func save(t *testing.T, name, text string) {
	if err := os.MkdirAll(*write, 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(*write, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
