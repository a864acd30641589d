// Package table writes and reads the Arrow files of results. No other package imports Arrow.
//
// Each kind of column has one value that stands for null, in writing and in reading: [Null], NaN or the empty string.
package table

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// FormatVersion is the version of the result folder's layout. Every table carries it under versionKey.
const (
	FormatVersion = 1
	versionKey    = "planstep.format_version"
)

// Keys of the metadata of nodes.arrow. The first two list column names, with commas between.
const (
	ResourcesKey = "planstep.resources"
	EnforcedKey  = "planstep.enforced"
	EnlargesKey  = "planstep.enlarges" // true where containers may be allocated more than their stage asks for
	MastersKey   = "planstep.masters"  // false where the scheduler gives masters no container

	// ExecutionKey is on the containers of a run with an execution model, and has its settings as JSON.
	ExecutionKey = "planstep.execution"
	// SharedLabelsKey is on stages that have labels, and lists those that are not exclusive, with | between.
	SharedLabelsKey = "planstep.shared_labels"
)

const (
	batchRows = 8192
	fewRows   = 128 // a table that has more takes the memory for a whole batch
)

// A Writer makes one compressed Arrow file. Declare its columns, then for each row add one value to each and call
// EndRow. The bytes depend on the rows alone.
type Writer struct {
	// Metadata goes into the schema. Fill it before the first row.
	Metadata map[string]string
	// Failed, if set, hears at once of an error that Close will return.
	Failed func(error)

	path    string
	fields  []arrow.Field
	columns []column
	rows    int // that are not yet written

	file   *sink
	schema *arrow.Schema
	out    *ipc.FileWriter
	memory recycler
	err    error
}

// NewWriter returns a table without columns. The file is made when there is something to write.
func NewWriter(path string) *Writer {
	return &Writer{Metadata: map[string]string{versionKey: fmt.Sprint(FormatVersion)}, path: path}
}

func declare[C column](w *Writer, name string, t arrow.DataType, c C) C {
	if w.Has(name) {
		w.check(fmt.Errorf("a table would have two columns named %q; rename the resource type or key of that name", name))
	}
	w.fields, w.columns = append(w.fields, arrow.Field{Name: name, Type: t, Nullable: true}), append(w.columns, c)
	return c
}

// Has reports whether a column of that name has been declared.
func (w *Writer) Has(name string) bool {
	return slices.ContainsFunc(w.fields, func(f arrow.Field) bool { return f.Name == name })
}

// Int64 declares a column.
func (w *Writer) Int64(name string) *Int64 {
	return declare(w, name, arrow.PrimitiveTypes.Int64, new(Int64))
}

// Int32 declares a column.
func (w *Writer) Int32(name string) *Int32 {
	return declare(w, name, arrow.PrimitiveTypes.Int32, new(Int32))
}

// Float declares a column.
func (w *Writer) Float(name string) *Float {
	return declare(w, name, arrow.PrimitiveTypes.Float64, new(Float))
}

// Bool declares a column.
func (w *Writer) Bool(name string) *Bool {
	return declare(w, name, arrow.FixedWidthTypes.Boolean, new(Bool))
}

// Text declares a column.
func (w *Writer) Text(name string) *Text {
	return declare(w, name, arrow.BinaryTypes.String, new(Text))
}

// List declares a column.
func (w *Writer) List(name string) *List { return declare(w, name, listType, new(List)) }

// EndRow ends a row.
func (w *Writer) EndRow() {
	w.rows++
	switch w.rows {
	case fewRows:
		for _, c := range w.columns {
			c.reserve()
		}
	case batchRows:
		w.writeBatch()
	}
}

// check keeps the first error, after which nothing is written.
func (w *Writer) check(err error) {
	if err == nil || w.err != nil {
		return
	}
	w.err = err
	if w.Failed != nil {
		w.Failed(err)
	}
}

// start makes the file, if that has not been done.
func (w *Writer) start() {
	if w.file != nil || w.err != nil {
		return
	}
	file, err := os.Create(w.path)
	if err != nil {
		w.check(err)
		return
	}
	w.file = &sink{file: file, buffer: bufio.NewWriterSize(file, 32<<10)}
	keys := slices.Sorted(maps.Keys(w.Metadata))
	var values []string
	for _, key := range keys {
		values = append(values, w.Metadata[key])
	}
	w.schema = arrow.NewSchema(w.fields, new(arrow.NewMetadata(keys, values)))
	w.out, err = ipc.NewFileWriter(w.file, ipc.WithSchema(w.schema), ipc.WithLZ4(), ipc.WithAllocator(&w.memory))
	w.check(err)
}

func (w *Writer) writeBatch() {
	rows, arrays := w.rows, make([]arrow.Array, len(w.columns))
	w.rows = 0
	for i, c := range w.columns {
		if c.rows() != rows {
			w.check(fmt.Errorf("column %s of %s has %d values for %d rows", w.fields[i].Name, w.path, c.rows(), rows))
		}
		arrays[i] = array.MakeFromData(c.takeData())
	}
	w.start()
	if w.err == nil {
		err := w.out.Write(array.NewRecord(w.schema, arrays, int64(rows)))
		w.check(cmp.Or(w.file.err, err))
	}
}

// Close writes what is left, and returns the first error that the table met. Call it once.
func (w *Writer) Close() error {
	w.start()
	if w.rows > 0 {
		w.writeBatch()
	}
	if w.file == nil {
		return w.err
	}
	if w.err == nil {
		w.err = w.file.finish(w.out.Close)
	}
	return cmp.Or(w.file.buffer.Flush(), w.err, w.file.file.Close())
}
