package split

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/formula"
	"github.com/planstep/planstep/internal/lazy"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/reports/internal/result"
)

// mostGroups bounds the groups of one run.
const mostGroups = 10_000

var byFlag = fault.Place{File: "--by"}

// A Rule says which jobs belong together.
type Rule struct {
	By   string   // a column of jobs.arrow, or a formula of columns
	Bins []string // where ranges of numbers meet, or the one word none; without any, they are chosen to suit the values

	// Keeps, if set, says which jobs count at all. With it By may be empty, for one group of those.
	Keeps func(queue string, submit cluster.Time) bool
}

// A Label names a group.
type Label struct {
	Name  string
	Place float64 // in the order of groups that have one
}

var noValue = Label{"(none)", math.Inf(1)}

// A grouping is a rule whose bins are settled, so that every run gets the same.
type grouping struct {
	by      string
	keeps   func(queue string, submit cluster.Time) bool
	numeric bool  // the groups are numbers or ranges of them, and have their order
	bins    *bins // nil if each value is a group
}

// identifier matches the attributes whose numbers are names, such as SWF's, so that ranges of them would mean nothing.
var identifier = lazy.Regexp(`(?i)^(attributes\.)?(group|executable|partition|account|project|uid|gid|\w+_id)$`)

// Labels returns the group of each row of a run's jobs.arrow. The jobs of one group share a pointer.
func (r Rule) Labels(run *result.Run) ([]*Label, error) {
	g, err := r.fit(func(yield func(*result.Run, error) bool) { yield(run, nil) })
	if err != nil {
		return nil, err
	}
	return g.labels(run)
}

// fit checks the rule on some runs, and chooses bins for their values if it states none.
func (r Rule) fit(runs iter.Seq2[*result.Run, error]) (g *grouping, err error) {
	g = &grouping{by: cmp.Or(r.By, `"all"`), keeps: r.Keeps}
	var numbers extent
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		err = g.eachValue(run, func(value any) error {
			if number, isNumber := value.(float64); isNumber {
				g.numeric = true
				numbers.add(number)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	switch {
	case slices.Equal(r.Bins, []string{"none"}):
	case len(r.Bins) > 0 && !g.numeric:
		err = fault.At(binsFlag, "%s gives no numbers to put into bins; leave the flag out", fault.Quote(r.By))
	case len(r.Bins) > 0:
		g.bins, err = parseBins(r.Bins, r.By)
	case identifier().MatchString(r.By):
		g.numeric = false
	case g.numeric:
		g.bins = chooseBins(numbers, r.By)
	}
	return g, err
}

// labels is [Rule.Labels] under the settled bins.
func (g *grouping) labels(run *result.Run) (labels []*Label, err error) {
	known := map[any]*Label{}
	err = g.eachValue(run, func(value any) error {
		if number, isNumber := value.(float64); isNumber && g.bins != nil {
			value = g.bins.indexOf(number)
		}
		if known[value] == nil {
			known[value] = new(g.label(value))
		}
		if len(known) > mostGroups {
			return fault.At(byFlag, "%s makes more than %d groups; choose something that more jobs share",
				fault.Quote(g.by), mostGroups)
		}
		labels = append(labels, known[value])
		return nil
	})
	return labels, err
}

func (g *grouping) label(value any) Label {
	switch v := value.(type) {
	case nil:
		return noValue
	case int:
		return Label{g.bins.name(v), float64(v)}
	case float64:
		if !g.numeric {
			return Label{Name: formatIn(g.by, v)}
		}
		return Label{formatIn(g.by, v), v}
	}
	return Label{Name: fmt.Sprint(value)}
}

// A row is one job among the columns that a formula reads.
type row struct {
	batch *table.Batch
	cells map[string][]any
	index int
}

func (r *row) cell(column string) any {
	if r.cells[column] == nil {
		r.cells[column] = r.batch.Cells(column)
	}
	if whole, isWhole := r.cells[column][r.index].(int64); isWhole {
		return float64(whole)
	}
	return r.cells[column][r.index]
}

// eachValue shows the rule's value for each job: a float64, a string, a bool or nil.
func (g *grouping) eachValue(run *result.Run, see func(any) error) error {
	path := run.Path("jobs")
	header, err := table.ReadHeader(path)
	if err != nil {
		return err
	}
	value, err := compile(g.by, header)
	if err != nil {
		return fault.In(err, byFlag)
	}
	return table.Read(path, func(b *table.Batch) error {
		r := &row{batch: b, cells: map[string][]any{}}
		for ; r.index < b.Len; r.index++ {
			if err := see(value(r)); err != nil {
				return err
			}
		}
		return nil
	})
}

var attribute = lazy.Regexp(`\battributes\.(\w+)`)

func compile(text string, header table.Header) (func(*row) any, error) {
	text = attribute().ReplaceAllStringFunc(text, func(match string) string { // an attribute is a column too
		name := attribute().FindStringSubmatch(match)[1]
		if slices.Contains(header.Columns, "attribute_"+name) {
			return "attribute_" + name
		}
		return name
	})
	if slices.Contains(header.Columns, text) {
		return func(r *row) any { return r.cell(text) }, nil
	}
	f, err := formula.Compile(text, variablesOf(header))
	if err != nil {
		return nil, err
	}
	return func(r *row) any { // a job for which the formula has no value is in no group
		switch f.Type() {
		case formula.Number:
			if number, err := f.Number(r); err == nil {
				return number
			}
		case formula.Text:
			if text, err := f.Text(r); err == nil && text != "" {
				return text
			}
		case formula.Truth:
			if holds, err := f.Truth(r); err == nil {
				return strconv.FormatBool(holds)
			}
		}
		return nil
	}, nil
}

func variablesOf(header table.Header) (variables []formula.Variable[*row]) {
	for i, name := range header.Columns {
		v := formula.Variable[*row]{Name: name}
		switch header.Types[i].(type) {
		case string:
			v.Text = func(r *row) string { return cellOr(r, name, "") }
		case bool:
			v.Truth = func(r *row) bool { return cellOr(r, name, false) }
		default:
			v.Number = func(r *row) float64 { return cellOr(r, name, math.NaN()) }
		}
		variables = append(variables, v)
	}
	return variables
}

func cellOr[T any](r *row, column string, null T) T {
	if value, present := r.cell(column).(T); present {
		return value
	}
	return null
}
