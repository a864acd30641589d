package fixpoint

import (
	"cmp"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/pool"
	"github.com/planstep/planstep/policies/capacity"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/reclaim"
	"github.com/planstep/planstep/sim"
)

type resources = cluster.Resources

var none resources

// A round chooses victims. Each begins afresh, and uses only the memory of the one before.
type round struct {
	Options
	engine  *sim.Engine
	view    capacity.View
	calc    *calc.Calculator
	quirks  bool
	tables  *hashorder.Tables // nil without quirks
	classic bool              // the form of Hadoop 2.7
	action  sim.Action
	victims reclaim.VictimOrder

	total       resources // of the cluster
	root        *queue
	leaves      []*queue // those with jobs, in order of declaration
	underServed []*share // of leaves that wanted more than they started with, in the order in which they did
	budget      resources
	chosen      chosen

	queues []*queue // all of this round
	spare  pool.Pool[queue]
	active activeCache
	sorted sortedTaskCache
	jobs   []*sim.Job
	tasks  []*sim.Container
}

func newRound(options Options) round {
	return round{Options: options, classic: options.Form == "classic", active: newActiveCache()}
}

func (r *round) start(e *sim.Engine, view capacity.View) {
	r.engine, r.view = e, view
	r.calc, r.quirks, r.tables = view.Calculator(), view.Quirks(), view.Tables()
	r.action, r.chosen = e.Action(), newChosen(builtin.Of(e))
}

// A pass is one working out of ideal shares and takes.
type pass struct {
	gross         bool // demand counts in full although nodes are held for it, and takes are not damped
	pastGuarantee bool // a leaf's ideal may rise above both its use and its guarantee
	everywhere    bool // ideals are needed even where no leaf is exposed
}

// begin copies the queues, unless the round is sure to take nothing. It reports whether it has.
func (r *round) begin() bool {
	r.chosen.clear()
	r.leaves = r.leaves[:0]
	if r.takesOnlyForGuarantees() && (r.allHaveGuarantees() || !r.SkipFutile && r.hasRoomForAll()) {
		return false
	}
	if !r.Within && !r.anyExposed(r.view.Root()) {
		return false
	}
	r.total = r.engine.Total()
	r.budget = r.calc.TruncTimes(r.total, r.calc.Float(r.Budget))
	r.copyQueues()
	return true
}

// choose makes a round's passes, on one budget and one set of victims
// (Hadoop: ProportionalCapacityPreemptionPolicy.containerBasedPreemptOrKill).
func (r *round) choose() {
	begun := r.begin()
	if !begun {
		return
	}
	if r.ClearHeld {
		r.findTakes(pass{gross: true})
		clearHeldNodes(r)
	}
	r.findTakes(pass{gross: r.Gross || r.classic, pastGuarantee: r.classic})
	takeFromLeaves(r, r.Wait)
	if r.Balance {
		r.findTakes(pass{pastGuarantee: true})
		takeFromLeaves(r, cmp.Or(r.BalanceWait, r.Wait))
	}
	if r.Within {
		takeWithinLeaves(r)
	}
}

// takesOnlyForGuarantees reports whether this round has no other purpose than to win guarantees back. Then it is left
// out when nobody lacks any. Hadoop goes on even so, and its rounding may cost a container.
func (r *round) takesOnlyForGuarantees() bool {
	return !r.quirks && !r.classic && !r.Balance && !r.Within && !r.action.Suspends() && !r.view.AnyPastMaximum()
}

// allHaveGuarantees reports whether each leaf that wants more has its guarantee already, holds aside.
func (r *round) allHaveGuarantees() bool {
	for p := range r.engine.Partitions() {
		if r.anyLacksGuarantee(r.view.Root().In(p)) {
			return false
		}
	}
	return true
}

func (r *round) anyLacksGuarantee(sh capacity.Share) bool {
	if sh.Queue().IsLeaf() {
		return sh.Wants() && !r.calc.Fits(sh.Guarantee(), new(sh.Used().Minus(*sh.Reserved())))
	}
	for child := range sh.WantingChildren() {
		if r.anyLacksGuarantee(child) {
			return true
		}
	}
	return false
}

// partitions returns how many of the first partitions a round settles. Hadoop 2.7 leaves labelled nodes alone.
func (r *round) partitions() int {
	if r.classic {
		return 1
	}
	return len(r.engine.Partitions())
}

// onCluster is the scale of the whole cluster.
func (r *round) onCluster() calc.Scale { return r.calc.On(&r.total) }

// hasEveryType reports whether some amounts are above 0 in every type. Without quirks, types that the cluster lacks are
// left out.
func (r *round) hasEveryType(amounts *resources) bool {
	for t := range r.calc.Types {
		if amounts[t] <= 0 && (r.quirks || r.total[t] > 0) {
			return false
		}
	}
	return true
}
