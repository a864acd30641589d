package workload

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
)

// A Reservation asks for room ahead of time.
type Reservation struct {
	Deadline cluster.Time `doc:"when its window ends, from the start of the run"`
}

// checkFor reports what makes r meaningless as the reservation of a job.
func (r *Reservation) checkFor(job *Job) error {
	if r.Deadline == 0 && job.Deadline == 0 {
		return fault.New("the reservation has no deadline; give it one")
	}
	return nil
}
