// Package minheap is a priority queue for hot paths, where container/heap's calls through an interface cost too much.
package minheap

import "cmp"

// A Heap yields its entries by key, and then by tie. The zero value is empty.
type Heap[K cmp.Ordered, T any] []Entry[K, T]

// An Entry is an item with its rank. A heap's first entry is its least.
type Entry[K cmp.Ordered, T any] struct {
	Key  K
	Tie  int64
	Item T
}

// Before reports whether e comes first.
func (e *Entry[K, T]) Before(other *Entry[K, T]) bool {
	return e.Key < other.Key || e.Key == other.Key && e.Tie < other.Tie
}

// Push adds an item.
func (h *Heap[K, T]) Push(key K, tie int64, item T) {
	entry := Entry[K, T]{key, tie, item}
	*h = append(*h, entry)
	entries, i := *h, len(*h)-1
	for ; i > 0 && entry.Before(&entries[(i-1)/2]); i = (i - 1) / 2 {
		entries[i] = entries[(i-1)/2]
	}
	entries[i] = entry
}

// Pop removes the least entry of a heap that is not empty, and returns its item.
func (h *Heap[K, T]) Pop() T {
	entries, n := *h, len(*h)-1
	first, last := entries[0].Item, entries[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && entries[child+1].Before(&entries[child]) {
			child++
		}
		if !entries[child].Before(&last) {
			break
		}
		entries[i], i = entries[child], child
	}
	entries[i], entries[n] = last, Entry[K, T]{}
	*h = entries[:n]
	return first
}
