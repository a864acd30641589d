package fair

import (
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A policy is how a queue orders its members, divides its share among them, and measures amounts.
type policy uint8

const (
	byMemory policy = iota // Hadoop's "fair"
	drf
	fifo
)

var policyNamed = map[string]policy{"fair": byMemory, "drf": drf, "fifo": fifo}

// A key is a member's place in the order: the ratios compare from the left, and then jobs by age and queues by name.
type key struct {
	entered cluster.Time
	number  int
	ratios  [1 + cluster.MaxTypes]float64
}

func (s *Scheduler) keyWidth(p policy) int {
	return [...]int{byMemory: 3, drf: 1 + len(s.types), fifo: 0}[p]
}

func (m *member) before(other *member, width int) bool {
	for i, mine := range m.key.ratios[:width] {
		if theirs := other.key.ratios[i]; mine != theirs {
			return mine < theirs
		}
	}
	switch {
	case m.queue != nil:
		return m.queue.Name() < other.queue.Name()
	case m.key.entered != other.key.entered:
		return m.key.entered < other.key.entered
	}
	return m.key.number < other.key.number
}

// setKey ranks a member as if it held usage.
func (s *Scheduler) setKey(m *member, p policy, usage *cluster.Resources) {
	switch p {
	case byMemory:
		m.setMemoryKey(usage[cluster.Memory])
	case drf:
		s.setDominantKey(m, usage)
	}
}

// setMemoryKey puts the queues below their minimum first, then goes by usage for weight, with weight 0 last.
func (m *member) setMemoryKey(usage int64) {
	ratios := &m.key.ratios
	ratios[0], ratios[1], ratios[2] = 1, 1, float64(usage)
	if q := m.queue; q != nil && q.hasMin {
		if due := min(q.min[cluster.Memory], q.memoryDemand()); usage < due {
			ratios[0] = float64(usage) / float64(due)
		}
	}
	if m.weight > 0 {
		ratios[1], ratios[2] = 0, float64(usage)/m.weight
	}
}

// setDominantKey puts the queues first that are below their minimum in their dominant type, then goes by the shares of the
// cluster for weight, largest first, with weight 0 last.
func (s *Scheduler) setDominantKey(m *member, usage *cluster.Resources) {
	const needy, weighted, weightless = 0, 1, 2
	var ranked [cluster.MaxTypes]uint8
	tier, ratios, count := &m.key.ratios[0], m.key.ratios[1:], 0
	for t := range s.types {
		if ratios[t] = 0; s.total[t] == 0 {
			continue
		}
		i, ratio := count, s.quotient(float64(usage[t]), float64(s.total[t]))
		for ; i > 0 && ratios[i-1] < ratio; i-- {
			ratios[i], ranked[i] = ratios[i-1], ranked[i-1]
		}
		ratios[i], ranked[i] = ratio, uint8(t)
		count++
	}
	switch q := m.queue; {
	case q != nil && usage[ranked[0]] < q.min[ranked[0]]:
		*tier = needy
		for i, t := range ranked[:count] {
			if usage[t] > 0 { // so that 0/0 stays 0
				ratios[i] = s.quotient(float64(usage[t]), float64(q.min[t]))
			}
		}
	case m.weight == 0:
		*tier = weightless
	default:
		*tier = weighted
		for i := 0; i < count && m.weight != 1; i++ {
			ratios[i] = s.quotient(ratios[i], m.weight)
		}
	}
}

// quotient divides as Hadoop's DRF does: in float32 once there is a third type.
func (s *Scheduler) quotient(a, b float64) float64 {
	if len(s.types) > 2 {
		return float64(float32(a) / float32(b))
	}
	return a / b
}

// measure returns how large a leaf takes an amount to be: its memory, or under drf its largest share of the cluster.
func (s *Scheduler) measure(p policy, amounts *cluster.Resources) (size float64) {
	if p != drf {
		return float64(amounts[cluster.Memory])
	}
	for t := range s.types {
		if s.total[t] > 0 {
			size = max(size, float64(amounts[t])/float64(s.total[t]))
		}
	}
	return size
}

// isBelow reports whether a measures less than b.
func (s *Scheduler) isBelow(p policy, a, b *cluster.Resources) bool {
	return s.measure(p, a) < s.measure(p, b)
}

// compare is like comparing measures, but under drf the smaller shares break ties.
func (s *Scheduler) compare(p policy, a, b *cluster.Resources) int {
	var lists [2][cluster.MaxTypes]float64
	for i, amounts := range [...]*cluster.Resources{a, b} {
		for t := range s.dividedTypes(p) {
			if p != drf {
				lists[i][t] = float64(amounts[t])
			} else if s.total[t] > 0 {
				lists[i][t] = float64(amounts[t]) / float64(s.total[t])
			}
		}
		slices.Sort(lists[i][:])
		slices.Reverse(lists[i][:])
	}
	return slices.Compare(lists[0][:], lists[1][:])
}

// dividedTypes returns how many types, from memory on, a policy looks at.
func (s *Scheduler) dividedTypes(p policy) int {
	if p == drf {
		return len(s.types)
	}
	return 1
}
