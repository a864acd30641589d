package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Limits on a file. The library allocates whatever a file declares, so each is checked before it is asked.
const (
	maxRows    = 100_000_000
	maxColumns = 10_000

	maxFooterBytes = 64 << 20
	maxStructs     = 2_000_000 // in the footer: a few for each column of each group of rows
	maxDepth       = 16
)

var errDamaged = errors.New("it is damaged")

// checkFooter refuses a footer that declares more than it holds, or than the limits allow.
func checkFooter(file io.ReaderAt, size int64) error {
	var tail [8]byte
	if _, err := file.ReadAt(tail[:], size-8); err != nil || string(tail[4:]) != magic {
		return errors.New("its end is missing")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(size-12, maxFooterBytes) {
		return fmt.Errorf("its footer is damaged, or longer than %d MiB", maxFooterBytes>>20)
	}
	data := make([]byte, length)
	if _, err := file.ReadAt(data, size-8-length); err != nil {
		return err
	}
	var footer format.FileMetaData
	if _, err := decode(data, &footer); err != nil {
		return errors.New("its footer is damaged")
	}
	if len(footer.Schema) > maxColumns {
		return fmt.Errorf("it has more than %d columns", maxColumns)
	}
	rows := int64(0)
	for i := range footer.RowGroups {
		count := footer.RowGroups[i].NumRows
		if count < 0 || count > maxRows-rows {
			return fmt.Errorf("it has more than %d rows", maxRows)
		}
		rows += count
	}
	for i := range footer.Schema {
		if children := int(footer.Schema[i].NumChildren.V); children < 0 || children >= len(footer.Schema) {
			return errDamaged
		}
	}
	if rows != footer.NumRows {
		return errDamaged
	}
	return nil
}

// decode reads the Thrift struct with which data starts, once all that it declares is seen to be there, and returns
// its length.
func decode(data []byte, target any) (int, error) {
	var protocol thrift.CompactProtocol
	walk := walker{Reader: protocol.NewReaderFromBytes(data)}
	if err := walk.value(thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	return walk.BytesRead(), thrift.NewDecoder(protocol.NewReaderFromBytes(data)).Decode(target)
}

// A walker passes over Thrift values without keeping any.
type walker struct {
	thrift.Reader
	structs int
}

func (w *walker) value(kind thrift.Type, depth int) (err error) {
	if depth > maxDepth || w.structs > maxStructs {
		return errDamaged
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = w.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.ReadInt64()
	case thrift.DOUBLE:
		_, err = w.ReadFloat64()
	case thrift.BINARY:
		_, err = w.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		list, err = w.ReadList()
		for i := int32(0); i < list.Size && err == nil; i++ {
			err = w.value(list.Type, depth+1)
		}
	case thrift.STRUCT:
		err = w.fields(depth)
	default:
		err = errDamaged // Parquet has no other
	}
	return err
}

func (w *walker) fields(depth int) error {
	w.structs++
	for {
		field, err := w.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // the type is the value
			continue
		}
		if err := w.value(field.Type, depth+1); err != nil {
			return err
		}
	}
}
