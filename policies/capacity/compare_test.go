package capacity_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/policies/capacity/fixpoint"
	"github.com/planstep/planstep/policies/reservation"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// useModel is the change that puts the naive model in the place of the scheduler and of its preemption.
func useModel(cfg *sim.Config) {
	m := newModel(capacity.OptionsOf(cfg.Scheduler.(*capacity.Scheduler)), cfg.Scheduler.Rules())
	cfg.Scheduler = m
	for i, p := range cfg.Preemptions {
		options := p.(*fixpoint.Policy).Options()
		delay, _ := p.(reservation.Reclaimer).ReclaimDelay()
		cfg.Preemptions[i] = &modelPreemption{m: m, options: options, delay: delay,
			warned: map[*sim.Container]cluster.Time{}}
	}
}

func modelQueueKeys(r *rand.Rand, leaf bool) string {
	if !leaf {
		return queueKeys(r, leaf)
	}
	keys := simtest.SomeOf(r, 3, "job_order: fair|job_order: size-based", "priority: 1",
		"master_limit: 0.1|master_limit: 1", "user_limit_factor: 0.5|user_limit_factor: 1|user_limit_factor: 2",
		"min_user_percent: 25|min_user_percent: 50")
	rare := simtest.SomeOf(r, 8, "user_weights: {u1: 2}|user_weights: {u1: 0.5}", "shielded: true", "labels: [x]")
	return strings.Join(append(keys, rare...), ", ")
}

var queueCapacity = regexp.MustCompile(`, capacity: (\d+)`)

func modelScenario(seed uint64, quirks bool) string {
	features := simtest.AllFeatures()
	features.Crowds, features.Reservations, features.Details, features.Queue = true, seed%4 == 0, true, modelQueueKeys
	text := simtest.Random(seed, features)
	if seed%3 > 0 { // under quirks a queue has only the labels that it states
		text = queueCapacity.ReplaceAllString(text, "$0, partitions: {x: {capacity: $1}, y: {capacity: 30}}")
	}
	return text + randomPolicies(seed, quirks, "", "", ", gross: true", ", conservative: true",
		", balance: true, balance_wait: 0", ", damping: 0.2, dead_zone: 0.1, budget: 0.3")
}

func TestSchedulerDecidesAsTheModel(t *testing.T) {
	for _, quirks := range []bool{false, true} {
		for seed := range seeds(100) {
			t.Run(fmt.Sprintf("quirks=%t,seed=%d", quirks, seed), func(t *testing.T) {
				compareWithModel(t, modelScenario(seed, quirks))
			})
		}
	}
}

var plainLeaf = regexp.MustCompile(`(?m)^  - \{name: ([a-c.]+), (.*)\}$`)

// withQueuesOnDemand has the last leaf of a random scenario that is not reservable make a queue for each user.
func withQueuesOnDemand(r *rand.Rand, text string) string {
	var line, path string
	for _, match := range plainLeaf.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(match[2], "reservable") && !strings.Contains(text, "name: "+match[1]+".") {
			line, path = match[0], match[1]
		}
	}
	if line == "" {
		return text
	}
	options := simtest.OneOf(r, "queue_expiry: 0, queue_management: 0", "queue_expiry: 4, queue_management: 1.5",
		"queue_expiry: 9, queue_management: 7")
	managed, capacity := r.IntN(3) == 0, simtest.OneOf(r, "1w", "3w")
	if managed {
		capacity = simtest.OneOf(r, "30", "50")
	}
	if !strings.Contains(text, "reservable") && r.IntN(3) == 0 {
		options += ", vectors: true"
		capacity = simtest.OneOf(r, capacity, "40", `{memory: 30%, vcores: 2w}`, `{memory: 2w, vcores: 3}`)
	}
	template := fmt.Sprintf(`{name: "*", capacity: %[1]s, partitions: {x: {capacity: %[1]s}, y: {capacity: %[1]s}}`,
		capacity)
	keys := simtest.SomeOf(r, 3, "max_capacity: 60", "job_order: fair", "master_limit: 0.2", "user_limit_factor: 1")
	rules, mapping := "leaves: "+strings.Join(append([]string{template}, keys...), ", ")+"}", "root."+path+".%user"
	switch {
	case managed:
		rules += ", managed: true"
	case r.IntN(2) == 0:
		rules, mapping = fmt.Sprintf("%s, parents: %s, on_demand: {%[1]s}}", rules, template), mapping+".jobs"
	case r.IntN(3) == 0:
		rules += ", max_queues: 2"
	}
	return strings.NewReplacer(line, line[:len(line)-1]+", on_demand: {"+rules+"}}",
		"queue: "+path+",", "queue: default,",
		"{name: capacity,", fmt.Sprintf("{name: capacity, mappings: [{queue: %q}], %s,", mapping, options),
	).Replace(text)
}

func withSharedLabels(r *rand.Rand, text string) string {
	return strings.Replace(text, "cluster:\n", "cluster:\n"+simtest.OneOf(r, "  shared_labels: [x]\n",
		"  shared_labels: [x, y]\n", "  shared_labels: [x]\n  masters_borrow: true\n",
		"  shared_labels: [x]\n  master_label: x\n"), 1)
}

// forVariations runs a check on random scenarios with queues made on demand, with shared labels, and with both.
func forVariations(t *testing.T, usual uint64, check func(*testing.T, string)) {
	for _, quirks := range []bool{false, true} {
		for seed := range seeds(usual) {
			r, text := rand.New(rand.NewPCG(seed, 3)), modelScenario(seed, quirks)
			kind := r.IntN(3)
			if kind != 0 {
				text = withQueuesOnDemand(r, text)
			}
			if kind != 1 {
				text = withSharedLabels(r, text)
			}
			t.Run(fmt.Sprintf("quirks=%t,seed=%d", quirks, seed), func(t *testing.T) { check(t, text) })
		}
	}
}

func TestQueuesOnDemandAndSharedLabelsAsInTheModel(t *testing.T) {
	forVariations(t, 40, compareWithModel)
}

func TestAuditPassesWithQueuesOnDemandAndSharedLabels(t *testing.T) {
	forVariations(t, 10, func(t *testing.T, text string) { simtest.Audit(t, simtest.Load(t, text, "until=600")) })
}

// These cases reach what random scenarios seldom do.
func TestSchedulerDecidesAsTheModelInRareCases(t *testing.T) {
	for name, text := range rareCases(t) {
		t.Run(name, func(t *testing.T) { compareWithModel(t, text) })
	}
}

func rareCases(t *testing.T) map[string]string {
	paths, err := filepath.Glob("testdata/model-*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	cases := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cases[filepath.Base(path)] = string(text)
	}
	return cases
}

const modelUntil = 200 * cluster.Second

// compareWithModel has victims chosen as in Hadoop, as the model does; package reclaim has tests of its own.
func compareWithModel(t *testing.T, text string) {
	preemption := "preemption=none"
	if strings.Contains(text, "fixpoint") {
		preemption = "preemption.skip_futile=false"
	}
	s := simtest.Load(t, text, preemption, fmt.Sprint("until=", modelUntil.Seconds()))
	if err := compareRuns(s, simtest.Run(t, s, useModel)); err != nil {
		t.Fatalf("%v\nin\n%s", err, text)
	}
}

// compareRuns holds the scheduler's containers to the model's. The model gives no causes of waiting, so for those it
// checks the two caches behind them: the groups, and their merging, which the engine does without under EveryStep.
// Beside the groupChecker the engine keeps no series either, and must record the same rows in the same order.
func compareRuns(s *scenario.Scenario, model *simtest.Record) error {
	groups := &groupChecker{}
	fast, err := simtest.Try(s)
	slow, slowErr := simtest.Try(s, simtest.EveryStep, groups.join)
	if err := cmp.Or(err, slowErr, groups.err); err != nil {
		return err
	}
	if err := firstDifference(schedule(fast), schedule(model), "the model"); err != nil {
		return err
	}
	if fast.End != slow.End { // the two notice at different times that they are stuck
		return nil
	}
	return firstDifference(rows(fast)+fast.Outcomes(), rows(slow)+slow.Outcomes(), "a run with every step")
}

func rows(record *simtest.Record) string {
	var text strings.Builder
	for _, row := range record.Rows {
		if row.Outcome == sim.Unfinished {
			row.End = modelUntil
		}
		fmt.Fprintln(&text, row)
	}
	return text.String()
}

// schedule lets what is unfinished last until the end, since the model does not notice that it is stuck.
func schedule(record *simtest.Record) string {
	for i, row := range record.Rows {
		if row.Outcome == sim.Unfinished {
			record.Rows[i].End = modelUntil
		}
	}
	return record.Schedule(true)
}

func firstDifference(got, want, other string) error {
	ours, theirs := strings.Split(got, "\n"), strings.Split(want, "\n")
	from := func(lines []string, i int) string { return strings.Join(lines[i:min(i+5, len(lines))], "\n") }
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			return fmt.Errorf("the scheduler has\n%s\nwhere %s has\n%s", from(ours, i), other, from(theirs, i))
		}
	}
	return nil
}

// A groupChecker tests after each step that the jobs of one wait group meet the same limit.
type groupChecker struct {
	sim.BasePreemption
	engine    *sim.Engine
	scheduler sim.Scheduler
	err       error
}

func (g *groupChecker) join(cfg *sim.Config) {
	g.scheduler, cfg.Preemptions = cfg.Scheduler, append(cfg.Preemptions, g)
}

func (g *groupChecker) Start(e *sim.Engine) error {
	g.engine = e
	return nil
}

func (g *groupChecker) Victims() []sim.Victim { return nil }

func (g *groupChecker) Wake() cluster.Time {
	limits := map[[3]any]*sim.Reason{}
	for j := range g.engine.Jobs() {
		if r := j.FirstWaiting(); r != nil {
			group, limit := [3]any{r.Shape(), r.Gang(), g.scheduler.WaitGroup(r)}, g.scheduler.Limit(r)
			if first, seen := limits[group]; seen && first != limit && g.err == nil {
				g.err = fmt.Errorf("at %v job %s meets %v, but its wait group %v", g.engine.Now(), j.ID(), limit, first)
			}
			limits[group] = limit
		}
	}
	return cluster.Never
}
