package placer

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/treap"
	"github.com/planstep/planstep/sim"
)

type (
	rankedNode = treap.Node[cluster.Resources, *sim.Node]
	rankedTree = treap.Tree[cluster.Resources, *sim.Node]
)

// ranked keeps each partition's open nodes in order of their free room, with the most that is free in every subtree. Room is
// measured as the sum, over the types, of its share of the most that any node has.
type ranked struct {
	searcher
	sign   float64   // 1 puts the fullest node first, -1 the emptiest
	scales []float64 // per type
	nodes  []rankedNode
	trees  []rankedTree
}

func (p *ranked) Start(e *sim.Engine) error {
	var largest cluster.Resources
	for _, n := range e.Nodes() {
		largest = largest.Max(n.Capacity())
	}
	for t := range e.Cluster().Types {
		p.scales = append(p.scales, 1/float64(max(largest[t], 1)))
	}
	p.nodes, p.trees = make([]rankedNode, len(e.Nodes())), make([]rankedTree, len(e.Partitions()))
	types := len(p.scales)
	for i := range p.trees {
		p.trees[i].Merge = func(into, from *cluster.Resources) {
			for t := range types {
				into[t] = max(into[t], from[t])
			}
		}
	}
	return p.searcher.Start(e)
}

func (p *ranked) RoomChanged(n *sim.Node) {
	item, tree := &p.nodes[n.ID()], &p.trees[n.Partition().ID()]
	if item.Value != nil {
		tree.Remove(item)
	}
	if item.Value = nil; n.Open() {
		item.Key, item.Tie, item.Own, item.Value = 0, int64(n.ID()), n.Free(), n
		for t, scale := range p.scales {
			item.Key += float64(p.sign * float64(item.Own[t]) * scale)
		}
		tree.Insert(item)
	}
}

// first returns the first node in the order that has room for a request, or nil.
func (p *ranked) first(r *sim.Request) *sim.Node {
	need, best := r.Need(), &rankedNode{}
	for _, partition := range r.Partitions() {
		item := p.trees[partition.ID()].Find(
			func(most *cluster.Resources) bool { return most.Holds(&need) },
			func(item *rankedNode) bool { return item.Own.Holds(&need) && r.RoomOn(item.Value) > 0 })
		if item != nil && (best.Value == nil || item.Before(best)) {
			best = item
		}
	}
	return best.Value
}

// one puts a single container on a node, which may be nil; or all that fit, where the cluster has no other.
func (p *ranked) one(r *sim.Request, n *sim.Node, wanted int) (*sim.Node, int) {
	if len(p.nodes) > 1 {
		wanted = 1
	}
	return fill(r, n, wanted)
}

type bestFit struct{ ranked }

// BestFit returns the placer that fills the node with the least free room that is enough.
func BestFit() sim.Placer { return &bestFit{ranked{sign: 1}} }

func (p *bestFit) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	return fill(r, p.first(r), wanted)
}

type spread struct{ ranked }

// Spread returns the placer that puts each container on the node with the most free room.
func Spread() sim.Placer { return &spread{ranked{sign: -1}} }

func (p *spread) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	return p.one(r, p.first(r), wanted)
}

type tetris struct{ ranked }

// Tetris returns the placer that puts each container where its size and the free room have the largest dot product, both as
// shares of the largest node. A tie goes to the node with more free room.
func Tetris() sim.Placer { return &tetris{ranked{sign: -1}} }

func (p *tetris) Place(r *sim.Request, wanted int) (*sim.Node, int) {
	need := r.Need()
	alignment := func(room *cluster.Resources) (sum float64) {
		for t, scale := range p.scales {
			sum += float64(float64(need[t]) * scale * float64(room[t]) * scale)
		}
		return sum
	}
	var best *sim.Node
	highest := -1.0
	better := func(room *cluster.Resources) bool { return room.Holds(&need) && alignment(room) > highest }
	for _, partition := range r.Partitions() {
		p.trees[partition.ID()].Find(better, func(item *rankedNode) bool {
			if better(&item.Own) && r.RoomOn(item.Value) > 0 {
				best, highest = item.Value, alignment(&item.Own)
			}
			return false
		})
	}
	return p.one(r, best, wanted)
}
