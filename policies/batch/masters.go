package batch

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/sim"
)

// masters lets jobs' masters into the waitlist only while they leave room for tasks in their partition. Without that, a
// burst of jobs would fill it with masters that then wait for ever.
type masters struct {
	share   float64
	groups  []masterGroup // by partition
	waiting int
}

// A masterGroup is the masters of one partition.
type masterGroup struct {
	used     cluster.Resources // by those admitted
	waitlist []*entry          // the others, in order of asking
}

// groupOf counts a master that may use several partitions in the first.
func (m *masters) groupOf(r *sim.Request) *masterGroup { return &m.groups[r.Partitions()[0].ID()] }

func (m *masters) add(e *entry) {
	g := m.groupOf(e.request)
	g.waitlist = append(g.waitlist, e)
	m.waiting++
}

// admit appends the masters that may go on now.
func (m *masters) admit(engine *sim.Engine, admitted []*entry) []*entry {
	for i := range m.groups {
		for g := &m.groups[i]; len(g.waitlist) > 0 && m.allowsNext(g); m.waiting-- {
			e := g.waitlist[0]
			e.admitted = true
			g.used = g.used.Plus(e.request.Size())
			admitted = append(admitted, e)
			g.waitlist[0], g.waitlist = nil, g.waitlist[1:]
			engine.Regroup(e.request.Job())
		}
	}
	return admitted
}

func (m *masters) allowsNext(g *masterGroup) bool {
	if m.share == 1 {
		return true
	}
	r := g.waitlist[0].request
	var total cluster.Resources
	for _, p := range r.Partitions() {
		total = total.Plus(p.Total())
	}
	for t, amount := range g.used.Plus(r.Size()) {
		if float64(amount) > m.share*float64(total[t]) {
			return g.used.IsZero()
		}
	}
	return true
}

func (m *masters) leave(e *entry) {
	if g := m.groupOf(e.request); e.admitted {
		g.used = g.used.Minus(e.request.Size())
	} else {
		g.waitlist = slices.DeleteFunc(g.waitlist, func(other *entry) bool { return other == e })
		m.waiting--
	}
}

func unadmitted(r *sim.Request) bool { return r.IsMaster() && !r.Tag.(*entry).admitted }
