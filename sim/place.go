package sim

import "slices"

// placement is the state of [Engine.Place].
type placement struct {
	engine      *Engine
	inProgress  bool
	placerAsked bool
	spots       []Spot
	tentative   []tentativeSpot
}

// A tentativeSpot is room that is occupied until Place returns.
type tentativeSpot struct {
	Spot
	device int
}

// Place finds room for count containers of a request without granting them: in its preferred places first, and then
// where the placer says. It returns nil unless all fit. The slice is good until the next call.
func (e *Engine) Place(r *Request, count int) []Spot {
	p := &e.placement
	p.spots, p.inProgress = p.spots[:0], true
	var search nearSearch
	for count > 0 {
		spot := p.pick(r, count, &search)
		if spot.Node == nil {
			break
		}
		if r.shape.share > 0 {
			spot.Count = 1
		}
		count -= spot.Count
		if count > 0 {
			p.occupy(r, spot)
		}
		p.add(spot)
	}
	p.inProgress = false
	p.vacate(r)
	if count > 0 {
		return nil
	}
	return p.spots
}

func (p *placement) add(spot Spot) {
	if p.placedOn(spot.Node) > 0 {
		p.spots[spot.Node.spot].Count += spot.Count
		return
	}
	spot.Node.spot = len(p.spots)
	p.spots = append(p.spots, spot)
}

// occupy takes a spot's room and tasks on trial, so that the next pick sees what would be left.
func (p *placement) occupy(r *Request, spot Spot) {
	device := p.engine.room.occupy(spot.Node, &r.shape.need, spot.Count, r.chooseDevice(spot.Node))
	p.tentative = append(p.tentative, tentativeSpot{spot, device})
	if t := r.byTask(); t != nil {
		t.try(spot.Node, spot.Count, Anywhere)
	}
}

// vacate gives back all that was taken on trial.
func (p *placement) vacate(r *Request) {
	if t := r.byTask(); t != nil {
		t.endTrial()
	}
	for _, spot := range slices.Backward(p.tentative) {
		p.engine.room.vacate(spot.Node, &r.shape.need, spot.Count, spot.device)
	}
	p.tentative = p.tentative[:0]
}

// placedOn returns how many containers the Place in progress has put on a node.
func (p *placement) placedOn(n *Node) int {
	if p.inProgress && n.spot < len(p.spots) && p.spots[n.spot].Node == n {
		return p.spots[n.spot].Count
	}
	return 0
}

// pick chooses the next node for a request, or none. The spot fits, and has from 1 to the wanted containers.
func (p *placement) pick(r *Request, wanted int, search *nearSearch) Spot {
	e := p.engine
	if r.PlacesByTask() {
		if spot := search.next(r, wanted); spot.Node != nil {
			return spot
		}
	} else if r.places != nil {
		for n := range r.places.nearby() {
			if count := r.RoomOn(n); count > 0 {
				return Spot{n, min(count, wanted)}
			}
		}
		if r.places.strict {
			return Spot{}
		}
	}
	if e.cfg.Placer == nil {
		if n := e.NextNode(r, nil); n != nil {
			return Spot{n, min(r.RoomOn(n), wanted)}
		}
		return Spot{}
	}
	e.room.refresh()
	p.placerAsked = true
	n, count := e.cfg.Placer.Place(r, wanted)
	if n != nil && (count < 1 || count > wanted || count > r.RoomOn(n)) {
		e.abortOnAnswer(e.cfg.Placer, r.job, "puts %d of %d wanted containers of %s on node %s, which has room for %d", count,
			wanted, r.describe(), n.Name(), r.RoomOn(n))
	}
	return Spot{n, count}
}

// warnOfIdlePlacer tells the user who has chosen a placer if containers were granted without it.
func (p *placement) warnOfIdlePlacer() {
	e := p.engine
	if e.cfg.PlacerChosen && e.order > 0 && !p.placerAsked {
		e.Warn("%s was never asked: every container went where the scheduler or its own preferred places said",
			nameOf(e.cfg.Placer))
	}
}
