package table

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// Arrow has no checksum, so ours follows the footer's last object and counts as part of the footer: checksumTag, and
// then the CRC-32C of all other bytes of the file. Other readers pass over it. Unlike the schema's metadata, it is not
// copied by a program that changes the table and writes it again.
const (
	checksumTag   = "planstep.crc"
	checksumBytes = len(checksumTag) + crc32.Size
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// withChecksum returns the last bytes of a file with the checksum among them. sum is that of all earlier bytes.
func withChecksum(sum uint32, last []byte) []byte {
	footer, tail := last[:len(last)-tailBytes], last[len(last)-tailBytes:]
	footer = slices.Concat(footer, []byte(checksumTag))
	length := binary.LittleEndian.Uint32(tail) + uint32(checksumBytes)
	tail = append(binary.LittleEndian.AppendUint32(nil, length), fileMagic...)
	sum = crc32.Update(crc32.Update(sum, castagnoli, footer), castagnoli, tail)
	return append(binary.LittleEndian.AppendUint32(footer, sum), tail...)
}

// verifyChecksum passes a file that has none.
func verifyChecksum(file io.ReaderAt, size int64) error {
	last := make([]byte, checksumBytes+tailBytes)
	if _, err := file.ReadAt(last, size-int64(len(last))); err != nil {
		return errors.New("its end is missing")
	}
	if string(last[:len(checksumTag)]) != checksumTag {
		return nil
	}
	hash := crc32.New(castagnoli)
	if _, err := io.Copy(hash, io.NewSectionReader(file, 0, size-int64(crc32.Size+tailBytes))); err != nil {
		return err
	}
	stated, tail := last[len(checksumTag):checksumBytes], last[checksumBytes:]
	if crc32.Update(hash.Sum32(), castagnoli, tail) != binary.LittleEndian.Uint32(stated) {
		return errors.New("its bytes have changed since it was written")
	}
	return nil
}
