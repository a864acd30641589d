package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
)

// Reasons that several readers give.
const (
	tooManyFields = "more fields than the table has columns"
	notANumber    = "a field is missing, or not a number in range"
	neverRan      = "never ran"
	stillRunning  = "had not ended"
	noSubmit      = "no submit time"
	endsEarly     = "ends before it starts"
	noRequest     = "no resource request"
)

// A schema is a published table. With a header its columns go by name, and without one by position.
type schema struct {
	columns   []string                  // in the published order; a|b are two names of one, and a? is optional
	signature []string                  // the columns by which a header is known (default: all that are not optional)
	looks     func(cells []string) bool // whether these cells, one per column, are a row; nil if the table needs a header
}

func columnIn(names []string, column string) int {
	return input.Column(names, strings.Split(column, "|")...)
}

// lacking returns the columns that are neither optional nor among names.
func lacking(names, columns []string) (missing []string) {
	for _, column := range columns {
		if !strings.HasSuffix(column, "?") && columnIn(names, column) < 0 {
			first, _, _ := strings.Cut(column, "|")
			missing = append(missing, first)
		}
	}
	return missing
}

func (s schema) shape() input.Shape {
	signature := s.signature
	if signature == nil {
		signature = s.columns
	}
	shape := input.Shape{Header: func(names []string) bool { return lacking(names, signature) == nil }}
	if width := len(s.columns); s.looks != nil {
		shape.Row = func(cells []string) bool {
			return len(cells) >= width && !overflows(cells, width) && s.looks(cells[:width])
		}
	}
	return shape
}

func (s schema) matches(f *input.File) bool { return s.shape().Matches(f) }

// overflows reports whether something stands past the last column.
func overflows(cells []string, width int) bool {
	return len(cells) > width && slices.ContainsFunc(cells[width:], func(cell string) bool { return cell != "" })
}

// numbersAt reports whether the given cells are numbers.
func numbersAt(cells []string, columns ...int) bool {
	return !slices.ContainsFunc(columns, func(column int) bool { return !input.IsNumber(cells[column]) })
}

// isCode reports whether a cell holds a number of one digit, such as the type of an event.
func isCode(cell string) bool {
	return len(strings.TrimSuffix(cell, ".0")) == 1 && input.IsNumber(cell)
}

// read shows visit the rows of all the parts. It returns why it skips a row, or nothing.
func (s schema) read(r *Reading, visit func(*row) (skipped string)) error {
	return r.Each(func(f *input.File) error { return s.readPart(r, f, visit) })
}

func (s schema) readPart(r *Reading, f *input.File, visit func(*row) (skipped string)) error {
	table, err := f.Table(s.shape(), "the columns "+strings.Join(lacking(nil, s.columns), ", "))
	if err != nil {
		return err
	}
	if missing := lacking(table.Names, s.columns); table.Names != nil && missing != nil {
		return fault.At(f.At(0), "the table lacks the columns %s, so it cannot be replayed; give a file that has them",
			strings.Join(missing, ", "))
	}
	columns := make([]int, len(s.columns))
	for i, column := range s.columns {
		columns[i] = i
		if table.Names != nil {
			columns[i] = columnIn(table.Names, column)
		}
	}
	return r.readRows(&row{Table: table, columns: columns}, func(row *row) string {
		if overflows(row.Cells, cmp.Or(len(row.Names), len(columns))) {
			return tooManyFields
		}
		return visit(row)
	})
}
