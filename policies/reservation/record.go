package reservation

import "github.com/planstep/planstep/cluster"

// A Recorder is a sim.Recorder that also wants to know of reservations.
type Recorder interface {
	// Reserved tells that a job has an accepted reservation to run in, and by when it should end. It comes before the
	// job's record.
	Reserved(job int, deadline cluster.Time)
	// Reservation comes once for each request, when nothing more can become of it. The record may be kept.
	Reservation(*Record)
}

type unrecorded struct{}

func (unrecorded) Reserved(int, cluster.Time) {}
func (unrecorded) Reservation(*Record)        {}

// A State is what became of a request for a reservation. Its value is its name in the tables.
type State string

// The states.
const (
	Accepted  State = "accepted"
	Refused   State = "refused"
	Dropped   State = "dropped"   // accepted, and taken out of the plan when nodes were lost
	Undecided State = "undecided" // the run ended before it was asked for
)

// A Record is a request for a reservation, and what became of it.
type Record struct {
	ID, Queue, User   string
	Job               int   // the number of the job that asked, or -1
	Jobs              []int // the numbers of the jobs for which it was accepted: that one, or those that use it
	State             State
	Reason            string
	Submit            cluster.Time
	Arrival, Deadline cluster.Time              // the window, rounded inward to the plan step
	Period            cluster.Time              // 0 if it does not repeat
	Dropped           cluster.Time              // when; Never if it was not
	Plan              []PlanInterval            // of the first occurrence, and before any drop
	AskedMS           [cluster.MaxTypes]float64 // resource-milliseconds in one occurrence; of alternatives, the first
	UsedMS            [cluster.MaxTypes]float64 // the part of what was booked that its jobs used, in all occurrences
}

// A PlanInterval is an interval in which a reservation holds a constant amount.
type PlanInterval struct {
	Start, End cluster.Time
	Amount     cluster.Resources
}
