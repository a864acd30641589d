package table

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Where the tables of an Arrow file's footer keep what is checked.
const (
	footerSchema   = 6
	schemaFields   = 6
	schemaMetadata = 8
	fieldChildren  = 14
	fieldMetadata  = 16
)

// checkFooter refuses a schema that states more columns or metadata than its bytes could hold. The library makes room
// for those unchecked, and running out of memory cannot be recovered from. Like the library, it may panic.
func checkFooter(file io.ReaderAt, size int64) error {
	const mostBytes = 16 << 20
	tail := make([]byte, 4+len(fileMagic))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil || string(tail[4:]) != fileMagic {
		return errors.New("its end is missing")
	}
	footer := make([]byte, min(binary.LittleEndian.Uint32(tail), mostBytes+1))
	if _, err := file.ReadAt(footer, size-int64(len(tail)+len(footer))); err != nil || len(footer) > mostBytes {
		return errors.New("its index is damaged")
	}
	root := flatbuffers.Table{Bytes: footer, Pos: flatbuffers.GetUOffsetT(footer)}
	room := len(footer) / 4
	at := flatbuffers.UOffsetT(root.Offset(footerSchema))
	if at == 0 || !fieldsFit(flatbuffers.Table{Bytes: footer, Pos: root.Indirect(root.Pos + at)}, schemaFields, schemaMetadata, &room, 0) {
		return errors.New("its list of columns is damaged")
	}
	return nil
}

// fieldsFit reports whether the fields and the metadata of a schema or a field, with all below them, are at most room.
func fieldsFit(t flatbuffers.Table, fields, metadata flatbuffers.VOffsetT, room *int, depth int) bool {
	const deepest = 64
	length := func(slot flatbuffers.VOffsetT) int {
		if at := t.Offset(slot); at != 0 {
			return t.VectorLen(flatbuffers.UOffsetT(at))
		}
		return 0
	}
	if *room -= length(fields) + length(metadata); *room < 0 || depth > deepest {
		return false
	}
	for i := range flatbuffers.UOffsetT(length(fields)) {
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(flatbuffers.UOffsetT(t.Offset(fields))) + 4*i)}
		if !fieldsFit(field, fieldChildren, fieldMetadata, room, depth+1) {
			return false
		}
	}
	return true
}
