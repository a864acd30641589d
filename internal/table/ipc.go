package table

import (
	"encoding/binary"
	"maps"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// This file lays out the Arrow IPC file format, because Arrow's own writer takes no other compressor than its own. The
// numbers and the order of the slots are those of Arrow's Schema.fbs, Message.fbs and File.fbs.

const (
	magic         = "ARROW1"
	continuation  = 0xFFFFFFFF
	metadataV5    = 4
	schemaHeader  = 1
	batchHeader   = 3
	doubleFloat   = 2
	alignmentZero = "\x00\x00\x00\x00\x00\x00\x00"
)

// A kind is a member of Arrow's union of types.
type kind uint8

const (
	intKind   kind = 2
	floatKind kind = 3
	textKind  kind = 5
	boolKind  kind = 6
	listKind  kind = 12 // of int32
)

type field struct {
	name string
	kind kind
	bits int32 // of an integer
}

func pad(data []byte) []byte { return append(data, alignmentZero[:-len(data)&7]...) }

// A body is a batch's compressed buffers, and where they lie.
type body struct {
	data           []byte
	nodes, buffers []int64 // pairs: rows and nulls; offset and length
	bitmap         []byte  // room to build one
}

// node starts a column, or the items of a list. The bitmap of valid rows is left out if all are.
func (b *body) node(rows, nulls int, valid []byte) {
	if b.nodes = append(b.nodes, int64(rows), int64(nulls)); nulls == 0 {
		valid = nil
	}
	b.buffer(valid, 1)
}

// buffer adds values that are mostly width bytes long.
func (b *body) buffer(values []byte, width int) {
	start := len(b.data)
	if len(values) > 0 {
		b.data = appendFrame(binary.LittleEndian.AppendUint64(b.data, uint64(len(values))), values, width)
	}
	b.buffers, b.data = append(b.buffers, int64(start), int64(len(b.data)-start)), pad(b.data)
}

// A builder makes Arrow's metadata.
type builder struct{ *flatbuffers.Builder }

type ref = flatbuffers.UOffsetT

// object makes a table of slots in order. Nil skips one.
func (b builder) object(slots ...any) ref {
	b.StartObject(len(slots))
	for i, slot := range slots {
		switch v := slot.(type) {
		case ref:
			b.PrependUOffsetTSlot(i, v, 0)
		case bool:
			b.PrependBoolSlot(i, v, false)
		case kind:
			b.PrependByteSlot(i, byte(v), 0)
		case int16:
			b.PrependInt16Slot(i, v, 0)
		case int32:
			b.PrependInt32Slot(i, v, 0)
		case int64:
			b.PrependInt64Slot(i, v, 0)
		}
	}
	return b.EndObject()
}

func (b builder) objects(refs []ref) ref {
	b.StartVector(4, len(refs), 4)
	for _, r := range slices.Backward(refs) {
		b.PrependUOffsetT(r)
	}
	return b.EndVector(len(refs))
}

// structs makes a vector of structs of some 64-bit words each.
func (b builder) structs(words []int64, each int) ref {
	b.StartVector(8*each, len(words)/each, 8)
	for _, word := range slices.Backward(words) {
		b.PrependInt64(word)
	}
	return b.EndVector(len(words) / each)
}

func (b builder) field(f field) ref {
	var children []ref
	var parameters []any
	switch f.kind {
	case intKind:
		parameters = []any{f.bits, true}
	case floatKind:
		parameters = []any{int16(doubleFloat)}
	case listKind:
		children = []ref{b.field(field{"item", intKind, 32})}
	}
	return b.object(b.CreateString(f.name), true, f.kind, b.object(parameters...), nil, b.objects(children))
}

func (b builder) schema(fields []field, metadata map[string]string) ref {
	var columns, pairs []ref
	for _, f := range fields {
		columns = append(columns, b.field(f))
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		pairs = append(pairs, b.object(b.CreateString(key), b.CreateString(metadata[key])))
	}
	return b.object(nil, b.objects(columns), b.objects(pairs))
}

// finish returns the bytes of a root object, which are good until the builder's next use.
func (b builder) finish(root ref) []byte {
	b.Finish(root)
	defer b.Reset()
	return b.FinishedBytes()
}

func (b builder) appendMessage(dst []byte, headerKind kind, header ref, bodyBytes int) []byte {
	message := b.finish(b.object(int16(metadataV5), headerKind, header, int64(bodyBytes)))
	dst = binary.LittleEndian.AppendUint32(dst, continuation)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(message)+7)&^7)
	return pad(append(dst, message...))
}

// opening returns what a file starts with.
func (b builder) opening(fields []field, metadata map[string]string) []byte {
	return b.appendMessage(pad([]byte(magic)), schemaHeader, b.schema(fields, metadata), 0)
}

// batch returns the message that precedes a body. An empty object for its compression means LZ4 frames.
func (b builder) batch(rows int, body *body) []byte {
	header := b.object(int64(rows), b.structs(body.nodes, 2), b.structs(body.buffers, 2), b.object())
	return b.appendMessage(nil, batchHeader, header, len(body.data))
}

// closing returns what a file ends with. Each batch has three words: its offset, and the lengths of its message and its body.
func (b builder) closing(fields []field, metadata map[string]string, batches []int64) []byte {
	footer := b.finish(b.object(int16(metadataV5), b.schema(fields, metadata), b.structs(nil, 3), b.structs(batches, 3)))
	data := append(binary.LittleEndian.AppendUint64(nil, continuation), footer...) // a message of no length ends the stream
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(footer))), magic...)
}
