// Package audit checks a result folder from its tables alone. It keeps books of its own and shares no code with the
// engine, so that one mistake cannot hide in both.
package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/table"
)

// A Rule is something that holds in every sound result.
type Rule string

// The rules.
const (
	Keys       Rule = "keys"        // rows refer to jobs, stages and nodes that exist, once
	States     Rule = "states"      // a job has one final state, which its times and containers bear out
	NodesUp    Rule = "nodes_up"    // containers are on nodes only while those are up
	Capacity   Rule = "capacity"    // no node uses more than it has of an enforced type
	Labels     Rule = "labels"      // a task is on a node that its label allows, or borrows one whose label is shared
	Sizes      Rule = "sizes"       // a task uses what its stage asks for, or less while suspended
	StageOrder Rule = "stage_order" // no task works before its stage's parents have finished
	Masters    Rule = "masters"     // an attempt's tasks run while its one master does
	Gangs      Rule = "gangs"       // a gang starts, and is cut, as one
	Work       Rule = "work"        // tasks do their stage's work, no more and no less, in the time that it takes
	Waits      Rule = "waits"       // a job's causes add up to its pending time, which its containers bear out
	Plan       Rule = "plan"        // the plan books no more than the cluster has

	ResourceSeconds Rule = "resource_seconds" // the jobs' and the queues' totals are those of the containers

	Slowdowns    Rule = "slowdowns"    // a task's pace is that of its node, its locality and its gang
	Launches     Rule = "launches"     // a container launches from its grant, and a master before it asks for any
	Failures     Rule = "failures"     // a job fails when, and only when, one of its tasks has used up its attempts
	Dependencies Rule = "dependencies" // a job is submitted when those before it have ended, and it has thought
	Executors    Rule = "executors"    // tasks keep to the cores and the lives of executors, and those to their bounds
)

// examplesKept is how many breaches of one rule are written out.
const examplesKept = 5

// A Report is what an audit found.
type Report struct {
	Jobs   int     `json:"jobs"`
	Rows   int     `json:"container_rows"`
	Faults []Fault `json:"faults"`
}

// A Fault is the breaches of one rule.
type Fault struct {
	Rule     Rule     `json:"rule"`
	Count    int      `json:"count"`
	Examples []string `json:"examples"` // rows count from 0
}

// Err describes the faults, and is nil if there are none.
func (r *Report) Err() error {
	if len(r.Faults) == 0 {
		return nil
	}
	text := "the audit failed"
	for _, f := range r.Faults {
		text += fmt.Sprintf("\n%s: %d\n  %s", f.Rule, f.Count, strings.Join(f.Examples, "\n  "))
	}
	return errors.New(text)
}

// Check audits a folder, and returns its faults as an error.
func Check(ctx context.Context, dir string) error {
	report, err := Folder(ctx, dir)
	if err != nil {
		return err
	}
	return report.Err()
}

// Folder audits the result of a run. Its error means that the tables could not be read.
func Folder(ctx context.Context, dir string) (*Report, error) {
	a := &auditor{ctx: ctx, dir: dir, Report: Report{Faults: []Fault{}}}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fault.At(fault.Place{File: dir}, "this is a file; name the folder that simulate run wrote")
	}
	if a.has("runs") {
		return nil, fault.At(fault.Place{File: dir},
			"this is a comparison; audit one of its results, which are the folders below runs")
	}
	if a.has("jobs") && !a.has("containers") {
		return nil, fault.At(fault.Place{File: dir},
			"there is no containers.arrow to audit; run again without results.containers=false")
	}
	for _, step := range []func() error{
		a.readModel, a.readNodes, a.readJobs, a.readSharedLabels, a.readStages, a.readWaits,
		a.bookContainers, a.bookTasks,
		a.checkContainers, a.checkTasks, a.checkJobs, a.checkCapacity, a.checkUsage, a.checkPlan,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &a.Report, nil
}

type auditor struct {
	Report
	ctx context.Context
	dir string

	model         model
	types         []string // column names
	enforced      []int
	enlarges      bool     // containers may be allocated more than their stage asks for
	unseenMasters bool     // they have no rows, and may work on after a job's last task
	shared        []string // the labels that are not exclusive
	shapes        []vector
	shapeIDs      map[vector]int32

	nodes    []*node
	nodeKeys map[int64]*node
	jobs     []*job
	jobKeys  map[int64]*job
}

func (a *auditor) path(name string) string { return filepath.Join(a.dir, name+".arrow") }

func (a *auditor) has(name string) bool {
	_, err := os.Stat(a.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (a *auditor) read(name string, visit func(*table.Batch)) error {
	return table.Read(a.path(name), func(b *table.Batch) error {
		visit(b)
		return a.ctx.Err()
	})
}

func (a *auditor) breach(rule Rule, format string, args ...any) {
	i := slices.IndexFunc(a.Faults, func(f Fault) bool { return f.Rule == rule })
	if i < 0 {
		i = len(a.Faults)
		a.Faults = append(a.Faults, Fault{Rule: rule})
	}
	f := &a.Faults[i]
	f.Count++
	if f.Count <= examplesKept {
		f.Examples = append(f.Examples, fmt.Sprintf(format, args...))
	}
}

// A vector is an amount of each type in thousandths, which makes sums exact.
type vector [cluster.MaxTypes]int64

const thousandths = 1000

// amounts are a batch's columns for the resource types.
type amounts [][]float64

func (a *auditor) amounts(b *table.Batch, prefix, suffix string) (columns amounts) {
	for _, name := range a.types {
		columns = append(columns, b.Floats(prefix+name+suffix))
	}
	return columns
}

// vector returns a row's amounts, with -1 for one that cannot be.
func (columns amounts) vector(row int) (r vector) {
	for t, column := range columns {
		r[t] = -1
		if column[row] >= 0 && column[row] < math.MaxInt64/thousandths {
			r[t] = int64(column[row]*thousandths + 0.5)
		}
	}
	return r
}

// shape numbers the distinct vectors, of which there are few.
func (a *auditor) shape(r vector) int32 {
	if last := len(a.shapes) - 1; last >= 0 && a.shapes[last] == r {
		return int32(last)
	}
	id, known := a.shapeIDs[r]
	if !known {
		id = int32(len(a.shapes))
		a.shapeIDs[r] = id
		a.shapes = append(a.shapes, r)
	}
	return id
}

// agree reports whether two sums are equal but for the order in which they were rounded.
func agree(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b), 1) }
