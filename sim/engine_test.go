package sim_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simtest"
	"github.com/planstep/planstep/policies"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

func TestScenarios(t *testing.T) { simtest.Golden(t, "testdata/*.txtar") }

// scripted is a scheduler that shows a function the requests that have asked.
type scripted struct {
	sim.BaseScheduler
	engine *sim.Engine
	asked  []*sim.Request
	step   func(e *sim.Engine, asked []*sim.Request)
}

func (s *scripted) Start(e *sim.Engine) error {
	s.engine = e
	return nil
}

func (s *scripted) Asked(r *sim.Request, _ int) { s.asked = append(s.asked, r) }

func (s *scripted) Schedule() {
	if asked := s.asked; asked != nil {
		s.asked = nil
		s.step(s.engine, asked)
	}
}

func scheduling(step func(*sim.Engine, []*sim.Request)) func(*sim.Config) {
	return func(cfg *sim.Config) {
		cfg.Scheduler = &scripted{step: step}
		sim.SetName(cfg.Scheduler, "scheduler mine")
	}
}

func TestArrivalsOfOneStepAreSeenTogether(t *testing.T) {
	s := simtest.Load(t, `
step: 1s
cluster: {nodes: [{vcores: 9}]}
workload:
  jobs:
    - {id: a, submit: 4.5, stages: [{vcores: 1, duration: 1}]}
    - {id: b, submit: 5, stages: [{vcores: 1, duration: 1}]}
    - {id: c, submit: 5, stages: [{vcores: 1, duration: 1}]}
    - {id: d, submit: 5.001, stages: [{vcores: 1, duration: 1}]}`)
	seen := ""
	simtest.Run(t, s, scheduling(func(e *sim.Engine, asked []*sim.Request) {
		seen += " " + e.Now().String() + ":"
		for _, r := range asked {
			seen += r.Job().ID()
			e.Fill(r, 1)
		}
	}))
	if want := " 5s:abc 6s:d"; seen != want {
		t.Errorf("the scheduler saw%s, want%s", seen, want)
	}
}

func TestBadDecisionsNamePolicyJobAndTime(t *testing.T) {
	s := simtest.Load(t, `
cluster: {nodes: [{vcores: 3}, {vcores: 8}, {vcores: 8, label: x}, {vcores: 8, join: 1h}]}
workload: {jobs: [{id: a, submit: 7, stages: [{name: s, count: 4, gang: 2, vcores: 2, duration: 1}]}]}`)
	for _, c := range []struct {
		node, count int
		want        string
	}{
		{0, 2, `grants stage "s" 2 x (2 vcores) on node n0, which has only 3 vcores free`},
		{1, 3, "start in gangs of 2"},
		{1, 6, "which has 4 waiting"},
		{1, 0, "which has 4 waiting"},
		{2, 2, "its label"},
		{3, 2, "down or draining"},
	} {
		_, err := simtest.Try(s, scheduling(func(e *sim.Engine, asked []*sim.Request) {
			e.Grant(asked[0], sim.Spot{Node: e.Nodes()[c.node], Count: c.count})
		}))
		_, isDecision := errors.AsType[*sim.DecisionError](err)
		if !isDecision || !strings.HasPrefix(err.Error(), `scheduler mine at 7s, job "a": `) ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%d on node %d: the error is %v, want one with %q", c.count, c.node, err, c.want)
		}
	}
}

func TestSchedulerThatNeverGrantsEndsTheRun(t *testing.T) {
	s := simtest.Load(t, "{cluster: {nodes: [{vcores: 1}]}, workload: {jobs: [{stages: [{vcores: 1, duration: 1}]}]}}")
	record := simtest.Run(t, s, scheduling(func(*sim.Engine, []*sim.Request) {}))
	if job := record.Jobs[0]; job.State != sim.JobUnfinished || !strings.HasPrefix(job.Reason, "stuck") {
		t.Errorf("the job is %v (%s), want it stuck", job.State, job.Reason)
	}
}

// repeated returns a source of one job, submitted at a fixed interval.
func repeated(job workload.Job, times int, interval cluster.Time) workload.Source {
	job.Submit = -interval
	return workload.SourceFunc(func() (*workload.Job, error) {
		times--
		if times < 0 {
			return nil, io.EOF
		}
		job.Submit += interval
		return new(job), nil
	})
}

func TestMillionShortJobsEndExactly(t *testing.T) {
	s := simtest.Load(t, "{step: 1ms, cluster: {nodes: [{vcores: 1}]}, workload: {jobs: [{stages: [{vcores: 1, duration: 0.1}]}]}}")
	record := simtest.Run(t, s, discarding, func(cfg *sim.Config) {
		cfg.Jobs = repeated(s.Doc.Workload.Jobs[0], 1_000_000, 99) // each a little before the last one ends
	})
	if record.End != 100_000*cluster.Second {
		t.Errorf("the run ends at %v, want 100000s", record.End)
	}
}

func TestIdleStepsAreSkipped(t *testing.T) {
	s := simtest.Load(t, "{step: 1ms, cluster: {nodes: [{vcores: 1}]}, workload: {jobs: [{submit: 100w, stages: [{vcores: 1, duration: 1w}]}]}}")
	if steps := simtest.Run(t, s).Steps; steps != 3 {
		t.Errorf("%d steps were run, want those of the start, the arrival and the end", steps)
	}
}

func TestCancelledRunStops(t *testing.T) {
	s := simtest.Load(t, "{cluster: {nodes: [{vcores: 1}]}, workload: {jobs: [{stages: [{count: 100000, vcores: 1, duration: 1}]}]}}")
	cfg, err := s.Config()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cfg.Recorder, cfg.Progress = &discard{}, func(now cluster.Time, _ int) {
		if now > cluster.Hour {
			cancel()
		}
	}
	if _, err := sim.Run(ctx, cfg); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v, want the cancellation", err)
	}
}

func TestTheWalkOverJobsOutlivesThoseEndedOnTheWay(t *testing.T) {
	const job = "stages: [{vcores: 1, duration: 1}]}"
	s := simtest.Load(t, "{cluster: {nodes: [{vcores: 9}]}, workload: {jobs: [{id: a, "+job+", {id: b, "+job+", {id: c, "+job+", {id: d, "+job+"]}}")
	seen := ""
	simtest.Run(t, s, scheduling(func(e *sim.Engine, asked []*sim.Request) {
		if seen != "" {
			return // the rejections withdrew requests, which calls the script again
		}
		for j := range e.Jobs() {
			seen += j.ID()
			if j.ID() == "b" {
				e.Reject(asked[2].Job(), "the next one")
				e.Reject(j, "this one")
			}
		}
	}))
	if seen != "abd" {
		t.Errorf("the walk met %q, want abd", seen)
	}
}

func TestAUsersFunctionMayKeepJobs(t *testing.T) {
	s := simtest.Load(t, "{cluster: {nodes: [{count: 2, vcores: 1}]}, workload: {jobs: [{stages: [{vcores: 1, duration: 1}]}]}}")
	var kept map[*sim.Job]bool
	keep := func(j *sim.Job) float64 {
		kept[j] = true
		return 0
	}
	for name, use := range map[string]func(*sim.Config){
		"Ranking": func(cfg *sim.Config) {
			cfg.Scheduler = policies.Ranking(func(v policies.JobView) float64 { return keep(v.Job) })
		},
		"Scoring": func(cfg *sim.Config) {
			cfg.Placer = policies.Scoring(func(r *sim.Request, _ *sim.Node) float64 { return keep(r.Job()) })
		},
	} {
		kept = map[*sim.Job]bool{}
		simtest.Run(t, s, use, func(cfg *sim.Config) {
			first, err := cfg.Jobs.Next()
			if err != nil {
				t.Fatal(err)
			}
			cfg.Jobs = repeated(*first, 20, 5*cluster.Second)
		})
		if len(kept) != 20 {
			t.Errorf("%s saw %d different jobs, want 20", name, len(kept))
		}
	}
}

func TestMasterThatIsGrantedTwiceInAStepStartsOnce(t *testing.T) {
	s := simtest.Load(t, "{cluster: {nodes: [{vcores: 1}]}, workload: {jobs: [{master: {vcores: 1, linger: 10}}]}}")
	record := simtest.Run(t, s, scheduling(func(e *sim.Engine, asked []*sim.Request) {
		if master := asked[0]; master.Job().Attempt() == 0 {
			e.Fill(master, 1)
			e.Preempt([]sim.Victim{{Container: slices.Collect(master.Containers())[0]}})
			e.Fill(master, 1)
		}
	}))
	if job := record.Jobs[0]; job.Attempts != 2 || job.End != 10*cluster.Second || record.Stopped != "" {
		t.Errorf("%d attempts end at %v, and the run with %q; want 2, 10s and no complaint", job.Attempts, job.End,
			record.Stopped)
	}
}
