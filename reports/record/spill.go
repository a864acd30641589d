package record

import (
	"cmp"
	"iter"
	"os"
	"sync"
	"unsafe"
)

// spillBytes is how much the lists of one run keep in memory, apart from one short chunk each.
const spillBytes = 4 << 20

// A spillFile takes the chunks that lists have no room for. It is made on first use.
type spillFile struct {
	dir  string
	fail func(error)

	kept int // bytes in memory
	file *os.File
	size int64

	errMutex sync.Mutex // lists may be read side by side
	err      error
}

func (f *spillFile) note(err error) {
	if err == nil {
		return
	}
	f.errMutex.Lock()
	defer f.errMutex.Unlock()
	if f.err == nil {
		f.err = err
		f.fail(err)
	}
}

// put stores data and returns its offset.
func (f *spillFile) put(data []byte) int64 {
	var err error
	if f.file == nil && f.err == nil {
		f.file, err = os.CreateTemp(f.dir, "spill")
		f.note(err)
	}
	_, err = f.file.Write(data)
	f.note(err)
	f.size += int64(len(data))
	return f.size - int64(len(data))
}

// remove deletes the file, and returns the first error that it met.
func (f *spillFile) remove() error {
	if f.file == nil {
		return f.err
	}
	return cmp.Or(f.err, f.file.Close(), os.Remove(f.file.Name()))
}

// spillChunk is the number of values that move at a time.
const spillChunk = 256

// A spillList is appended to and then read through, and its length is not bounded by memory. T holds no pointer.
type spillList[T any] struct {
	file    *spillFile
	kept    [][]T
	spilled []int64 // offsets of the chunks after those
	last    []T
}

func (s *spillList[T]) add(value T) {
	s.last = append(s.last, value)
	if len(s.last) < spillChunk {
		return
	}
	if data := bytesOf(s.last); s.file.kept < spillBytes {
		s.file.kept += len(data)
		s.kept = append(s.kept, s.last)
		s.last = make([]T, 0, spillChunk)
	} else {
		s.spilled = append(s.spilled, s.file.put(data))
		s.last = s.last[:0]
	}
}

// chunks yields all values in order. A chunk is good until the next.
func (s *spillList[T]) chunks(yield func([]T) bool) {
	for _, chunk := range s.kept {
		if !yield(chunk) {
			return
		}
	}
	var chunk []T
	for _, offset := range s.spilled {
		if chunk == nil {
			chunk = make([]T, spillChunk)
		}
		_, err := s.file.file.ReadAt(bytesOf(chunk), offset)
		s.file.note(err)
		if err != nil || !yield(chunk) {
			return
		}
	}
	yield(s.last)
}

// chunksWhere yields the chunks of some lists, with only the values for which keep is true.
func chunksWhere[T any](keep func(*T) bool, lists ...*spillList[T]) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var kept []T
		for _, list := range lists {
			for chunk := range list.chunks {
				if !yield(filter(chunk, keep, &kept)) {
					return
				}
			}
		}
	}
}

// filter returns values itself if all are to be kept, and else a copy in the spare memory.
func filter[T any](values []T, keep func(*T) bool, spare *[]T) []T {
	first := 0
	for first < len(values) && keep(&values[first]) {
		first++
	}
	if first == len(values) {
		return values
	}
	*spare = append((*spare)[:0], values[:first]...)
	for i := first + 1; i < len(values); i++ {
		if keep(&values[i]) {
			*spare = append(*spare, values[i])
		}
	}
	return *spare
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}
