package batch

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/sim"
)

// A run is the containers that one request started at one time.
type run struct {
	request    *sim.Request
	start      cluster.Time
	end        cluster.Time // as expected
	sequence   int64        // orders the completions of runs with one start
	count      int          // of the containers that have not been released
	prev, next *run         // with the same end
	takesRoom  bool         // false for containers of zero length
}

// running counts the containers by expected end, in sorted blocks with a sum each. That keeps changes and sums over
// time near the square root of the number of different ends, with little overhead where that is small.
type running struct {
	blocks []block  // none empty
	spare  []ending // the storage of the block that emptied last
	runs   pool.Pool[run]
	made   int64
}

type block struct {
	last cluster.Time
	sum  int
	ends []ending
}

type ending struct {
	at    cluster.Time
	count int
	first *run
}

const blockSize = 64

func (rs *running) add(c *sim.Container) *run {
	r := c.Request()
	e := r.Tag.(*entry)
	if l := e.latest; l == nil || l.count == 0 || l.request != r || l.start != c.Start() || l.takesRoom != c.Running() {
		rs.made++
		e.latest = rs.runs.Take()
		*e.latest = run{request: r, start: c.Start(), end: c.Start() + e.estimate,
			sequence: rs.made, takesRoom: c.Running()}
		if e.booking != nil {
			e.latest.sequence = e.booking.sequence
		}
	}
	rs.resize(e.latest, c.Count())
	return e.latest
}

func (rs *running) resize(r *run, change int) {
	if r.takesRoom {
		rs.change(r, change)
	} else {
		r.count += change
	}
	if r.count < 0 {
		panic(fmt.Sprintf("batch: %d more containers of job %q have ended than had started", -r.count,
			r.request.Job().ID()))
	}
	if r.count == 0 {
		rs.runs.Give(r)
	}
}

// postpone moves the expected end of a run that has outlived it.
func (rs *running) postpone(r *run, end cluster.Time) {
	count := r.count
	rs.change(r, -count)
	r.end = end
	rs.change(r, count)
}

func (rs *running) change(r *run, count int) {
	at := r.end
	if len(rs.blocks) == 0 {
		rs.blocks = append(rs.blocks, block{ends: rs.spare})
	}
	k := 0
	for k < len(rs.blocks)-1 && rs.blocks[k].last < at {
		k++
	}
	b := &rs.blocks[k]
	i := len(b.ends)
	for i > 0 && b.ends[i-1].at >= at {
		i--
	}
	if i == len(b.ends) || b.ends[i].at != at {
		b.ends = append(b.ends, ending{})
		copy(b.ends[i+1:], b.ends[i:])
		b.ends[i] = ending{at: at}
	}
	b.sum += count
	b.ends[i].change(r, count)
	if b.ends[i].count == 0 {
		b.ends = append(b.ends[:i], b.ends[i+1:]...)
	}
	if len(b.ends) == 0 {
		rs.spare = b.ends
		rs.blocks = slices.Delete(rs.blocks, k, k+1)
		return
	}
	b.last = b.ends[len(b.ends)-1].at
	if len(b.ends) > blockSize {
		rs.halve(k)
	}
}

func (e *ending) change(r *run, count int) {
	if r.count == 0 {
		r.prev, r.next, e.first = nil, e.first, r
		if r.next != nil {
			r.next.prev = r
		}
	}
	e.count += count
	r.count += count
	if r.count > 0 {
		return
	}
	if r.next != nil {
		r.next.prev = r.prev
	}
	if r.prev != nil {
		r.prev.next = r.next
	} else {
		e.first = r.next
	}
}

func (rs *running) halve(k int) {
	low := &rs.blocks[k]
	high := block{last: low.last, ends: slices.Clone(low.ends[blockSize/2:])}
	for _, e := range high.ends {
		high.sum += e.count
	}
	low.ends, low.sum, low.last = low.ends[:blockSize/2], low.sum-high.sum, low.ends[blockSize/2-1].at
	rs.blocks = slices.Insert(rs.blocks, k+1, high)
}

// overdue returns a run that was expected to have ended by now, or nil.
func (rs *running) overdue(now cluster.Time) *run {
	if len(rs.blocks) == 0 || rs.blocks[0].ends[0].at > now {
		return nil
	}
	return rs.blocks[0].ends[0].first
}

// all yields the runs by expected end.
func (rs *running) all(yield func(*run) bool) {
	for _, b := range rs.blocks {
		for _, e := range b.ends {
			for r := e.first; r != nil; r = r.next {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// whenEnded returns the first time from now on by which a number of containers are expected to have ended, and how many
// have then.
func (rs *running) whenEnded(count int, now cluster.Time) (at cluster.Time, ended int) {
	at = now
	for k := range rs.blocks {
		b := &rs.blocks[k]
		if ended+b.sum < count {
			at, ended = max(at, b.last), ended+b.sum
			continue
		}
		for _, e := range b.ends {
			if ended >= count && e.at > at {
				return at, ended
			}
			at, ended = max(at, e.at), ended+e.count
		}
	}
	return at, ended
}
