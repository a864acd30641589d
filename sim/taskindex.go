package sim

import (
	"math"
	"slices"

	"github.com/planstep/planstep/internal/bitset"
)

// A taskIndex finds the lowest-numbered waiting task of a stage that prefers a place. A place is a node's id, or the
// number of nodes plus a rack's id. A task that starts only leaves the set of waiting ones; its lists pass over it when
// they are next read.
type taskIndex struct {
	waiting      bitset.Set
	lowest       int     // no task below it waits
	places       []int32 // that have a list, in order
	complete     bool    // every place has one
	lists        []taskList
	unspent      bitset.Set // the lists in which a task may still wait
	tasks        []int32    // the lists, one after another
	nodes, racks int        // that some task prefers
}

// placeOf returns a node, or its rack, as a place.
func placeOf(n *Node, locality Locality) int {
	if locality == NodeLocal {
		return n.id
	}
	return len(n.engine.fleet.nodes) + n.rack.id
}

// A taskList is the span of the tasks that prefer one place. None before head waits.
type taskList struct{ start, head, end int32 }

// An indexer is the scratch space for making a taskIndex.
type indexer struct {
	rackOf     []int32 // by node, its rack as a place
	counts     []int32 // by place; zero between uses
	entries    []int32 // the places of one task after another
	ends       []int32 // by task, where its entries end
	everyPlace []int32 // in order; indexes share it
}

// appendPlaces appends a task's nodes and racks, each once.
func (b *indexer) appendPlaces(places []int32, t *taskPlaces, task int) []int32 {
	from := len(places)
	places = t.appendNodes(places, task)
	racksFrom := len(places)
	for _, node := range places[from:] {
		if rack := b.rackOf[node]; !slices.Contains(places[racksFrom:], rack) {
			places = append(places, rack)
		}
	}
	return places
}

func newIndexer(f *fleet) *indexer {
	b := &indexer{counts: make([]int32, len(f.nodes)+len(f.racks))}
	for place := range b.counts {
		b.everyPlace = append(b.everyPlace, int32(place))
	}
	for _, n := range f.nodes {
		b.rackOf = append(b.rackOf, int32(placeOf(n, RackLocal)))
	}
	return b
}

// index sorts a stage's tasks by place, by counting. All of them wait.
func (b *indexer) index(t *taskPlaces) *taskIndex {
	count := t.request.Count()
	x := &taskIndex{waiting: bitset.New(count)}
	x.waiting.Fill(count)
	entries, ends, counts := b.entries[:0], b.ends[:0], b.counts
	for task := range count {
		entries = b.appendPlaces(entries, t, task)
		ends = append(ends, int32(len(entries)))
	}
	for _, place := range entries {
		counts[place]++
	}
	b.entries, b.ends = entries, ends
	x.makeLists(b)

	tasks, from := make([]int32, len(entries)), int32(0)
	for task, end := range ends {
		for _, place := range entries[from:end] {
			tasks[counts[place]] = int32(task)
			counts[place]++
		}
		from = end
	}
	x.tasks = tasks
	for _, place := range x.places {
		counts[place] = 0
	}
	return x
}

// makeLists lays out the lists, and turns the indexer's counts into their starts. A stage with many tasks gets a list
// for every place, which spares all sorting and searching.
func (x *taskIndex) makeLists(b *indexer) {
	const many = 8 // entries for one place in so many
	x.places = b.everyPlace
	if len(b.entries)*many < len(b.everyPlace) {
		x.places = slices.Clone(b.entries)
		slices.Sort(x.places)
		x.places = slices.Compact(x.places)
	}
	x.lists, x.unspent = make([]taskList, len(x.places)), bitset.New(len(x.places))
	x.complete = len(x.places) == len(b.everyPlace)
	var start int32
	for i, place := range x.places {
		end := start + b.counts[place]
		x.lists[i], b.counts[place] = taskList{start, start, end}, start
		if end > start {
			x.addPlace(i, int(place) < len(b.rackOf))
		}
		start = end
	}
}

func (x *taskIndex) addPlace(list int, isNode bool) {
	x.unspent.Add(list)
	if isNode {
		x.nodes++
	} else {
		x.racks++
	}
}

// find returns the position of a place's list, or else of the next.
func (x *taskIndex) find(place int) (i int, found bool) {
	if x.complete {
		return place, true
	}
	return slices.BinarySearch(x.places, int32(place))
}

// nextWanted returns the first place from the given one on at which a task may be waiting, or math.MaxInt.
func (x *taskIndex) nextWanted(place int) int {
	from, _ := x.find(place)
	if i := x.unspent.Next(from); i >= 0 {
		return int(x.places[i])
	}
	return math.MaxInt
}

// first returns the lowest-numbered waiting task, or -1.
func (x *taskIndex) first() int {
	task := x.waiting.Next(x.lowest)
	x.lowest = max(x.lowest, task)
	return task
}

// firstAt returns the lowest-numbered waiting task that prefers a place, or math.MaxInt.
func (x *taskIndex) firstAt(place int) int {
	if i, found := x.find(place); found && x.unspent.Has(i) {
		return x.firstIn(i)
	}
	return math.MaxInt
}

// firstIn moves a list's head to its first waiting task, and returns that or math.MaxInt.
func (x *taskIndex) firstIn(list int) int {
	l := &x.lists[list]
	for passed, task := range x.tasks[l.head:l.end] {
		if x.waiting.Has(int(task)) {
			l.head += int32(passed)
			return int(task)
		}
	}
	l.head = l.end
	x.unspent.Remove(list)
	return math.MaxInt
}

// countAt counts up to most of the waiting tasks that prefer a place, among those numbered below end.
func (x *taskIndex) countAt(place, most, end int) (count int) {
	i, found := x.find(place)
	if !found || !x.unspent.Has(i) || x.firstIn(i) >= end {
		return 0
	}
	for _, task := range x.tasks[x.lists[i].head:x.lists[i].end] {
		if count == most || int(task) >= end {
			break
		}
		if x.waiting.Has(int(task)) {
			count++
		}
	}
	return count
}

// putBack makes a task wait again.
func (x *taskIndex) putBack(task int, places []int32) {
	x.waiting.Add(task)
	x.lowest = min(x.lowest, task)
	for _, place := range places {
		i, _ := x.find(int(place))
		x.unspent.Add(i)
		l := &x.lists[i]
		before, _ := slices.BinarySearch(x.tasks[l.start:l.head], int32(task))
		l.head = l.start + int32(before)
	}
}
