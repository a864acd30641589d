package traces

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/workload"
)

const wrongWidth = "wrong number of fields"

// readRow hands the row's job to the log, or returns why it has none.
func (m *mapping) readRow(*row) (skipped string) {
	m.repairs = nil
	if skipped := m.screen(); skipped != "" {
		return skipped
	}
	job := loggedJob{ID: m.text(fieldID), User: m.text(fieldUser), Queue: hadoopQueue(m.text(fieldQueue))}
	job.Log.State = logState(m.text(fieldState))
	job.Cluster, job.Partition = m.text(fieldCluster), cmp.Or(m.text(fieldPartition), job.Queue)
	skipped = m.readTimes(&job)
	if m.padded && skipped != neverRan && skipped != stillRunning {
		m.checkCutValues()
	}
	if skipped == "" {
		skipped = m.readSize(&job)
	}
	switch {
	case m.bad:
		return notANumber
	case skipped != "":
		return skipped
	}
	if m.dialect == slurmDialect && strings.Contains(job.ID, "[") {
		m.repair("range of an array taken as one job")
	}
	job.Priority = m.priority()
	job.Attributes = m.attributes(&job)
	job.Repairs = m.repairs
	m.log.add(&job, m.Place())
	return ""
}

func (m *mapping) repair(reason string) {
	if !slices.Contains(m.repairs, reason) {
		m.repairs = append(m.repairs, reason)
	}
}

// refuse fails the reading at the row.
func (m *mapping) refuse(format string, args ...any) {
	m.log.fail(cmp.Or(m.Err(), fault.At(m.Place(), format, args...)))
}

// screen returns why the row is no job at all.
func (m *mapping) screen() (skipped string) {
	switch {
	case m.dialect == slurmDialect:
		return m.screenSlurm()
	case m.dialect == pbsDialect && strings.Contains(m.text(fieldID), "[]"):
		return "summary of an array"
	case overflows(m.Cells, len(m.Names)):
		return tooManyFields
	case m.dialect == plainDialect && m.isTotal():
		return "a row of totals"
	case m.hasSteps && m.isStep():
		return stepOfAJob
	}
	return ""
}

func (m *mapping) priority() int {
	if m.blank(fieldPriority) {
		return 0
	}
	priority := m.within(fieldPriority, math.MinInt32, math.MaxUint32)
	if m.bad || priority != math.Trunc(priority) {
		m.repair("priority that is no whole number left out")
		return 0
	}
	return int(priority)
}

func (m *mapping) attributes(job *loggedJob) string {
	m.values = m.values[:0]
	for _, column := range m.attributeColumns {
		value := strings.ToValidUTF8(m.Text(column), "\ufffd")
		isName := m.dialect == slurmDialect && (m.Names[column] == "qos" || m.Names[column] == "account")
		if isBlank(value) && !isName { // an account may be named none
			value = ""
		}
		m.values = append(m.values, value)
	}
	if m.log.readsAsked(m.dialect) {
		onePerNode, submitDate := askedValues(job)
		m.values = append(m.values, onePerNode, submitDate)
	}
	return workload.NewAttributes(m.attributeNames, m.values).Packed
}
