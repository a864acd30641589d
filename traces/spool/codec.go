package spool

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"sync"
	"unsafe"
)

// Append adds a value to data, in a compact form that only [Decode] in the same process reads. The value may hold
// numbers of a word or of 64 bits, text, bools, slices, pointers and structs.
func Append[T any](data []byte, value *T) []byte {
	return appendValue(data, unsafe.Pointer(value), fieldsOf(reflect.TypeFor[T]()))
}

// Decode reads what [Append] wrote of a T into a zero one. Its strings share data's memory.
func Decode[T any](data string, target *T) {
	c := cursor(data)
	c.value(unsafe.Pointer(target), fieldsOf(reflect.TypeFor[T]()))
}

// A field is a part of a value that is no struct. Reaching it by its offset is several times as fast as by reflection.
type field struct {
	offset uintptr
	kind   reflect.Kind
	typ    reflect.Type
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) []field {
	fields, known := fieldsByType.Load(t)
	if !known {
		fields, _ = fieldsByType.LoadOrStore(t, appendFields(nil, t, 0))
	}
	return fields.([]field)
}

func appendFields(fields []field, t reflect.Type, offset uintptr) []field {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			fields = appendFields(fields, f.Type, offset+f.Offset)
		}
		return fields
	case reflect.Int, reflect.Int64, reflect.Uint64, reflect.Float64, reflect.Bool, reflect.String,
		reflect.Pointer, reflect.Slice:
		return append(fields, field{offset, t.Kind(), t})
	}
	panic(fmt.Sprintf("spool: a %v cannot be kept", t))
}

// appendValue writes a bit for each field, which is set if that is not zero, and then those fields.
func appendValue(data []byte, value unsafe.Pointer, fields []field) []byte {
	flags := len(data)
	data = append(data, make([]byte, (len(fields)+7)/8)...)
	for i := range fields {
		f := &fields[i]
		if p := unsafe.Add(value, f.offset); !f.isZero(p) {
			data[flags+i/8] |= 1 << (i % 8)
			data = f.append(data, p)
		}
	}
	return data
}

func (f *field) isZero(p unsafe.Pointer) bool {
	switch f.kind {
	case reflect.Int:
		return *(*int)(p) == 0
	case reflect.Bool:
		return !*(*bool)(p)
	case reflect.String:
		return *(*string)(p) == ""
	case reflect.Pointer, reflect.Slice: // a slice starts with a pointer
		return *(*unsafe.Pointer)(p) == nil
	}
	return *(*int64)(p) == 0
}

func (f *field) append(data []byte, p unsafe.Pointer) []byte {
	switch f.kind {
	case reflect.Int:
		return binary.AppendVarint(data, int64(*(*int)(p)))
	case reflect.Int64, reflect.Uint64:
		return binary.AppendVarint(data, *(*int64)(p))
	case reflect.Float64: // round numbers end in zeros
		return binary.AppendUvarint(data, bits.ReverseBytes64(*(*uint64)(p)))
	case reflect.String:
		return appendText(data, *(*string)(p))
	case reflect.Pointer:
		return appendValue(data, *(*unsafe.Pointer)(p), fieldsOf(f.typ.Elem()))
	case reflect.Slice:
		items, fields := reflect.NewAt(f.typ, p).Elem(), fieldsOf(f.typ.Elem())
		data = binary.AppendUvarint(data, uint64(items.Len()))
		for i := range items.Len() {
			data = appendValue(data, items.Index(i).Addr().UnsafePointer(), fields)
		}
	}
	return data // of a bool, the flag tells all
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

// A cursor is what is left to read of a record.
type cursor string

func (c *cursor) uint() (value uint64) {
	for i, data := 0, *c; ; i++ {
		value |= uint64(data[i]&0x7f) << (7 * i)
		if data[i] < 0x80 {
			*c = data[i+1:]
			return value
		}
	}
}

func (c *cursor) int() int64 {
	zigzag := c.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (c *cursor) take(length int) string {
	taken := (*c)[:length]
	*c = (*c)[length:]
	return string(taken)
}

func (c *cursor) text() string { return c.take(int(c.uint())) }

func (c *cursor) value(target unsafe.Pointer, fields []field) {
	flags := c.take((len(fields) + 7) / 8)
	for i := range fields {
		if flags[i/8]>>(i%8)&1 != 0 {
			c.field(&fields[i], unsafe.Add(target, fields[i].offset))
		}
	}
}

func (c *cursor) field(f *field, p unsafe.Pointer) {
	switch f.kind {
	case reflect.Int:
		*(*int)(p) = int(c.int())
	case reflect.Int64, reflect.Uint64:
		*(*int64)(p) = c.int()
	case reflect.Float64:
		*(*uint64)(p) = bits.ReverseBytes64(c.uint())
	case reflect.Bool:
		*(*bool)(p) = true
	case reflect.String:
		*(*string)(p) = c.text()
	case reflect.Pointer:
		target := reflect.New(f.typ.Elem()).UnsafePointer()
		*(*unsafe.Pointer)(p) = target
		c.value(target, fieldsOf(f.typ.Elem()))
	case reflect.Slice:
		length, fields := int(c.uint()), fieldsOf(f.typ.Elem())
		items := reflect.MakeSlice(f.typ, length, length)
		reflect.NewAt(f.typ, p).Elem().Set(items)
		for i := range length {
			c.value(items.Index(i).Addr().UnsafePointer(), fields)
		}
	}
}
