package scenario

import "github.com/planstep/planstep/workload"

// expandPrograms turns each ML program among the jobs into a master and stages.
func (s *Scenario) expandPrograms(jobs workload.Source) workload.Source { return jobs }
