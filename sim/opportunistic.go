package sim

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// An opportunisticScheduler runs containers in the room that guaranteed ones leave. No hook tells of them.
type opportunisticScheduler struct {
	engine   *Engine
	requests []*Request // with tasks waiting, by job and then in the order of serving
	nodes    []*Node    // with such containers, or a queue
}

// nodeOpportunistic is a node's opportunistic containers, and the tasks queued behind them.
type nodeOpportunistic struct {
	used    cluster.Resources
	running containerList // in order of start
	queue   []*Request    // one entry for each task
}

func (o *nodeOpportunistic) add(c *Container) {
	o.running.push(c, byNode)
	if c.occupies {
		o.used.Add(&c.request.shape.need, c.Count())
	}
}

func (o *nodeOpportunistic) remove(c *Container) {
	o.running.remove(c, byNode)
	if c.occupies {
		o.used.Add(&c.request.shape.need, -c.Count())
	}
}

func (s *opportunisticScheduler) allows(j *Job) bool {
	e := s.engine
	switch {
	case e.rules.NoOpportunistic:
		e.Warn("job %q has an opportunistic stage, which this scheduler runs as a guaranteed one", j.ID())
	case e.cfg.Cluster.OpportunisticQueue == 0:
		e.Warn("job %q has an opportunistic stage, which runs as a guaranteed one because cluster.opportunistic_queue is 0",
			j.ID())
	case e.fleet.deviceType >= 0:
		e.Warn("job %q has an opportunistic stage, which runs as a guaranteed one because the cluster packs shares of devices",
			j.ID())
	default:
		return true
	}
	return false
}

func (s *opportunisticScheduler) add(r *Request) {
	i, listed := slices.BinarySearchFunc(s.requests, r, func(a, b *Request) int {
		return cmp.Or(a.job.number-b.job.number, servingOrder(a, b))
	})
	if !listed && r.waiting > 0 {
		s.requests = slices.Insert(s.requests, i, r)
	}
}

func (s *opportunisticScheduler) withdraw(r *Request) {
	for i := 0; i < len(s.nodes) && r.queued > 0; i++ {
		s.nodes[i].unqueue(func(queued *Request) bool { return queued == r })
	}
}

func (s *opportunisticScheduler) emptyNodeQueue(n *Node) {
	if n.opportunistic != nil {
		n.unqueue(func(*Request) bool { return true })
	}
}

// unqueue makes the chosen tasks of a node's queue pending again.
func (n *Node) unqueue(chosen func(*Request) bool) {
	n.opportunistic.queue = slices.DeleteFunc(n.opportunistic.queue, func(r *Request) bool {
		if chosen(r) {
			r.queued--
			return true
		}
		return false
	})
}

// schedule makes room for guaranteed containers, starts what is queued, and places what is pending.
func (s *opportunisticScheduler) schedule() {
	slices.SortFunc(s.nodes, nodeOrder)
	for _, n := range s.nodes {
		n.preemptOpportunistic()
	}
	s.engine.settle()
	for _, n := range s.nodes {
		s.startQueued(n)
	}
	s.placePending()
	s.requests = slices.DeleteFunc(s.requests, func(r *Request) bool { return r.waiting == 0 })
	for _, n := range s.nodes {
		if n.opportunistic.running.first == nil && len(n.opportunistic.queue) == 0 {
			n.opportunistic = nil
		}
	}
	s.nodes = slices.DeleteFunc(s.nodes, func(n *Node) bool { return n.opportunistic == nil })
}

// preemptOpportunistic ends the youngest until the others fit beside the guaranteed containers.
func (n *Node) preemptOpportunistic() {
	for !n.free.Holds(&n.opportunistic.used) {
		c := n.opportunistic.running.last
		if c.Count() > 1 {
			c = c.split(1)
		}
		c.cut(Preempted, false)
	}
}

func (s *opportunisticScheduler) placePending() {
	full := map[*shape]bool{}
	for _, r := range s.requests {
		if r.unplaced() == 0 || full[r.shape] {
			continue
		}
		s.place(r)
		if r.unplaced() > 0 && !r.Strict() {
			full[r.shape] = true
		}
	}
}

// unplaced returns how many of the waiting tasks are in no node's queue.
func (r *Request) unplaced() int { return r.waiting - r.queued }

func (s *opportunisticScheduler) startQueued(n *Node) {
	o := n.opportunistic
	if len(o.queue) == 0 {
		return
	}
	room := n.roomBesideMasters()
	n.unqueue(func(r *Request) bool { return !room.Holds(&r.shape.need) })
	for len(o.queue) > 0 && n.countInIdleRoom(o.queue[0]) > 0 {
		r := o.queue[0]
		o.queue = slices.Delete(o.queue, 0, 1)
		r.queued--
		s.launch(r, n, 1)
	}
}

func (s *opportunisticScheduler) launch(r *Request, n *Node, count int) {
	e := s.engine
	s.on(n)
	e.order++
	e.launch(r, n, count, e.order)
}

func (s *opportunisticScheduler) on(n *Node) *nodeOpportunistic {
	if n.opportunistic == nil {
		n.opportunistic = &nodeOpportunistic{}
		s.nodes = append(s.nodes, n)
	}
	return n.opportunistic
}

// place starts or queues as many of a request's pending tasks as it can, best locality first.
func (s *opportunisticScheduler) place(r *Request) {
	best := Anywhere
	if r.places != nil {
		best = NodeLocal
	}
	for locality := best; locality <= Anywhere && r.unplaced() > 0; locality++ {
		candidates := s.startAt(r, locality)
		if r.unplaced() > 0 {
			s.enqueue(r, candidates)
		}
	}
}

// startAt starts tasks in the idle room of the nodes with a locality, and returns those of the nodes whose queue has a
// place.
func (s *opportunisticScheduler) startAt(r *Request, locality Locality) (candidates []*Node) {
	for _, n := range s.engine.fleet.nodes {
		if !n.open || n.queueLength() >= s.engine.cfg.Cluster.OpportunisticQueue || !r.MayUse(n) ||
			r.Locality(n) != locality {
			continue
		}
		if count := min(n.countInIdleRoom(r), r.unplaced()); count > 0 && n.queueLength() == 0 {
			s.launch(r, n, r.countWithin(n, count, locality))
		}
		if r.unplaced() == 0 {
			break
		}
		if r.Locality(n) == locality { // the tasks that prefer it may just have started
			candidates = append(candidates, n)
		}
	}
	return candidates
}

// enqueue puts tasks into the shortest queues of the nodes that could ever run them.
func (s *opportunisticScheduler) enqueue(r *Request, nodes []*Node) {
	for length := range s.engine.cfg.Cluster.OpportunisticQueue {
		left := nodes[:0]
		for _, n := range nodes {
			if n.queueLength() == length {
				if !r.fitsBesideMasters(n) {
					continue
				}
				o := s.on(n)
				o.queue = append(o.queue, r)
				r.queued++
			}
			if r.unplaced() == 0 {
				return
			}
			left = append(left, n)
		}
		nodes = left
		if len(nodes) == 0 {
			return
		}
	}
}

func (n *Node) queueLength() int {
	if n.opportunistic == nil {
		return 0
	}
	return len(n.opportunistic.queue)
}

// countInIdleRoom returns how many containers of a request fit beside all that runs on the node.
func (n *Node) countInIdleRoom(r *Request) int {
	room := n.free
	if n.opportunistic != nil {
		room.Add(&n.opportunistic.used, -1)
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

func (r *Request) fitsBesideMasters(n *Node) bool { return r.shape.need.Fits(n.roomBesideMasters()) }
