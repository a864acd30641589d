package input

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/ahead"
	"github.com/planstep/planstep/internal/fault"
)

// maxTitleRows is how far down a table may start.
const maxTitleRows = 50

// A Shape tells how to know a format's table. Its separator may be a comma, a tab, a semicolon or a bar, and title
// rows may stand above it.
type Shape struct {
	Header   func(names []string) bool // whether these, as ColumnName gives them, head the table; nil if nothing does
	Row      func(cells []string) bool // whether this is a row of a table without a header; nil if it needs one
	Unquoted bool                      // where bars separate the cells, a quote is text like any other
}

// A layout is where a table starts and how it is written.
type layout struct {
	separator rune
	unquoted  bool
	above     int        // lines before the first row
	headings  []string   // nil without a header
	sample    [][]string // the first rows
}

// Matches reports whether f holds such a table.
func (s Shape) Matches(f *File) bool { return s.find(f) != nil }

// Headings returns the header of such a table in f, or nil.
func (s Shape) Headings(f *File) []string {
	if l := s.find(f); l != nil {
		return l.headings
	}
	return nil
}

func (s Shape) find(f *File) *layout {
	lines := f.HeadLines()
	for i, line := range lines[:min(len(lines), maxTitleRows)] {
		for _, separator := range ",\t;|" {
			l := &layout{separator: separator}
			l.unquoted = s.Unquoted && separator == '|' && !strings.HasPrefix(line, `"`)
			cells := l.split(line)
			if len(cells) < 2 {
				continue
			}
			if s.Header != nil && s.Header(ColumnNames(cells)) {
				l.headings, l.above = cells, i+1
			} else if s.Row != nil && s.Row(cells) {
				// A damaged first row is no title: the reader must see it, and count it.
				l.above = slices.IndexFunc(lines[:i+1], func(above string) bool {
					return above == line || l.holdsNumbers(above)
				})
			} else {
				continue
			}
			for _, row := range lines[l.above:] {
				l.sample = append(l.sample, l.split(row))
			}
			return l
		}
	}
	return nil
}

func (l *layout) holdsNumbers(line string) bool {
	cells := trim(strings.Split(strings.ReplaceAll(line, `"`, ""), string(l.separator)))
	return len(slices.DeleteFunc(cells, func(cell string) bool { return !IsNumber(cell) })) >= 2
}

// split returns the cells of one line, or nil if its quotes do not pair.
func (l *layout) split(line string) []string {
	if l.unquoted || !strings.Contains(line, `"`) {
		return trim(strings.Split(line, string(l.separator)))
	}
	cells, err := l.reader(strings.NewReader(line)).Read()
	if err != nil {
		return nil
	}
	return trim(cells)
}

func (l *layout) reader(text io.Reader) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.TrimLeadingSpace = l.separator, l.separator != '\t'
	rows.FieldsPerRecord = -1
	rows.ReuseRecord = true
	return rows
}

func trim(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// ColumnName returns a name in small letters and digits alone, so that "Job ID", "job_id" and "JobID" are one.
func ColumnName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// ColumnNames returns the [ColumnName] of each heading.
func ColumnNames(cells []string) []string {
	names := slices.Clone(cells)
	for i, cell := range cells {
		names[i] = ColumnName(cell)
	}
	return names
}

// Column returns the index among names of the first of the wanted columns that is there, or -1.
func Column(names []string, wanted ...string) int {
	for _, name := range wanted {
		if i := slices.Index(names, ColumnName(name)); i >= 0 {
			return i
		}
	}
	return -1
}

// Table starts to read f as a table of the given shape. If it is none, the error says that f lacks what is wanted,
// such as "a header with job_id and submit_time".
func (f *File) Table(shape Shape, wanted string) (*Table, error) {
	l := shape.find(f)
	if l == nil {
		return nil, fault.At(f.At(0),
			"the first %d lines lack %s, separated by commas, tabs, semicolons or bars; check the file and its format",
			maxTitleRows, wanted)
	}
	t := &Table{Headings: l.headings, Names: ColumnNames(l.headings), file: f}
	t.notation, t.semicolons = notationOf(l.sample, f.options), l.separator == ';'
	if l.unquoted {
		t.read = f.readAhead(l.unquotedRows(f))
	} else {
		t.read = f.readAhead(l.quotedRows(f))
	}
	return t, nil
}

// readAhead returns a function that yields the same rows as read, which it calls on another goroutine.
func (f *File) readAhead(read func() (Row, error)) func() (Row, error) {
	const batch = 1024
	rows := ahead.NewBounded(batch, func(row *Row) error {
		next, err := read()
		row.Line, row.Cells = next.Line, append(row.Cells[:0], next.Cells...)
		return err
	}, (*Row).bytes)
	f.OnClose(rows.Stop)
	return func() (Row, error) {
		row, err := rows.Next()
		if err != nil {
			return Row{}, err
		}
		return *row, nil
	}
}

func (l *layout) unquotedRows(f *File) func() (Row, error) {
	lines := f.Lines()
	var cells []string
	return func() (Row, error) {
		for lines.Next() {
			if strings.Count(lines.Text(), string(l.separator)) > MaxCells {
				return Row{}, tooLong(lines.Place())
			}
			if lines.line > l.above {
				cells = slices.AppendSeq(cells[:0], strings.SplitSeq(lines.Text(), string(l.separator)))
				return Row{lines.line, cells}, nil
			}
		}
		return Row{}, cmp.Or(lines.Err(), io.EOF)
	}
}

func (l *layout) quotedRows(f *File) func() (Row, error) {
	metered := &meter{from: f.withLineFeeds(), separator: []byte{byte(l.separator)}}
	text := bufio.NewReaderSize(metered, headSize)
	for range l.above {
		_, _ = text.ReadString('\n') // an error comes again with the first row
	}
	rows, last := l.reader(text), l.above
	return func() (Row, error) {
		metered.reset()
		cells, err := rows.Read()
		switch broken, isBroken := errors.AsType[*csv.ParseError](err); {
		case isBroken:
			return Row{}, fault.At(f.At(l.above+broken.StartLine),
				"%v; put quotes around the whole cell, and double those within it", broken.Err)
		case errors.Is(err, errTooLong):
			return Row{}, tooLong(f.At(last + 1))
		case err != nil:
			return Row{}, err
		}
		line, _ := rows.FieldPos(0)
		last = l.above + line
		return Row{last, cells}, nil
	}
}
