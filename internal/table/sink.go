package table

import (
	"bufio"
	"bytes"
	"hash/crc32"
	"os"
)

// A sink buffers a file for Arrow's writer, which seeks only to ask where it is.
type sink struct {
	file    *os.File
	buffer  *bufio.Writer
	written int64
	sum     uint32        // of what has gone into the buffer
	last    *bytes.Buffer // takes the footer instead
	err     error         // as the system gave it
}

func (s *sink) Write(p []byte) (n int, err error) {
	s.written += int64(len(p))
	if s.last != nil {
		return s.last.Write(p)
	}
	s.sum = crc32.Update(s.sum, castagnoli, p)
	n, s.err = s.buffer.Write(p)
	return n, s.err
}

// finish adds the checksum to the footer that writeFooter writes.
func (s *sink) finish(writeFooter func() error) error {
	s.last = new(bytes.Buffer)
	if err := writeFooter(); err != nil {
		return err
	}
	_, err := s.buffer.Write(withChecksum(s.sum, s.last.Bytes()))
	return err
}

func (s *sink) Seek(int64, int) (int64, error) { return s.written, nil }
