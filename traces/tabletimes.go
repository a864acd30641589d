package traces

import (
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// clockSkew is how far a start may precede the submit time because clocks differ, or went back.
const clockSkew = cluster.Hour

// readTimes fills in the job's times and its log, or returns why it cannot be replayed. A stated duration beats the
// end less the start, since dates tend to be local and so jump with summer time.
func (m *mapping) readTimes(job *loggedJob) (skipped string) {
	m.checkInstants()
	submit := m.submitTime()
	if m.bad && m.dialect == plainDialect {
		m.checkRange()
	}
	run, suspended := m.spanOf(fieldDuration), max(0, m.spanOf(fieldSuspended))
	job.Deadline = m.deadlineOf(submit)
	job.Estimate, job.Limited = m.limitOf(), m.has(fieldEstimate)
	if m.bad {
		return notANumber
	}
	if submit == absent {
		return noSubmit
	}
	start, end := m.startAndEnd(submit)
	if m.bad && (run == absent || m.dialect != plainDialect) {
		return notANumber
	}
	if m.bad { // the duration is enough
		m.bad, start, end = false, absent, absent
		m.repair("start or end that is no time left out")
	}
	if skipped := m.unfinished(job.Log.State, run, start, end); skipped != "" {
		return skipped
	}
	if start != absent && end != absent && isTimeOfDay(m.text(fieldEnd)) && m.days[fieldEnd] < 0 {
		end += max(0, start+run-end+cluster.Day/2).Down(cluster.Day) // only the duration tells of whole days
	}
	if run == absent {
		run, skipped = runTime(run, start, end)
		run = max(0, run-suspended) // Elapsed leaves that out by itself
	}
	// A job that is cancelled while it waits starts and ends at that instant, and so does the rest of an array.
	waited := job.Log.State == workload.LogCancelled || m.dialect == slurmDialect && strings.Contains(job.ID, "[")
	if run == 0 && waited && m.blank(fieldHosts) && skipped == "" {
		return neverRan
	}
	if run == 0 && m.subsecond {
		run = cluster.Millisecond
		m.repair("run time below 1 ms raised to that")
	}
	m.doubtUnits(submit, run, job.Estimate)
	if m.log.Settings.Sacct.Submit == "eligible" {
		submit = max(submit, m.instantOf(fieldEligible, submit))
	}
	if m.bad {
		return notANumber
	}
	job.Submit, job.Run, job.Suspended = submit, run, suspended > 0
	job.Log = m.logOf(submit, start, end, run+suspended, job.Log.State)
	return skipped
}

// deadlineOf returns the job's deadline, or 0. A length of time beside a date would pass for one that never came.
func (m *mapping) deadlineOf(submit cluster.Time) cluster.Time {
	deadline := m.instantOf(fieldDeadline, submit)
	if deadline == absent && !m.blank(fieldDeadline) && m.instant(fieldDeadline, m.units.of[fieldDeadline]) > 0 {
		m.repair("deadline left out, as it is a length and no point in time")
	}
	return max(0, deadline)
}

// hasSubsecondRuns reports whether any of the first rows has a run time that is not whole seconds. In such a table a
// run time of 0 is no rounded second.
func (m *mapping) hasSubsecondRuns() (found bool) {
	for range m.Sample() {
		if isPair(m.text(fieldDuration)) {
			continue
		}
		start, end := m.startAndEnd(m.instantOf(fieldSubmit, absent))
		run, _ := runTime(m.spanOf(fieldDuration), start, end)
		found = found || run%cluster.Second != 0
	}
	return found
}

// unfinished returns why a job has no whole run in the log, if so.
func (m *mapping) unfinished(state string, run, start, end cluster.Time) (skipped string) {
	batch := m.dialect != plainDialect // these always log a start and an end
	lacks := func(field int, t cluster.Time) bool { return m.has(field) && t == absent }
	running := state == logRunning || state == "suspended"
	switch {
	case lacks(fieldStart, start) && (batch || run <= 0 || state == workload.LogCancelled),
		state == logPending && (batch || run <= 0),
		strings.EqualFold(strings.Replace(m.text(fieldHosts), " ", "", 1), "NoneAssigned"):
		return neverRan
	case lacks(fieldEnd, end) && (m.dialect == slurmDialect || running), running && batch:
		return stillRunning
	}
	return ""
}

// logOf returns what the row says of a job's history, and works out the start or the end if it lacks one.
func (m *mapping) logOf(submit, start, end, length cluster.Time, state string) workload.Log {
	if start == absent {
		if wait := m.spanOf(fieldWait); m.bad {
			m.bad = false
			m.repair("wait that is no time left out")
		} else if wait != absent {
			start = submit + wait
		}
	}
	switch {
	case start == absent && end != absent:
		start = max(0, end-length)
	case start != absent && end == absent:
		end = start + length
	}
	switch {
	case start == absent || start >= submit && end-submit <= cluster.MaxTime:
	case start >= submit-clockSkew && start < submit:
		m.repair("start before the submit time logged as no wait")
		start, end = submit, submit+length
	default:
		m.repair("start far from the submit time left out of the log")
		start, end = absent, absent
	}
	return workload.NewLog(submit, start, end, state)
}

func (m *mapping) startAndEnd(submit cluster.Time) (start, end cluster.Time) {
	start = m.instantOf(fieldStart, submit)
	if start != absent && start >= submit-clockSkew {
		return start, m.instantOf(fieldEnd, start)
	}
	return start, m.instantOf(fieldEnd, submit)
}

// instantOf returns an instant that follows an earlier one of its row. Databases write 0, or the first day of 1970,
// for one that never came.
func (m *mapping) instantOf(field int, earlier cluster.Time) cluster.Time {
	const year = 365 * cluster.Day
	text := m.text(field)
	if isBlank(text) || text == "0" && m.dialect != plainDialect && field != fieldSubmit {
		return absent
	}
	if field < len(m.days) && m.days[field] >= 0 {
		return m.onDay(field, m.Cell(m.days[field]))
	}
	if (earlier > year || m.dateless) && isTimeOfDay(text) {
		return m.nextTimeOfDay(field, earlier)
	}
	t := m.instant(field, m.units.of[field])
	if t < earlier && (t == 0 || t < cluster.Day && earlier > year) {
		return absent
	}
	return t
}

// spanOf returns a length of time.
func (m *mapping) spanOf(field int) cluster.Time {
	if !isPair(m.text(field)) {
		return m.span(field, m.units.of[field])
	}
	if m.units.pair[field] == 0 {
		m.refuse("%s may be hours and minutes, or minutes and seconds; write hh:mm:ss, or give the first unit with "+
			"--set workload.table.units.%s=h or min", fault.Quote(m.text(field)), keyOf(field))
	}
	minutes := m.span(field, 1)
	return m.scaled(minutes.Seconds(), m.units.pair[field]/60)
}

// limitOf returns the time limit, which may be lifted.
func (m *mapping) limitOf() cluster.Time {
	const slurmNoLimit = 1<<32 - 2 // NO_VAL, and INFINITE above it, as exports of the database have them
	text := m.text(fieldEstimate)
	switch strings.ToLower(text) {
	case "unlimited", "infinite", "inf", "partition_limit", "partition+", "invalid":
		return absent
	}
	if number, _ := input.Finite(text); number == slurmNoLimit || number == slurmNoLimit+1 {
		return absent
	}
	return m.spanOf(fieldEstimate)
}

// checkInstants refuses a submit time such as 10:00, which may be a time of day or minutes and seconds.
func (m *mapping) checkInstants() {
	if m.days[fieldSubmit] >= 0 {
		return
	}
	for _, field := range instantFields {
		if text := m.text(field); isPair(text) && m.days[field] < 0 && m.instantOf(fieldSubmit, absent) < cluster.Day {
			m.refuse("%s may be hours and minutes, or minutes and seconds; write hh:mm:ss, or a date with the time",
				fault.Quote(text))
		}
	}
}

// checkRange refuses a submit time that is too large for its unit, since that of all the rows is then wrong.
func (m *mapping) checkRange() {
	if number, _ := m.Number(m.columns[fieldSubmit]); number*m.units.of[fieldSubmit] > cluster.MaxTime.Seconds() {
		m.refuse("submit time %s is more than 200 years; end the column's name in its unit, as in submit_time_ms, "+
			"or use --set workload.table.units.submit=ms, us or ns", fault.Quote(m.text(fieldSubmit)))
	}
}
