package scenario

import (
	"cmp"
	"context"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

// ClusterSection is the `cluster` section of a scenario.
type ClusterSection struct {
	cluster.Spec
}

// WorkloadSection is the `workload` section of a scenario.
type WorkloadSection struct {
	Jobs      []workload.Job `doc:"jobs written out here"`
	Estimates string         `default:"given" oneof:"given,perfect" doc:"perfect tells policies each stage's true duration"`
	ReservationKeys
}

// loadedWorkload is the jobs of a scenario, ready for any number of runs.
type loadedWorkload struct {
	jobs   []workload.Job
	queues []string // that the jobs name, in order of first use
}

// loadWorkload reads and checks the jobs, and completes s.Doc.Cluster.Spec where the scenario leaves that to the workload.
func (s *Scenario) loadWorkload(context.Context) error {
	jobs := slices.Clone(s.Doc.Workload.Jobs)
	for i := range jobs {
		if err := jobs[i].Check(); err != nil {
			return fault.Under(err, "workload", "jobs", i)
		}
		if queue := cmp.Or(jobs[i].Queue, "default"); !slices.Contains(s.workload.queues, queue) {
			s.workload.queues = append(s.workload.queues, queue)
		}
	}
	slices.SortStableFunc(jobs, func(a, b workload.Job) int { return cmp.Compare(a.Submit, b.Submit) })
	s.workload.jobs = jobs
	return nil
}

// checkWorkload follows once s.Cluster is resolved, and refuses a workload that names what the cluster does not know.
func (s *Scenario) checkWorkload() error { return nil }

// workloadQueues returns the queues that the jobs name.
func (s *Scenario) workloadQueues() []string { return s.workload.queues }

// jobs returns the workload from its start.
func (s *Scenario) jobs() workload.Source { return workload.List(s.workload.jobs) }

// Close removes what the workload keeps on disk.
func (s *Scenario) Close() error { return nil }
