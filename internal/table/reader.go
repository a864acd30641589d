package table

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/planstep/planstep/internal/fault"
)

// A Header is what a table says of itself.
type Header struct {
	Columns  []string
	Types    []any // for each column, a value of the type of its [Batch.Cells]
	Metadata map[string]string
}

// ReadHeader returns a table's columns and metadata.
func ReadHeader(path string) (header Header, err error) {
	err = withFile(path, func(file *arrowFile) error {
		for _, field := range file.schema().Fields() {
			header.Columns, header.Types = append(header.Columns, field.Name), append(header.Types, typeOf(field.Type))
		}
		header.Metadata = file.schema().Metadata().ToMap()
		return nil
	})
	return header, err
}

// Read shows a table to visit, batch by batch, until visit returns an error. A table that is missing or damaged, or
// that lacks a column which visit asks for, is bad input.
func Read(path string, visit func(*Batch) error) error {
	return withFile(path, func(file *arrowFile) error {
		batch := &Batch{columns: map[string]any{}, ints: map[string][]int64{}}
		for i := range file.batches() {
			record, err := file.batch(i)
			if err != nil {
				return damaged(path, err)
			}
			clear(batch.columns)
			batch.First += batch.Len
			batch.record, batch.Len = record, int(record.NumRows())
			if err := batch.show(path, visit); err != nil {
				return err
			}
		}
		return nil
	})
}

func withFile(path string, use func(*arrowFile) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.At(fault.Place{File: path}, "there is no such table; name a folder that simulate wrote")
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	table, err := openArrow(file, info.Size())
	if err != nil {
		return damaged(path, err)
	}
	version, stated := table.schema().Metadata().GetValue(versionKey)
	if stated && version != fmt.Sprint(FormatVersion) {
		return fault.At(fault.Place{File: path},
			"the table has format version %s and this program reads %d; use the program that wrote it",
			fault.Quote(version), FormatVersion)
	}
	return use(table)
}

func damaged(path string, cause error) error {
	return fault.At(fault.Place{File: path}, "the table is damaged (%v); run the scenario again", cause)
}

// A Batch is some rows of a table. Its slices are good only during the visit; the strings in them may be kept.
type Batch struct {
	First int // the number of its first row in the table, from 0
	Len   int

	record  arrow.Record
	columns map[string]any     // those of this batch that have been converted, so that a visit may ask again for each row
	ints    map[string][]int64 // the same of any batch, kept for their memory
}

// A badColumn ends a visit that asks for what the table does not have.
type badColumn struct{ error }

func (b *Batch) show(path string, visit func(*Batch) error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case badColumn:
			err = damaged(path, cause)
		default:
			panic(cause)
		}
	}()
	return visit(b)
}

// Has reports whether the table has a column.
func (b *Batch) Has(name string) bool { return b.record.Schema().HasField(name) }

// convert reads a column with a function that panics or returns nothing on a column of another type.
func convert[T any](b *Batch, name string, read func(arrow.Array) []T) []T {
	if values, converted := b.columns[name].([]T); converted {
		return values
	}
	if !b.Has(name) {
		panic(badColumn{fmt.Errorf("it has no column %s", name)})
	}
	column := b.record.Column(b.record.Schema().FieldIndices(name)[0])
	values, err := guarded(func() ([]T, error) { return read(column), nil })
	if err != nil || len(values) != b.Len {
		panic(badColumn{fmt.Errorf("column %s, of type %v, cannot be read", name, column.DataType())})
	}
	b.columns[name] = values
	return values
}

func fillNulls[T any](column arrow.Array, values []T, null T) []T {
	for i := 0; column.NullN() > 0 && i < len(values); i++ {
		if column.IsNull(i) {
			values[i] = null
		}
	}
	return values
}

// Ints returns a column of integers of either width, with [Null] for null.
func (b *Batch) Ints(name string) []int64 {
	return convert(b, name, func(column arrow.Array) []int64 {
		values := b.ints[name][:0]
		switch c := column.(type) {
		case *array.Int64:
			return fillNulls(c, c.Int64Values(), Null)
		case *array.Int32:
			for _, v := range c.Int32Values() {
				values = append(values, int64(v))
			}
		}
		b.ints[name] = values
		return fillNulls(column, values, Null)
	})
}

// Floats returns a column of float64, with NaN for null.
func (b *Batch) Floats(name string) []float64 {
	return convert(b, name, func(column arrow.Array) []float64 {
		return fillNulls(column, column.(*array.Float64).Float64Values(), math.NaN())
	})
}

// Bools returns a column of truth values.
func (b *Batch) Bools(name string) []bool {
	return convert(b, name, func(column arrow.Array) []bool {
		var values []bool // not sized by a length that may be damaged
		for i := range column.Len() {
			values = append(values, column.(*array.Boolean).Value(i))
		}
		return values
	})
}

// Texts returns a column of strings, with the empty string for null.
func (b *Batch) Texts(name string) []string {
	return convert(b, name, func(column arrow.Array) []string {
		texts := column.(interface{ Value(int) string })
		values, previous := make([]string, column.Len()), ""
		for i := range values {
			if text := texts.Value(i); text != previous {
				previous = strings.Clone(text)
			}
			values[i] = previous
		}
		return fillNulls(column, values, "")
	})
}

// Lists returns a column of lists of integers.
func (b *Batch) Lists(name string) [][]int {
	return convert(b, name, func(column arrow.Array) [][]int {
		lists := column.(array.ListLike)
		values := make([][]int, column.Len())
		for i := range values {
			for k, end := lists.ValueOffsets(i); k < end; k++ {
				switch items := lists.ListValues().(type) {
				case *array.Int32:
					values[i] = append(values[i], int(items.Value(int(k))))
				default:
					values[i] = append(values[i], int(items.(*array.Int64).Value(int(k))))
				}
			}
		}
		return values
	})
}
