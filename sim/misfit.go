package sim

import (
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/planstep/planstep/cluster"
)

// describeMisfit says why a request's gang does not fit the nodes that it may use even if they are empty, if it does
// not.
func (r *Request) describeMisfit() string {
	count := r.countEver()
	switch {
	case count >= r.gang:
		return ""
	case count == 0:
		return fmt.Sprintf("needs %s, which fits none of %s", r.engine.types.Format(r.shape.size), r.describeNodes())
	}
	return fmt.Sprintf("needs %d containers of %s at once, but %s hold %d",
		r.gang, r.engine.types.Format(r.shape.size), r.describeNodes(), count)
}

// describeMisfitBesideMaster is the same for a stage that would fit alone, wherever its job's master may run.
func (r *Request) describeMisfitBesideMaster() string {
	count, least := r.countEver(), math.MaxInt
	for displaced := range r.displacedByMaster() {
		if count-displaced >= r.gang {
			return ""
		}
		least = min(least, displaced)
	}
	if r.gang == 1 {
		return fmt.Sprintf("needs %s, which fits none of %s beside the job's master",
			r.engine.types.Format(r.shape.size), r.describeNodes())
	}
	return fmt.Sprintf("needs %d containers of %s at once, but beside the job's master %s hold %d",
		r.gang, r.engine.types.Format(r.shape.size), r.describeNodes(), count-least)
}

// displacedByMaster yields, for each place where the job's master could run, how many fewer containers of a stage would
// then fit. A share of a device is left out of the master, as the rest of that device may still serve.
func (r *Request) displacedByMaster() iter.Seq[int] {
	e := r.engine
	master := r.job.master.shape
	displaced := func(capacity *cluster.Resources, usable bool) int {
		if !usable {
			return 0
		}
		left := capacity.Minus(master.need)
		if master.share > 0 {
			left[e.fleet.deviceType] = capacity[e.fleet.deviceType]
		}
		return e.fleet.countOnEmpty(r.shape, capacity) - e.fleet.countOnEmpty(r.shape, &left)
	}
	takesMaster := func(kind *nodeKind) bool {
		return kind.counted > 0 && master.mayUse(kind.partition) && kind.capacity.Holds(&master.need)
	}
	return func(yield func(int) bool) {
		if r.Strict() {
			for _, n := range e.fleet.nodes {
				if takesMaster(n.life.kind) && !n.hasLeft() && !yield(displaced(&n.spec.Capacity, r.MayUse(n))) {
					return
				}
			}
			return
		}
		for _, kind := range e.fleet.kinds {
			if takesMaster(kind) && !yield(displaced(&kind.capacity, r.shape.mayUse(kind.partition))) {
				return
			}
		}
	}
}

// countEver returns how many of a request's containers fit on the nodes that are up or still to come, if those are
// empty.
func (r *Request) countEver() int {
	if !r.Strict() {
		return r.engine.fleet.countIfEmpty(r.shape).counted
	}
	return r.countStrict(func(n *Node) int {
		if n.hasLeft() {
			return 0
		}
		return r.engine.fleet.countOnEmpty(r.shape, &n.spec.Capacity)
	})
}

func (n *Node) hasLeft() bool {
	leave := n.spec.Group.Leave
	return leave != nil && *leave <= n.engine.now
}

func (r *Request) describeNodes() string {
	nodes := "the nodes"
	if r.Strict() {
		nodes += " that it names"
	}
	switch {
	case r.Borrows():
		nodes += " without a label or with a shared one"
	case r.shape.label != "":
		nodes += " with label " + strconv.Quote(r.shape.label)
	case len(r.engine.fleet.partitions) > 1:
		nodes += " without a label"
	}
	return nodes
}
