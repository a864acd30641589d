package fair

import (
	"fmt"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair/internal/amounts"
	"github.com/planstep/planstep/policies/internal/placement"
)

// warnOfTraps tells of settings that are valid, but seldom do what their authors meant.
func (t *queueTree) warnOfTraps() {
	t.warnOfQueue(t.root)
	if limit := t.options.QueueMaxRunning; limit != nil && t.root.Spec().MaxRunning == nil {
		t.engine.Warn("scheduler.queue_max_running (queueMaxAppsDefault) binds the root too, "+
			"so the whole cluster runs at most %d jobs at once; "+
			"give the root a max_running (maxRunningApps) of its own", *limit)
	}
	if t.root.maxSetting.isSet() && t.root.Spec().MaxCapacity == nil {
		t.engine.Warn("scheduler.queue_max_capacity (queueMaxResourcesDefault) binds the root too, " +
			"so all queues together use no more; give the root a max_capacity (maxResources) of its own")
	}
	if t.options.limitsGrants() && t.engine.HasPlacer() {
		t.engine.Warn("%s limits heartbeats, so it has no effect under a placer other than heartbeat",
			grantLimitOf(&t.options).Setting)
	}
	placement.WarnOfPatterns(t.engine.Engine, t.options.Placement)
	if (t.options.NodeLocality < 0) != (t.options.RackLocality < 0) {
		t.engine.Warn("delay scheduling is off, as one of its thresholds is negative; " +
			"set both scheduler.node_locality and scheduler.rack_locality")
	} else if t.options.delaysScheduling() && t.engine.HasPlacer() {
		t.engine.Warn("delay scheduling counts heartbeats, so it has no effect under a placer other than heartbeat")
	}
}

// warnOfNoMemory tells of a job that asks for no memory, where that is all that its share goes by.
func (t *queueTree) warnOfNoMemory(j *Job) {
	if t.options.SizeBasedWeight && amounts.LacksMemory(j.Job) {
		t.engine.Warn("job %q asks for no memory, which is all that scheduler.size_based_weight weighs, so it has no "+
			"share; give it memory, or switch that off", j.ID())
	} else if j.leaf.policy == byMemory && amounts.LacksMemory(j.Job) {
		t.engine.Warn("job %q asks for no memory, which is all that the policy fair of queue %q compares, so it is not "+
			"held to a share; give it memory, or choose drf", j.ID(), j.leaf.Path())
	}
}

func (t *queueTree) warnOfQueue(q *Queue) {
	if q.void {
		t.engine.Warn("queue %q and any below it are never created, and take no job, as %s", q.Path(), whyVoid(q))
		return
	}
	t.warnOfMaximum(q.maxSetting, q.min, fmt.Sprintf("queue %q", q.Path()))
	t.warnOfMaximum(childMaxSetting(q), cluster.Resources{}, fmt.Sprintf("each queue made below %q", q.Path()))
	for _, child := range q.Children() {
		t.warnOfQueue(QueueOf(child))
	}
}

func whyVoid(q *Queue) string {
	for q.parent != nil && q.parent.void {
		q = q.parent
	}
	if q.policy == fifo {
		return fmt.Sprintf("the parent %q has the policy fifo; give it fair or drf", q.Path())
	}
	return fmt.Sprintf("%q has the policy drf below a parent with the policy fair; give %q drf too",
		q.Path(), q.parent.Path())
}

func (t *queueTree) warnOfMaximum(setting maxSetting, least cluster.Resources, whose string) {
	most := setting.resolve(t.calc.types, cluster.Unlimited(), cluster.Unlimited()).Max(least)
	for i, typ := range t.calc.types {
		switch {
		case most[i] > 0:
		case i <= cluster.Vcores:
			t.engine.Warn("the maximum of %s allows no %s, so next to nothing can run there; state an amount of it",
				whose, typ.Name)
		default:
			t.engine.Warn("the maximum of %s allows no %s, so containers that need some never start there; "+
				"state an amount of it", whose, typ.Name)
		}
	}
}
