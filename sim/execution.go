package sim

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/stream"
)

// Execution says how long a task takes where it runs, beside the speed of its node, and whether it can fail. Under the
// zero value each task takes its duration. Services end by the clock, so none of this applies to their tasks.
type Execution struct {
	LaunchDelay  cluster.Time  `doc:"from the grant of a container until it works; a master asks for its stages only then"`
	Slowdown     Slowdown      `doc:"how many times as long a task takes away from the places that it prefers"`
	Spread       Spread        `doc:"how many times as long a gang takes when it is spread wider than it needs"`
	TaskFailures *TaskFailures `doc:"tasks that fail by themselves, and run again"`
}

// Slowdown has the factors for tasks that prefer some places. A factor of 0 is unset.
type Slowdown struct {
	Rack float64 `min:"1" max:"1000" doc:"on another node of a preferred rack (default: 1)"`
	Any  float64 `min:"1" max:"1000" doc:"in another rack (default: as rack)"`
}

// At returns the factor for a locality.
func (s Slowdown) At(l Locality) float64 {
	return [...]float64{NodeLocal: 1, RackLocal: cmp.Or(s.Rack, 1), Anywhere: cmp.Or(s.Any, s.Rack, 1)}[l]
}

// Spread has the factors for gangs. Where both apply, the larger counts. A factor of 0 is unset.
type Spread struct {
	Nodes float64 `min:"1" max:"1000" doc:"on more nodes than it would need on the empty cluster (default: 1)"`
	Racks float64 `min:"1" max:"1000" doc:"in more racks than it would need there (default: 1)"`
}

// TaskFailures says how often tasks fail.
type TaskFailures struct {
	Probability float64 `key:"probability,required,scalar" min:"0" max:"1" doc:"that one attempt at a task fails, at a point drawn evenly from its work"`
	Attempts    int     `default:"4" min:"1" max:"1000" doc:"a task that has failed so often fails its job, as under mapreduce.map.maxattempts"`
}

// AppliesTo reports whether a task can take anything but its duration on a cluster.
func (x Execution) AppliesTo(c *cluster.Cluster) bool {
	return x != Execution{} || slices.ContainsFunc(c.Nodes, func(n cluster.Node) bool { return n.Group.Pace() != 1 })
}

// executionState is what a run needs to draw durations, and to apply its [Execution].
type executionState struct {
	engine      *Engine
	durationKey stream.Key

	applies          bool
	slowest, fastest float64 // of the nodes' speeds
	failureKey       stream.Key
	gangMembers      []*Container // of the grant in progress
	spanCache        map[spanKey]Span
}

func (x *executionState) start() {
	e := x.engine
	x.durationKey, x.spanCache = stream.Of(e.cfg.Seed, "durations"), map[spanKey]Span{}
	x.applies = e.cfg.Execution.AppliesTo(e.cfg.Cluster)
	if !x.applies {
		return
	}
	x.failureKey = stream.Of(e.cfg.Seed, "task failures")
	x.slowest, x.fastest = cluster.MaxSpeed, 0
	for _, n := range e.fleet.nodes {
		x.slowest, x.fastest = min(x.slowest, n.Speed()), max(x.fastest, n.Speed())
	}
}

// Execution returns the run's settings. Do not change them.
func (e *Engine) Execution() *Execution { return &e.cfg.Execution }

// Speed returns how much of a task's duration the node does in a unit of time.
func (n *Node) Speed() float64 { return n.spec.Group.Pace() }

// launchDelay returns how long the request's containers take to start their work.
func (r *Request) launchDelay() cluster.Time {
	switch {
	case r.service != nil, r.inExecutors():
		return 0
	case r.pool != nil:
		return r.engine.cfg.Execution.LaunchDelay + r.pool.spec.Startup
	}
	return r.engine.cfg.Execution.LaunchDelay
}

// longestRun returns how long the longest of the request's tasks works, in the worst place that it could get.
func (r *Request) longestRun() cluster.Time {
	longest := r.totalWork().longest
	if !r.executes {
		return longest
	}
	x := &r.engine.cfg.Execution
	worst := 1 / r.engine.execution.slowest
	if r.places != nil {
		worst *= max(x.Slowdown.At(RackLocal), x.Slowdown.At(Anywhere))
	}
	if r.gang > 1 {
		worst *= max(1, x.Spread.Nodes, x.Spread.Racks)
	}
	return min(stretch(longest, worst), r.stage.Limit())
}

// describeExecution completes the record of a stage under the execution model.
func (r *Request) describeExecution(stage *StageRecord) {
	e := r.engine
	stage.Longest = r.launchDelay() + min(stretch(stage.Longest, 1/e.execution.fastest), r.stage.Limit())
	if r.stage.Limit() < cluster.MaxTime {
		stage.Limit = r.stage.Limit()
	}
	if r.gang > 1 && r.shape != nil && e.cfg.Execution.Spread != (Spread{}) {
		stage.Fewest = r.Fewest()
	}
}
