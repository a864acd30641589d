package sim

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// opportunists run in the room that guaranteed containers leave. The policies see none of them.
type opportunists struct {
	hopeful []*Request // with tasks waiting, by job and then in the order of serving
	hosts   []*Node    // with guests
}

// guests are a node's opportunistic containers, and the tasks queued behind them.
type guests struct {
	used    cluster.Resources
	running containerList // in order of start
	queue   []*Request    // one entry for each task
}

func (g *guests) add(c *Container) {
	g.running.push(c, byNode)
	if c.holding {
		g.used.Add(&c.request.shape.need, c.Count())
	}
}

func (g *guests) remove(c *Container) {
	g.running.remove(c, byNode)
	if c.holding {
		g.used.Add(&c.request.shape.need, -c.Count())
	}
}

func (e *Engine) allowsOpportunistic(j *Job) bool {
	switch {
	case e.rules.NoOpportunistic:
		e.Warn("job %q has an opportunistic stage, which this scheduler runs as a guaranteed one", j.ID())
	case e.cfg.Cluster.OpportunisticQueue == 0:
		e.Warn("job %q has an opportunistic stage, which runs as a guaranteed one because cluster.opportunistic_queue is 0", j.ID())
	case e.deviceType >= 0:
		e.Warn("job %q has an opportunistic stage, which runs as a guaranteed one because the cluster packs shares of devices", j.ID())
	default:
		return true
	}
	return false
}

func (e *Engine) enlistOpportunistic(r *Request) {
	i, listed := slices.BinarySearchFunc(e.hopeful, r, func(a, b *Request) int { return cmp.Or(a.job.number-b.job.number, servingOrder(a, b)) })
	if !listed && r.waiting > 0 {
		e.hopeful = slices.Insert(e.hopeful, i, r)
	}
}

func (e *Engine) withdrawOpportunistic(r *Request) {
	for i := 0; i < len(e.hosts) && r.queued > 0; i++ {
		e.unqueue(e.hosts[i], func(queued *Request) bool { return queued == r })
	}
}

func (e *Engine) emptyNodeQueue(n *Node) {
	if n.guests != nil {
		e.unqueue(n, func(*Request) bool { return true })
	}
}

// unqueue makes the chosen tasks of a node's queue pending again.
func (e *Engine) unqueue(n *Node, chosen func(*Request) bool) {
	n.guests.queue = slices.DeleteFunc(n.guests.queue, func(r *Request) bool {
		if chosen(r) {
			r.queued--
			return true
		}
		return false
	})
}

// runOpportunistic makes room for guaranteed containers, starts what is queued, and places what is pending.
func (e *Engine) runOpportunistic() {
	slices.SortFunc(e.hosts, nodeOrder)
	for _, n := range e.hosts {
		for !n.free.Holds(&n.guests.used) {
			c := n.guests.running.last
			if c.Count() > 1 {
				c = e.split(c, 1)
			}
			e.cut(c, Preempted, false)
		}
	}
	e.settle()
	for _, n := range e.hosts {
		e.startQueued(n)
	}
	full := map[*shape]bool{}
	for _, r := range e.hopeful {
		if r.waiting > r.queued && !full[r.shape] && !e.placeOpportunistic(r) && !r.Strict() {
			full[r.shape] = true
		}
	}
	e.hopeful = slices.DeleteFunc(e.hopeful, func(r *Request) bool { return r.waiting == 0 })
	e.hosts = slices.DeleteFunc(e.hosts, func(n *Node) bool {
		if n.guests.running.first == nil && len(n.guests.queue) == 0 {
			n.guests = nil
		}
		return n.guests == nil
	})
}

func (e *Engine) startQueued(n *Node) {
	g := n.guests
	if len(g.queue) == 0 {
		return
	}
	room := n.roomBesideMasters()
	e.unqueue(n, func(r *Request) bool { return !room.Holds(&r.shape.need) })
	for len(g.queue) > 0 && n.idleRoom(g.queue[0]) > 0 {
		r := g.queue[0]
		g.queue = slices.Delete(g.queue, 0, 1)
		r.queued--
		e.launchOpportunistic(r, n, 1)
	}
}

func (e *Engine) launchOpportunistic(r *Request, n *Node, count int) {
	e.host(n)
	e.order++
	e.launch(r, n, count, e.order)
}

func (e *Engine) host(n *Node) *guests {
	if n.guests == nil {
		n.guests, e.hosts = &guests{}, append(e.hosts, n)
	}
	return n.guests
}

// placeOpportunistic starts or queues a request's pending tasks, best locality first, and reports whether all found a node.
func (e *Engine) placeOpportunistic(r *Request) bool {
	best := Anywhere
	if r.places != nil {
		best = NodeLocal
	}
	for locality := best; locality <= Anywhere; locality++ {
		var eligible []*Node
		for _, n := range e.nodes {
			if !n.open || n.queueLength() >= e.cfg.Cluster.OpportunisticQueue || !r.MayUse(n) || r.Locality(n) != locality {
				continue
			}
			if count := min(n.idleRoom(r), r.waiting-r.queued); count > 0 && n.queueLength() == 0 {
				e.launchOpportunistic(r, n, count)
			}
			if r.waiting == r.queued {
				return true
			}
			if room := n.roomBesideMasters(); room.Holds(&r.shape.need) {
				eligible = append(eligible, n)
			}
		}
		for length := 0; length < e.cfg.Cluster.OpportunisticQueue && len(eligible) > 0; length++ {
			for _, n := range eligible {
				if n.queueLength() == length {
					g := e.host(n)
					g.queue = append(g.queue, r)
					if r.queued++; r.waiting == r.queued {
						return true
					}
				}
			}
		}
	}
	return false
}

func (n *Node) queueLength() int {
	if n.guests == nil {
		return 0
	}
	return len(n.guests.queue)
}

// idleRoom returns how many containers of a request fit beside all that runs on the node.
func (n *Node) idleRoom(r *Request) int {
	room := n.free
	if n.guests != nil {
		room.Add(&n.guests.used, -1)
	}
	return r.shape.countIn(&room, -1)
}

func (n *Node) roomBesideMasters() cluster.Resources {
	room := n.spec.Capacity
	for c := range n.Containers() {
		if c.request.IsMaster() {
			room.Add(&c.request.shape.need, -1)
		}
	}
	return room
}
