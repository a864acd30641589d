package record

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/table"
	"github.com/planstep/planstep/sim"
)

// The number of time buckets falls with the number of queues, so that the table stays small.
const (
	mostBuckets  = 2048
	leastBuckets = 16
	mostRows     = 1 << 19
	firstWidth   = 125 * cluster.Millisecond // doubles into whole seconds
)

// A usageTally integrates each queue's usage over buckets of time. When the run outgrows them, pairs of buckets merge.
type usageTally struct {
	types   cluster.Types
	binding []int // the types by which a queue counts as below its guarantee
	queues  []*queueUsage

	origin, width, end cluster.Time
	moved              bool               // something has changed since time 0, so the origin is fixed
	changes            *spillList[change] // nil unless only a part of the run is measured

	since                   cluster.Time
	capacity, used, pending cluster.Resources         // of the whole cluster
	idleMS                  [cluster.MaxTypes]float64 // free room that pending requests could have filled

	// The measured time in which jobs arrive, as far as is known, and what has been used in that.
	arrivals   span
	arrivingMS [cluster.MaxTypes]float64
}

type queueUsage struct {
	sim.Usage
	since   cluster.Time
	buckets int       // up to the one that it has reached
	areas   []float64 // resource-ms by bucket and type: used, pending and guaranteed

	belowSince cluster.Time // Never while it has its guarantee, or wants no more
	below      shortfalls
}

// shortfalls are intervals below the guarantee.
type shortfalls struct {
	count          int
	total, longest cluster.Time
}

func (s *shortfalls) add(other shortfalls) {
	*s = shortfalls{s.count + other.count, s.total + other.total, max(s.longest, other.longest)}
}

// A change is a step in what a queue uses of one type.
type change struct {
	time       cluster.Time
	amount     int64
	queue, typ int32
}

func newUsageTally(types cluster.Types, enforced []string) *usageTally {
	u := &usageTally{types: types, width: firstWidth}
	for i, t := range types {
		if len(enforced) == 0 || slices.Contains(enforced, t.Name) {
			u.binding = append(u.binding, i)
		}
	}
	return u
}

func (u *usageTally) stride() int { return 3 * len(u.types) }

func (u *usageTally) set(now cluster.Time, usage *sim.Usage) {
	if !u.moved && (now > 0 || !usage.Used.IsZero() || !usage.Pending.IsZero()) {
		u.moved, u.origin = true, now
	}
	for len(u.queues) <= usage.Key {
		u.queues = append(u.queues, &queueUsage{belowSince: cluster.Never})
	}
	q := u.queues[usage.Key]
	u.advance(now)
	u.integrate(q, now)
	for t := range u.used[:len(u.types)] {
		step := usage.Used[t] - q.Used[t]
		if u.changes != nil && step != 0 {
			u.changes.add(change{now, step, int32(usage.Key), int32(t)})
		}
		u.used[t] += step
		u.pending[t] += usage.Pending[t] - q.Pending[t]
	}
	q.Usage = *usage
	q.setBelow(now, u.isBelow(usage))
}

func (u *usageTally) setCapacity(now cluster.Time, total *cluster.Resources) {
	u.advance(now)
	u.capacity = *total
}

// advance brings the cluster's figures up to now, and widens the buckets until they reach that far.
func (u *usageTally) advance(now cluster.Time) {
	if now == u.since {
		return
	}
	arriving := float64(u.arrivals.overlap(u.since, now))
	for t := range u.types {
		u.arrivingMS[t] += float64(float64(u.used[t]) * arriving)
		u.idleMS[t] += float64(max(0, min(u.pending[t], u.capacity[t]-u.used[t]))) * float64(now-u.since)
	}
	u.since = now
	for u.moved && u.outgrown(now) {
		u.widen()
	}
}

func (u *usageTally) mostBuckets() int {
	if len(u.queues) > mostRows/mostBuckets {
		return max(leastBuckets, mostRows/len(u.queues))
	}
	return mostBuckets
}

func (u *usageTally) outgrown(now cluster.Time) bool {
	return now-u.origin > u.width*cluster.Time(u.mostBuckets())
}

func (u *usageTally) widen() {
	u.width *= 2
	stride := u.stride()
	for _, q := range u.queues {
		for bucket := 1; bucket < q.buckets; bucket++ {
			from, to := q.areas[bucket*stride:][:stride], q.areas[bucket/2*stride:]
			for i, area := range from {
				to[i] += area
			}
			clear(from)
		}
		q.buckets = (q.buckets + 1) / 2
		q.areas = q.areas[:q.buckets*stride]
	}
}

// integrate books a queue's present levels up to now.
func (u *usageTally) integrate(q *queueUsage, now cluster.Time) {
	types, stride := len(u.types), u.stride()
	for from := max(q.since, u.origin); from < now; {
		to := u.origin + cluster.Time(q.buckets)*u.width
		if to <= from {
			if len(q.areas) == cap(q.areas) { // append alone would grow in many small steps
				q.areas = slices.Grow(q.areas, max(1, min(3*q.buckets, u.mostBuckets()-q.buckets))*stride)
			}
			q.areas = append(q.areas, make([]float64, stride)...)
			q.buckets++
			continue
		}
		to = min(to, now)
		areas, ms := q.areas[len(q.areas)-stride:], float64(to-from)
		for t := range q.Used[:types] {
			of := (*[3]float64)(areas[3*t:])
			of[0] += ms * float64(q.Used[t])
			of[1] += ms * float64(q.Pending[t])
			of[2] += ms * float64(q.Guaranteed[t])
		}
		from = to
	}
	q.since = now
}

// isBelow reports whether a queue has requests pending while it uses less than its guarantee of every type that it is
// guaranteed.
func (u *usageTally) isBelow(usage *sim.Usage) bool {
	guaranteed := false
	for _, t := range u.binding {
		if usage.Guaranteed[t] > 0 && usage.Used[t] >= usage.Guaranteed[t] {
			return false
		}
		guaranteed = guaranteed || usage.Guaranteed[t] > 0
	}
	return guaranteed && !usage.Pending.IsZero()
}

func (q *queueUsage) setBelow(now cluster.Time, below bool) {
	if below {
		q.belowSince = min(q.belowSince, now)
		return
	}
	if length := now - q.belowSince; length > 0 {
		q.below.add(shortfalls{1, length, length})
	}
	q.belowSince = cluster.Never
}

func (u *usageTally) close(end cluster.Time) {
	u.end, u.moved = end, true
	u.advance(end)
	for u.outgrown(end) {
		u.widen()
	}
	for _, q := range u.queues {
		u.integrate(q, end)
		q.setBelow(end, false)
	}
}

// write gives every queue a row for every bucket, in order of time.
func (u *usageTally) write(w *table.Writer) {
	start, end, queue := w.Int64("start_ms"), w.Int64("end_ms"), w.Text("queue")
	levels := []*resourceColumns{
		declareResources(w, u.types, "used_", ""),
		declareResources(w, u.types, "pending_", ""), declareResources(w, u.types, "guaranteed_", ""),
	}
	for bucket, from := 0, u.origin; from < u.end; bucket, from = bucket+1, from+u.width {
		to := min(from+u.width, u.end)
		for _, q := range u.queues {
			if q.Queue == "" {
				continue // a key that the engine never used
			}
			start.Add(int64(from))
			end.Add(int64(to))
			queue.Add(q.Queue)
			for i, level := range levels {
				var areas [cluster.MaxTypes]float64
				for t := range u.types {
					areas[t] = q.areas[bucket*u.stride()+3*t+i]
				}
				level.AddOver(areas[:], float64(to-from))
			}
			w.EndRow()
		}
	}
}

// usedWhileArriving returns the resource-milliseconds of all queues within the arrivals. The running sum serves only
// without a cool-down: then the known arrivals end ahead of the run, for as long as more are to come.
func (u *usageTally) usedWhileArriving() (sum [cluster.MaxTypes]float64) {
	if u.changes == nil {
		return u.arrivingMS
	}
	for _, used := range u.usedMS(u.arrivals) {
		for t := range sum {
			sum[t] += used[t]
		}
	}
	return sum
}

// usedMS returns each queue's resource-milliseconds within a span. Without a record of changes, the span must hold all
// of them.
func (u *usageTally) usedMS(within span) [][cluster.MaxTypes]float64 {
	used := make([][cluster.MaxTypes]float64, len(u.queues))
	if u.changes != nil {
		for changes := range u.changes.chunks {
			for _, c := range changes {
				used[c.queue][c.typ] += float64(c.amount) * float64(within.overlap(c.time, cluster.Never))
			}
		}
		return used
	}
	for key, q := range u.queues {
		for bucket := range slices.Chunk(q.areas, u.stride()) {
			for t := range u.types {
				used[key][t] += bucket[3*t]
			}
		}
	}
	return used
}
