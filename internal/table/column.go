package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// Null is the integer that stands for null. It equals the time that never comes, so times need no translation.
const Null int64 = 1 << 61

// A column holds the values of one batch of rows.
type column interface {
	rows() int
	// reserve makes room for a whole batch.
	reserve()
	// takeData leaves the column empty. What it returns is good until the next value is added.
	takeData() arrow.ArrayData
}

// A bitmap has a bit for each row.
type bitmap []byte

// bitmapOf is small enough to be inlined together with isSet.
func bitmapOf(rows int, isSet func(row int) bool) bitmap {
	b := make(bitmap, (rows+7)/8)
	for row := range rows {
		if isSet(row) {
			b[row>>3] |= 1 << (row & 7)
		}
	}
	return b
}

func (b bitmap) count() (set int) {
	for _, eight := range b {
		set += bits.OnesCount8(eight)
	}
	return set
}

// newData returns an array, given the bitmap of its rows that are not null. That is nil if all are.
func newData(t arrow.DataType, rows int, valid bitmap, contents ...[]byte) arrow.ArrayData {
	buffers, nulls := []*memory.Buffer{nil}, 0
	if valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(valid), rows-valid.count()
	}
	for _, content := range contents {
		buffers = append(buffers, memory.NewBufferBytes(content))
	}
	return array.NewData(t, rows, buffers, nil, nulls, 0)
}

func int32Data(values []int32) arrow.ArrayData {
	return newData(arrow.PrimitiveTypes.Int32, len(values), nil, arrow.Int32Traits.CastToBytes(values))
}

// fixed holds one value for each row.
type fixed[T any] struct{ values []T }

func (f *fixed[T]) rows() int { return len(f.values) }

func (f *fixed[T]) reserve() { f.values = slices.Grow(f.values, batchRows-len(f.values)) }

// take returns the values, which are good until the next is added.
func (f *fixed[T]) take() []T {
	values := f.values
	f.values = values[:0]
	return values
}

// An Int64 is a column of integers, in which [Null] is null.
type Int64 struct{ fixed[int64] }

// Add sets the current row's value.
func (c *Int64) Add(v int64) { c.values = append(c.values, v) }

func (c *Int64) takeData() arrow.ArrayData {
	values := c.take()
	var valid bitmap
	if slices.Contains(values, Null) {
		valid = bitmapOf(len(values), func(row int) bool { return values[row] != Null })
	}
	return newData(arrow.PrimitiveTypes.Int64, len(values), valid, arrow.Int64Traits.CastToBytes(values))
}

// An Int32 is a column of small integers without nulls.
type Int32 struct{ fixed[int32] }

// Add sets the current row's value.
func (c *Int32) Add(v int) { c.values = append(c.values, int32(v)) }

func (c *Int32) takeData() arrow.ArrayData { return int32Data(c.take()) }

// A Float is a column of float64, in which NaN is null.
type Float struct{ fixed[float64] }

// Add sets the current row's value.
func (c *Float) Add(v float64) { c.values = append(c.values, v) }

func (c *Float) takeData() arrow.ArrayData {
	values := c.take()
	var valid bitmap
	if slices.ContainsFunc(values, math.IsNaN) {
		valid = bitmapOf(len(values), func(row int) bool { return !math.IsNaN(values[row]) })
	}
	return newData(arrow.PrimitiveTypes.Float64, len(values), valid, arrow.Float64Traits.CastToBytes(values))
}

// A Bool is a column of truth values without nulls.
type Bool struct{ fixed[bool] }

// Add sets the current row's value.
func (c *Bool) Add(v bool) { c.values = append(c.values, v) }

func (c *Bool) takeData() arrow.ArrayData {
	values := c.take()
	truths := bitmapOf(len(values), func(row int) bool { return values[row] })
	return newData(arrow.FixedWidthTypes.Boolean, len(values), nil, truths)
}

// ragged holds rows of varying length: their items, and where each row starts.
type ragged[T any] struct {
	items  fixed[T]
	starts fixed[int32]
}

func (r *ragged[T]) rows() int { return r.starts.rows() }

func (r *ragged[T]) reserve() { r.starts.reserve() }

func (r *ragged[T]) startRow() { r.starts.values = append(r.starts.values, int32(r.items.rows())) }

// takeOffsets returns where each row starts, and then where the last one ends.
func (r *ragged[T]) takeOffsets() []int32 {
	r.startRow()
	return r.starts.take()
}

// A Text is a column of strings, in which the empty string is null. Bytes that are not UTF-8 become question marks.
type Text struct{ ragged[byte] }

// Add sets the current row's value.
func (c *Text) Add(v string) {
	c.startRow()
	if v != "" {
		c.items.values = append(c.items.values, v...)
	}
}

func (c *Text) takeData() arrow.ArrayData {
	rows := c.rows()
	offsets := c.takeOffsets()
	text := c.items.take()
	if !isASCII(text) {
		for row := range rows {
			mend(text[offsets[row]:offsets[row+1]])
		}
	}
	return newData(arrow.BinaryTypes.String, rows, filledRows(offsets), arrow.Int32Traits.CastToBytes(offsets), text)
}

// filledRows returns the bitmap of the rows that are not empty, or nil if none is.
func filledRows(offsets []int32) bitmap {
	rows := len(offsets) - 1
	if offsets[rows] == 0 {
		return make(bitmap, (rows+7)/8)
	}
	for row, end := range offsets[1:] {
		if end == offsets[row] {
			return bitmapOf(rows, func(row int) bool { return offsets[row] < offsets[row+1] })
		}
	}
	return nil
}

func isASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		all |= uint64(c)
	}
	return all&0x8080808080808080 == 0
}

// mend makes text valid UTF-8 of the same length.
func mend(text []byte) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			text[0] = '?'
		}
		text = text[size:]
	}
}

// A List is a column of lists of small integers.
type List struct{ ragged[int32] }

var listType = arrow.ListOf(arrow.PrimitiveTypes.Int32)

// Add sets the current row's value.
func (c *List) Add(values []int) {
	c.startRow()
	for _, v := range values {
		c.items.values = append(c.items.values, int32(v))
	}
}

func (c *List) takeData() arrow.ArrayData {
	rows := c.rows()
	offsets := memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(c.takeOffsets()))
	items := []arrow.ArrayData{int32Data(c.items.take())}
	return array.NewData(listType, rows, []*memory.Buffer{nil, offsets}, items, 0, 0)
}
