package scenario

import (
	"cmp"
	"context"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/traces"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/demand"
	"github.com/planstep/planstep/workload/generate"
	"github.com/planstep/planstep/workload/survey"
	"github.com/planstep/planstep/workload/transform"
)

// WorkloadSection is the `workload` section of a scenario.
type WorkloadSection struct {
	Trace []string `doc:"a trace file, or its parts: paths, folders or patterns; - is standard input"`
	traces.Settings
	Jobs     []workload.Job       `doc:"jobs written out here"`
	Generate []generate.Generator `doc:"generators of jobs"`
	transform.Transforms
	Estimates string `default:"given" oneof:"given,perfect" doc:"perfect tells policies each stage's true duration"`
	Replicas  int    `min:"0" max:"16" doc:"draw this many preferred nodes for each map that states no place, as HDFS places the replicas of a block"`

	Typical []string `doc:"a trace from which the placer fgd learns the typical requests (default: the workload itself)"`

	Groups     map[string][]string `doc:"for rules that choose queues: by user, the groups, the primary one first; * is every user of whom nothing else tells"`
	GroupFiles []string            `doc:"more of them, in the form of /etc/group and, for the primary groups, of /etc/passwd"`

	Reservations      []workload.Reservation `doc:"room to book without a job; jobs may use it"`
	ReservationFiles  []string               `doc:"more of them, as JSON of the ResourceManager's REST API"`
	ReservationOrigin *int64                 `min:"0" doc:"the epoch millisecond of those files at which the run starts (default: their earliest)"`
}

// loadedWorkload is the jobs of a scenario, ready for any number of runs.
type loadedWorkload struct {
	files      *Files
	ownsFiles  bool
	trace      *traces.Trace  // may be nil
	typical    *traces.Trace  // may be nil
	filled     []workload.Job // those of a packing experiment
	reports    []traces.Report
	inline     []workload.Job // in order of submit time
	written    survey.Survey  // of those, with their places
	survey     survey.Survey  // of all the jobs, reshaped
	offered    float64        // their load, if the transforms need it
	origin     string         // of the cluster
	resized    bool           // the cluster that was stated has another size
	sharesPool bool           // see [Scenario.SharesPool]
	spread     bool           // that pool was given nodes unasked
	rule       ruleSizing
	windows    []transform.Window // among which the seed chooses, if it does
	divider    *transform.Divider // nil if no gang has to be divided

	dependencies workload.Dependencies // nil if no job comes after another
}

// loadWorkload reads and checks the jobs, and completes s.Doc.Cluster.Spec where the scenario leaves that to the
// workload.
func (s *Scenario) loadWorkload(ctx context.Context) error {
	if err := cmp.Or(s.Doc.Workload.Check(), s.checkGenerators(), s.loadInlineJobs()); err != nil {
		return fault.Under(err, "workload")
	}
	if err := s.loadTrace(ctx); err != nil {
		return err
	}
	if err := s.checkAttributes(); err != nil {
		return err
	}
	if err := s.cutWindows(ctx); err != nil {
		return err
	}
	if err := s.surveyJobs(ctx); err != nil {
		return err
	}
	if err := s.resolveDependencies(ctx); err != nil {
		return err
	}
	return s.completeCluster(ctx)
}

func (s *Scenario) checkGenerators() error {
	for i, generator := range s.Doc.Workload.Generate {
		sameName := func(g generate.Generator) bool { return g.Name == generator.Name }
		if slices.ContainsFunc(s.Doc.Workload.Generate[:i], sameName) {
			return fault.Under(fault.New("two generators are named %q, and would draw alike; give each a name of its own",
				generator.Name), "generate", i)
		}
		if err := generator.Check(); err != nil {
			return fault.Under(err, "generate", i)
		}
	}
	return nil
}

func (s *Scenario) loadInlineJobs() error {
	jobs, list := slices.Clone(s.Doc.Workload.Jobs), s.Tree.Find("workload.jobs")
	for i := range jobs {
		if err := jobs[i].Check(); err != nil {
			return fault.Under(err, "jobs", i)
		}
		at := list.At // a lone job stands for a list of one
		if len(list.Keys) == 0 {
			at = list.Items[i].At
		}
		s.workload.written.Add(&jobs[i], at)
	}
	slices.SortStableFunc(jobs, func(a, b workload.Job) int { return cmp.Compare(a.Submit, b.Submit) })
	s.workload.inline = jobs
	return nil
}

// surveyJobs finds what the reshaped jobs name. A trace that stands alone and as it is was surveyed as it was read.
func (s *Scenario) surveyJobs(ctx context.Context) error {
	w, section := &s.workload, &s.Doc.Workload
	if w.trace != nil && len(w.inline)+len(section.Generate) == 0 && !section.Reshapes() {
		w.survey = w.trace.Survey
		return nil
	}
	err := workload.Each(ctx, s.reshapedJobs(), func(job *workload.Job) error {
		w.survey.Add(job, fault.Place{})
		return nil
	})
	if err == nil && w.survey.Jobs == 0 && (w.trace != nil || len(w.inline)+len(section.Generate) > 0) {
		err = fault.New("no job is left; widen the window, the filter or the sample, or the span of a generator")
	}
	if fault.Is(err) {
		return fault.Under(err, "workload")
	}
	return err
}

// checkWorkload follows once s.Cluster is resolved, and refuses a workload that names what the cluster does not know.
func (s *Scenario) checkWorkload(ctx context.Context) error {
	if err := s.checkProfiles(s.Cluster); err != nil {
		return err
	}
	for _, name := range s.workload.survey.Types.Names() {
		if s.Cluster.Types.Index(name) < 0 {
			s.warn("%v: no node has %s, so the jobs that ask for it are rejected",
				s.firstUse(func(u *survey.Survey) fault.Place { return u.Types[name] }), name)
		}
	}
	if survey := &s.workload.survey; survey.Overdue > 0 {
		s.warn("the deadline is not after the submit time in %s, first in %q; a deadline is a point in time, and does not count from the submit",
			human.Counted(survey.Overdue, "job"), survey.FirstOverdue)
	}
	if s.workload.survey.Drawn && s.Doc.Workload.EstimateFactor != nil {
		s.warn("workload.estimate_factor leaves out the stages that draw a duration for each task, since those are " +
			"not known before the run; give them an estimate, or one duration for the stage")
	}
	if s.Doc.Workload.Load == nil {
		return nil
	}
	asked, err := s.demandOn(ctx, s.Cluster)
	if err != nil {
		return err
	}
	s.workload.offered = slices.Max(append(asked.Loads(), 0))
	if s.workload.offered == 0 {
		return fault.Key("workload.load", "the jobs all arrive at once, or bring no work that the cluster can run, so there is no load to scale; remove the key")
	}
	return nil
}

// checkProfiles refuses a profile that the jobs name and the cluster lacks.
func (s *Scenario) checkProfiles(c *cluster.Cluster) error {
	for _, name := range s.workload.survey.Profiles.Names() {
		if _, err := c.Asked(name, nil, c.Max); err != nil {
			return fault.In(err, s.firstUse(func(u *survey.Survey) fault.Place { return u.Profiles[name] }))
		}
	}
	return nil
}

// firstUse returns where the scenario's own jobs or its trace first use a name, or else the place of the section.
func (s *Scenario) firstUse(in func(*survey.Survey) fault.Place) fault.Place {
	at := in(&s.workload.written)
	if s.workload.trace != nil {
		at = cmp.Or(at, in(&s.workload.trace.Survey))
	}
	section := s.Tree.Get("workload")
	return cmp.Or(at, cmp.Or(section.Get("generate"), section.Get("master"), section).At)
}

// demandOn returns what the reshaped jobs ask of a cluster.
func (s *Scenario) demandOn(ctx context.Context, c *cluster.Cluster) (*demand.Demand, error) {
	asked := demand.New(c)
	return asked, workload.Each(ctx, s.reshapedJobs(), func(job *workload.Job) error {
		asked.Add(job)
		return nil
	})
}
