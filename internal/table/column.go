package table

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/planstep/planstep/cluster"
)

// Null is the integer that stands for null. It is the time that never comes.
const Null = int64(cluster.Never)

// A column has two sets of buffers: rows are added to one while the other is written.
type column interface {
	// swap exchanges the two and returns how many values had been added.
	swap() int
	// encode adds the set that is to be written to a batch.
	encode(*body)
}

// twin is a buffer that is being filled, and its fellow that is being written.
type twin[T any] struct{ filling, full []T }

func (t *twin[T]) swap() int {
	t.filling, t.full = t.full[:0], t.filling
	return len(t.full)
}

// ones returns a bitmap with the bit of each row set. It is good until the next call.
func (b *body) ones(rows int) []byte {
	b.bitmap = slices.Grow(b.bitmap[:0], (rows+7)/8)[:(rows+7)/8]
	for i := range b.bitmap {
		b.bitmap[i] = 0xFF
	}
	return b.bitmap
}

// words adds a column of 64-bit values, in which one bit pattern is null.
func (b *body) words(data []byte, null int64) {
	values, valid, nulls := arrow.Int64Traits.CastFromBytes(data), b.ones(len(data)/8), 0
	if !repeats(data, 8) {
		for i, v := range values {
			if v == null {
				valid[i>>3] &^= 1 << (i & 7)
				nulls++
			}
		}
	} else if values[0] == null {
		clear(valid)
		nulls = len(values)
	}
	b.node(len(values), nulls, valid)
	b.buffer(data, 8)
}

func (b *body) int32s(values []int32) { b.buffer(arrow.Int32Traits.CastToBytes(values), 4) }

// An Int64 is a column of integers, in which [Null] is null.
type Int64 struct{ twin[int64] }

// Add sets the current row's value.
func (c *Int64) Add(v int64) { c.filling = append(c.filling, v) }

// AddTime sets the current row's value to milliseconds, or to null for cluster.Never.
func (c *Int64) AddTime(t cluster.Time) { c.Add(int64(t)) }

func (c *Int64) encode(b *body) { b.words(arrow.Int64Traits.CastToBytes(c.full), Null) }

// An Int32 is a column of small integers without nulls.
type Int32 struct{ twin[int32] }

// Add sets the current row's value.
func (c *Int32) Add(v int) { c.filling = append(c.filling, int32(v)) }

func (c *Int32) encode(b *body) {
	b.node(len(c.full), 0, nil)
	b.int32s(c.full)
}

// A Float is a column of float64, in which NaN is null.
type Float struct{ twin[float64] }

// Add sets the current row's value.
func (c *Float) Add(v float64) {
	if math.IsNaN(v) {
		v = math.NaN() // of its many bit patterns
	}
	c.add(v)
}

func (c *Float) add(number float64) { c.filling = append(c.filling, number) }

func (c *Float) encode(b *body) {
	b.words(arrow.Float64Traits.CastToBytes(c.full), int64(math.Float64bits(math.NaN())))
}

// A Bool is a column of truth values without nulls.
type Bool struct{ twin[bool] }

// Add sets the current row's value.
func (c *Bool) Add(v bool) { c.filling = append(c.filling, v) }

func (c *Bool) encode(b *body) {
	bitmap := b.ones(len(c.full))
	clear(bitmap)
	for i, v := range c.full {
		if v {
			bitmap[i>>3] |= 1 << (i & 7)
		}
	}
	b.node(len(c.full), 0, nil)
	b.buffer(bitmap, 1)
}

// ragged holds rows of varying length: their items, and where each row starts.
type ragged[T any] struct {
	items  twin[T]
	starts twin[int32]
}

func (r *ragged[T]) startRow() {
	r.starts.filling = append(r.starts.filling, int32(len(r.items.filling)))
}

func (r *ragged[T]) swap() int {
	r.startRow()
	r.items.swap()
	return r.starts.swap() - 1
}

// A Text is a column of strings, in which the empty string is null. Bytes that are not UTF-8 become question marks.
type Text struct{ ragged[byte] }

// Add sets the current row's value.
func (c *Text) Add(v string) {
	c.startRow()
	if v != "" {
		c.items.filling = append(c.items.filling, v...)
	}
}

func (c *Text) encode(b *body) {
	starts, text := c.starts.full, c.items.full
	rows := len(starts) - 1
	valid, nulls, whole := b.ones(rows), 0, utf8.Valid(text)
	if len(text) == 0 {
		clear(valid)
		nulls = rows
	}
	for i := 0; i < rows && len(text) > 0; i++ {
		if start := starts[i]; start == starts[i+1] {
			valid[i>>3] &^= 1 << (i & 7)
			nulls++
		} else if !utf8.RuneStart(text[start]) {
			whole = false
		}
	}
	for i := 0; !whole && i < rows; i++ {
		mend(text[starts[i]:starts[i+1]])
	}
	b.node(rows, nulls, valid)
	b.int32s(starts)
	b.buffer(text, usualLength(starts))
}

// usualLength returns the length that most rows have, if there is one, by a majority vote among a sample of them.
func usualLength(starts []int32) int {
	const sample = 64
	usual, lead := int32(1), 0
	for i := 1; i < len(starts); i += 1 + len(starts)/sample {
		switch length := starts[i] - starts[i-1]; {
		case length == 0:
		case lead == 0 || length == usual:
			usual, lead = length, lead+1
		default:
			lead--
		}
	}
	return int(usual)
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

// Add sets the current row's value.
func (c *List) Add(values []int) {
	c.startRow()
	for _, v := range values {
		c.items.filling = append(c.items.filling, int32(v))
	}
}

func (c *List) encode(b *body) {
	b.node(len(c.starts.full)-1, 0, nil)
	b.int32s(c.starts.full)
	b.node(len(c.items.full), 0, nil)
	b.int32s(c.items.full)
}

// Resources is one float64 column for each of a cluster's resource types.
type Resources struct{ columns []scaled }

type scaled struct {
	Float
	scale float64
}

// Add sets the current row's values to r, in each type's unit.
func (c *Resources) Add(r *cluster.Resources) {
	for t, amount := range r[:len(c.columns)] {
		column := &c.columns[t]
		column.add(float64(amount) / column.scale)
	}
}

// AddOver sets the current row's values to amounts on the scale of cluster.Resources, each divided by the divisor.
func (c *Resources) AddOver(amounts []float64, divisor float64) {
	for t, amount := range amounts[:len(c.columns)] {
		column := &c.columns[t]
		column.Add(amount / (column.scale * divisor))
	}
}
