package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/planstep/planstep/internal/fault"
)

// IsArrow reports whether head starts an Arrow file, which is also Feather's format, or an Arrow stream.
func IsArrow(head string) bool {
	return strings.HasPrefix(head, fileMagic) || strings.HasPrefix(head, streamMagic)
}

// Rows yields the rows of anyone's Arrow file, with their cells formatted as in a CSV file.
type Rows struct {
	Names []string

	at         fault.Place
	file       *arrowFile
	batch      arrow.Record
	batches    int // read so far
	row, count int // in the batch
	cells      []string
}

// OpenRows starts to read an Arrow file.
func OpenRows(file io.ReaderAt, size int64, at fault.Place) (*Rows, error) {
	r := &Rows{at: at}
	return r, r.unreadable(r.open(file, size))
}

func (r *Rows) open(file io.ReaderAt, size int64) (err error) {
	r.file, err = openArrow(file, size)
	if err != nil {
		return err
	}
	fields := r.file.schema().Fields()
	if !slices.ContainsFunc(fields, func(f arrow.Field) bool { return isFlat(f.Type) }) {
		return errors.New("it has no column of numbers, times or text")
	}
	for _, field := range fields {
		r.Names = append(r.Names, field.Name)
	}
	return nil
}

func (r *Rows) unreadable(cause error) error {
	if cause == nil {
		return nil
	}
	return fault.At(r.at,
		"this is no whole Arrow file (%v); write it again as one, also called Feather, and not as a stream", cause)
}

// Next returns the cells of the next row, which are good until the next call, or io.EOF. A cell that is null, or of a
// nested type, is empty.
func (r *Rows) Next() ([]string, error) {
	cells, err := guarded(r.next)
	if cells == nil && err == nil {
		return nil, io.EOF
	}
	return cells, r.unreadable(err)
}

func (r *Rows) next() (cells []string, err error) {
	for r.row >= r.count {
		if r.batches == r.file.batches() {
			return nil, nil
		}
		r.batch, err = r.file.batch(r.batches)
		if err != nil {
			return nil, err
		}
		r.batches++
		r.row, r.count = 0, int(r.batch.NumRows())
	}
	r.cells = r.cells[:0]
	for _, column := range r.batch.Columns() {
		r.cells = append(r.cells, formatCell(column, r.row))
	}
	r.row++
	return r.cells, nil
}

// DurationUnits returns the unit of each column of durations in a message with a schema. It is empty if that is damaged.
func DurationUnits(message []byte) map[string]time.Duration {
	units := map[string]time.Duration{}
	_, _ = guarded(func() (any, error) {
		stated := binary.LittleEndian.Uint32(bytes.TrimPrefix(message, []byte(streamMagic)))
		if int64(stated) > int64(len(message)) || !headerOf(message).schemaFits() {
			return nil, errColumns
		}
		reader, err := ipc.NewReader(bytes.NewReader(message), ipc.WithAllocator(&budget{limit: maxMetadataBytes}))
		if err != nil {
			return nil, err
		}
		for _, field := range reader.Schema().Fields() {
			if duration, ok := field.Type.(*arrow.DurationType); ok {
				units[field.Name] = duration.Unit.Multiplier()
			}
		}
		return nil, nil
	})
	return units
}

func isFlat(t arrow.DataType) bool {
	return arrow.IsPrimitive(t.ID()) || arrow.IsDecimal(t.ID()) ||
		slices.Contains([]arrow.Type{
			arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW, arrow.DICTIONARY,
			arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY, arrow.BOOL,
		}, t.ID())
}

func formatCell(column arrow.Array, row int) string {
	if !isFlat(column.DataType()) || column.IsNull(row) {
		return ""
	}
	switch c := column.(type) {
	case *array.Dictionary:
		return formatCell(c.Dictionary(), c.GetValueIndex(row))
	case interface{ Value(int) []byte }: // text, as programs without a type for that write it
		return string(c.Value(row))
	case *array.Float64:
		return strconv.FormatFloat(c.Value(row), 'f', -1, 64)
	case *array.Timestamp:
		return c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit).UTC().Format(time.RFC3339Nano)
	case *array.Duration:
		nanos := float64(c.Value(row)) * float64(c.DataType().(*arrow.DurationType).Unit.Multiplier())
		return strconv.FormatFloat(nanos/1e9, 'f', -1, 64) + "s"
	}
	return strings.Clone(column.ValueStr(row))
}
