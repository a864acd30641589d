package traces

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

// The fields of a row, from 0.
const (
	swfNumber = iota
	swfSubmit
	swfWait
	swfRun
	swfAllocated
	swfCPUTime
	swfUsedMemory
	swfRequested
	swfEstimate
	swfRequestedMemory
	swfStatus
	swfUser
	swfGroup
	swfExecutable
	swfQueue
	swfPartition
	swfPreceding
	swfThinkTime
	swfFields
)

// The fields that become attributes, and their names as those. The memory is for one processor.
var (
	swfAttributeFields = [...]int{swfPartition, swfGroup, swfExecutable, swfRequestedMemory, swfUsedMemory, swfCPUTime}
	swfAttributes      = []string{
		"partition", "group", "executable", "requested_memory_kb", "used_memory_kb", "cpu_time_s",
	}
)

// The statuses of a row. Those from swfContinued to swfLastFailed are of one slice of a preempted job.
const (
	swfFailed = iota
	swfCompleted
	swfContinued
	swfLastCompleted
	swfLastFailed
	swfCancelled
)

var swfStates = [...]string{
	swfFailed: workload.LogFailed, swfCompleted: workload.LogCompleted, swfContinued: logRunning,
	swfLastCompleted: workload.LogCompleted, swfLastFailed: workload.LogFailed, swfCancelled: workload.LogCancelled,
}

// A swfLine is a comment or a row, as far as it can be read without the others.
type swfLine struct {
	number, bytes int
	comment       string
	unusable      string // why the row is skipped

	id, user, queue, state      string
	attributes                  workload.Attributes
	rank                        int64
	submit, wait, run, estimate cluster.Time
	width                       float64
	otherWidth                  bool // the job was given another number of processors than its width
	slice                       bool

	preceding float64 // a job's number; see readDependence
	think     cluster.Time
}

// describe sets all of a job that a row states, but for its stages.
func (line *swfLine) describe(job *workload.Job) {
	job.ID, job.Submit, job.User, job.Queue = line.id, line.submit, line.user, line.queue
	job.Attributes, job.Logged = line.attributes, workload.Log{State: line.state}
	if line.wait >= 0 {
		job.Logged.Wait, job.Logged.Turnaround = workload.SpanOf(line.wait), workload.SpanOf(line.wait+line.run)
	}
}

type swfParser struct {
	lines        *input.Lines
	allocated    bool // the width is that field, not the requested one
	started      bool // a row was seen, so what follows is no title
	dependencies bool // fields 17 and 18 are read
	row          swfRow
}

func (p *swfParser) next(line *swfLine) error {
	for p.lines.Next() {
		text := strings.TrimSpace(p.lines.Text())
		line.number, line.bytes, line.comment = p.lines.Place().Line, len(p.lines.Text()), ""
		if text[0] == ';' {
			line.comment = text
			return nil
		}
		p.row.split(text)
		p.started = p.started || text[0]-'0' <= 9 || p.row.whole && !math.IsNaN(p.row.value(swfSubmit))
		if p.started {
			line.unusable = p.parse(line)
			return nil
		}
	}
	return cmp.Or(p.lines.Err(), io.EOF)
}

// parse fills in the line from the row, and returns why it cannot be used, if so.
func (p *swfParser) parse(line *swfLine) (unusable string) {
	row := &p.row
	if !row.whole {
		return "fewer than 18 fields"
	}
	allocated := row.value(swfAllocated)
	line.width = row.value(swfRequested)
	if line.width <= 0 || p.allocated && allocated > 0 {
		line.width = allocated
	}
	line.otherWidth = allocated > 0 && allocated != line.width
	number, status := row.value(swfNumber), row.value(swfStatus)
	line.id, line.user, line.queue = row.text(swfNumber), row.name(swfUser), row.name(swfQueue)
	line.rank, line.attributes = int64(number), row.attributes()
	line.slice, line.state = status >= swfContinued && status <= swfLastFailed, ""
	if status >= swfFailed && status <= swfCancelled {
		line.state = swfStates[int(status)]
	}
	if p.dependencies {
		line.readDependence(row)
	}
	var submitOK, waitOK, runOK, estimateOK bool
	line.submit, submitOK = cluster.FromSeconds(row.value(swfSubmit))
	line.wait, waitOK = cluster.FromSeconds(row.value(swfWait))
	line.run, runOK = cluster.FromSeconds(row.value(swfRun))
	line.estimate, estimateOK = cluster.FromSeconds(row.value(swfEstimate))
	if !waitOK { // the replay does not need it
		line.wait = -1
	}
	switch {
	case !submitOK || !runOK || !estimateOK, !(math.Abs(number) < 1<<53), math.IsNaN(status),
		line.width != math.Trunc(line.width):
		return "a field is not a number in range"
	case line.submit < 0 && !line.slice: // only a job's first slice has one
		return noSubmit
	case status == swfCancelled && (line.run <= 0 || allocated == 0):
		return "cancelled while waiting"
	case line.run < 0:
		return "no run time"
	case line.width < 1 || allocated == 0 && line.run == 0:
		return "no processors"
	}
	return ""
}

// A swfRow is one line of a file, split into fields.
type swfRow struct {
	line  string
	whole bool                    // it has all the fields; further ones are ignored
	edges [2*swfFields + 64]int32 // where each field starts and ends, and whatever else a block of 64 bytes has
}

// split finds the fields of a line. It is the busiest loop of a read, so it takes 64 bytes at a time, with no branch
// for each byte.
func (row *swfRow) split(line string) {
	row.line = line
	found, inField := 0, uint64(0)
	for start := 0; start <= len(line) && found < 2*swfFields; start += 64 {
		var block [64]byte // the zeros after the line end its last field
		copy(block[:], line[start:])
		filled := filledBytes(&block, len(line)-start)
		for edges := filled ^ (filled<<1 | inField); edges != 0; edges &= edges - 1 {
			row.edges[found] = int32(start + bits.TrailingZeros64(edges))
			found++
		}
		inField = filled >> 63
	}
	row.whole = found >= 2*swfFields
}

// filledBytes returns a bit for each of a block's first bytes that is above a space.
func filledBytes(block *[64]byte, first int) (filled uint64) {
	const each, gather = 0x0101010101010101, 0x0102040810204080
	for i := 0; i < 64 && i < first; i += 8 {
		word := binary.LittleEndian.Uint64(block[i&56:])
		above := (word&(0x7f*each) + (0x7f-' ')*each | word) >> 7 & each
		filled |= above * gather >> 56 << (i & 63)
	}
	return filled
}

func (row *swfRow) text(field int) string { return row.line[row.edges[2*field]:row.edges[2*field+1]] }

// value returns a field as a number, or NaN.
func (row *swfRow) value(field int) float64 {
	text := row.text(field)
	if text == "-1" {
		return -1
	}
	if value, ok := input.Finite(text); ok {
		return value
	}
	return math.NaN()
}

func (row *swfRow) attributes() workload.Attributes {
	var values [len(swfAttributeFields)]string
	for i, field := range swfAttributeFields {
		values[i] = row.name(field)
	}
	return workload.NewAttributes(swfAttributes, values[:])
}

// name returns a field as text; it is empty if the field is unknown.
func (row *swfRow) name(field int) string {
	if text := row.text(field); text != "-1" {
		return text
	}
	return ""
}
