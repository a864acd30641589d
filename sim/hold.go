package sim

import "slices"

// A Hold keeps a node for a request that does not fit there yet; YARN calls it a reservation. Placers leave a held node
// alone. A hold ends when the request is granted a container there, when the node closes, and when the job leaves.
type Hold struct {
	request *Request
	node    *Node
	order   int64
}

// Request returns what the node is held for.
func (h *Hold) Request() *Request { return h.request }

// Node returns the node that is held.
func (h *Hold) Node() *Node { return h.node }

// Order is on the scale of [Container.Order].
func (h *Hold) Order() int64 { return h.order }

// Hold keeps an open node for a request of a job that has entered.
func (e *Engine) Hold(r *Request, n *Node) *Hold {
	e.checkTurn(r.job, "holds a node")
	twice := slices.ContainsFunc(n.holds, func(h *Hold) bool { return h.request == r })
	if r.job.phase != entered || !n.open || !r.MayUse(n) || twice {
		e.abortOnDecision(r.job, "holds node %s for %s, which has left, may not use it or holds it already", n.Name(),
			r.describe())
	}
	e.order++
	h := e.newHold()
	*h = Hold{r, n, e.order}
	r.holds, n.holds = append(r.holds, h), append(n.holds, h)
	if len(n.holds) == 1 {
		e.room.flipHeld(n)
	}
	for _, p := range e.policies {
		p.Held(h)
	}
	return h
}

// newHold allocates many at a time. None is used twice, so a policy may tell holds apart by their addresses.
func (e *Engine) newHold() *Hold {
	const atOnce = 256
	if len(e.newHolds) == 0 {
		e.newHolds = make([]Hold, atOnce)
	}
	h := &e.newHolds[0]
	e.newHolds = e.newHolds[1:]
	return h
}

// Drop ends a hold.
func (e *Engine) Drop(h *Hold) {
	e.checkTurn(h.request.job, "drops a hold")
	if !slices.Contains(h.node.holds, h) {
		e.abortOnDecision(h.request.job, "drops a hold on node %s that has ended", h.node.Name())
	}
	e.endHold(h, false)
}

func (e *Engine) dropHolds(holds []*Hold) {
	for _, h := range holds {
		e.endHold(h, false)
	}
}

func (e *Engine) endHold(h *Hold, used bool) {
	h.request.holds, h.node.holds = without(h.request.holds, h), without(h.node.holds, h)
	if len(h.node.holds) == 0 {
		e.room.flipHeld(h.node)
	}
	for _, p := range e.policies {
		p.Dropped(h, used)
	}
}
