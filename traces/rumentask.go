package traces

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
)

// A rumenTask is a task that ran. Its own times are on the clock of the JobTracker or the master. Those of an attempt
// may be on its host's, which can be minutes off.
type rumenTask struct {
	interval
	at       fault.Place
	phase    string
	attempts []rumenAttempt // at least one
	nodes    []string       // that store its input
}

type rumenAttempt struct {
	interval
	succeeded bool
}

// medianLatency returns by how much a task with one attempt typically outlasts that attempt.
func medianLatency(tasks []rumenTask) cluster.Time {
	var latencies []cluster.Time
	for _, task := range tasks {
		if len(task.attempts) == 1 && task.known() {
			latencies = append(latencies, max(0, task.length()-task.attempts[0].length()))
		}
	}
	if latencies == nil {
		return 0
	}
	slices.Sort(latencies)
	return latencies[(len(latencies)-1)/2]
}

// addLatency lengthens the attempts to the time for which they had their slots: from the heartbeat that handed one out
// to the one that reported its end. A JobTracker logs just that as the start and the end of a task with one attempt
// (Hadoop 1: TaskInProgress.getTaskToRun). Between several attempts a task may have waited for room, so each of those
// gets the typical latency. A YARN master logs a task's start when it asks for a container, so its logs get none.
func (t *rumenTask) addLatency(typical cluster.Time) {
	if len(t.attempts) == 1 {
		typical = max(0, t.length()-t.attempts[0].length())
	}
	for i := range t.attempts {
		t.attempts[i].start -= typical
	}
}

// align moves the attempts so that the one that decided the task ends when the task did, and orders them by start.
// Afterwards the task's interval is known, and starts no earlier than its first attempt.
func (t *rumenTask) align() {
	deciding := t.attempts[0]
	for _, attempt := range t.attempts {
		if attempt.succeeded && !deciding.succeeded ||
			attempt.succeeded == deciding.succeeded && attempt.end > deciding.end {
			deciding = attempt
		}
	}
	if !t.known() {
		t.interval = interval{0, deciding.end}
	}
	skew := t.end - deciding.end
	for i := range t.attempts {
		t.attempts[i].start += skew
		t.attempts[i].end += skew
	}
	slices.SortFunc(t.attempts, func(a, b rumenAttempt) int { return cmp.Compare(a.start, b.start) })
	t.start = max(t.start, t.attempts[0].start)
}

// containers returns the durations of the containers that do the work of an aligned task from the given time on.
//
// The first lasts as long as any attempt ran, so retries follow each other without the wait between them. What
// speculative attempts did meanwhile takes further containers, none of them longer than the first.
func (t *rumenTask) containers(from cluster.Time) []cluster.Time {
	var work, running cluster.Time
	covered := from
	for _, attempt := range t.attempts {
		work += max(0, attempt.end-max(attempt.start, from))
		running += max(0, attempt.end-max(attempt.start, covered))
		covered = max(covered, attempt.end)
	}
	running = min(running, max(0, t.end-max(t.start, from)))
	durations := []cluster.Time{running}
	for work -= running; work > 0 && running > 0 && len(durations) < len(t.attempts); work -= running {
		durations = append(durations, min(work, running))
	}
	return durations
}
