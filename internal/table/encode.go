package table

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's own writer takes no compressor but its own, so it encodes only the schema. Batches and the footer are encoded
// here.

// padded adds zeros up to a multiple of eight bytes.
func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }

// encodeSchema returns the message that starts a file.
func encodeSchema(schema *arrow.Schema) ([]byte, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close()
	return bytes.TrimSuffix(stream.Bytes(), []byte(streamEnd)), err
}

// A batchEncoder takes the arrays of a batch of rows, each followed by its buffers.
type batchEncoder struct {
	arrays  []int64 // of each, the length and the number of nulls
	buffers []int64 // of each, the start and the length in the body
	body    []byte
}

func (e *batchEncoder) reset() { e.arrays, e.buffers, e.body = e.arrays[:0], e.buffers[:0], e.body[:0] }

// array starts an array, with the bitmap of its values that are not null. That is nil if all are.
func (e *batchEncoder) array(length int, valid bitmap) {
	nulls := 0
	if valid != nil {
		nulls = length - valid.count()
	}
	e.arrays = append(e.arrays, int64(length), int64(nulls))
	e.buffer(valid, compressBytes)
}

func (e *batchEncoder) buffer(data []byte, compress blockCompressor) {
	start := len(e.body)
	if len(data) > 0 {
		e.body = appendFrame(binary.LittleEndian.AppendUint64(e.body, uint64(len(data))), data, compress)
	}
	e.buffers = append(e.buffers, int64(start), int64(len(e.body)-start))
	e.body = padded(e.body)
}

// message returns what precedes the body.
func (e *batchEncoder) message(rows int) []byte {
	b := flatbuffers.NewBuilder(8*(len(e.arrays)+len(e.buffers)) + 256)
	arrays, buffers := structVector(b, e.arrays, 2), structVector(b, e.buffers, 2)
	b.StartObject(0) // its defaults mean LZ4 frames, one for each buffer
	compression := b.EndObject()

	b.StartObject(index(batchCompression) + 1)
	b.PrependInt64Slot(index(batchLength), int64(rows), 0)
	b.PrependUOffsetTSlot(index(batchArrays), arrays, 0)
	b.PrependUOffsetTSlot(index(batchBuffers), buffers, 0)
	b.PrependUOffsetTSlot(index(batchCompression), compression, 0)
	batch := b.EndObject()

	b.StartObject(index(messageBodyLength) + 1)
	b.PrependInt64Slot(index(messageBodyLength), int64(len(e.body)), 0)
	b.PrependUOffsetTSlot(index(messageHeader), batch, 0)
	b.PrependInt16Slot(index(messageVersion), int16(ipc.MetadataV5), 0)
	b.PrependByteSlot(index(messageKind), byte(ipc.MessageRecordBatch), 0)
	b.Finish(b.EndObject())
	message := padded(b.FinishedBytes())
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(streamMagic), uint32(len(message))), message)
}

// encodeFooter returns the footer of a file with a message from [encodeSchema] and some batches.
func encodeFooter(schemaMessage []byte, batches []block) []byte {
	b := flatbuffers.NewBuilder(0)
	// Offsets in a flatbuffer are relative, so the message is taken in whole, and the footer points at its schema.
	b.Prep(8, len(schemaMessage))
	for _, c := range slices.Backward(schemaMessage) {
		b.PlaceByte(c)
	}
	header := headerOf(schemaMessage)
	schema := flatbuffers.UOffsetT(len(header.Bytes)) - header.Pos

	var places []int64
	for _, batch := range batches {
		places = append(places, batch.at, batch.metadata, batch.body)
	}
	dictionaries, blocks := structVector(b, nil, 3), structVector(b, places, 3)

	b.StartObject(index(footerBatches) + 1)
	b.PrependUOffsetTSlot(index(footerSchema), schema, 0)
	b.PrependUOffsetTSlot(index(footerDictionaries), dictionaries, 0)
	b.PrependUOffsetTSlot(index(footerBatches), blocks, 0)
	b.PrependInt16Slot(index(footerVersion), int16(ipc.MetadataV5), 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

// index returns the number by which a builder knows a slot.
func index(slot int) int { return slot/2 - 2 }

// structVector adds a vector of structs that each have so many of the numbers.
func structVector(b *flatbuffers.Builder, numbers []int64, each int) flatbuffers.UOffsetT {
	b.StartVector(8*each, len(numbers)/each, 8)
	for _, number := range slices.Backward(numbers) {
		b.PlaceInt64(number)
	}
	return b.EndVector(len(numbers) / each)
}
