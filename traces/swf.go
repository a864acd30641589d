package traces

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/ahead"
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
	Width        string `oneof:"requested,allocated" doc:"which count of processors a job takes; the other stands in where it is missing (default: requested)"`
	Dependencies bool   `doc:"a job comes after the one in its field 17, by the think time in field 18"`
}

func detectSWF(f *input.File) bool {
	return slices.ContainsFunc(f.HeadLines(), func(line string) bool {
		if key, _ := swfHeader(line); key == "maxprocs" || key == "maxnodes" {
			return true
		}
		var row swfRow
		row.split(line)
		if !row.whole {
			return false
		}
		for field := range swfFields {
			if math.IsNaN(row.value(field)) {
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
	widest       float64 // of the jobs
	otherWidths  int     // rows that were allocated another number of processors
	job          workload.Job
	slices       *swfSlices       // of the present part
	predecessors *swfPredecessors // nil unless they are read
}

func readSWF(r *Reading) error {
	s := &swfReader{Reading: r}
	s.job.Stages = []workload.Stage{processorGang(1)}
	if r.Settings.SWF.Dependencies {
		s.predecessors = newSWFPredecessors()
	}
	err := r.Each(s.readPart)
	r.noteCount("rows that take their requested processors, and not the allocated ones (workload.swf.width)",
		s.otherWidths)
	switch {
	case s.procs > 0:
		r.pool(int(s.procs))
		r.PoolNodes = int(s.nodes)
	case s.nodes >= s.widest && s.nodes > 0:
		r.pool(int(s.nodes))
		r.PoolNodes = int(s.nodes)
	case s.nodes > 0:
		r.Notes = append(r.Notes, "some jobs have more processors than MaxNodes, and there is no MaxProcs, so the "+
			"machine's size is unknown; state it with --nodes and --node-size")
	}
	return err
}

// readPart makes jobs of the lines, which another goroutine parses meanwhile.
func (s *swfReader) readPart(f *input.File) error {
	const batch = 4096
	s.slices = s.newSlices()
	defer s.slices.rows.close()
	parser := swfParser{lines: f.Lines(), allocated: s.Settings.SWF.Width == "allocated"}
	parser.dependencies = s.predecessors != nil
	lines := ahead.NewBounded(batch, parser.next, func(line *swfLine) int { return line.bytes })
	defer lines.Stop()
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return s.slices.finish()
		case err != nil:
			return err
		case line.comment == "":
			s.addRow(line, f.At(line.number))
		default:
			if err := s.readComment(line.comment); err != nil {
				return fault.In(err, f.At(line.number))
			}
		}
	}
}

// readComment takes how preempted jobs are logged, and the machine's size. Of several parts, the largest counts.
func (s *swfReader) readComment(line string) error {
	key, value := swfHeader(line)
	if key == "preemption" {
		s.slices.repeats = strings.EqualFold(value, "Double") || strings.EqualFold(value, "No")
	}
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

func (s *swfReader) addRow(row *swfLine, at fault.Place) {
	s.Rows++
	switch {
	case row.unusable != "":
		s.Skip(at, row.unusable)
		return
	case row.width > workload.MaxTasks || row.width > s.procs && s.procs > 0:
		s.Skip(at, "more processors than the machine has")
		return
	case row.otherWidth:
		s.otherWidths++
	}
	s.widest = max(s.widest, row.width)
	if row.slice {
		s.slices.add(row, at)
		return
	}
	s.slices.noteWhole(row.rank)
	row.describe(&s.job)
	if s.predecessors != nil {
		s.predecessors.link(s.Reading, &s.job, row, at)
	}
	stage := &s.job.Stages[0]
	stage.Count = int(row.width)
	s.replayRun(stage, at, row.run, row.estimate)
	s.AddRanked(&s.job, at, row.rank)
}

// A numberSet holds job numbers, as bits in words of 64.
type numberSet map[int64]uint64

func (s numberSet) add(number int64)      { s[number>>6] |= 1 << (number & 63) }
func (s numberSet) has(number int64) bool { return s[number>>6]>>(number&63)&1 != 0 }
