package sim

import "github.com/planstep/planstep/cluster"

// shortTasks is what tasks that are shorter than a step have freed in a partition since the last step.
//
// Room that is freed between steps is mostly a small part of the whole, and changes no cause of waiting. But short tasks
// can leave a partition idle for most of each step, and then what its jobs lack is the next step, not room.
type shortTasks struct {
	nextStep cluster.Time
	freed    cluster.Resources
	endedNow bool // some have ended in this instant
	most     bool // of some type they have freed more than is still in use
}

// noteShortTasks follows the end of some.
func (l *waitLedger) noteShortTasks(c *Container) {
	e := l.engine
	p, nextStep := c.node.partition, e.now.Up(e.cfg.Step)
	if nextStep == e.now || c.request.opportunistic {
		return
	}
	if l.short == nil {
		l.short = make([]shortTasks, len(e.fleet.partitions))
	}
	short := &l.short[p.id]
	if short.nextStep != nextStep {
		*short = shortTasks{nextStep: nextStep}
	}
	short.freed.Add(&c.request.shape.need, c.Count())
	if !short.endedNow {
		short.endedNow = true
		l.shortEnded = append(l.shortEnded, p)
	}
}

// judgeAfterShortTasks ends an instant. It finds the causes of waiting anew when short tasks have come to free most of
// what a partition used, and when they were the last at work there.
func (l *waitLedger) judgeAfterShortTasks() {
	idle := false
	for _, p := range l.shortEnded {
		short := &l.short[p.id]
		most := !short.freed.Fits(p.total.Minus(p.free))
		idle = idle || most && !short.most || !p.Working()
		short.endedNow, short.most = false, short.most || most
	}
	l.shortEnded = l.shortEnded[:0]
	if idle {
		l.judgeAllClasses()
	}
}
