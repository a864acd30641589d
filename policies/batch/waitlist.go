package batch

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/internal/treap"
	"github.com/planstep/planstep/sim"
)

// A waitlist holds waiting requests in an order. Requests that need the same room share a bucket, so a pass that finds
// no room for one of them passes over all, and costs the number of buckets and not of jobs.
type waitlist struct {
	engine  *sim.Engine
	order   *Order
	slot    int // which of an entry's places is this list's
	byKey   map[bucketKey]*bucket
	buckets []*bucket                   // those with entries that a pass looks at one by one, by gang
	index   bucketIndex                 // the others with entries; none is timed
	few     int                         // with so many in buckets, further ones go to the index
	filled  int                         // buckets with entries
	latest  *bucket                     // to have been joined
	timed   int                         // entries
	leader  *bucketNode                 // the first of all entries, if that is known
	heads   minheap.Heap[float64, head] // during a scan
}

type bucketKey struct {
	shape, gang int
	strict      *sim.Request // which has room of its own
	timed       bool         // its keys change with the time, and its entries are in order of submission
	peers       [2]float64
}

type bucketNode = treap.Node[cluster.Time, *entry]

// A bucket's summary is its shortest estimate.
type bucket struct {
	bucketKey
	key     float64 // see askForKeys
	first   *bucketNode
	entries treap.Tree[cluster.Time, *entry]

	node    *indexNode // nil until it is first indexed
	indexed bool
	offered int // the index's count of scans when it last was
}

// A place is an entry's position in one waitlist.
type place struct {
	bucket *bucket // nil while it is not listed
	node   bucketNode
}

// fewBuckets is about as many as are quicker to look at one by one than to keep in an index.
const fewBuckets = 64

func newWaitlist(e *sim.Engine, order *Order, slot int) *waitlist {
	w := &waitlist{engine: e, order: order, slot: slot, byKey: map[bucketKey]*bucket{}, few: fewBuckets}
	w.index.Merge = lower
	return w
}

func shorter(into, from *cluster.Time) { *into = min(*into, *from) }

// update lists an entry, moves it or takes it out, as its request now stands.
func (w *waitlist) update(e *entry) {
	r, p := e.request, &e.places[w.slot]
	if p.bucket != nil && r.Waiting() > 0 && p.bucket.gang == r.Gang() && !w.order.FollowsUse {
		return
	}
	if p.bucket != nil {
		w.remove(p)
	}
	if r.Waiting() == 0 {
		return
	}
	key := bucketKey{shape: r.Shape(), gang: r.Gang()}
	p.node = bucketNode{Tie: e.tie, Own: e.estimate, Value: e}
	if r.Strict() {
		key.strict = r
	}
	key.timed = w.order.timed
	if !key.timed {
		p.node.Key, key.timed = w.order.rank(r.Job())
	}
	if key.timed {
		p.node.Key, key.peers = 0, [2]float64{float64(r.Job().Number())}
		if w.order.peers != nil {
			key.peers = w.order.peers(r.Job())
		}
		w.timed++
	}
	p.bucket = w.bucketFor(key)
	w.insert(p.bucket, &p.node)
	if key.timed {
		w.leader = nil
	} else if w.leader != nil && p.node.Before(w.leader) {
		w.leader = &p.node
	}
}

func (w *waitlist) insert(b *bucket, node *bucketNode) {
	wasEmpty := b.first == nil
	b.entries.Insert(node)
	b.first = b.entries.First()
	if wasEmpty {
		w.filled++
	}
	switch {
	case b.indexed:
		w.index.update(b)
	case !wasEmpty:
	case !b.timed && len(w.buckets) >= w.few:
		w.index.add(b)
	default:
		i := len(w.buckets)
		for w.buckets = append(w.buckets, b); i > 0 && w.buckets[i-1].gang > b.gang; i-- {
			w.buckets[i] = w.buckets[i-1]
		}
		w.buckets[i] = b
	}
}

func (w *waitlist) bucketFor(key bucketKey) *bucket {
	if b := w.latest; b != nil && b.bucketKey == key {
		return b
	}
	w.latest = w.byKey[key]
	if w.latest == nil {
		w.latest = &bucket{bucketKey: key}
		w.latest.entries.Merge, w.byKey[key] = shorter, w.latest
	}
	return w.latest
}

func (w *waitlist) remove(p *place) {
	const keptEmpty = 4096 // buckets that may be needed again soon
	b := p.bucket
	b.entries.Remove(&p.node)
	if b.timed {
		w.timed--
	}
	p.bucket = nil
	if w.leader == &p.node {
		w.leader = nil
	}
	b.first = b.entries.First()
	if b.indexed {
		w.index.update(b)
	} else if b.first == nil {
		i := slices.Index(w.buckets, b)
		w.buckets = append(w.buckets[:i], w.buckets[i+1:]...)
	}
	if b.first != nil {
		return
	}
	w.filled--
	if b.strict != nil || len(w.byKey) > w.filled+keptEmpty {
		delete(w.byKey, b.bucketKey)
		w.latest = nil
	}
}

// request returns one of the bucket's requests, which stands for all in questions of room.
func (b *bucket) request() *sim.Request { return b.first.Value.request }

// within returns the bucket's first entry whose estimate is at most a limit, or nil.
func (b *bucket) within(limit cluster.Time) *bucketNode {
	if *b.entries.Summary() > limit {
		return nil
	}
	return b.entries.Find(func(shortest *cluster.Time) bool { return *shortest <= limit },
		func(n *bucketNode) bool { return n.Own <= limit })
}

// askForKeys gives each bucket its present key in one call, under an order that takes many jobs at once.
func (w *waitlist) askForKeys() {
	if w.order.keys == nil {
		return
	}
	jobs := make([]*sim.Job, len(w.buckets))
	for i, b := range w.buckets {
		jobs[i] = b.request().Job()
	}
	for i, key := range w.order.keys(jobs) {
		w.buckets[i].key = key
	}
}

// keyOf returns the present key of one of a bucket's entries.
func (w *waitlist) keyOf(b *bucket, node *bucketNode) float64 {
	if w.order.keys != nil {
		return b.key
	}
	if b.timed {
		key, _ := w.order.rank(node.Value.request.Job())
		return key
	}
	return node.Key
}

// first returns the entry that comes first, passing over those that the nodes now up could never hold; or nil.
func (w *waitlist) first() *entry {
	if w.leader == nil && w.timed == 0 {
		if n := w.index.First(); n != nil {
			w.leader = n.Value.first
		}
		for _, b := range w.buckets {
			if w.leader == nil || b.first.Before(w.leader) {
				w.leader = b.first
			}
		}
	}
	if w.leader != nil && w.engine.CouldFit(w.leader.Value.request) {
		return w.leader.Value
	}
	w.askForKeys()
	var best minheap.Entry[float64, *entry]
	couldFit := func(n *indexNode) bool { return w.engine.CouldFit(n.Value.request()) }
	if n := w.index.Find(func(*bounds) bool { return true }, couldFit); n != nil {
		best = minheap.Entry[float64, *entry]{Key: n.Key, Tie: n.Tie, Item: n.Value.first.Value}
	}
	for _, b := range w.buckets {
		h := minheap.Entry[float64, *entry]{Key: w.keyOf(b, b.first), Tie: b.first.Tie, Item: b.first.Value}
		if (best.Item == nil || h.Before(&best)) && w.engine.CouldFit(b.request()) {
			best = h
		}
	}
	return best.Item
}

// rerank works out the keys of a job's waiting requests anew.
func (w *waitlist) rerank(j *sim.Job) {
	for _, r := range j.Requests() {
		if e := r.Tag.(*entry); e.places[w.slot].bucket != nil {
			w.update(e)
		}
	}
}

func (w *waitlist) rerankAll() {
	for _, e := range w.all() {
		w.update(e)
	}
}

// all returns the entries in no particular order.
func (w *waitlist) all() (listed []*entry) {
	buckets := slices.Clone(w.buckets)
	for n := w.index.First(); n != nil; n = n.Next() {
		buckets = append(buckets, n.Value)
	}
	for _, b := range buckets {
		for n := b.first; n != nil; n = n.Next() {
			listed = append(listed, n.Value)
		}
	}
	return listed
}
