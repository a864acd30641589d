// Package spool keeps a trace in order and in bounded memory, to be replayed any number of times.
package spool

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	defaultMemory = 64 << 20
	chunkSize     = 1 << 20
	entrySize     = 32 // bytes of an entry
	headerSize    = 20 // of a record in the file: key, tie and length
)

// A Sorter orders records by key, then by tie, then as they were added. Past a bound on its memory it writes sorted
// runs to a temporary file, and merges them as it is read. The zero value is ready; call Close when done.
type Sorter struct {
	Memory int // the bound in bytes; 0 for 64 MiB

	entries []entry
	chunks  []string        // the records, one after another
	open    strings.Builder // the chunk after those
	used    int
	file    *os.File
	runs    []int64 // where each ends in the file
}

type entry struct {
	key, tie             int64
	chunk, start, length uint32
}

// A Record is what was added to a Sorter.
type Record struct {
	Key, Tie int64
	Data     string
}

// Add copies a record into s.
func (s *Sorter) Add(key, tie int64, data []byte) error {
	if s.open.Len()+len(data) > s.open.Cap() {
		s.closeChunk()
		s.open.Grow(max(len(data), min(chunkSize, s.used)))
	}
	if len(s.entries) == cap(s.entries) {
		s.entries = slices.Grow(s.entries, 3*len(s.entries)) // append's small steps would copy it many times over
	}
	s.entries = append(s.entries, entry{key, tie, uint32(len(s.chunks)), uint32(s.open.Len()), uint32(len(data))})
	s.open.Write(data)
	if s.used += len(data) + entrySize; s.used > cmp.Or(s.Memory, defaultMemory) {
		return s.spill()
	}
	return nil
}

func (s *Sorter) closeChunk() {
	s.chunks = append(s.chunks, s.open.String())
	s.open.Reset()
}

// Sort ends the adding.
func (s *Sorter) Sort() error {
	if s.file == nil {
		s.sortEntries()
		return nil
	}
	err := s.spill()
	s.entries = nil
	return err
}

func (s *Sorter) sortEntries() {
	s.closeChunk()
	slices.SortFunc(s.entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(cmp.Compare(a.tie, b.tie), cmp.Compare(a.chunk, b.chunk), cmp.Compare(a.start, b.start), cmp.Compare(a.length, b.length))
	})
}

func (s *Sorter) record(e *entry) Record {
	return Record{e.key, e.tie, s.chunks[e.chunk][e.start : e.start+e.length]}
}

func (s *Sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "planstep-*.spool"); err != nil {
			return noRoom(err)
		}
		_ = os.Remove(s.file.Name()) // so that a killed process leaves nothing; where this fails, Close removes it
	}
	s.sortEntries()
	out := bufio.NewWriterSize(s.file, chunkSize)
	for i := range s.entries {
		record := s.record(&s.entries[i])
		header := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(record.Key))
		header = binary.LittleEndian.AppendUint64(header, uint64(record.Tie))
		_, _ = out.Write(binary.LittleEndian.AppendUint32(header, uint32(len(record.Data)))) // Flush reports a failure
		_, _ = out.WriteString(record.Data)
	}
	if err := out.Flush(); err != nil {
		return noRoom(err)
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runs, s.entries, s.chunks, s.used = append(s.runs, end), s.entries[:0], nil, 0
	return err
}

func noRoom(err error) error {
	return fmt.Errorf("sorting a large trace needs a temporary file: %w; set TMPDIR to a folder with room", err)
}

// Records returns a function that yields the sorted records, and then io.EOF. Several may be in use at once.
func (s *Sorter) Records() func() (Record, error) {
	if s.file != nil {
		return s.merge()
	}
	next := 0
	return func() (Record, error) {
		if next == len(s.entries) {
			return Record{}, io.EOF
		}
		next++
		return s.record(&s.entries[next-1]), nil
	}
}

// Close drops the temporary file, if there is one.
func (s *Sorter) Close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // nothing of it is needed any more
	}
}

func (s *Sorter) merge() func() (Record, error) {
	var open runHeap
	var err error
	start := int64(0)
	for i, end := range s.runs {
		r := &run{index: i, from: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), 32<<10), left: end - start}
		if start = end; r.left > 0 {
			err = cmp.Or(err, r.advance())
			heap.Push(&open, r)
		}
	}
	return func() (Record, error) {
		if err != nil || len(open) == 0 {
			return Record{}, cmp.Or(err, io.EOF)
		}
		first := open[0].head
		if open[0].left == 0 {
			heap.Pop(&open)
		} else {
			err = open[0].advance()
			heap.Fix(&open, 0)
		}
		return first, nil
	}
}

// A run is a sorted stretch of the file.
type run struct {
	index  int
	from   *bufio.Reader
	left   int64 // bytes after head
	head   Record
	buffer []byte
}

func (r *run) advance() error {
	header, err := r.take(headerSize)
	if err != nil {
		return err
	}
	r.head.Key, r.head.Tie = int64(binary.LittleEndian.Uint64(header)), int64(binary.LittleEndian.Uint64(header[8:]))
	data, err := r.take(int(binary.LittleEndian.Uint32(header[16:])))
	r.head.Data = string(data)
	return err
}

func (r *run) take(n int) ([]byte, error) {
	r.buffer, r.left = slices.Grow(r.buffer[:0], n)[:n], r.left-int64(n)
	if _, err := io.ReadFull(r.from, r.buffer); err != nil {
		return nil, fmt.Errorf("reading a sorted trace back from its temporary file: %s", err.Error()) // not wrapped, since io.EOF would pass for the end
	}
	return r.buffer, nil
}

type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].head.Key, h[j].head.Key), cmp.Compare(h[i].head.Tie, h[j].head.Tie), h[i].index-h[j].index) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
