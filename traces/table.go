package traces

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/human"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/internal/input/parquet"
	"github.com/planstep/planstep/internal/input/xlsx"
	"github.com/planstep/planstep/internal/table"
)

var jobTable = Format{
	Name:   "table",
	Doc:    "a row for each job, as CSV, JSON records, Parquet, Arrow or xlsx: Helios, Acme or a log of your own",
	Detect: detectTable,
	Read:   func(r *Reading) error { return r.readJobLog(r.openTable) },
}

// TableOptions say what the cells of a table of jobs mean.
type TableOptions struct {
	TimeUnit   string            `default:"s" oneof:"ns,us,ms,s,min,h,d" doc:"of bare numbers, in columns whose names end in no unit"`
	MemoryUnit string            `default:"MiB" oneof:"bytes,KiB,MiB,GiB,TiB" doc:"of bare numbers, in a column whose name ends in no unit"`
	Units      map[string]string `doc:"the units of single columns, by their keys in columns, as in {estimate: min, memory: GiB}"`
	PerCPU     bool              `key:"per_cpu" doc:"each job is a gang of one-core containers, which may lie on any nodes, as in SWF"`
	Header     string            `doc:"the names of the columns of a file without a header, with commas between, as they were given to sacct -o"`
	Sheet      string            `doc:"the sheet of a workbook, where several hold jobs"`
}

// header returns the names in Header, without the widths that sacct takes after a %.
func (o TableOptions) header() (names []string) {
	if o.Header == "" {
		return nil
	}
	for name := range strings.SplitSeq(o.Header, ",") {
		name, _, _ = strings.Cut(name, "%")
		names = append(names, name)
	}
	return names
}

// isBinaryTable reports whether a file is a table that is not text.
func isBinaryTable(f *input.File) bool {
	return table.IsArrow(f.Head) || parquet.Is(f.Head) || xlsx.Is(f.Head)
}

func detectTable(f *input.File) bool {
	if keys, _ := f.RecordKeys(); keys != nil {
		return !hasKey(nativeKeys...)(f) && namesJobs(input.ColumnNames(keys))
	}
	headings, _ := f.Padded()
	return isBinaryTable(f) || namesJobs(input.ColumnNames(headings)) || input.Shape{Header: namesJobs}.Matches(f)
}

// A dialect is the system whose words and habits a table has.
type dialect int

const (
	plainDialect dialect = iota
	slurmDialect
	pbsDialect
)

// A logTable is the rows of one file of a job log, whatever that is stored as.
type logTable struct {
	*input.Table
	dialect dialect
	padded  bool // a value that ends in + was cut to the width of its column
}

// openTable opens a file as rows. Its headings tell whether they are Slurm's, unless the settings name the format.
func (r *Reading) openTable(f *input.File) (t logTable, err error) {
	keys, _ := f.RecordKeys()
	_, paddedRows := f.Padded()
	headerless := headerlessSacct(f)
	if header := r.Settings.Table.header(); header != nil {
		fits := func(cells []string) bool { return len(cells) >= len(header) && !overflows(cells, len(header)) }
		headerless = withHeader(f, header, input.Shape{Row: fits, Unquoted: true}, nil)
	}
	switch {
	case table.IsArrow(f.Head):
		t.Table, err = f.TableOf(arrowRows(f), nil)
	case parquet.Is(f.Head):
		t.Table, err = f.TableOf(parquet.Rows(f), nil)
	case xlsx.Is(f.Head):
		t.Table, err = r.openSheet(f)
	case isSacctJSON(f):
		t.Table, err = f.TableOf(sacctJSONRows(f), nil)
	case keys != nil:
		t.Table, err = f.TableOf(f.Records(), nil)
	case paddedRows != nil:
		t.padded = true
		t.Table, err = f.TableOf(paddedRows, nil)
	case headerless != nil:
		t.Table, err = f.TableOf(headerless, nil)
	default:
		t.Table, err = r.openDelimited(f)
	}
	if err == nil && t.Table == nil {
		err = fault.At(f.At(0), "the table has no header; give one with names such as submit_time and duration")
	}
	if err != nil {
		return t, err
	}
	if strings.EqualFold(r.Settings.Format, sacctName) || r.Settings.Format == "" && isSlurmHeader(t.Headings) {
		t.dialect, r.Format = slurmDialect, sacctName
	}
	return t, nil
}

func (r *Reading) openDelimited(f *input.File) (*input.Table, error) {
	shape := input.Shape{Header: r.Settings.Columns.heads}
	if hasSlurmHeader(f) {
		shape = sacctShape
	}
	rows, err := f.Table(shape, "a header with names such as submit_time and duration, or those in workload.columns")
	if err != nil && !shape.Matches(f) {
		if unknown := unknownTable(f); unknown != nil {
			return nil, unknown
		}
	}
	return rows, err
}

// withHeader returns a header, and then the rows of a table of some shape that has none, each mended if mend is not
// nil.
func withHeader(f *input.File, header []string, shape input.Shape, mend func(cells []string) []string) input.Source {
	return func(yield func(input.Row) bool) error {
		rows, err := f.Table(shape, fmt.Sprintf("a row of the %d columns %s", len(header), listed(header)))
		if err != nil || !yield(input.Row{Cells: slices.Clone(header)}) {
			return err
		}
		for rows.Next() {
			row := input.Row{Line: rows.Place().Line, Cells: rows.Cells}
			if mend != nil {
				row.Cells = mend(row.Cells)
			}
			if !yield(row) {
				break
			}
		}
		return rows.Err()
	}
}

func arrowRows(f *input.File) input.Source {
	return func(yield func(input.Row) bool) error {
		copied, size, err := f.Copy()
		if err != nil {
			return err
		}
		rows, err := table.OpenRows(copied, size, f.At(0))
		if err != nil {
			return err
		}
		for row := (input.Row{Cells: rows.Names}); err == nil && yield(row); row.Line++ {
			row.Cells, err = rows.Next()
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

// openSheet opens the sheet of a workbook that holds jobs.
func (r *Reading) openSheet(f *input.File) (*input.Table, error) {
	book, err := xlsx.Open(f)
	if err != nil {
		return nil, err
	}
	sheets := book.Sheets()
	if name := r.Settings.Table.Sheet; name != "" {
		if !slices.Contains(sheets, name) {
			return nil, fault.At(f.At(0), "workload.table.sheet: %s", fault.Unknown("sheet", name, sheets))
		}
		sheets = []string{name}
	}
	heads := func(names []string) bool { return r.Settings.Columns.heads(names) || sacctShape.Header(names) }
	var headed, timed []string // the sheets with a header, and those of them with a submit time
	for _, sheet := range sheets {
		names, err := f.HeaderOf(book.Rows(sheet), heads)
		if err != nil {
			return nil, err
		}
		if names != nil {
			headed = append(headed, sheet)
		}
		if usualColumns(names, fieldSubmit) != nil || input.Column(names, r.Settings.Columns.Submit) >= 0 {
			timed = append(timed, sheet)
		}
	}
	switch {
	case len(timed) > 1:
		return nil, fault.At(f.At(0), "the sheets %s all hold jobs; choose one with --set workload.table.sheet=NAME",
			listed(timed))
	case headed != nil:
		return f.TableOf(book.Rows(append(timed, headed...)[0]), heads)
	}
	return f.TableOf(book.Rows(sheets[0]), looksLikeHeader) // to be told what it lacks
}

// listed formats the first of some names for a message.
func listed(names []string) string {
	const most, longest = 40, 60
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = fmt.Sprintf("%.*s", longest, names[i])
	}
	if len(names) > most {
		shown = append(shown, "...")
	}
	return human.Printable(strings.Join(shown, ", "))
}
