package slurm

import "strings"

// An array is a job array. Its tasks are jobs of their own here, and follow each other in the queue. Slurm keeps those
// that wait as one record, so a pass goes on to the next task only after it has started the one before or booked nodes
// for it. The methods take nil for a job that is no task.
type array struct {
	throttle, running int // as in --array=0-99%4; 0 is no throttle

	turns []arrayTurn // by the tasks' places
}

// An arrayTurn is how far the latest passes have come with an array in one partition.
type arrayTurn struct {
	doneInMain, doneInBackfill int // the number of the pass
	bookedIn, booked           int
}

// arrayOf returns the id of the array to which a job belongs, as 12 for 12_3. A name such as job_3 is no task's.
func arrayOf(id string) string {
	isNumber := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	if array, task, _ := strings.Cut(id, "_"); isNumber(array) && isNumber(task) {
		return array
	}
	return ""
}

// throttled reports whether as many tasks run as may.
func (a *array) throttled() bool { return a != nil && a.throttle > 0 && a.running >= a.throttle }

func (a *array) countRunning(change int) {
	if a != nil {
		a.running += change
	}
}

// turn returns the record of the entry's array in its partition, or nil.
func (e *entry) turn() *arrayTurn {
	a := e.job.array
	if a == nil {
		return nil
	}
	for len(a.turns) <= int(e.at) {
		a.turns = append(a.turns, arrayTurn{})
	}
	return &a.turns[e.at]
}

// takeMainTurn reports whether the main pass may try the entry. If that is a task, the pass is then done with its array
// unless it starts.
func (s *Scheduler) takeMainTurn(e *entry) (taken bool) {
	turn := e.turn()
	if turn == nil {
		return true
	}
	taken = turn.doneInMain != s.mainPasses && !e.job.array.throttled()
	turn.doneInMain = s.mainPasses
	return taken
}

// takeBackfillTurn is the same for backfill, which goes on after a booking too, up to bf_max_job_array_resv.
func (s *Scheduler) takeBackfillTurn(e *entry) (taken bool) {
	turn := e.turn()
	if turn == nil {
		return true
	}
	taken = turn.doneInBackfill != s.backfill.passes && !e.job.array.throttled() && s.options.BfMaxJobArrayResv > 0
	turn.doneInBackfill = s.backfill.passes
	return taken
}

// goOnAfterStart lets the pass try the next task.
func (e *entry) goOnAfterStart() {
	e.class = nil
	if turn := e.turn(); turn != nil {
		turn.doneInMain, turn.doneInBackfill = 0, 0
	}
}

// goOnAfterBooking does so unless enough tasks have bookings. A throttle counts those as running.
func (s *Scheduler) goOnAfterBooking(e *entry) {
	turn, a := e.turn(), e.job.array
	if turn == nil {
		return
	}
	if turn.bookedIn != s.backfill.passes {
		turn.bookedIn, turn.booked = s.backfill.passes, 0
	}
	turn.booked++
	if turn.booked < s.options.BfMaxJobArrayResv && (a.throttle == 0 || a.running+turn.booked < a.throttle) {
		turn.doneInBackfill = 0
	}
}
