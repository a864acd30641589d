package slurm

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/slurm/state"
)

const (
	never = state.Endless

	// bootLead is how long the controller has been up when the first job comes. Its timers count from then.
	bootLead = 300
	// cutOffPeriod is how often the controller looks for jobs that are past their limits.
	cutOffPeriod = 30
)

// A clock has the controller's timers. Its times are whole seconds since 1970.
type clock struct {
	now, boot int64
	booted    bool

	lastMain, lastBackfill, lastFull int64
	lastFullVersion                  version // when that pass began; see quietUntil
	wanted                           bool    // a main pass, since a job has come or gone
	lastChange                       int64   // of anything that backfill could care for

	batchDelay, schedInterval, backfillInterval, overTime int64

	events     []event // that the engine has told of, and the controller has yet to hear
	endsAtOnce bool    // a container of zero length has been started
}

// An event is the end or the submission of a job.
type event struct {
	second int64
	kind   eventKind
	job    *job
}

type eventKind uint8

const (
	ending eventKind = iota
	submission
)

// seconds rounds a span up.
func seconds(t cluster.Time) int64 { return int64(t.Up(cluster.Second) / cluster.Second) }

// minutes returns the seconds of a time limit, which Slurm rounds up to minutes.
func minutes(t cluster.Time) int64 { return seconds(t.Up(cluster.Minute)) }

func (s *Scheduler) startClock() {
	o := &s.options
	s.batchDelay, s.schedInterval = seconds(o.BatchSchedDelay), seconds(o.SchedInterval)
	s.backfillInterval, s.overTime = seconds(o.BfInterval), minutes(o.OverTimeLimit)
}

func (s *Scheduler) epoch() int64 { return int64(s.engine.Epoch() / cluster.Second) }

// engineSecond returns the second in which the engine's time lies.
func (s *Scheduler) engineSecond() int64 { return s.epoch() + int64(s.engine.Now()/cluster.Second) }

// engineTime returns the engine's time at which a second begins.
func (s *Scheduler) engineTime(second int64) cluster.Time {
	return cluster.Time(second-s.epoch()) * cluster.Second
}

// change notes something for which backfill has to run again.
func (s *Scheduler) change() { s.lastChange = s.now }

func (s *Scheduler) report(kind eventKind, j *job) {
	s.events = append(s.events, event{s.engineSecond(), kind, j})
	if !s.booted {
		s.boot, s.booted, s.wanted = s.engineSecond()-bootLead, true, true
		s.now, s.lastFull, s.lastMain, s.lastBackfill, s.lastChange = s.boot, s.boot, s.boot, s.boot, s.boot
		s.accounting.lastTick = s.boot
	}
}

// Schedule implements [sim.Scheduler]. It first goes through the seconds in which the controller had nothing to start.
func (s *Scheduler) Schedule() {
	if !s.booted {
		return
	}
	present := s.engineSecond()
	for {
		next := min(s.nextTimer(), present)
		if len(s.events) > 0 {
			next = min(next, s.events[0].second)
		}
		if next > s.now {
			s.now = next
			if next == present && s.engine.Now()%cluster.Second == 0 { // or else they changed after the timers
				s.noteNodeStates()
			}
			s.runTimers()
		}
		if s.endsAtOnce { // the engine ends those, and calls again
			s.endsAtOnce = false
			return
		}
		s.hearEvents()
		if s.now == present {
			s.noteNodeStates()
			return
		}
	}
}

// runTimers is the first half of a second.
func (s *Scheduler) runTimers() {
	if (s.now-s.boot)%cutOffPeriod == 0 {
		s.cutOffOverdue()
	}
	full := s.now >= s.lastFull+s.schedInterval
	if full {
		s.lastFull = s.now
	}
	if full || s.wanted && s.now >= s.lastMain+s.batchDelay {
		s.lastMain, s.wanted = s.now, false
		s.mainPass(full)
	}
	s.finishClearing()
	if s.now >= s.accounting.nextTick() {
		s.tick()
	}
	if s.options.Backfill && s.now >= s.lastBackfill+s.backfillInterval {
		s.finishPausedPass()
		if s.lastChange >= s.lastBackfill {
			s.lastBackfill = s.now
			s.backfillPass()
			s.finishClearing()
		}
	}
}

// hearEvents is the second half: jobs end in order of submission, and then new ones are submitted.
func (s *Scheduler) hearEvents() {
	count := 0
	for count < len(s.events) && s.events[count].second <= s.now {
		count++
	}
	slices.SortFunc(s.events[:count], func(a, b event) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), a.job.Number-b.job.Number)
	})
	s.countNewTasks(s.events[:count])
	for _, e := range s.events[:count] {
		if e.kind == submission {
			s.submit(e.job)
		} else {
			s.hearEnd(e.job)
		}
	}
	s.events = slices.Delete(s.events, 0, count)
}

// nextTimer returns the next second in which a timer does something.
func (s *Scheduler) nextTimer() int64 {
	next := min(s.lastFull+s.schedInterval, s.accounting.nextTick(), s.nextCutOff())
	if s.wanted {
		next = min(next, s.lastMain+s.batchDelay)
	}
	if s.options.Backfill && (s.lastChange >= s.lastBackfill || s.backfill.paused) {
		next = min(next, s.lastBackfill+s.backfillInterval)
	}
	return max(next, s.now+1)
}

// Wake implements [sim.Policy]. While no job can start, only a job that is cut off needs a step.
func (s *Scheduler) Wake() cluster.Time {
	next := s.nextCutOff()
	if s.hasWork() {
		next = max(s.nextTimer(), s.quietUntil())
	}
	if next >= never {
		return cluster.Never
	}
	return s.engineTime(next)
}
