// Package sorted has a list that stays in order.
package sorted

// A List is read from the front. A change moves the items on its shorter side, so it is cheap near either end, where
// schedulers make most. No two items may tie, and a change of an item's key must be followed at once by Fix or
// FixAll.
type List[T comparable] struct {
	Before func(a, b T) bool
	buffer []T
	start  int
}

// Items returns the list, which is good until the next change.
func (o *List[T]) Items() []T { return o.buffer[o.start:] }

// Len returns the number of items.
func (o *List[T]) Len() int { return len(o.buffer) - o.start }

// place returns how many items come before one.
func (o *List[T]) place(item T) int { return o.placeAmong(o.Items(), item) }

func (o *List[T]) placeAmong(items []T, item T) int {
	low, high := 0, len(items)
	if high == 0 || o.Before(items[high-1], item) {
		return high
	}
	for high--; low < high; {
		if middle := (low + high) >> 1; o.Before(items[middle], item) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Index returns the place of an item that is in the list.
func (o *List[T]) Index(item T) int {
	if o.buffer[o.start] == item {
		return 0
	}
	return o.place(item)
}

// Fix moves the item at a place to where it belongs now that its key has changed.
func (o *List[T]) Fix(i int) {
	items := o.Items()
	if item := items[i]; i+1 < len(items) && o.Before(items[i+1], item) || i > 0 && o.Before(item, items[i-1]) {
		o.removeAt(i)
		o.Insert(item)
	}
}

// FixAll follows a change of any number of keys. It is quick if few items have to move.
func (o *List[T]) FixAll() {
	items := o.Items()
	for i := 1; i < len(items); i++ {
		if item := items[i]; o.Before(item, items[i-1]) {
			at := o.placeAmong(items[:i-1], item)
			copy(items[at+1:], items[at:i])
			items[at] = item
		}
	}
}

// Insert adds an item.
func (o *List[T]) Insert(item T) {
	i := o.place(item)
	front := i < o.Len()/2
	if front && o.start == 0 || !front && len(o.buffer) == cap(o.buffer) {
		o.centre()
	}
	if front {
		o.start--
		items := o.Items()
		copy(items, items[1:i+1])
	} else {
		o.buffer = o.buffer[:len(o.buffer)+1]
		items := o.Items()
		copy(items[i+1:], items[i:])
	}
	o.Items()[i] = item
}

// centre leaves room at both ends.
func (o *List[T]) centre() {
	items, buffer := o.Items(), o.buffer[:cap(o.buffer)]
	if wanted := len(items)*3/2 + 4; len(buffer) < wanted {
		buffer = make([]T, 2*wanted)
	}
	o.start = (len(buffer) - len(items)) / 2
	o.buffer = buffer[:o.start+len(items)]
	copy(o.Items(), items)
	clear(buffer[:o.start])
	clear(buffer[len(o.buffer):])
}

// TakeFirst takes out the first item, and returns it.
func (o *List[T]) TakeFirst() (first T) {
	first, o.buffer[o.start] = o.buffer[o.start], first
	o.start++
	return first
}

// Clear takes out every item.
func (o *List[T]) Clear() {
	clear(o.Items())
	o.buffer = o.buffer[:o.start]
}

// Remove takes out an item that is in the list.
func (o *List[T]) Remove(item T) { o.removeAt(o.Index(item)) }

func (o *List[T]) removeAt(i int) {
	var none T
	items := o.Items()
	if i < len(items)/2 {
		copy(items[1:], items[:i])
		items[0] = none
		o.start++
	} else {
		copy(items[i:], items[i+1:])
		items[len(items)-1] = none
		o.buffer = o.buffer[:len(o.buffer)-1]
	}
}
