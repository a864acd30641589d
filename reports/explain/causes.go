// Package explain answers "why did my job wait?" from the folder of a run.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/reports/internal/result"
	"github.com/planstep/planstep/sim"
)

// meanings say what happened under each cause, and what would shorten that wait.
var meanings = map[sim.Cause]string{
	sim.ReservationWindow: "The job's reservation had not begun. An earlier deadline, or a planner that books early, starts it sooner.",
	sim.NodeQueue:         "Opportunistic tasks queued on the nodes. Ask for guaranteed containers instead.",
	sim.NodeSize:          "The nodes that were up could not fit the request even when empty. Add larger nodes, or ask for less.",
	sim.LoggedWait:        "The job waited as long as its log says, which gives no reason. Run another scheduler to find one.",
	sim.NotEligible:       "The job waited for the jobs that it depends on, or for its begin time. No room would have helped.",
	sim.PartitionLimit:    "The job is beyond a limit of its partition, or that is not up. Raise the limit, or ask for less.",
	sim.ApplicationLimit:  "As many jobs ran as may run at once. Raise the limit.",
	sim.MasterLimit:       "The masters of other jobs used all that masters may. Raise their share, or make them smaller.",
	sim.QueueMaximum:      "The queue, or one above it, was at its maximum. Raise the maximum.",
	sim.UserLimit:         "The user had all that one user may. Raise the limit.",
	sim.WrongLabel:        "There was room, but not on the nodes with the label. Label more nodes, or drop the label.",
	sim.ClusterFull:       "The nodes were full, or nearly so. Add room, or serve this work ahead of other work.",
	sim.GangTooLarge:      "Part of the gang would have fitted, but not all of it. Make the gang smaller.",
	sim.Fragmentation:     "Enough was free in all, but not in one place. Pack more tightly, or ask for smaller containers.",
	sim.NotLocal:          "The job passed up room to wait for the places that it prefers. Let it go elsewhere sooner.",
	sim.AnotherJobsTurn:   "There was room, but it was kept for a job that comes first. Serve in another order, or backfill.",
	sim.Heartbeat:         "There was room, but the scheduler hands out only so much in one heartbeat. Allow more, or more often.",
	sim.PlanStep:          "The job could start, and waited for the next decision. Shorten the step.",
}

// A Wait is time booked to one cause and setting.
type Wait struct {
	Cause   string  `json:"cause"`
	Seconds float64 `json:"wait_s"`
	Share   float64 `json:"share"`
	Queue   string  `json:"queue,omitempty"`   // whose setting it is
	Setting string  `json:"setting,omitempty"` // a scenario key, or a key of the job
	Value   string  `json:"value,omitempty"`
	Hadoop  string  `json:"hadoop,omitempty"` // the setting's name in the Hadoop file that gave it
	Slurm   string  `json:"slurm,omitempty"`  // or in Slurm's
	Word    string  `json:"word,omitempty"`   // the reason as Slurm's squeue would show it
}

// Meaning says what the cause stands for, and what helps. It is empty for a cause that another program's policy made
// up.
func (w Wait) Meaning() string { return meanings[sim.Cause(w.Cause)] }

// Name returns the cause, with Slurm's word for it if there is one.
func (w Wait) Name() string {
	if w.Word == "" {
		return w.Cause
	}
	return w.Cause + " (" + w.Word + ")"
}

// settingsOfJobs are those that have no value for a whole run.
var settingsOfJobs = []string{"gang", "reservation.arrival", "logged.wait", "--dependency", "--begin", "--array"}

// Behind formats the setting with its value, by its name in Hadoop or Slurm if it has one.
func (w Wait) Behind() string {
	text := cmp.Or(w.Hadoop, w.Slurm, w.Setting)
	if w.Value != "" {
		text += " = " + w.Value
	} else if slices.Contains(settingsOfJobs, w.Setting) {
		text += " (each job's own)"
	}
	if w.Hadoop != "" || w.Slurm != "" {
		text += " (" + w.Setting + ")"
	} else if w.Queue != "" && !strings.Contains(w.Setting, w.Queue) {
		text += " (in queue " + w.Queue + ")"
	}
	return text
}

// A ledger adds up waits by reason.
type ledger map[result.Reason]cluster.Time

func (l ledger) total() (total cluster.Time) {
	for _, time := range l {
		total += time
	}
	return total
}

// waits lists the reasons, largest first.
func (l ledger) waits(run *result.Run) []Wait {
	waits, total := []Wait{}, l.total()
	for reason, time := range l {
		wait := Wait{
			reason.Cause, time.Seconds(), float64(time) / float64(total), reason.Queue, reason.Setting,
			reason.Value, "", "", reason.Word,
		}
		for _, setting := range run.Settings {
			if setting.Key == reason.Setting && (wait.Value == "" || wait.Value == setting.Value) {
				wait.Value, wait.Hadoop, wait.Slurm = setting.Value, setting.Hadoop, setting.Slurm
			}
		}
		waits = append(waits, wait)
	}
	slices.SortFunc(waits, func(a, b Wait) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds),
			slices.Compare([]string{a.Cause, a.Setting, a.Queue, a.Value, a.Word},
				[]string{b.Cause, b.Setting, b.Queue, b.Value, b.Word}))
	})
	return waits
}

// largestCause adds up the waits of each cause, whatever their queues and settings, and returns the largest sum. That
// has no cause if there was no wait.
func largestCause(waits []Wait) (largest Wait) {
	sums := map[string]Wait{}
	for _, wait := range waits {
		sum := sums[wait.Cause]
		sum.Cause, sum.Seconds, sum.Share = wait.Cause, sum.Seconds+wait.Seconds, sum.Share+wait.Share
		sums[wait.Cause] = sum
		if sum.Share > largest.Share {
			largest = sum
		}
	}
	return largest
}
