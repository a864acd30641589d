package input

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/planstep/planstep/internal/fault"
)

// How far a table can be read ahead.
const (
	sampleRows  = 1000
	sampleBytes = 4 << 20
)

// A Table yields the rows of delimited text or of a [Source]. It passes over empty rows and repeats of the header,
// and trims each cell.
type Table struct {
	Headings []string // as the file has them; nil without a header
	Names    []string // the same, as ColumnName gives them
	Cells    []string // of the row, until the next

	file     *File
	line     int
	err      error
	notation notation

	semicolons bool // they separate the cells, as where points group thousands

	read     func() (Row, error)
	lastRead int   // the line of the last row that read gave
	ahead    []Row // rows that were read before their turn
	readErr  error // what followed those
}

// A Row is cells and the line on which they start. In a file without lines, that is the row's number.
type Row struct {
	Line  int
	Cells []string
}

// bytes is about how much memory the row holds.
func (r *Row) bytes() (sum int) {
	for _, cell := range r.Cells {
		sum += len(cell) + 16 // and the string's header
	}
	return sum
}

// A Source decodes a file into rows, with numbers as programs write them, and stops early if yield returns false.
// It may use the cells of a row again after yield returns.
type Source func(yield func(Row) bool) error

// TableOf returns the table of a source that decodes f, or nil if it has no header. That is the first of its first
// rows whose names, as [ColumnName] gives them, pass the test; with a nil test it is the first row.
func (f *File) TableOf(source Source, header func(names []string) bool) (*Table, error) {
	t, _ := f.findHeader(source, header)
	if t.Headings == nil {
		return nil, t.Err()
	}
	var sample [][]string
	for _, row := range t.Following(sampleRows) {
		sample = append(sample, row.Cells)
	}
	t.notation = notationOf(sample, Options{Decimal: "point", DateOrder: f.options.DateOrder})
	return t, nil
}

// HeaderOf returns the names of the table that [File.TableOf] would return, and reads no further.
func (f *File) HeaderOf(source Source, header func(names []string) bool) ([]string, error) {
	t, stop := f.findHeader(source, header)
	stop()
	return t.Names, t.Err()
}

func (f *File) findHeader(source Source, header func(names []string) bool) (t *Table, stop func()) {
	var failed error
	next, stop := iter.Pull(func(yield func(Row) bool) { failed = source(yield) })
	f.OnClose(stop)
	t = &Table{file: f, read: func() (Row, error) {
		row, more := next()
		if !more {
			return row, cmp.Or(failed, io.EOF)
		}
		return row, context.Cause(f.ctx)
	}}
	for rows := 0; rows < maxTitleRows && t.Headings == nil && t.Next(); rows++ {
		if names := ColumnNames(t.Cells); header == nil || header(names) {
			t.Headings, t.Names = slices.Clone(t.Cells), names
		}
	}
	return t, stop
}

// Next moves to the next row, and reports whether there is one.
func (t *Table) Next() bool {
	var row Row
	switch {
	case t.err != nil:
		return false
	case len(t.ahead) > 0:
		row, t.ahead = t.ahead[0], t.ahead[1:]
	default:
		row = t.readRow()
		t.err = t.readErr
	}
	t.line, t.Cells = row.Line, row.Cells
	return t.err == nil
}

// readRow returns the next row that holds something, or sets readErr.
func (t *Table) readRow() (row Row) {
	for t.readErr == nil {
		row, t.readErr = t.read()
		t.lastRead = max(t.lastRead, row.Line)
		filled := slices.ContainsFunc(trim(row.Cells), func(cell string) bool { return cell != "" })
		if t.readErr == nil && filled && !t.isHeader(row.Cells) {
			return row
		}
	}
	return Row{Line: t.lastRead}
}

// isHeader reports whether a row is the header again, as where parts were joined by cat.
func (t *Table) isHeader(cells []string) bool {
	return slices.EqualFunc(cells, t.Names, func(cell, name string) bool {
		return (cell == "" || cell[0] > '9' || cell[0] < '0') && ColumnName(cell) == name
	})
}

// Following returns up to so many of the rows to come, without moving to them. Of long rows it returns fewer.
func (t *Table) Following(rows int) []Row {
	t.Cells = slices.Clone(t.Cells)
	for size := 0; len(t.ahead) < rows && size < sampleBytes; {
		row := t.readRow()
		if t.readErr != nil {
			break
		}
		t.ahead = append(t.ahead, Row{row.Line, slices.Clone(row.Cells)})
		size += row.bytes()
	}
	return t.ahead[:min(rows, len(t.ahead))]
}

// Sample moves to each of the first rows in turn, and then back to before them. It must precede [Table.Next]. Errors
// in the rows show when they are read for good.
func (t *Table) Sample() iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(t.ahead) == 0 {
			t.Following(sampleRows)
		}
		defer func() { t.Cells, t.err = nil, nil }()
		for i, row := range t.ahead {
			t.line = row.Line
			t.Cells = append(t.Cells[:0:0], row.Cells...)
			if !yield(i) {
				return
			}
		}
	}
}

// Cell returns a cell of the row. It is empty for a column of -1, or past the row's end.
func (t *Table) Cell(column int) string {
	if column < 0 || column >= len(t.Cells) {
		return ""
	}
	return t.Cells[column]
}

// Place returns the place of the row.
func (t *Table) Place() fault.Place { return t.file.At(t.line) }

// Err returns what ended the rows, unless that was the end of the file.
func (t *Table) Err() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}
