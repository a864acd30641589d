package sim

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
)

// An eventQueue holds things to come, by time and then by rank.
type eventQueue[T any] struct{ minheap.Heap[cluster.Time, T] }

func (q *eventQueue[T]) next() cluster.Time {
	if len(q.Heap) == 0 {
		return cluster.Never
	}
	return q.Heap[0].Key
}

func (q *eventQueue[T]) peek() T { return q.Heap[0].Item }
