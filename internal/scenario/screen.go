package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// Screen starts the policies and shows them each job, without running any. It returns the policies' warnings, and one
// for the jobs that would be rejected whatever else runs.
func (s *Scenario) Screen(ctx context.Context) ([]string, error) {
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	var rejected rejections
	cfg.Screen, cfg.Recorder = true, &rejected
	result, err := sim.Run(ctx, cfg)
	if err != nil {
		return nil, s.Locate(err)
	}
	warnings := result.Warnings
	for _, group := range rejected.groups {
		if group.jobs == 1 {
			warnings = append(warnings, fmt.Sprintf("job %q would be rejected: %s", group.first, group.reason))
		} else {
			warnings = append(warnings, fmt.Sprintf("job %q and %d more would be rejected: %s", group.first, group.jobs-1, group.reason))
		}
	}
	if rejected.others > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more jobs would be rejected for other reasons", rejected.others))
	}
	return warnings, nil
}

// rejections is a recorder that counts jobs by the first few reasons.
type rejections struct {
	groups []rejection
	others int
}

type rejection struct {
	reason, first string
	jobs          int
}

func (r *rejections) Job(job *sim.JobRecord) {
	const mostReasons = 10
	switch i := slices.IndexFunc(r.groups, func(group rejection) bool { return group.reason == job.Reason }); {
	case i >= 0:
		r.groups[i].jobs++
	case len(r.groups) < mostReasons:
		r.groups = append(r.groups, rejection{job.Reason, job.ID, 1})
	default:
		r.others++
	}
}

func (*rejections) Containers(*sim.ContainerRecord)           {}
func (*rejections) Node(*sim.NodeRecord)                      {}
func (*rejections) Capacity(cluster.Time, *cluster.Resources) {}
func (*rejections) Usage(cluster.Time, *sim.Usage)            {}
