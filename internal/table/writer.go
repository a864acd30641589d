// Package table writes and reads the Arrow files of results. No other package imports Arrow.
//
// Each kind of column has one value that stands for null, in writing and in reading: [Null], NaN or the empty string.
package table

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/planstep/planstep/cluster"
)

// FormatVersion is the version of the result folder's layout. Every table carries it under VersionKey.
const (
	FormatVersion = 1
	VersionKey    = "planstep.format_version"
)

// Keys of the metadata of nodes.arrow. Each lists column names, with commas between.
const (
	ResourcesKey = "planstep.resources"
	EnforcedKey  = "planstep.enforced"
)

// batchRows keeps a batch in the processor's cache while it is compressed.
const batchRows = 4096

// A Writer makes one compressed Arrow file. Declare its columns, then for each row add one value to each and call EndRow.
// Full batches are compressed and written on another goroutine, and the bytes depend on the rows alone.
type Writer struct {
	// Metadata goes into the schema. Fill it before the first row.
	Metadata map[string]string
	// Failed, if set, hears at once of an error that Close will return. It is called on another goroutine.
	Failed func(error)

	path    string
	fields  []field
	columns []column
	rows    int
	idle    chan struct{} // holds a token while no batch is being written; its holder owns the fields below

	file     *os.File
	written  int64
	batches  []int64 // for the footer
	metadata builder
	body     body
	err      error
}

// NewWriter returns a table without columns. The file is made when there is something to write.
func NewWriter(path string) *Writer {
	w := &Writer{Metadata: map[string]string{VersionKey: fmt.Sprint(FormatVersion)}, path: path, idle: make(chan struct{}, 1)}
	w.idle <- struct{}{}
	return w
}

func declare[C column](w *Writer, f field, c C) C {
	if slices.ContainsFunc(w.fields, func(other field) bool { return other.name == f.name }) {
		w.err = fmt.Errorf("a table would have two columns named %q; rename the resource type or key of that name", f.name)
	}
	w.fields, w.columns = append(w.fields, f), append(w.columns, c)
	return c
}

// Int64 declares a column.
func (w *Writer) Int64(name string) *Int64 { return declare(w, field{name, intKind, 64}, new(Int64)) }

// Int32 declares a column.
func (w *Writer) Int32(name string) *Int32 { return declare(w, field{name, intKind, 32}, new(Int32)) }

// Float declares a column.
func (w *Writer) Float(name string) *Float { return declare(w, field{name, floatKind, 0}, new(Float)) }

// Bool declares a column.
func (w *Writer) Bool(name string) *Bool { return declare(w, field{name, boolKind, 0}, new(Bool)) }

// Text declares a column.
func (w *Writer) Text(name string) *Text { return declare(w, field{name, textKind, 0}, new(Text)) }

// List declares a column.
func (w *Writer) List(name string) *List { return declare(w, field{name, listKind, 0}, new(List)) }

// Resources declares a column for each type, named by the type's column between prefix and suffix.
func (w *Writer) Resources(types cluster.Types, prefix, suffix string) *Resources {
	r := &Resources{make([]scaled, len(types))}
	for i, t := range types {
		r.columns[i].scale = float64(t.Scale())
		declare(w, field{prefix + t.Column() + suffix, floatKind, 0}, &r.columns[i].Float)
	}
	return r
}

// EndRow ends a row. It waits only if the batch is full and the one before is still being written.
func (w *Writer) EndRow() {
	if w.rows++; w.rows == batchRows {
		w.flush()
	}
}

func (w *Writer) flush() {
	<-w.idle
	rows := w.rows
	w.rows = 0
	for i, c := range w.columns {
		if values := c.swap(); values != rows {
			w.err = cmp.Or(w.err, fmt.Errorf("column %s of %s has %d values for %d rows", w.fields[i].name, w.path, values, rows))
		}
	}
	go func() {
		if w.err == nil {
			w.write(rows)
		}
		if w.err != nil && w.Failed != nil {
			w.Failed(w.err)
		}
		w.idle <- struct{}{}
	}()
}

// put appends to the file, unless there has been an error.
func (w *Writer) put(data []byte) {
	if w.err == nil {
		_, w.err = w.file.Write(data)
		w.written += int64(len(data))
	}
}

func (w *Writer) write(rows int) {
	if w.file == nil {
		w.file, w.err = os.Create(w.path)
		w.metadata = builder{flatbuffers.NewBuilder(4 << 10)}
		w.put(w.metadata.opening(w.fields, w.Metadata))
	}
	if rows == 0 {
		return
	}
	b := &w.body
	b.data, b.nodes, b.buffers = b.data[:0], b.nodes[:0], b.buffers[:0]
	for _, c := range w.columns {
		c.encode(b)
	}
	message := w.metadata.batch(rows, b)
	w.batches = append(w.batches, w.written, int64(len(message)), int64(len(b.data)))
	w.put(message)
	w.put(b.data)
}

// Close writes what is left, and returns the first error that the table met. Call it once.
func (w *Writer) Close() error {
	w.flush()
	<-w.idle
	if w.file == nil {
		return w.err
	}
	w.put(w.metadata.closing(w.fields, w.Metadata, w.batches))
	return cmp.Or(w.err, w.file.Close())
}
