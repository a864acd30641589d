package campaign

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/reports/audit"
	"github.com/planstep/planstep/scenario"
	"github.com/planstep/planstep/sim"
)

// A finding is a fault of the simulator. Its kind stays the same while the scenario is shrunk.
type finding struct{ check, kind, detail string }

func failure(kind string, err error) *finding {
	if err == nil {
		return nil
	}
	return &finding{kind: kind, detail: err.Error()}
}

// load does all that `simulate check` does.
func load(ctx context.Context, dir, text string) (*scenario.Scenario, error) {
	in, err := simtest.Unpack(dir, simtest.Archive(text))
	if err != nil {
		return nil, err
	}
	s, err := scenario.Load(ctx, in)
	if err == nil {
		_, err = s.Screen(ctx)
	}
	return s, err
}

func isRefusal(err error) bool { return err != nil && fault.Is(err) }

// examine puts a scenario that was accepted through every check, or only one, closes it, and returns the first fault.
func examine(ctx context.Context, dir string, s *scenario.Scenario, counts map[string]int, only string) *finding {
	defer s.Close()
	record, err := simtest.Try(s, giveUp)
	if err != nil && strings.Contains(err.Error(), endless) {
		return &finding{"run", "the run does not end", endless}
	} else if err != nil {
		return &finding{"run", "the run fails", err.Error()}
	}
	count(record, nameOf(s.Doc.Scheduler), counts)
	for _, check := range []struct {
		name string
		run  func() *finding
	}{
		{"stuck jobs", func() *finding { return checkStuck(s, record) }},
		{"livelocks", func() *finding { return checkLivelock(s, record) }},
		{"skipped steps", func() *finding { return checkSkipping(s, record) }},
		{"tables", func() *finding { return checkTables(ctx, dir, s) }},
	} {
		if only != "" && only != check.name {
			continue
		}
		if found := check.run(); found != nil {
			found.check = check.name
			return found
		}
	}
	return nil
}

const endless = "no job has ended for two days"

// giveUp ends a run that goes on far longer than any of these scenarios needs. On a node that keeps failing, it can
// take most of a day until each of many jobs has been restarted often enough to count as stalled.
func giveUp(cfg *sim.Config) {
	var lastEnd cluster.Time
	ended := 0
	cfg.Progress = func(now cluster.Time, jobsEnded int) {
		if jobsEnded > ended {
			lastEnd, ended = now, jobsEnded
		} else if now > lastEnd+2*cluster.Day {
			panic(endless)
		}
	}
}

// nameOf returns the name of a policy, which stands alone or beside its options.
func nameOf(policy *conf.Node) string { return cmp.Or(policy.Get("name"), policy).Text }

// count shows how much of the model a campaign has reached.
func count(record *simtest.Record, scheduler string, counts map[string]int) {
	for _, job := range record.Jobs {
		counts["under "+scheduler+", jobs "+job.State.String()]++
		for _, wait := range job.Waits {
			counts["waits with the cause "+string(wait.Reason.Cause)]++
			if wait.Reason.Word != "" {
				counts["waits with Slurm's reason "+wait.Reason.Word]++
			}
		}
	}
	for _, row := range record.Rows {
		counts["containers "+row.Outcome.String()] += row.Count
	}
	for _, task := range record.Tasks {
		counts["tasks in executors "+task.Outcome.String()]++
	}
	for _, r := range record.Reservations {
		counts["reservations "+string(r.State)]++
	}
}

// checkTables audits the result, and reruns the resolved scenario that it holds.
func checkTables(ctx context.Context, dir string, s *scenario.Scenario) *finding {
	once, again := filepath.Join(dir, "once"), filepath.Join(dir, "again")
	defer os.RemoveAll(once)
	defer os.RemoveAll(again)
	if _, err := s.Record(ctx, scenario.Recording{Dir: once}); err != nil {
		return failure("writing the result fails", err)
	}
	report, err := audit.Folder(ctx, once)
	if err != nil {
		return failure("the result cannot be read", err)
	} else if report.Err() != nil {
		return failure("the audit finds a breach of "+string(report.Faults[0].Rule), report.Err())
	}
	resolved, err := scenario.Load(ctx, scenario.Inputs{File: filepath.Join(once, "scenario.yaml")})
	if err != nil {
		return failure("the resolved scenario is refused", err)
	}
	defer resolved.Close()
	if _, err := resolved.Record(ctx, scenario.Recording{Dir: again}); err != nil {
		return failure("the resolved scenario fails", err)
	}
	return failure("the resolved scenario gives other tables", simtest.SameTables(once, again))
}

// checkSkipping compares the first steps of a run with those of one that skips none.
func checkSkipping(s *scenario.Scenario, whole *simtest.Record) *finding {
	const steps = 1500
	until := min(whole.End, steps*s.Doc.Step, s.Doc.StallLimit) // the two notice at different steps that jobs are stuck
	if whole.Stopped == "" && until == whole.End {
		until++
	} else if until == 0 {
		return nil
	}
	cut := func(cfg *sim.Config) { cfg.Until = until }
	var texts [2]string
	for i, everyStep := range []bool{true, false} {
		record, err := simtest.Try(s, cut, func(cfg *sim.Config) { cfg.EveryStep = everyStep })
		if err != nil {
			return failure(fmt.Sprintf("the run fails with EveryStep %t", everyStep), err)
		}
		texts[i] = record.Plan() + record.Schedule(true) + record.Outcomes()
	}
	if texts[0] != texts[1] {
		return &finding{kind: "skipping steps changes the result",
			detail: "-every step +skipping:\n" + gocmp.Diff(texts[0], texts[1])}
	}
	return nil
}
