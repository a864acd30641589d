package sim

import "github.com/planstep/planstep/internal/simapi"

// YARN's schedulers grant one container at a time, and their preemption takes one at a time. But a heartbeat often
// fills its node with like containers of one request, which mostly end together. Such a series is kept as one
// Container, whose Order is that of the first, until a policy lists the containers of its request or of its node.
// Then it is split. So policies find, and the recorder is told, just what single grants would have left.

// A seriesAllower is a policy that finds containers only by such listing. No series is kept unless the scheduler and
// each preemption policy is one, since another may keep a container that [Policy.Started] has shown it.
type seriesAllower interface{ AllowSeries(simapi.Key) }

func allowsSeries(p Policy) bool {
	_, allows := p.(seriesAllower)
	return allows
}

func (cfg *Config) allowsSeries() bool {
	for _, p := range cfg.Preemptions {
		if !allowsSeries(p) {
			return false
		}
	}
	return allowsSeries(cfg.Scheduler)
}

func (e internals) GrantSeries(r *Request, n *Node, count int) (granted int) {
	if count == 1 || !e.containers.keepsSeries || len(n.holds) > 0 || !r.startsAlike(count) {
		for ; granted < count && r.Gang() == 1; granted++ {
			e.Grant(r, Spot{n, 1})
		}
		return granted
	}
	e.Grant(r, Spot{n, count})
	e.order += int64(count - 1)
	r.containers.last.isSeries = true
	r.series++
	return count
}

// startsAlike reports whether a grant of the next count tasks on one node is sure to make one Container.
func (r *Request) startsAlike(count int) bool {
	return r.gang == 1 && r.pool == nil && r.service == nil && r.places == nil && r.shape.share == 0 &&
		r.reruns.count == 0 && r.tasksAlike() && (!r.executes || r.runAlike(r.nextTask, count) == count)
}

// splitAllSeries splits those of a request. It starts at the end of the list, since older ones have been split.
func (r *Request) splitAllSeries() {
	for c := r.containers.last; r.series > 0; c = c.links[byRequest].prev {
		c.splitSeries()
	}
}

// splitSeries makes single containers of a series, and leaves any other Container as it is.
func (c *Container) splitSeries() {
	if !c.isSeries {
		return
	}
	c.endSeries()
	for c.count > 1 {
		last := c.split(1)
		last.order += int64(c.count)
	}
}

func (c *Container) endSeries() {
	c.isSeries = false
	c.request.series--
}

// recordSeries tells the recorder of each container in the record of a series.
func (e *Engine) recordSeries(record *ContainerRecord) {
	end := record.Task + record.Count
	for record.Count = 1; record.Task < end; record.Task++ {
		e.cfg.Recorder.Containers(record)
	}
}
