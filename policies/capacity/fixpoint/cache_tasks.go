package fixpoint

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// A sortedTaskCache holds each leaf's tasks in the chosen order. A new instant, and any change in the scheduler,
// invalidates it.
type sortedTaskCache struct {
	at      cluster.Time
	changes int
	byLeaf  map[*sim.Queue][]*sim.Container
}

// tasksOfLeaf is sortedTasks for all jobs of a leaf.
func (r *round) tasksOfLeaf(leaf *queue) []*sim.Container {
	c := &r.sorted
	if c.byLeaf == nil || c.at != r.engine.Now() || c.changes != r.view.Changes() {
		*c = sortedTaskCache{r.engine.Now(), r.view.Changes(), map[*sim.Queue][]*sim.Container{}}
	}
	tasks, known := c.byLeaf[leaf.Source()]
	if !known {
		tasks = r.sortedTasks(r.jobsInOrder(leaf))
		c.byLeaf[leaf.Source()] = tasks
	}
	return tasks
}
