package batch

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// masters lets jobs' masters into the line only while they leave room for tasks. Without that, a burst of jobs would fill the
// cluster with masters that then wait for ever.
type masters struct {
	share float64
	held  cluster.Resources // by those admitted
	line  []*entry          // the others, in order of asking
}

var masterLimit = &sim.Reason{Cause: sim.MasterLimit, Setting: "scheduler.max_master_share"}

// admit appends the masters that may go on now.
func (m *masters) admit(engine *sim.Engine, admitted []*entry) []*entry {
	for len(m.line) > 0 && m.allows(engine, m.line[0].request) {
		e := m.line[0]
		e.admitted, m.held, admitted = true, m.held.Plus(e.request.Size()), append(admitted, e)
		m.line[0], m.line = nil, m.line[1:]
		engine.Regroup(e.request.Job())
	}
	return admitted
}

func (m *masters) allows(engine *sim.Engine, r *sim.Request) bool {
	total := engine.Total()
	for t, amount := range m.held.Plus(r.Size()) {
		if float64(amount) > m.share*float64(total[t]) {
			return m.held.IsZero()
		}
	}
	return true
}

func (m *masters) leave(e *entry) {
	if e.admitted {
		m.held = m.held.Minus(e.request.Size())
	} else {
		m.line = slices.DeleteFunc(m.line, func(other *entry) bool { return other == e })
	}
}

func unadmitted(r *sim.Request) bool { return r.IsMaster() && !r.Tag.(*entry).admitted }

func (s *scheduler) WaitGroup(r *sim.Request) any {
	if unadmitted(r) {
		return masterLimit
	}
	return nil
}

func (s *scheduler) Limit(r *sim.Request) *sim.Reason {
	if len(s.masters.line) > 0 && unadmitted(r) && !s.masters.allows(s.engine, s.masters.line[0].request) {
		return masterLimit
	}
	return nil
}
