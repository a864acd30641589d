package record

import (
	"slices"
	"testing"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

func TestIntervalsComeByNodeFromMemoryOrDisk(t *testing.T) {
	const nodes, failures = 7, 100
	for _, memory := range []int{nodeIntervalBytes, 1000} {
		b := nodeIntervals{nodes: make([]cluster.Node, nodes), fail: func(err error) { t.Fatal(err) }}
		b.intervals.Memory = memory
		want := make([]sim.NodeRecord, nodes*failures)
		for i := range want {
			node, failure := i%nodes, i/nodes
			up := sim.NodeRecord{Number: node, Node: &b.nodes[node], Start: cluster.Time(i), End: cluster.Time(i + 3)}
			b.add(&up)
			want[node*failures+failure] = up
		}
		if err := b.intervals.Sort(); err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(b.all); !slices.Equal(got, want) {
			t.Errorf("with %d bytes the intervals are %v", memory, got)
		}
		b.intervals.Close()
	}
}
