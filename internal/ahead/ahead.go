// Package ahead makes the items of a sequence on another goroutine, a batch ahead of their use.
package ahead

// A Sequence yields what a function makes, in order. No goroutine outlives the batch that it fills, so a Sequence may
// be dropped at any point.
type Sequence[T any] struct {
	next   func(*T) error
	bytes  func(*T) int // may be nil
	filled chan batch[T]
	inUse  batch[T]
	taken  int
	busy   bool
}

type batch[T any] struct {
	items []T
	err   error // what followed them
}

// batchBytes is the size at which a batch of [NewBounded] ends early.
const batchBytes = 1 << 20

// New starts to call next, which fills in an item or fails, in batches of the given size. Calls never overlap.
func New[T any](size int, next func(*T) error) *Sequence[T] { return NewBounded(size, next, nil) }

// NewBounded is [New] for items that may be large. It is told how many bytes each holds.
func NewBounded[T any](size int, next func(*T) error, bytes func(*T) int) *Sequence[T] {
	s := &Sequence[T]{next: next, bytes: bytes, filled: make(chan batch[T], 1)}
	s.inUse.items = make([]T, 0, size)
	s.start(make([]T, size))
	return s
}

func (s *Sequence[T]) start(items []T) {
	s.busy = true
	next, bytes := s.next, s.bytes // copies, or the two goroutines would contend for the memory of s
	go func() { s.filled <- fill(items, next, bytes) }()
}

func fill[T any](items []T, next func(*T) error, bytes func(*T) int) batch[T] {
	held := 0
	for i := range items {
		if held >= batchBytes {
			clear(items[i:]) // so that nothing of an earlier batch is kept
			return batch[T]{items[:i], nil}
		}
		if err := next(&items[i]); err != nil {
			return batch[T]{items[:i], err}
		}
		if bytes != nil {
			held += bytes(&items[i])
		}
	}
	return batch[T]{items, nil}
}

// Next returns an item that is valid until the next call. After the last, it returns the error that ended them.
func (s *Sequence[T]) Next() (*T, error) {
	for s.taken == len(s.inUse.items) {
		if s.inUse.err != nil {
			return nil, s.inUse.err
		}
		spare := s.inUse.items
		s.inUse = <-s.filled
		s.taken, s.busy = 0, false
		if s.inUse.err == nil {
			s.start(spare[:cap(spare)])
		}
	}
	s.taken++
	return &s.inUse.items[s.taken-1], nil
}

// Stop waits until nothing more is being made, so that what that reads can be closed. Next must not follow it.
func (s *Sequence[T]) Stop() {
	if s.busy {
		<-s.filled
		s.busy = false
	}
}
