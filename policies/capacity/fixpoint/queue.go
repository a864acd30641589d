package fixpoint

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/capacity/internal/rank"
	"github.com/planstep/planstep/sim"
)

// A queue is a round's copy of one of the scheduler's.
type queue struct {
	capacity.Queue
	shares []share // by partition
}

// A share is a queue in one partition, with what a round works out for it (Hadoop: TempQueuePerPartition).
type share struct {
	source    capacity.Share
	queue     *queue
	partition *sim.Partition
	children  []*share // those that use or want anything, in order of declaration

	used, guarantee, maximum *resources // the scheduler's; used includes what nodes are held for
	demand, netDemand        resources  // what it could still use; the net demand leaves out what nodes are held for
	preemptable, untouchable resources  // the parts of its use beyond the guarantee that can and cannot be taken
	exposed                  bool       // it is a leaf from which something may be taken, or has one below it

	ideal       resources
	rank        rank.Rank // among the siblings that want more
	underServed bool      // it is in the round's list of that name
	take        resources // what is still to be taken from a leaf
	firstTake   resources // that, before the latest pass chose any victim
}

// copyQueues copies the queues that have jobs (Hadoop: ProportionalCapacityPreemptionPolicy.cloneQueues).
func (r *round) copyQueues() {
	for _, q := range r.queues {
		r.spare.Give(q)
	}
	r.spare.Recycle()
	r.queues, r.leaves, r.underServed = r.queues[:0], r.leaves[:0], r.underServed[:0]
	r.root = r.copyQueue(r.view.Root())
}

func (r *round) copyQueue(source capacity.Queue) *queue {
	q := r.newQueue(source)
	if source.IsLeaf() {
		r.leaves = append(r.leaves, q)
	}
	for childSource := range source.Children() {
		child := r.copyQueue(childSource)
		for p := range r.partitions() {
			if sh := &child.shares[p]; sh.source.Wants() || !none.Holds(sh.used) {
				sh.rank.TieBreak = r.tables.TieBreak(childSource.Source(), sh.used[cluster.Memory])<<32 +
					len(q.shares[p].children)
				q.shares[p].children = append(q.shares[p].children, sh)
			}
		}
	}
	for p := range r.partitions() {
		r.sumUp(&q.shares[p])
	}
	return q
}

func (r *round) newQueue(source capacity.Queue) *queue {
	q := r.spare.Take()
	r.queues = append(r.queues, q)
	q.Queue = source
	if q.shares == nil {
		q.shares = make([]share, len(r.engine.Partitions()))
	}
	for p, partition := range r.engine.Partitions() {
		sh, children := &q.shares[p], q.shares[p].children[:0]
		*sh = share{}
		sh.source, sh.queue, sh.partition, sh.children = source.In(p), q, partition, children
		sh.used, sh.guarantee, sh.maximum = sh.source.Used(), sh.source.Guarantee(), sh.source.Maximum()
		if partition.Shared() && (!r.quirks || sh.maximum.IsZero()) { // borrowers know no maximum
			sh.maximum = r.view.Root().In(p).Maximum()
		}
	}
	return q
}

// sumUp finds a share's demand and what of its use is untouchable, once its children's are known. A shielded leaf keeps
// all that it has beyond its guarantee (Hadoop: TempQueuePerPartition.updatePreemptableExtras).
func (r *round) sumUp(sh *share) {
	scale := r.onPartition(sh)
	extra := r.extra(sh)
	if sh.queue.IsLeaf() {
		sh.demand, sh.netDemand = sh.source.Demand()
		sh.exposed = r.isExposed(sh.source)
		if !sh.queue.Shielded() {
			sh.preemptable = extra
		}
	}
	for _, child := range sh.children {
		sh.exposed = sh.exposed || child.exposed
		sh.demand.Add(&child.demand, 1)
		sh.netDemand.Add(&child.netDemand, 1)
		if child.queue.IsLeaf() || !r.classic {
			sh.preemptable = sh.preemptable.Plus(scale.Min(child.preemptable, r.extra(child)))
		}
	}
	if scale.Compare(&sh.preemptable, &extra) < 0 {
		sh.untouchable = extra.Minus(sh.preemptable)
	}
}

// extra returns what a share uses beyond its guarantee.
func (r *round) extra(sh *share) resources {
	scale, extra := r.onPartition(sh), sh.used.Minus(*sh.guarantee)
	if scale.Compare(&extra, &none) < 0 || r.classic && scale.Compare(sh.used, sh.guarantee) <= 0 {
		return none
	}
	return extra
}

// isExposed reports whether a leaf may lose anything: it is not shielded, and above its guarantee by the dead zone.
func (r *round) isExposed(leaf capacity.Share) bool {
	return !r.calc.Fits(leaf.Used(), leaf.Guarantee()) && !leaf.Queue().Shielded() &&
		leaf.UseScale().Less(r.calc.TruncTimes(*leaf.Guarantee(), 1+r.DeadZone), *leaf.Used())
}

// onPartition is the scale of a share's partition, all of which is the root's guarantee.
func (r *round) onPartition(sh *share) calc.Scale {
	return r.calc.On(r.view.Root().In(sh.partition.ID()).Guarantee())
}

// hasTake reports whether something is still to be taken from a leaf.
func (sh *share) hasTake() bool { return sh.source.UseScale().Positive(&sh.take) }

// hasTake reports whether something is still to be taken in any partition.
func (q *queue) hasTake() bool {
	for i := range q.shares {
		if q.shares[i].hasTake() {
			return true
		}
	}
	return false
}

// shareOn returns the queue in the partition of a node.
func (q *queue) shareOn(n *sim.Node) *share { return &q.shares[n.Partition().ID()] }
