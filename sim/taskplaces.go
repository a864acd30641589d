package sim

import (
	"iter"
	"slices"

	"github.com/planstep/planstep/internal/stream"
)

// taskPlaces are the nodes that each task of a stage prefers, stated or drawn. taskchoice.go finds the
// task for a container.
type taskPlaces struct {
	request *Request
	stated  [][]int32  // by task, the ids of its nodes; nil if they are drawn
	key     stream.Key // of the draws
	index   *taskIndex // nil until a task is looked for, so that a stage far back in a waitlist takes no memory

	onTrial  []int    // tasks that count as started until endTrial
	matched  []choice // for the containers that the Grant in progress has yet to start
	follower []int32  // by task, the next in its [Container]; nil while each has had its own
}

// localityTables are what the stages with places by task share. Each is made when first needed.
type localityTables struct {
	replicator *replicator
	indexer    *indexer
}

// statedPlaces looks up the places of each task. It returns nil if the cluster has none of them.
func (r *Request) statedPlaces() *taskPlaces {
	stated, known := make([][]int32, r.Count()), false
	for task, names := range r.stage.Places {
		for _, name := range names {
			if n := r.engine.fleet.named(name); n == nil {
				r.engine.Warn(unknownPlace, r.job.ID(), "node", name)
			} else {
				stated[task], known = append(stated[task], int32(n.id)), true
			}
		}
		slices.Sort(stated[task])
		stated[task] = slices.Compact(stated[task])
	}
	if !known {
		return nil
	}
	return &taskPlaces{request: r, stated: stated}
}

// drawnPlaces depend only on the seed and the task, so they are the same under every policy and in every attempt.
func (r *Request) drawnPlaces() *taskPlaces {
	e := r.engine
	if e.locality.replicator == nil {
		e.locality.replicator = newReplicator(e.fleet.nodes, e.cfg.Replicas, e.cfg.Seed)
	}
	return &taskPlaces{request: r, key: e.locality.replicator.key.At(uint64(r.job.sequence)).At(uint64(r.index))}
}

// appendNodes appends the ids of a task's nodes.
func (t *taskPlaces) appendNodes(ids []int32, task int) []int32 {
	if t.stated != nil {
		return append(ids, t.stated[task]...)
	}
	return t.request.engine.locality.replicator.appendDraw(ids, t.key.At(uint64(task)))
}

func (t *taskPlaces) indexed() *taskIndex {
	if t.index == nil {
		t.makeIndex()
	}
	return t.index
}

func (t *taskPlaces) makeIndex() {
	e := t.request.engine
	if e.locality.indexer == nil {
		e.locality.indexer = newIndexer(&e.fleet)
	}
	t.index = e.locality.indexer.index(t)
}

// PlacesByTask reports whether each of the request's tasks has preferred nodes of its own.
func (r *Request) PlacesByTask() bool { return r.byTask() != nil }

func (r *Request) byTask() *taskPlaces {
	if r.places == nil {
		return nil
	}
	return r.places.byTask
}

// Places yields the nodes that one of the request's tasks prefers, whether they are its own or its stage's.
func (r *Request) Places(task int) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if t := r.byTask(); t != nil {
			var buffer [4]int32
			for _, id := range t.appendNodes(buffer[:0], task) {
				if !yield(r.engine.fleet.nodes[id]) {
					return
				}
			}
		} else if r.places != nil {
			slices.Values(r.places.nodes)(yield)
		}
	}
}

// NextTasks yields, for a request with [Request.PlacesByTask], the tasks among which its next container chooses: those
// that have yet to start or to start again, and of a stage of gangs only those of the next gang.
func (r *Request) NextTasks() iter.Seq[int] {
	return func(yield func(int) bool) {
		t := r.byTask()
		if t == nil {
			return
		}
		x := t.indexed()
		for task, end := max(x.first(), 0), t.endOfChoice(); task < end; task++ {
			if x.waiting.Has(task) && !yield(task) {
				return
			}
		}
	}
}
