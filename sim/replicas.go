package sim

import (
	"math/bits"
	"slices"

	"github.com/planstep/planstep/internal/stream"
	"github.com/planstep/planstep/workload"
)

// hasReplicas reports whether a stage is one of maps that says nothing of where its input lies.
func hasReplicas(stage *workload.Stage) bool {
	return stage != &masterStage && !stage.Reduces() && stage.GangSize() == 1 && stage.Lifetime == "" &&
		len(stage.Nodes)+len(stage.Racks)+len(stage.Places) == 0
}

// A replicator draws the nodes that hold a task's input, among all that the cluster declares.
type replicator struct {
	key      stream.Key
	replicas int
	nodes    []rackedNode // rack by rack
}

// A rackedNode is a node's id, and the span of its rack in the replicator's list.
type rackedNode struct{ id, from, size int32 }

func newReplicator(nodes []*Node, replicas int, seed uint64) *replicator {
	d := &replicator{key: stream.Of(seed, "replicas"), replicas: min(replicas, len(nodes))}
	for _, first := range nodes {
		if rack := first.rack; rack.nodes[0] == first {
			from := len(d.nodes)
			for _, n := range rack.nodes {
				d.nodes = append(d.nodes, rackedNode{int32(n.id), int32(from), int32(len(rack.nodes))})
			}
		}
	}
	return d
}

// choicesPerKey is how many nodes the bits of one key can choose.
const choicesPerKey = 3

// appendDraw appends the ids of a block's nodes: any node, then one in another rack, then another in that rack. Further
// replicas, and those for which the racks leave no choice, go to any other node
// (Hadoop: BlockPlacementPolicyDefault.chooseTargetInOrder).
func (d *replicator) appendDraw(ids []int32, block stream.Key) []int32 {
	chance := uint64(block)
	below := func(n int32) int32 {
		choice, rest := bits.Mul64(chance, uint64(n))
		chance = rest
		return int32(choice)
	}
	all, from := int32(len(d.nodes)), len(ids)
	first := d.nodes[below(all)]
	ids = append(ids, first.id)
	if d.replicas > 1 && first.size < all {
		at := passOver(below(all-first.size), first.from, first.size)
		second := d.nodes[at]
		ids = append(ids, second.id)
		if d.replicas > 2 && second.size > 1 {
			ids = append(ids, d.nodes[passOver(second.from+below(second.size-1), at, 1)].id)
		}
	}
	for choices := len(ids) - from; len(ids)-from < d.replicas; choices++ {
		if choices >= choicesPerKey {
			chance = uint64(block.At(uint64(choices)))
		}
		if id := d.nodes[below(all)].id; !slices.Contains(ids[from:], id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// passOver turns a position in a list that lacks a span into the position in the whole list. It has no branch,
// since no processor could predict one.
func passOver(position, from, size int32) int32 {
	isPast := (from - 1 - position) >> 31 // all bits, or none
	return position + size&isPast
}
