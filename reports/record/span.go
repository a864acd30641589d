package record

import "github.com/planstep/planstep/cluster"

const msPerSecond = float64(cluster.Second)

// A span is a closed interval of time. It is empty if it ends before it starts.
type span struct{ from, to cluster.Time }

func (s span) contains(t cluster.Time) bool { return s.from <= t && t <= s.to }

func (s span) overlap(from, to cluster.Time) cluster.Time {
	return max(0, min(to, s.to)-max(from, s.from))
}
