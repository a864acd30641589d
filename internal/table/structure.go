package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// An Arrow file is fileMagic, messages that each start with streamMagic and a length, a footer that lists them and
// repeats the schema, and a tail: the footer's length and fileMagic again.
const (
	fileMagic   = "ARROW1"
	streamMagic = "\xff\xff\xff\xff"
	tailBytes   = 4 + len(fileMagic)

	maxMetadataBytes = 16 << 20 // of the footer, and of a message without its body
	maxPaddingBytes  = 64 + 8   // between messages: alignment, and the marker that ends a stream
)

// Slots in the flatbuffer tables of Arrow's File.fbs, Schema.fbs and Message.fbs.
const (
	footerSchema       = 6
	footerDictionaries = 8
	footerBatches      = 10
	schemaFields       = 6
	schemaMetadata     = 8
	fieldChildren      = 14
	fieldMetadata      = 16
	messageHeader      = 8
	dictionaryData     = 6
	batchBuffers       = 8
	batchVariadic      = 12
)

var (
	errIndex   = errors.New("its index is damaged")
	errColumns = errors.New("its list of columns is damaged")
)

// A layout is what checkStructure has found.
type layout struct {
	firstMessage []byte // which is the schema; nil if the file does not start with a whole message, as Polars' do not
}

// checkStructure refuses a file that states more than its bytes could hold, since the library would allocate for that
// unchecked, and one whose index leaves out a batch or names one twice. Like the library, it may panic.
func checkStructure(file io.ReaderAt, size int64) (l layout, err error) {
	tail, err := readAt(file, size-int64(tailBytes), int64(tailBytes))
	if err != nil || string(tail[4:]) != fileMagic {
		return l, errors.New("its end is missing")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	footerAt := size - int64(tailBytes) - length
	data, err := readAt(file, footerAt, length)
	if err != nil {
		return l, err
	}
	footer := rootOf(data)
	if !footer.child(footerSchema).schemaFits() {
		return l, errColumns
	}
	var end int64
	l.firstMessage, end, err = readFirstMessage(file)
	if err != nil {
		return l, err
	}
	return l, checkBlocks(file, footer, end, footerAt)
}

func readAt(file io.ReaderAt, at, length int64) ([]byte, error) {
	if length < 0 || length > maxMetadataBytes {
		return nil, errIndex
	}
	data := make([]byte, length)
	if _, err := file.ReadAt(data, at); err != nil {
		return nil, errIndex
	}
	return data, nil
}

// readFirstMessage returns the message that follows the magic and its padding, and where it ends; or nil and 0.
func readFirstMessage(file io.ReaderAt) (message []byte, end int64, err error) {
	head, err := readAt(file, int64(len(fileMagic)), maxPaddingBytes)
	prefix := bytes.TrimLeft(head, "\x00")
	if len(prefix) < 8 || !bytes.HasPrefix(prefix, []byte(streamMagic)) {
		return nil, 0, err
	}
	at, length := int64(len(fileMagic)+len(head)-len(prefix)), 8+int64(binary.LittleEndian.Uint32(prefix[4:]))
	message, err = readAt(file, at, length)
	if err != nil || !headerOf(message).schemaFits() {
		return nil, 0, errColumns
	}
	return message, at + length, nil
}

// checkSchema compares the footer's schema with the one at the start of the file.
func (l layout) checkSchema(schema *arrow.Schema, allocator memory.Allocator) error {
	if l.firstMessage == nil {
		return nil
	}
	first, err := ipc.NewReader(bytes.NewReader(l.firstMessage), ipc.WithAllocator(allocator))
	same := func(a, b arrow.Field) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }
	if err != nil || !slices.EqualFunc(schema.Fields(), first.Schema().Fields(), same) {
		return errColumns
	}
	metadata := first.Schema().Metadata().ToMap()
	if _, ours := metadata[versionKey]; ours && !maps.Equal(metadata, schema.Metadata().ToMap()) {
		return errors.New("its metadata is damaged")
	}
	return nil
}

// A block is the place of a dictionary or of a batch of rows.
type block struct {
	at, metadata, body int64
	dictionary         bool
}

// checkBlocks verifies that the footer's blocks fill the file from start, if that is not 0, to end.
func checkBlocks(file io.ReaderAt, footer object, start, end int64) error {
	const blockBytes = 24
	var blocks []block
	for _, slot := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		for i := range footer.length(slot) {
			at := footer.item(slot, i, blockBytes)
			blocks = append(blocks, block{
				footer.GetInt64(at), int64(footer.GetInt32(at + 8)), footer.GetInt64(at + 16),
				slot == footerDictionaries,
			})
		}
	}
	slices.SortFunc(blocks, func(a, b block) int { return cmp.Compare(a.at, b.at) })
	follows := func(at int64) bool { return at >= start && at <= end && (start == 0 || at-start <= maxPaddingBytes) }
	for _, b := range blocks {
		if !follows(b.at) || b.body < 0 || b.body > end {
			return errIndex
		}
		if err := b.check(file); err != nil {
			return err
		}
		start = b.at + b.metadata + b.body
	}
	if !follows(end) {
		return errIndex
	}
	return nil
}

// check refuses a column of views that states more buffers than its batch has.
func (b block) check(file io.ReaderAt) error {
	message, err := readAt(file, b.at, b.metadata)
	if err != nil {
		return err
	}
	batch := headerOf(message)
	if b.dictionary {
		batch = batch.child(dictionaryData)
	}
	buffers := uint64(min(batch.length(batchBuffers), len(message)))
	for i := range batch.length(batchVariadic) {
		if batch.GetUint64(batch.item(batchVariadic, i, 8)) > buffers {
			return errIndex
		}
	}
	return nil
}

// An object is a table of a flatbuffer. Its methods panic on an offset that is out of range.
type object struct{ flatbuffers.Table }

func rootOf(data []byte) object {
	return object{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

// headerOf returns the schema, dictionary or batch of a message. Before Arrow 0.15, that started with its length.
func headerOf(message []byte) object {
	return rootOf(bytes.TrimPrefix(message, []byte(streamMagic))[4:]).child(messageHeader)
}

func (o object) at(pointer flatbuffers.UOffsetT) object {
	return object{flatbuffers.Table{Bytes: o.Bytes, Pos: o.Indirect(pointer)}}
}

func (o object) child(slot flatbuffers.VOffsetT) object {
	offset := flatbuffers.UOffsetT(o.Offset(slot))
	if offset == 0 {
		panic(errIndex)
	}
	return o.at(o.Pos + offset)
}

// length is that of a vector, which may be absent.
func (o object) length(slot flatbuffers.VOffsetT) int {
	if offset := o.Offset(slot); offset != 0 {
		return o.VectorLen(flatbuffers.UOffsetT(offset))
	}
	return 0
}

// item returns the position of a vector's item.
func (o object) item(slot flatbuffers.VOffsetT, i, size int) flatbuffers.UOffsetT {
	return o.Vector(flatbuffers.UOffsetT(o.Offset(slot))) + flatbuffers.UOffsetT(i*size)
}

// schemaFits reports whether a schema has the bytes for all the fields and metadata that it states.
func (o object) schemaFits() bool {
	const deepest = 64
	left := len(o.Bytes) / 4
	var fits func(o object, fields, metadata flatbuffers.VOffsetT, depth int) bool
	fits = func(o object, fields, metadata flatbuffers.VOffsetT, depth int) bool {
		left -= o.length(fields) + o.length(metadata)
		if left < 0 || depth > deepest {
			return false
		}
		for i := range o.length(fields) {
			if !fits(o.at(o.item(fields, i, 4)), fieldChildren, fieldMetadata, depth+1) {
				return false
			}
		}
		return true
	}
	return fits(o, schemaFields, schemaMetadata, 0)
}
