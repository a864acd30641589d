package order

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A Queue is a leaf or a parent among its siblings, with the amounts that its scheduler goes by.
type Queue struct {
	*sim.Queue
	Used      cluster.Resources // by all jobs below it
	Guarantee cluster.Resources // under fair, its fair share
	Total     cluster.Resources // of the nodes that it competes for
}

// Queues are served lowest key first.
var Queues = &Kind[*Queue]{
	engine:   queueEngine,
	describe: func(q *Queue) string { return "queue " + q.Path() },
	facts: slices.Concat(
		seconds("now", Time, func(q *Queue) cluster.Time { return q.Engine().Now() }),
		number("priority", Fixed, func(q *Queue) float64 { return float64(q.Spec().Priority) }),
		amounts("used_", Use, queueEngine, func(q *Queue, t int) int64 { return q.Used[t] }),
		amounts("pending_", Use, queueEngine, func(q *Queue, t int) int64 { return q.Pending()[t] }),
		amounts("guaranteed_", Use, queueEngine, func(q *Queue, t int) int64 { return q.Guarantee[t] }),
		number("share", Use, func(q *Queue) float64 { return largestShare(q.Used, q.Total) }),
		number("guaranteed_share", Use, func(q *Queue) float64 { return largestShare(q.Guarantee, q.Total) }),
		pastUsage("queue_usage", queueEngine, (*Queue).PastUsage),
		text("queue", Fixed, func(q *Queue) string { return q.Path() }),
	),
	names: []named[*Queue]{
		builtIn("priority", Fixed, func(q *Queue) float64 { return -float64(q.Spec().Priority) }),
	},
}

func queueEngine(q *Queue) *sim.Engine { return q.Engine() }
