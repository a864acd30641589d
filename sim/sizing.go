package sim

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// A sizer gives requests their shapes. Traces repeat the same few requests, so it caches the latest sizings. A change
// of the nodes or of a queue's default label invalidates them.
type sizer struct {
	engine *Engine
	recent [8]sizing
	made   int
}

// A sizing is the shape that a valid request got.
type sizing struct {
	asked        workload.Container
	queue        *Queue
	master       bool
	fleetVersion int
	shape        *shape
	onlyVcores   bool
}

// cached returns the sizing that a like request has got lately, or nil.
func (z *sizer) cached(r *Request, asked *workload.Container) *sizing {
	q := r.job.queue
	for i := range z.recent {
		s := &z.recent[i]
		if s.fleetVersion == z.engine.fleet.version && s.master == r.IsMaster() && slices.Equal(s.asked.Size, asked.Size) &&
			s.asked.Profile == asked.Profile && s.asked.Label == asked.Label &&
			(s.queue == q || s.queue.maxRequest == q.maxRequest && s.queue.defaultLabel == q.defaultLabel) {
			return s
		}
	}
	return nil
}

// fixSize gives a request its shape, and says what is wrong with it if it can never be granted.
func (z *sizer) fixSize(r *Request) (problem string) {
	e := z.engine
	if r.inExecutors() { // it takes no room of its own
		r.shape, r.places = e.shapes.of(cluster.Resources{}, "*"), r.findPlaces()
		return ""
	}
	asked := &r.stage.Container
	if r.IsMaster() {
		asked = &r.job.spec.Master.Container
	}
	s := z.cached(r, asked)
	if s == nil {
		fresh := sizing{asked: *asked, queue: r.job.queue, master: r.IsMaster(), fleetVersion: e.fleet.version}
		problem = z.normalize(r, &fresh)
		if problem != "" {
			r.shape = fresh.shape
			return problem
		}
		s = &z.recent[z.made%len(z.recent)]
		*s = fresh
		z.made++
	}
	r.shape = s.shape
	if s.onlyVcores && e.fleet.enforced[cluster.Memory] && !e.fleet.enforced[cluster.Vcores] {
		e.Warn("job %q asks for vcores and no memory, but this scheduler counts memory alone, so a node runs as "+
			"many such containers as it has minimum allocations of memory; "+
			"set scheduler.calculator to dominant to count vcores", r.job.ID())
	}
	r.places = r.findPlaces()
	if e.rules.TakesMisfits {
		return ""
	}
	return r.describeMisfit()
}

// normalize completes a request's sizing, and says why the request is invalid if it is.
func (z *sizer) normalize(r *Request, s *sizing) (problem string) {
	e := z.engine
	c, queue, container := e.cfg.Cluster, s.queue, &s.asked
	label := r.labelFor(container.Label)
	most := e.fleet.largest.Min(queue.maxRequest)
	asked, err := c.Asked(container.Profile, container.Size, most)
	if err != nil {
		if missing := z.missingType(container.Size); missing != "" {
			return "needs " + missing + ", which no node has"
		}
		r.job.abort(fmt.Errorf("%s: %w", r.describe(), err))
	}
	if e.rules.TakesMisfits {
		most = c.Max.Min(queue.maxRequest)
	}
	if !most.Holds(&asked) {
		s.shape = e.shapes.of(asked, label)
		return z.describeExcess(asked, most, queue)
	}
	s.onlyVcores = asked[cluster.Memory] == 0 && asked[cluster.Vcores] > 0
	step := c.Increment
	if e.rules.RoundToMinimum {
		step = c.Min
		if !r.IsMaster() {
			most = e.fleet.largest
		}
	}
	size := c.Normalize(asked, step, most)
	if e.rules.OneVcore {
		size[cluster.Vcores] = e.types[cluster.Vcores].Scale()
	}
	s.shape = e.shapes.of(size, label)
	return ""
}

func (z *sizer) missingType(size cluster.Size) string {
	for _, amount := range size {
		if amount.Value > 0 && z.engine.types.Index(amount.Type) < 0 {
			return amount.String() + " " + amount.Type
		}
	}
	return ""
}

func (z *sizer) describeExcess(asked, most cluster.Resources, queue *Queue) string {
	e := z.engine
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
