package sim

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A sizing is the shape that a valid request got. Traces repeat the same few requests, so the latest ones are kept.
type sizing struct {
	asked        workload.Container
	queue        *Queue
	master       bool
	fleetVersion int
	shape        *shape
}

// fixSize gives a request its shape, and says what is wrong with it if it can never be granted.
func (e *Engine) fixSize(r *Request) (problem string) {
	asked, latest := &r.stage.Container, &e.sizings[(r.index+1)%len(e.sizings)]
	if r.IsMaster() {
		asked = &r.job.spec.Master.Container
	}
	if latest.queue == r.job.queue && latest.fleetVersion == e.fleetVersion && latest.master == r.IsMaster() &&
		latest.asked.Profile == asked.Profile && latest.asked.Label == asked.Label && slices.Equal(latest.asked.Size, asked.Size) {
		r.shape = latest.shape
	} else if problem = e.normalize(r, asked); problem != "" {
		return problem
	} else {
		*latest = sizing{*asked, r.job.queue, r.IsMaster(), e.fleetVersion, r.shape}
	}
	r.places = e.placesOf(r.job, r.stage)
	return e.describeMisfit(r)
}

// normalize sets a request's shape, and says why the request is invalid if it is.
func (e *Engine) normalize(r *Request, container *workload.Container) (problem string) {
	c, queue := e.cfg.Cluster, r.job.queue
	label := container.Label
	if label == "" {
		label = queue.defaultLabel
	}
	most := e.largest.Min(queue.maxRequest)
	asked, err := c.Asked(container.Profile, container.Size, most)
	if err != nil {
		if missing := e.missingType(container.Size); missing != "" {
			return "needs " + missing + ", which no node has"
		}
		e.abortOnJob(r.job, fmt.Errorf("%s: %w", r.describe(), err))
	}
	if !most.Holds(&asked) {
		r.shape = e.shapeOf(asked, label)
		return e.describeExcess(asked, most, queue)
	}
	if asked[cluster.Memory] == 0 && asked[cluster.Vcores] > 0 && e.enforced[cluster.Memory] && !e.enforced[cluster.Vcores] {
		e.Warn("job %q asks for vcores and no memory, but this scheduler counts memory alone, so a node runs as many such containers as it has "+
			"minimum allocations of memory; set scheduler.calculator to dominant to count vcores", r.job.ID())
	}
	step := c.Increment
	if e.rules.RoundToMinimum {
		if step = c.Min; !r.IsMaster() {
			most = e.largest
		}
	}
	size := c.Normalize(asked, step, most)
	if e.rules.OneVcore {
		size[cluster.Vcores] = e.types[cluster.Vcores].Scale()
	}
	r.shape = e.shapeOf(size, label)
	return ""
}

func (e *Engine) missingType(size cluster.Size) string {
	for _, amount := range size {
		if amount.Value > 0 && e.types.Index(amount.Type) < 0 {
			return amount.String() + " " + amount.Type
		}
	}
	return ""
}

func (e *Engine) describeExcess(asked, most cluster.Resources, queue *Queue) string {
	t := 0
	for asked[t] <= most[t] {
		t++
	}
	limit := "the largest node has"
	switch most[t] {
	case e.cfg.Cluster.Max[t]:
		limit = "cluster.max_allocation is"
	case queue.maxRequest[t]:
		limit = "the maximum allocation of queue " + queue.path + " is"
	}
	return fmt.Sprintf("needs %s, but %s %s", e.types[t].Format(asked[t]), limit, e.types[t].Format(most[t]))
}

// describeMisfit says why a request does not fit the counted nodes that it may use, if it does not.
func (e *Engine) describeMisfit(r *Request) string {
	e.surveyFleet(r.shape)
	room, nodes := r.shape.counted, "the nodes"
	if r.Strict() {
		nodes = "the nodes that it names"
		room = r.countStrict(func(n *Node) int {
			if leave := n.spec.Group.Leave; leave != nil && *leave <= e.now {
				return 0
			}
			return e.countOnEmpty(r.shape, &n.spec.Capacity)
		})
	}
	switch {
	case room >= r.gang:
		return ""
	case r.shape.label != "":
		nodes += " with label " + strconv.Quote(r.shape.label)
	case len(e.partitions) > 1:
		nodes += " without a label"
	}
	if room == 0 {
		return fmt.Sprintf("needs %s, which fits none of %s", e.types.Format(r.shape.size), nodes)
	}
	return fmt.Sprintf("needs %d containers of %s at once, but %s hold %d", r.gang, e.types.Format(r.shape.size), nodes, room)
}
