package slurm

import "strings"

// An array is a job array. Its tasks are jobs of their own here, and follow each other in the queue. Slurm keeps those
// that wait as one record, so a pass goes on to the next task only after it has started the one before. The methods
// take nil for a job that is no task.
type array struct {
	throttle, running int // as in --array=0-99%4; 0 is no throttle
	pending           int
	turns             []arrayTurn // by the tasks' places
}

// An arrayTurn has the numbers of the latest passes that are done with an array in one partition.
type arrayTurn struct{ doneInMain, doneInBackfill int }

// arrayOf returns the id of the array to which a job belongs, as 12 for 12_3. A name such as job_3 is no task's.
func arrayOf(id string) string {
	isNumber := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	if array, task, _ := strings.Cut(id, "_"); isNumber(array) && isNumber(task) {
		return array
	}
	return ""
}

// countNewTasks counts, by array, the tasks that some events submit. Until one is accepted, each stands for all of them
// before the limits on submitted jobs, so that an array is rejected whole.
func (s *Scheduler) countNewTasks(events []event) {
	if s.accounting.limits == nil {
		return
	}
	clear(s.newTasks)
	for _, e := range events {
		if e.kind != submission || e.job.left {
			continue
		}
		if id := arrayOf(e.job.Sim.ID()); id != "" {
			s.newTasks[id]++
		}
	}
}

// submittedWith returns how many jobs a new one counts as.
func (s *Scheduler) submittedWith(j *job) int { return max(1, s.newTasks[arrayOf(j.Sim.ID())]) }

func (a *array) countPending(change int) {
	if a != nil {
		a.pending += change
	}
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
	if e.class != nil && !e.class.inArray || e.job.array == nil {
		return nil
	}
	a := e.job.array
	for len(a.turns) < len(e.job.places) {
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

// takeBackfillTurn is the same for backfill.
func (s *Scheduler) takeBackfillTurn(e *entry) (taken bool) {
	turn := e.turn()
	if turn == nil {
		return true
	}
	taken = turn.doneInBackfill != s.backfill.passes && !e.job.array.throttled() && s.options.BfMaxJobArrayResv > 0
	turn.doneInBackfill = s.backfill.passes
	if b := &s.backfill; taken && b.array != e.job.array {
		b.array, b.arrayBookings = e.job.array, 0
	}
	return taken
}

// goOnAfterStart lets the main pass try the next task.
func (e *entry) goOnAfterStart() {
	if turn := e.turn(); turn != nil {
		turn.doneInMain = 0
	}
}

// goOnAfterBackfill lets backfill try the next task, in this partition only.
func (s *Scheduler) goOnAfterBackfill(e *entry) {
	turn := e.turn()
	if turn == nil {
		return
	}
	for i := range e.job.array.turns {
		e.job.array.turns[i].doneInBackfill = s.backfill.passes
	}
	turn.doneInBackfill = 0
}

// goOnAfterBooking has backfill take the same entry again for the next task, up to bf_max_job_array_resv bookings and
// whatever the throttle. Those in other partitions count too, unless the pass has tried another array since.
func (s *Scheduler) goOnAfterBooking(e *entry) {
	b, a := &s.backfill, e.job.array
	if a == nil {
		return
	}
	b.arrayBookings++
	if b.arrayBookings < min(a.pending, s.options.BfMaxJobArrayResv) {
		e.turn().doneInBackfill = 0
		b.next--
	}
}
