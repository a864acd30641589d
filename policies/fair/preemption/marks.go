package preemption

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
	"github.com/planstep/planstep/sim"
)

// A pick is what some containers of one group are to give up.
type pick struct {
	container *sim.Container
	count     int
	each      cluster.Resources // from each: its whole allocation, or some steps of a suspension
}

// yield returns what the pick frees on its node.
func (k *pick) yield() cluster.Resources { return k.each.Times(k.count) }

// A mark is a pick that stands.
type mark struct {
	pick
	group *markedGroup
	at    cluster.Time
}

// A markedGroup sums the marks of one group of containers. It outlives the group, whose memory the engine reuses.
type markedGroup struct {
	count int
	yield cluster.Resources
	ended bool // which voids its marks
}

// A gangState counts a gang's members.
type gangState struct{ picked, ended int }

// marks are the containers that have been chosen and not yet taken (Hadoop: FSAppAttempt.trackContainerForPreemption).
// They count as lost to their jobs. A gang that is not suspended ends with any member, so one mark costs its job all the
// members that still run.
type marks struct {
	*runContext
	standing []mark // oldest first
	groups   map[*sim.Container]*markedGroup
	gangs    map[sim.Gang]gangState // those with a member that is picked or has ended
	victims  []sim.Victim           // scratch
}

func newMarks(ctx *runContext) marks {
	return marks{runContext: ctx, groups: map[*sim.Container]*markedGroup{}, gangs: map[sim.Gang]gangState{}}
}

// inSteps reports whether a container gives up its allocation a step at a time. A group then does so as one.
func (m *marks) inSteps(c *sim.Container) bool {
	return m.suspends && m.engine.Action().SuspendStep > 0 && m.engine.Suspends(c)
}

// endsGang reports whether others would end with a container.
func (m *marks) endsGang(c *sim.Container) bool { return c.Gang().Size() > 1 && !m.engine.Suspends(c) }

// unmarked returns how many containers of a group have something to give, and no mark.
func (m *marks) unmarked(c *sim.Container) int {
	if !c.Running() || m.suspends && c.Allocation().IsZero() {
		return 0
	}
	if ownerOf(c).markedGroups == 0 {
		return c.Count()
	}
	if group := m.groups[c]; group != nil {
		return max(c.Count()-group.count, 0)
	}
	return c.Count()
}

// grow returns a pick with one more of its group's unmarked containers, or with one more step of a suspension. It
// reports whether any was left.
func (m *marks) grow(k pick, unmarked int) (more pick, grown bool) {
	c := k.container
	more = pick{c, min(k.count+1, unmarked), c.Allocation()}
	if m.inSteps(c) {
		more = pick{c, unmarked, k.each.Plus(m.engine.YieldOf(c, cluster.Resources{})).Min(more.each)}
	}
	return more, more != k
}

// lossOf returns what a pick would cost its job, beyond what is counted as lost already.
func (m *marks) lossOf(k *pick) cluster.Resources {
	if !m.endsGang(k.container) {
		return k.yield()
	}
	gang := k.container.Gang()
	if state := m.gangs[gang]; state.picked == 0 {
		return k.each.Times(gang.Size() - state.ended)
	}
	return cluster.Resources{}
}

// countLost counts a pick as lost to its job, whether it is to stand or is only being tried.
func (m *marks) countLost(k *pick) {
	loss := m.lossOf(k)
	ownerOf(k.container).marked.Add(&loss, 1)
	m.addToGang(k.container, k.count, 0)
}

// uncountLost takes that back.
func (m *marks) uncountLost(k *pick) {
	m.addToGang(k.container, -k.count, 0)
	loss := m.lossOf(k)
	ownerOf(k.container).marked.Add(&loss, -1)
}

func (m *marks) addToGang(c *sim.Container, picked, ended int) {
	if !m.endsGang(c) {
		return
	}
	gang := c.Gang()
	state := gangState{m.gangs[gang].picked + picked, m.gangs[gang].ended + ended}
	if state == (gangState{}) || state.ended == gang.Size() {
		delete(m.gangs, gang)
	} else {
		m.gangs[gang] = state
	}
}

// add makes a pick stand, as of some time that is no earlier than that of any other mark.
func (m *marks) add(k pick, at cluster.Time) {
	group := m.groups[k.container]
	if group == nil {
		group = &markedGroup{}
		m.groups[k.container] = group
		ownerOf(k.container).markedGroups++
	}
	group.count += k.count
	group.yield.Add(&k.each, k.count)
	m.countLost(&k)
	m.standing = append(m.standing, mark{k, group, at})
}

// release stops counting a mark whose containers still run.
func (m *marks) release(k *mark) {
	m.uncountLost(&k.pick)
	k.group.count -= k.count
	k.group.yield.Add(&k.each, -k.count)
	if k.group.count == 0 {
		m.forget(k.container)
	}
}

func (m *marks) forget(c *sim.Container) {
	delete(m.groups, c)
	ownerOf(c).markedGroups--
}

// withdrawAll ends all marks, and appends those whose containers still run to a list, oldest first.
func (m *marks) withdrawAll(to []mark) []mark {
	for i := range m.standing {
		if k := &m.standing[i]; !k.group.ended {
			m.release(k)
			to = append(to, *k)
		}
	}
	m.standing = m.standing[:0]
	return to
}

// takeMarkedBy ends the marks that were made up to a time, and returns their containers as victims. Under suspension in
// steps it names them once for each step. The slice is good until the next call.
func (m *marks) takeMarkedBy(time cluster.Time) []sim.Victim {
	m.victims = m.victims[:0]
	for ; len(m.standing) > 0 && (m.standing[0].group.ended || m.standing[0].at <= time); m.standing = m.standing[1:] {
		k := &m.standing[0]
		if k.group.ended {
			continue
		}
		m.release(k)
		c := k.container
		if !m.inSteps(c) {
			m.victims = append(m.victims, sim.Victim{Container: c, Count: min(k.count, c.Count())})
			continue
		}
		for left := k.each.Min(c.Allocation()); !left.IsZero(); left = left.Minus(m.engine.YieldOf(c, left)) {
			m.victims = append(m.victims, sim.Victim{Container: c, Wanted: left})
		}
	}
	return m.victims
}

// ended voids the marks of containers that have ended first, and no longer counts them as yet to be lost.
func (m *marks) ended(c *sim.Container) {
	j, marked := fair.JobOf(c.Job()), markedGroup{}
	if own, ok := j.Preemption.(*job); ok && own.markedGroups > 0 && m.groups[c] != nil {
		m.groups[c].ended = true
		marked = *m.groups[c]
		m.forget(c)
	}
	switch {
	case m.endsGang(c):
		m.memberEnded(c, marked.count)
	case marked.ended:
		jobOf(j).marked.Add(&marked.yield, -1)
	}
}

// memberEnded follows the end of containers of a gang, of which some were marked.
func (m *marks) memberEnded(c *sim.Container, marked int) {
	size := c.Allocation()
	if marked > 0 {
		m.uncountLost(&pick{c, marked, size})
	}
	if m.gangs[c.Gang()].picked > 0 {
		ownerOf(c).marked.Add(&size, -c.Count())
	}
	m.addToGang(c, 0, c.Count())
}
