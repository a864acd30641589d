package scenario

import (
	"cmp"
	"context"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
)

// fill makes the jobs and the nodes of a packing experiment, once s.Cluster is resolved.
func (s *Scenario) fill(ctx context.Context) (err error) {
	section := &s.Doc.Workload
	if section.Fill == nil {
		return nil
	}
	nodes := len(s.Cluster.Nodes)
	s.Doc.Results.Packed = section.Fill.ResourceOn(s.Cluster)
	s.workload.filled, err = section.Fill.Apply(ctx, s.reshapedJobs(), s.Cluster, s.Doc.Seed)
	if fault.Is(err) {
		return fault.Under(err, "workload", "fill")
	}
	if err == nil && len(s.workload.filled) == 0 {
		return fault.Key("workload.fill.to", "no job is left; raise it")
	}
	if without := nodes - len(s.Cluster.Nodes); without > 0 {
		s.warn("workload.fill leaves out %s without %s", human.Counted(without, "node"), s.Doc.Results.Packed)
	}
	s.workload.dependencies = nil
	return err
}

// until returns when the run is cut off, or 0. A packing experiment ends once its last job has had a few steps: enough
// for a master to start and ask for its tasks.
func (s *Scenario) until() cluster.Time {
	if jobs := s.workload.filled; len(jobs) > 0 {
		return cmp.Or(s.Doc.Until, jobs[len(jobs)-1].Submit+cluster.Second+3*s.Doc.Step)
	}
	return s.Doc.Until
}
