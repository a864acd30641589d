package traces

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/traces/spool"
	"github.com/planstep/planstep/workload"
	"github.com/planstep/planstep/workload/survey"
)

// A Reading is one pass over the parts of a trace or a machine list. A reader counts Rows, calls Add, Skip and
// Repair, and sets Cluster if the input states one. Those calls return nothing: a failure in one makes the next read
// of the file fail, and is the error of the whole reading.
type Reading struct {
	Report
	Settings Settings
	Cluster  *cluster.Spec // with times as the input has them
	Jobs     spool.Jobs    // likewise
	Survey   survey.Survey // likewise
	Offset   cluster.Time  // what to subtract from those; set when the reading is done

	// NodesInferred says that Cluster is the nodes on which the jobs ran, and that their labels serve only for those.
	NodesInferred bool
	PoolNodes     int // see [Trace.PoolNodes]

	ctx    context.Context
	fail   context.CancelCauseFunc
	format Format
	paths  []string
	first  *input.File
	detect func(*input.File, bool) (Format, error) // a field, since the table of formats cannot refer to itself
}

// Read reads the files as the parts of one trace, or of one machine list. Close the result's Jobs when done.
func Read(ctx context.Context, paths []string, options Settings, machines bool) (*Reading, error) {
	if len(paths) == 0 {
		return nil, fault.New("no file is given; name one, or - for standard input")
	}
	r := &Reading{Settings: options, paths: paths, detect: detect}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	var err error
	r.first, err = open(r.ctx, paths[0], options.Options)
	if err != nil {
		return nil, err
	}
	defer r.first.Close()
	if err = r.choose(machines); err == nil {
		err = r.format.Read(r)
	}
	if err = cmp.Or(r.Err(), err); err == nil {
		err = r.finish()
	}
	if err != nil {
		r.Jobs.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reading) choose(machines bool) (err error) {
	switch {
	case r.Settings.Format != "":
		r.format, err = named(r.Settings.Format)
	case (r.Settings.Columns != Columns{} || r.Settings.Table.Header != "") && !machines && !pbs.Detect(r.first):
		r.format = jobTable
	default:
		r.format, err = detect(r.first, machines)
	}
	r.Format = r.format.Name
	switch {
	case err != nil || r.format.Machines == machines:
		return err
	case machines:
		return fault.At(r.first.At(0), "this is a trace of jobs (%s), not a list of machines; give it with --trace", r.Format)
	}
	return fault.At(r.first.At(0), "this lists machines (%s), and has no jobs with submit times and durations; "+
		"give it as cluster.file, beside a trace", r.Format)
}

func (r *Reading) finish() error {
	if r.format.Machines && r.Cluster != nil && len(r.Cluster.Nodes) > 0 {
		return nil
	}
	if r.Survey.Jobs == 0 {
		why := []string{"it has no rows"}
		if r.Skipped.Rows > 0 {
			why = []string{"every row was skipped"}
		}
		for _, reason := range r.Skipped.Reasons {
			why = append(why, reason.String())
		}
		return fault.At(r.first.At(0), "nothing in it can be used as %s: %s; check the file and its format",
			r.Format, strings.Join(why, "; "))
	}
	if !r.format.KeepTimes {
		r.Offset = r.Survey.First
	}
	return r.Jobs.Sort()
}

// Each opens the parts in turn, and calls read with each. A reader calls it once.
func (r *Reading) Each(read func(*input.File) error) error {
	for i, path := range r.paths {
		f := r.first
		if i > 0 {
			var err error
			f, err = r.openPart(path)
			if err != nil {
				return err
			}
		}
		err := r.readPart(path, f, read)
		if i > 0 {
			f.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reading) openPart(path string) (*input.File, error) {
	if slices.ContainsFunc(r.Inputs, func(earlier Input) bool { return earlier.Path == path }) {
		return nil, fault.At(fault.Place{File: path}, "this part is given twice; remove one")
	}
	f, err := open(r.ctx, path, r.Settings.Options)
	if err != nil || r.Settings.Format != "" || r.format.Detect(f) {
		return f, err
	}
	isTable := func(format Format) bool { return format.Name == sacctName || format.Name == "table" }
	if other, err := r.detect(f, r.format.Machines); err == nil && (!isTable(other) || !isTable(r.format)) {
		f.Close()
		return nil, fault.At(f.At(0), "this part is %s, but %s is %s; give parts of one format, or convert them first",
			other.Name, r.first.Name, r.Format)
	}
	return f, nil // the reader will say what it lacks
}

func (r *Reading) readPart(path string, f *input.File, read func(*input.File) error) error {
	if err := read(f); err != nil {
		return err
	}
	hash, err := f.Finish()
	r.Inputs = append(r.Inputs, Input{path, hash})
	return err
}

// Add takes a copy of a job, so the reader may use it again. Jobs of one submit time stay in the order of the calls.
// A job that fails [workload.Job.Check] fails the reading.
func (r *Reading) Add(job *workload.Job, at fault.Place) { r.AddRanked(job, at, 0) }

// AddRanked is like Add, but jobs of one submit time go by rank.
func (r *Reading) AddRanked(job *workload.Job, at fault.Place, rank int64) {
	err := job.Check()
	for _, name := range [...]string{job.ID, job.Queue, job.User, job.Logged.State, job.Attributes.Packed} {
		if !utf8.ValidString(name) {
			err = fault.New("%s is not UTF-8 text; save the file as UTF-8", fault.Quote(name))
		}
	}
	if job.Submit > cluster.MaxTime {
		err = fault.New("submit time %v is out of range; give one of at most 200 years, and check its unit", job.Submit)
	}
	if err != nil {
		r.fail(fault.In(err, at))
		return
	}
	r.Survey.Add(job, at)
	if len(r.Survey.Queues) > cluster.MaxQueues {
		r.fail(fault.At(at, "the jobs name more than %d queues; merge some", cluster.MaxQueues))
	}
	if len(r.Survey.Attributes) > workload.MaxAttributes {
		r.fail(fault.At(at, "the jobs have more than %d names of attributes; drop some", workload.MaxAttributes))
	}
	if err := r.Jobs.Add(job, rank); err != nil {
		r.fail(err)
	}
}

// Skip counts a row that is left out. The reason is one of a few fixed phrases, such as "no processors".
func (r *Reading) Skip(at fault.Place, reason string) { r.count(&r.Skipped, "skipped", at, reason) }

// Repair counts a row that is used with a change. The reason is one of a few fixed phrases.
func (r *Reading) Repair(at fault.Place, reason string) { r.count(&r.Repaired, "repaired", at, reason) }

func (r *Reading) count(tally *Tally, what string, at fault.Place, reason string) {
	if r.Settings.Strict && r.Err() == nil {
		r.fail(fault.At(at, "this row would be %s (%s); mend it, or read the trace without --strict", what, reason))
	}
	tally.add(at, reason)
}

// noteCount tells how often a rule applied to rows that are sound, and so are no repairs that --strict would refuse.
func (r *Reading) noteCount(what string, count int) {
	if count > 0 {
		r.Notes = append(r.Notes, what+": "+strconv.Itoa(count))
	}
}

// Err returns what has failed the reading so far. Only a reader that works long without reading needs to ask.
func (r *Reading) Err() error { return context.Cause(r.ctx) }
