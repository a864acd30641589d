package capacity

import (
	"math"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// heartbeats run the steps.
type heartbeats struct {
	tree         *tree
	causes       *causes
	loop         *heartbeat.Loop
	turn         turn
	dueAfterStep []*app // in a size-based order, the jobs that got a container for a stage with preferences

	mostTurns, mostOffSwitch int // in one heartbeat

	failed failedTurnCache
	quiet  quietStepCache
}

func (h *heartbeats) start(t *tree, c *causes) {
	h.tree, h.causes = t, c
	h.loop = heartbeat.NewLoop(t.engine.Engine)
	h.mostTurns, h.mostOffSwitch = turnLimit(t.MaxAssignments), turnLimit(t.MaxOffSwitch)
	h.failed = failedTurnCache{tree: t, byPartition: make([]failedTurn, len(t.partitions))}
	h.quiet = quietStepCache{tree: t}
	h.turn = turn{
		tree:    t,
		resumer: heartbeat.NewResumer(t.engine.Engine),
		holds:   holds{tree: t, steps: &h.quiet, failed: &h.failed, delays: &h.turn.delays},
		delays:  delays{tree: t, steps: &h.quiet, asks: heartbeat.Asks{KeepStale: t.Quirks}},
	}
	t.smallest = t.calc.Unit
	if !t.Quirks {
		t.smallest = t.engine.MaxAllocation()
	}
}

// turnLimit reads an option in which -1 is no limit. The first turn is always allowed.
func turnLimit(option int) int {
	if option < 0 {
		return math.MaxInt
	}
	return max(option, 1)
}

// noteSizes follows a new job. For Hadoop a node is full when it has less than the minimum allocation. A scenario need
// have none, so without quirks a node is full when it has less than any job has asked for.
func (h *heartbeats) noteSizes(a *app) {
	t := h.tree
	for i := range a.requests {
		if size := &a.requests[i].size; !t.Quirks && !t.calc.Fits(&t.smallest, size) {
			t.smallest = t.smallest.Min(*size)
			h.loop.Awake.AddAll()
		}
	}
}

func (t *tree) isFull(n *sim.Node) bool {
	free := n.Free()
	return !t.calc.Fits(&t.smallest, &free)
}

// nodeChanged follows a change of a node's holds or suspended containers. With any, it needs every heartbeat.
func (h *heartbeats) nodeChanged(n *sim.Node) {
	h.loop.Awake.Add(n)
	if len(n.Holds())+len(n.Suspended()) > 0 {
		h.loop.Pinned.Add(n)
	} else {
		h.loop.Pinned.Remove(n)
	}
}

// step gives each node its heartbeat, in order of declaration. Under a placer the heartbeats only resume suspended
// containers, and turns without a node follow.
func (h *heartbeats) step() {
	t := h.tree
	t.refresh()
	t.takeCalls()
	t.upkeep.step()
	h.quiet.begin()
	h.failed.invalidate()
	t.step++
	keptBefore := t.guard.Kept()
	h.beginGuard()

	h.loop.Run(h.heartbeat)
	h.turn.delays.asks.Refresh()
	if t.engine.HasPlacer() {
		h.placeAll()
	}

	for _, a := range h.dueAfterStep {
		a.fairKeyIsDue()
	}
	clear(h.dueAfterStep)
	h.dueAfterStep = h.dueAfterStep[:0]
	t.restoreOrder()
	t.guard.End()
	kept := t.guard.Kept()
	if kept != nil && kept != keptBefore {
		t.engine.Regroup(kept.Job()) // see mergedGroup
	}
	resumed := h.turn.resumer.Busy()
	h.quiet.end(resumed || kept != keptBefore)
}

// beginGuard stops keeping room for a request that has met a limit.
func (h *heartbeats) beginGuard() {
	guard := h.tree.guard
	guard.Begin()
	if kept := guard.Kept(); kept != nil && h.causes.limit(requestOf(kept)) != nil {
		guard.Forget(kept)
	}
}

// heartbeat serves one node: only its hold if it has one, and otherwise in turns
// (Hadoop: CapacityScheduler.allocateContainerOnSingleNode).
func (h *heartbeats) heartbeat(n *sim.Node) heartbeat.Response {
	t := h.tree
	p, pinned := t.partitionOf(n), h.loop.Pinned.Has(n)
	switch {
	case pinned && len(n.Holds()) > 0:
		h.turn.holds.serve(n.Holds()[0], p)
	case !pinned && (t.engine.HasPlacer() || t.isFull(n)):
		return heartbeat.Rest
	default:
		full := h.haveTurns(n, p, pinned)
		if full && !pinned {
			return heartbeat.Rest
		}
	}
	return h.skipFutile(n)
}

// skipFutile ends a heartbeat. It passes over the next nodes on which one is known to do nothing.
func (h *heartbeats) skipFutile(n *sim.Node) heartbeat.Response {
	next := h.failed.rulesOutUntil(n)
	switch {
	case next == noNode:
		return heartbeat.Enough
	case next > n.ID()+1:
		noOther := func(int) bool { return false }
		if pinned := h.loop.Pinned.NextWith(h.loop.Pinned, n.ID()+1, noOther); pinned != nil {
			next = min(next, pinned.ID())
		}
		h.loop.SkipTo(next)
	}
	return heartbeat.Again
}

var (
	maxAssignments = &sim.Reason{Cause: sim.Heartbeat, Setting: "scheduler.max_assignments"}
	maxOffSwitch   = &sim.Reason{Cause: sim.Heartbeat, Setting: "scheduler.max_off_switch"}
)

// haveTurns offers a node that is not full, or has suspended containers, until that grants nothing or a limit ends the
// heartbeat (Hadoop: CapacityScheduler.canAllocateMore). A void proposal counts as a turn; where turns have no limit it
// ends the heartbeat, while Hadoop may loop for ever. It reports whether the turns have filled the node.
func (h *heartbeats) haveTurns(n *sim.Node, p *partition, suspended bool) (full bool) {
	t, last := h.tree, &h.turn
	turnsLeft, offSwitchLeft := h.mostTurns, h.mostOffSwitch
	for suspended || t.mayLend(p) || !h.failed.rulesOut(p, n) {
		last.series.most = min(turnsLeft, offSwitchLeft)
		h.haveTurn(n, p, suspended)
		if last.result == nothingProposed && t.mayLend(p) {
			last.lend(n, p)
		}
		if last.result == nothingProposed || last.holdsNode || last.result == void && t.MaxAssignments < 0 {
			return false
		}
		turnsLeft -= last.series.turns
		if last.locality == sim.Anywhere {
			offSwitchLeft -= last.series.turns
		}
		suspended = suspended && len(n.Suspended()) > 0
		full = !suspended && t.isFull(n)
		switch {
		case turnsLeft == 0:
			p.log.heartbeatCut(t.step, maxAssignments)
		case offSwitchLeft == 0:
			p.log.heartbeatCut(t.step, maxOffSwitch)
		case !full:
			continue
		}
		return full
	}
	return false
}

// placeAll is a step under a placer: the order and the limits are those of heartbeats, but the turns have no node.
func (h *heartbeats) placeAll() {
	t := h.tree
	for before := -1; before != t.changes; {
		before = t.changes
		for i := range t.partitions {
			for p := &t.partitions[i]; p.root.wanting > 0; {
				h.haveTurn(nil, p, false)
				if h.turn.result != granted {
					break
				}
			}
		}
		h.lendAll()
	}
}

func (h *heartbeats) haveTurn(n *sim.Node, p *partition, suspended bool) {
	h.failed.beginTurn(&h.turn.failure, suspended)
	h.turn.run(n, p, suspended)
	h.failed.endTurn(p, &h.turn.failure, h.turn.result)
}
