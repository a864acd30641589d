package sim

import "slices"

// A Spot is a number of containers on one node.
type Spot struct {
	Node  *Node
	Count int
}

// Grant starts waiting tasks of a request now. The spots must fit, and together make whole gangs. A node that was held
// for the request is released.
func (e *Engine) Grant(r *Request, spots ...Spot) {
	e.checkTurn(r.job, "grants containers")
	total := 0
	for _, spot := range spots {
		if spot.Node == nil || spot.Count < 1 || spot.Count > r.waiting-total {
			e.abortOnDecision(r.job,
				"grants %d containers to %s, which has %d waiting; each grant needs a node and from 1 to that many",
				total+spot.Count, r.describe(), r.waiting)
		}
		total += spot.Count
	}
	if r.gang > 1 && !r.wholeGangs(total) {
		e.abortOnDecision(r.job, "grants %d containers to %s, whose tasks start in gangs of %d", total, r.describe(),
			r.Gang())
	}
	if r.gang > 1 && r.reruns.count > 0 {
		r.noteShortGangs(total)
	}
	if t := r.byTask(); t != nil && len(spots) > 1 {
		t.match(spots)
	}
	for _, spot := range spots {
		n := spot.Node
		if !r.MayUse(n) || !r.Fits(n) || spot.Count > 1 && n.count(r.shape) < spot.Count {
			e.abortOnSpot(r, spot)
		}
		e.grantOn(r, spot)
	}
	if len(e.execution.gangMembers) > 0 {
		r.slowGangs()
	}
}

// grantOn starts tasks on a spot that is known to fit.
func (e *Engine) grantOn(r *Request, spot Spot) {
	e.order++
	n, order := spot.Node, e.order
	if len(n.holds) > 0 {
		if i := slices.IndexFunc(n.holds, func(h *Hold) bool { return h.request == r }); i >= 0 {
			order = n.holds[i].order
			e.endHold(n.holds[i], true)
		}
	}
	e.launch(r, n, spot.Count, order)
}

func (e *Engine) abortOnSpot(r *Request, spot Spot) {
	n, problem := spot.Node, "which has only "+e.types.Format(spot.Node.free)+" free"
	if !n.open {
		problem = "which is down or draining"
	} else if !r.MayUse(n) {
		problem = "which its label or its strict places rule out"
	}
	e.abortOnDecision(r.job, "grants %s %d x (%s) on node %s, %s", r.describe(), spot.Count,
		e.types.Format(r.shape.size), n.Name(), problem)
}

// Fill grants a request up to most containers, as many as Place finds room for, in whole gangs. It returns their
// number.
func (e *Engine) Fill(r *Request, most int) (granted int) {
	most = min(most, r.waiting)
	if r.gang > 1 {
		return e.fillGangs(r, most)
	}
	var search nearSearch
	for granted < most {
		spot := e.placement.pick(r, most-granted, &search)
		if spot.Node == nil {
			break
		}
		e.checkTurn(r.job, "grants containers")
		e.grantOn(r, spot)
		granted += spot.Count
	}
	return granted
}

func (e *Engine) fillGangs(r *Request, most int) (granted int) {
	for gang := r.Gang(); granted+gang <= most && e.HasRoom(r); gang = r.Gang() {
		spots := e.Place(r, gang)
		if spots == nil {
			break
		}
		e.Grant(r, spots...)
		granted += gang
	}
	return granted
}
