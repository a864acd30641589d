package reclaim

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// Losses are what the victims that have been picked for a claim will cost their jobs and queues.
type Losses struct {
	jobs   map[*sim.Job]resources
	queues map[*sim.Queue]resources
	total  resources
}

// OfJob returns what a job will lose.
func (l *Losses) OfJob(j *sim.Job) cluster.Resources { return l.jobs[j] }

// OfQueue returns what the jobs in and below a queue will lose.
func (l *Losses) OfQueue(q *sim.Queue) cluster.Resources { return l.queues[q] }

// Total returns what all will lose.
func (l *Losses) Total() cluster.Resources { return l.total }

func (l *Losses) add(j *sim.Job, loss resources) {
	l.total = l.total.Plus(loss)
	l.jobs[j] = l.jobs[j].Plus(loss)
	for q := j.Queue(); q != nil; q = q.Parent() {
		l.queues[q] = l.queues[q].Plus(loss)
	}
}

// A pick is the least that can be taken from a group of containers: one of them or, under suspension in steps, one step
// from each.
type pick struct {
	container *sim.Container
	room      resources // that it frees on its node
	loss      resources // to its job, which is more if a gang or the whole attempt ends with it
}

// picks are those of one search. The latest can be taken back.
type picks struct {
	engine builtin.Engine
	spared func(*sim.Container) int
	all    []pick
	counts map[*sim.Container]int
	gangs  map[sim.Gang]int // of those that end with a pick
	losses Losses

	named []sim.Victim // scratch
}

func newPicks(e builtin.Engine, spared func(*sim.Container) int) picks {
	return picks{engine: e, spared: spared, counts: map[*sim.Container]int{}, gangs: map[sim.Gang]int{},
		losses: Losses{jobs: map[*sim.Job]resources{}, queues: map[*sim.Queue]resources{}}}
}

func (ps *picks) clear() {
	ps.all, ps.losses.total = ps.all[:0], resources{}
	clear(ps.counts)
	clear(ps.gangs)
	clear(ps.losses.jobs)
	clear(ps.losses.queues)
}

func (ps *picks) inSteps(c *sim.Container) bool {
	return ps.engine.Action().SuspendStep > 0 && ps.engine.Suspends(c)
}

func (ps *picks) endsGang(c *sim.Container) bool {
	return c.Gang().Size() > 1 && !ps.engine.Suspends(c)
}

// next returns what can be taken from a group beyond the picks so far, and whether anything can.
func (ps *picks) next(c *sim.Container) (k pick, exists bool) {
	picked, spared := ps.counts[c], ps.spared(c)
	k = pick{container: c, room: c.Allocation()}
	if ps.inSteps(c) {
		step := ps.engine.YieldOf(c, resources{})
		k.room = k.room.Minus(step.Times(picked)).Max(resources{}).Min(step).Times(c.Count())
		exists = spared == 0
	} else {
		exists = picked+spared < c.Count()
	}
	if !exists || k.room.IsZero() {
		return k, false
	}
	k.loss = ps.lossOf(&k)
	return k, true
}

func (ps *picks) lossOf(k *pick) (loss resources) {
	c := k.container
	switch left := c.Job().Used().Minus(ps.losses.OfJob(c.Job())); {
	case c.Request().IsMaster():
		return left
	case !ps.endsGang(c):
		return k.room.Min(left)
	case ps.gangs[c.Gang()] > 0:
		return loss
	}
	for mate := range c.Request().Containers() {
		if mate.Gang() == c.Gang() {
			loss.Add(new(mate.Allocation()), mate.Count())
		}
	}
	return loss
}

func (ps *picks) add(k pick) {
	ps.all = append(ps.all, k)
	ps.count(&k, 1)
}

// keepFirst takes back all picks but the first n.
func (ps *picks) keepFirst(n int) {
	for i := n; i < len(ps.all); i++ {
		ps.count(&ps.all[i], -1)
	}
	ps.all = ps.all[:n]
}

func (ps *picks) count(k *pick, sign int) {
	c := k.container
	ps.counts[c] += sign
	if ps.endsGang(c) {
		ps.gangs[c.Gang()] += sign
	}
	ps.losses.add(c.Job(), k.loss.Times(sign))
}

// victims ends a search, and returns its picks in the engine's terms. The slice is good until the next call.
func (ps *picks) victims() []sim.Victim {
	ps.named = ps.named[:0]
	for _, k := range ps.all {
		c := k.container
		switch {
		case ps.counts[c] == 0: // it has been named
		case ps.inSteps(c):
			ps.named = append(ps.named, slices.Repeat([]sim.Victim{{Container: c}}, ps.counts[c])...)
		default:
			ps.named = append(ps.named, sim.Victim{Container: c, Count: ps.counts[c]})
		}
		ps.counts[c] = 0
	}
	return ps.named
}
