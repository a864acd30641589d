package sim

// A verdict is a reason, in a form that holds for every size between two for which it holds.
type verdict struct {
	reason *Reason
	// fitsTotals tells apart the ranges of sizes that one reason may have. A growing gang can pass from fragmentation to
	// another cause, and back once none of it fits; and a scheduler may give one reason both with room and as a limit.
	fitsTotals bool
}

// judge finds why the jobs of a class wait.
func (l *waitLedger) judge(class *waitClass) verdict {
	e := l.engine
	s, gang := class.shape, class.gang
	strict, _ := class.group.(*Request)
	if !e.rules.TakesMisfits && (e.fleet.countIfEmpty(s).open < gang || strict != nil && !e.CouldFit(strict)) {
		return verdict{reason: &nodeSize}
	}
	if class.group != nil {
		if limit := e.cfg.Scheduler.Limit(class.first.waiting.request); limit != nil {
			return verdict{reason: limit}
		}
	}
	fitting := &s.fitting
	if fitting.version != e.room.version || !fitting.complete { // spares most classes of a shape the call
		e.room.countFitting(s, 1)
	}
	fitsTotals := fitting.byTotals >= gang
	if fitsTotals && e.room.has(s, gang) {
		return verdict{l.reasonDespiteRoom(class.first.waiting.request), true}
	}
	return verdict{l.reasonWithoutRoom(s, gang), fitsTotals}
}

// reasonWithoutRoom follows the count of what fits.
func (l *waitLedger) reasonWithoutRoom(s *shape, gang int) *Reason {
	e := l.engine
	if s.label != "" && s.label != e.fleet.labels.borrowing && e.room.has(e.shapes.onAnyNode(s), gang) {
		return s.labelled
	}
	switch Shortage(gang, s.fitting.count, s.fitting.byTotals) {
	case ClusterFull:
		return &clusterFull
	case GangTooLarge:
		return &gangTooLarge
	}
	return &fragmentation
}

func (l *waitLedger) reasonDespiteRoom(r *Request) *Reason {
	if r.Strict() && !l.engine.HasRoom(r) {
		return &strictPlaces
	}
	if passed := l.engine.cfg.Scheduler.Passed(r); passed != nil {
		return passed
	}
	return &planStep
}
