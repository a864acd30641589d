package sim

// reasonFor judges why the jobs of a class wait.
func (l *waitLedger) reasonFor(class *waitClass) *Reason {
	e := l.engine
	s, gang := class.shape, class.gang
	strict, _ := class.group.(*Request)
	if !e.rules.TakesMisfits && (e.fleet.countIfEmpty(s).open < gang || strict != nil && !e.CouldFit(strict)) {
		return &nodeSize
	}
	if class.group != nil {
		if limit := e.cfg.Scheduler.Limit(class.first.waiting.request); limit != nil {
			return limit
		}
	}
	fitting := &s.fitting
	if fitting.version != e.room.version || !fitting.complete { // spares most classes of a shape the call
		e.room.countFitting(s, 1)
	}
	if fitting.byTotals >= gang && e.room.has(s, gang) {
		return l.reasonDespiteRoom(class.first.waiting.request)
	}
	if s.label != "" && s.label != e.fleet.labels.borrowing && e.room.has(e.shapes.onAnyNode(s), gang) {
		return s.labelled
	}
	switch Shortage(gang, fitting.count, fitting.byTotals) {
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
