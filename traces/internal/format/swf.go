package format

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var swf = Format{
	Name: "swf", Doc: "the Standard Workload Format of the Parallel Workloads Archive",
	Detect: detectSWF, Read: readSWF,
}

// SWFOptions say how a row of the Standard Workload Format becomes a job.
type SWFOptions struct {
	Width string `oneof:"requested,allocated" doc:"which count of processors a job takes; the other stands in where it is missing (default: requested)"`
}

// The fields of a row that are used, from 0.
const (
	swfNumber    = 0
	swfSubmit    = 1
	swfRun       = 3
	swfAllocated = 4
	swfRequested = 7
	swfEstimate  = 8
	swfStatus    = 10
	swfUser      = 11
	swfQueue     = 14
	swfFields    = 18
)

// A swfRow is the fields of one line.
type swfRow struct {
	line       string
	start, end [swfFields]int32
}

// split reports whether the line has all the fields. Further ones are ignored.
func (row *swfRow) split(line string) bool {
	row.line = line
	i := 0
	for field := range swfFields {
		for i < len(line) && line[i] <= ' ' {
			i++
		}
		if i == len(line) {
			return false
		}
		row.start[field] = int32(i)
		for i < len(line) && line[i] > ' ' {
			i++
		}
		row.end[field] = int32(i)
	}
	return true
}

func (row *swfRow) text(field int) string { return row.line[row.start[field]:row.end[field]] }

// number returns a field's value, or NaN.
func (row *swfRow) number(field int) float64 {
	text := row.text(field)
	if text == "-1" {
		return -1
	}
	whole := int64(0)
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 && i < 18 {
			whole = 10*whole + int64(digit)
		} else if value, ok := input.Finite(text); ok {
			return value
		} else {
			return math.NaN()
		}
	}
	return float64(whole)
}

// name returns a field that names a user or a queue; it is empty if that is unknown.
func (row *swfRow) name(field int) string {
	if text := row.text(field); text != "-1" {
		return text
	}
	return ""
}

func detectSWF(f *input.File) bool {
	return slices.ContainsFunc(f.HeadLines(), func(line string) bool {
		if key, _ := swfHeader(line); key == "maxprocs" || key == "maxnodes" {
			return true
		}
		var row swfRow
		if !row.split(line) {
			return false
		}
		for field := range swfFields {
			if math.IsNaN(row.number(field)) {
				return false
			}
		}
		return true
	})
}

// swfHeader returns the key, in small letters, and the value of a line such as "; MaxProcs: 128".
func swfHeader(line string) (key, value string) {
	comment, isComment := strings.CutPrefix(strings.TrimSpace(line), ";")
	if key, value, found := strings.Cut(comment, ":"); isComment && found {
		return input.ColumnName(key), strings.TrimSpace(value)
	}
	return "", ""
}

type swfReader struct {
	*Reading
	procs, nodes float64 // from the header; 0 if it has none
	row          swfRow
	job          workload.Job
}

func readSWF(r *Reading) error {
	s := &swfReader{Reading: r}
	s.job.Stages = []workload.Stage{{Gang: workload.All}}
	s.job.Stages[0].Size = cluster.Size{{Type: "vcores", Value: 1}}
	err := r.Each(s.readPart)
	if processors := s.processors(); processors > 0 {
		pool := conf.Defaults[cluster.Spec]()
		pool.Nodes = []cluster.NodeGroup{{Count: 1, Size: cluster.Size{{Type: "vcores", Value: processors}}}}
		r.Cluster = &pool
	}
	return err
}

func (s *swfReader) processors() float64 { return cmp.Or(s.procs, s.nodes) }

func (s *swfReader) readPart(f *input.File) error {
	lines, started := f.Lines(), false
	for lines.Next() {
		line := strings.TrimLeft(lines.Text(), " \t")
		if line[0] == ';' {
			if err := s.readComment(line); err != nil {
				return fault.In(err, lines.Place())
			}
			continue
		}
		whole := s.row.split(line)
		if started = started || line[0] >= '0' && line[0] <= '9' || whole && !math.IsNaN(s.row.number(swfSubmit)); !started {
			continue // a title
		}
		s.Rows++
		if !whole {
			s.Skip(lines.Place(), "fewer than 18 fields")
		} else if reason := s.readRow(lines.Place()); reason != "" {
			s.Skip(lines.Place(), reason)
		}
	}
	return lines.Err()
}

// readComment takes the machine's size. Of several parts, the largest counts.
func (s *swfReader) readComment(line string) error {
	key, value := swfHeader(line)
	if key != "maxprocs" && key != "maxnodes" || value == "" {
		return nil
	}
	count, ok := input.Finite(strings.Fields(value)[0]) // the sizes of partitions may follow
	switch {
	case !ok || count > cluster.MaxAmount || count != math.Trunc(count):
		return fault.New("%s is no size of a machine; give a whole number, or -1", fault.Quote(value))
	case key == "maxprocs":
		s.procs = max(s.procs, count)
	default:
		s.nodes = max(s.nodes, count)
	}
	return nil
}

// readRow adds the row's job, or returns why it has none.
func (s *swfReader) readRow(at fault.Place) (skipped string) {
	row := &s.row
	width, other := row.number(swfRequested), row.number(swfAllocated)
	if s.Options.SWF.Width == "allocated" {
		width, other = other, width
	}
	if width <= 0 {
		width = other
	}
	number, status := row.number(swfNumber), row.number(swfStatus)
	submit, submitOK := input.Seconds(row.number(swfSubmit))
	run, runOK := input.Seconds(row.number(swfRun))
	estimate, estimateOK := input.Seconds(row.number(swfEstimate))
	switch {
	case !submitOK || !runOK || !estimateOK || !(math.Abs(number+status) < 1<<53) || width != math.Trunc(width):
		return "a field is not a number in range"
	case status >= 2 && status <= 4:
		return "slice of a checkpointed job"
	case submit < 0:
		return "no submit time"
	case run < 0:
		return "no run time"
	case width < 1:
		return "no processors"
	case width > min(cmp.Or(s.processors(), workload.MaxTasks), workload.MaxTasks):
		return "more processors than the machine has"
	}
	stage := &s.job.Stages[0]
	stage.Count = int(width)
	stage.Duration.Each, stage.Estimate = s.repairTimes(at, run, estimate)
	s.job.ID, s.job.Submit, s.job.User, s.job.Queue = row.text(swfNumber), submit, row.name(swfUser), row.name(swfQueue)
	s.AddRanked(&s.job, at, int64(number))
	return ""
}

// repairTimes returns the run time and the estimate of a batch job, such that it neither ends as it starts nor lacks
// an estimate. A run time above the estimate stays: the engine cuts the job there.
func (r *Reading) repairTimes(at fault.Place, run, estimate cluster.Time) (cluster.Time, cluster.Time) {
	if run == 0 {
		run = cluster.Second
		r.Repair(at, "run time of 0 raised to 1 s")
	}
	if estimate <= 0 {
		estimate = run
		r.Repair(at, "no estimate, so the run time stands in")
	}
	if run > estimate {
		r.Repair(at, "run time cut to the estimate")
	}
	return run, estimate
}
