package sim

import "iter"

// Locality is how close a node is to the places that a request prefers.
type Locality uint8

// The localities, from near to far. Every node is Anywhere to a request without preferences.
const (
	NodeLocal Locality = iota
	RackLocal
	Anywhere
)

// places are where a stage prefers to run: either task by task, or all its tasks alike in the lists, which are in order
// of declaration.
type places struct {
	byTask     *taskPlaces
	nodes      []*Node
	racks      []*Rack // named, or with a named node
	namedRacks []*Rack
	strict     bool
}

func nodeOrder(a, b *Node) int { return a.id - b.id }
func rackOrder(a, b *Rack) int { return a.id - b.id }

const unknownPlace = "job %q prefers %s %q, which the cluster lacks; the preference is ignored"

// findPlaces looks up a stage's preferences. Names that the cluster lacks are left out, with a warning.
func (r *Request) findPlaces() *places {
	switch stage := r.stage; {
	case len(stage.Nodes)+len(stage.Racks) > 0:
		return r.sharedPlaces()
	case len(stage.Places) > 0:
		if stated := r.statedPlaces(); stated != nil {
			return &places{byTask: stated}
		}
	case r.engine.cfg.Replicas > 0 && r.pool == nil && hasReplicas(stage):
		return &places{byTask: r.drawnPlaces()}
	}
	return nil
}

func (r *Request) sharedPlaces() *places {
	e := r.engine
	j, stage := r.job, r.stage
	p := &places{strict: stage.Strict()}
	for _, name := range stage.Nodes {
		if n := e.fleet.named(name); n != nil {
			p.nodes, p.racks = append(p.nodes, n), append(p.racks, n.rack)
		} else {
			e.Warn(unknownPlace, j.ID(), "node", name)
		}
	}
	for _, name := range stage.Racks {
		if rack := e.fleet.racks[name]; rack != nil {
			p.racks, p.namedRacks = append(p.racks, rack), append(p.namedRacks, rack)
		} else {
			e.Warn(unknownPlace, j.ID(), "rack", name)
		}
	}
	if len(p.racks) == 0 && !p.strict {
		return nil
	}
	p.nodes = distinct(p.nodes, nodeOrder)
	p.racks, p.namedRacks = distinct(p.racks, rackOrder), distinct(p.namedRacks, rackOrder)
	return p
}

func (p *places) prefers(task int) bool {
	return p.byTask == nil || p.byTask.stated == nil || len(p.byTask.stated[task]) > 0
}

// names reports whether the node or its rack is named, which a strict request insists on.
func (p *places) names(n *Node) bool {
	return has(p.nodes, n, nodeOrder) || has(p.namedRacks, n.rack, rackOrder)
}

// nearby yields the preferred nodes, and then the other nodes of the preferred racks.
func (p *places) nearby() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, n := range p.nodes {
			if !yield(n) {
				return
			}
		}
		for _, rack := range p.racks {
			for _, n := range rack.nodes {
				if !has(p.nodes, n, nodeOrder) && !yield(n) {
					return
				}
			}
		}
	}
}

// Prefers reports whether any of the request's tasks prefers a place that the cluster has.
func (r *Request) Prefers() bool {
	return r.places != nil && (r.places.byTask != nil || len(r.places.racks) > 0)
}

// PlaceCounts returns how many nodes the request's tasks prefer, started or not, and how many racks it names or those
// nodes lie in.
func (r *Request) PlaceCounts() (nodes, racks int) {
	if r.places == nil {
		return 0, 0
	}
	if t := r.places.byTask; t != nil {
		return t.indexed().nodes, t.indexed().racks
	}
	return len(r.places.nodes), len(r.places.racks)
}

// Strict reports whether the request may run only in the places that it names.
func (r *Request) Strict() bool { return r.places != nil && r.places.strict }

// Locality returns how close a node is to the places of the task that a container there would run, which is the
// nearest of those that wait.
func (r *Request) Locality(n *Node) Locality {
	switch {
	case r.places == nil:
	case r.places.byTask != nil:
		_, locality := r.places.byTask.choose(n)
		return locality
	case has(r.places.nodes, n, nodeOrder):
		return NodeLocal
	case has(r.places.racks, n.rack, rackOrder):
		return RackLocal
	}
	return Anywhere
}

// Locality returns how close the container is to its task's places, and whether the task prefers any.
func (c *Container) Locality() (locality Locality, prefers bool) { return c.locality, c.prefers }

// countWithin returns how many of most containers on a node would be within a locality, given that the first is.
func (r *Request) countWithin(n *Node, most int, limit Locality) int {
	if t := r.byTask(); t != nil {
		defer t.endTrial()
		return t.try(n, most, limit)
	}
	return most
}

// countStrict sums a count over the nodes that a strict request may use.
func (r *Request) countStrict(count func(*Node) int) (total int) {
	for n := range r.places.nearby() {
		if r.MayUse(n) {
			total += count(n)
		}
	}
	return total
}
