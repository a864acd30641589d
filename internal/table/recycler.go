package table

import "math/bits"

// A recycler is an Arrow allocator that hands freed blocks out again, so that a batch costs no garbage. It serves one
// goroutine at a time.
type recycler struct {
	free [bits.UintSize][][]byte // by the logarithm of their capacity
}

func sizeClass(size int) int { return bits.Len(uint(max(size, 64) - 1)) }

func (r *recycler) Allocate(size int) []byte {
	class := sizeClass(size)
	last := len(r.free[class]) - 1
	if last < 0 {
		return make([]byte, size, 1<<class)
	}
	block := r.free[class][last]
	r.free[class] = r.free[class][:last]
	clear(block[:size]) // Arrow takes a fresh block for the bitmap of a column of nulls
	return block[:size]
}

func (r *recycler) Reallocate(size int, block []byte) []byte {
	if size <= len(block) {
		return block[:size]
	}
	larger := r.Allocate(size)
	copy(larger, block)
	r.Free(block)
	return larger
}

func (r *recycler) Free(block []byte) {
	if class := sizeClass(cap(block)); cap(block) == 1<<class {
		r.free[class] = append(r.free[class], block)
	}
}
