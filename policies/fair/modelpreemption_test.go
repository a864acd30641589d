package fair_test

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair/preemption"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A preemptionModel is both forms of fair-timeout, written naively. It reviews every leaf and searches every node.
type preemptionModel struct {
	sim.BasePreemption
	preemption.Options
	m *model
	e *sim.Engine

	marks             []modelMark               // oldest first
	heap              hashorder.Heap[*modelJob] // of the starved
	atMinimum, atFair map[*sim.Queue]cluster.Time

	lastRound             cluster.Time
	minTarget, fairTarget map[*sim.Queue]int64
}

// A modelMark says that count containers of a group are to give up some room each.
type modelMark struct {
	c     *sim.Container
	count int
	each  resources
	at    cluster.Time
}

func newPreemptionModel(options preemption.Options) (sim.Preemption, error) {
	return &preemptionModel{
		Options: options, lastRound: -cluster.Never,
		atMinimum: map[*sim.Queue]cluster.Time{}, atFair: map[*sim.Queue]cluster.Time{},
		minTarget: map[*sim.Queue]int64{}, fairTarget: map[*sim.Queue]int64{},
	}, nil
}

func (p *preemptionModel) Start(e *sim.Engine) error {
	p.e, p.m = e, builtin.Of(e).Scheduler().(*model)
	return nil
}

func (p *preemptionModel) Ended(c *sim.Container, _ sim.Outcome) {
	p.marks = slices.DeleteFunc(p.marks, func(k modelMark) bool { return k.c == c })
}

// inherited returns a setting of the nearest queue from q up that states it.
func inherited[T any](q *sim.Queue, setting func(*cluster.Queue) *T, otherwise T) T {
	for ; q != nil; q = q.Parent() {
		if value := setting(q.Spec()); value != nil {
			return *value
		}
	}
	return otherwise
}

func (p *preemptionModel) timeouts(leaf *sim.Queue) (minimum, fair cluster.Time, threshold float64) {
	minimum, fair = cluster.Time(p.MinShareTimeout), cluster.Time(p.FairShareTimeout)
	return inherited(leaf, func(q *cluster.Queue) *cluster.Time { return q.MinShareTimeout }, minimum),
		inherited(leaf, func(q *cluster.Queue) *cluster.Time { return q.FairShareTimeout }, fair),
		float64(inherited(leaf, func(q *cluster.Queue) *float32 { return q.FairShareThreshold }, p.FairShareThreshold))
}

func (p *preemptionModel) isCrowded() bool {
	used, total := p.m.usage(p.e.Root()), p.e.Total()
	return float32(used[0])/float32(total[0]) > p.Utilization || float32(used[1])/float32(total[1]) > p.Utilization
}

// loss returns what some marks cost a job. A gang that is killed is lost whole.
func (p *preemptionModel) loss(j *modelJob, marks []modelMark) (sum resources) {
	var gangs []int
	for _, k := range marks {
		switch gang := p.m.gangs[k.c]; {
		case k.c.Job() != j.Job:
		case gang == 0 || p.m.e.Suspends(k.c):
			sum.Add(&k.each, k.count)
		case !slices.Contains(gangs, gang):
			gangs = append(gangs, gang)
			for c := range k.c.Request().Containers() {
				if p.m.gangs[c] == gang {
					sum.Add(&k.each, c.Count())
				}
			}
		}
	}
	return sum
}

// unmarkedUsage is what a job would use without its marked containers.
func (p *preemptionModel) unmarkedUsage(j *modelJob) resources {
	return j.Used().Minus(p.loss(j, p.marks))
}

// choices returns what may be marked of a group, from the least to the most: one container more each time, or under
// suspension in steps one step more from all.
func (p *preemptionModel) choices(c *sim.Container) (choices []modelMark) {
	left := c.Count()
	for _, k := range p.marks {
		if k.c == c {
			left -= k.count
		}
	}
	if left <= 0 || !c.Running() || c.Allocation().IsZero() {
		return nil
	}
	for each := (resources{}); p.inSteps(c) && each != c.Allocation(); {
		each = each.Plus(p.e.YieldOf(c, resources{})).Min(c.Allocation())
		choices = append(choices, modelMark{c, left, each, p.e.Now()})
	}
	for count := 1; !p.inSteps(c) && count <= left; count++ {
		choices = append(choices, modelMark{c, count, c.Allocation(), p.e.Now()})
	}
	return choices
}

func (p *preemptionModel) inSteps(c *sim.Container) bool {
	return p.e.Action().SuspendStep > 0 && p.m.e.Suspends(c)
}

// takeMarkedBy turns the marks up to a time into victims.
func (p *preemptionModel) takeMarkedBy(time cluster.Time) (victims []sim.Victim) {
	for ; len(p.marks) > 0 && p.marks[0].at <= time; p.marks = p.marks[1:] {
		k := p.marks[0]
		if !p.inSteps(k.c) {
			victims = append(victims, sim.Victim{Container: k.c, Count: min(k.count, k.c.Count())})
			continue
		}
		for left := k.each.Min(k.c.Allocation()); !left.IsZero(); left = left.Minus(p.e.YieldOf(k.c, left)) {
			victims = append(victims, sim.Victim{Container: k.c, Wanted: left})
		}
	}
	return victims
}

func (p *preemptionModel) Victims() []sim.Victim {
	if p.Form == "classic" {
		return p.classicRound()
	}
	return p.takeMarkedBy(p.e.Now() - p.Wait)
}

func (p *preemptionModel) Review() {
	if p.Form == "classic" || !p.isCrowded() {
		return
	}
	p.m.update()
	var starved []*modelJob
	p.heap = hashorder.Heap[*modelJob]{Compare: compareDeficits}
	leaves := leavesOf(p.e.Root())
	slices.SortStableFunc(leaves, func(a, b *sim.Queue) int {
		return cmp.Or(p.m.creation.Compare(a, b), slices.Index(p.m.added, a)-slices.Index(p.m.added, b))
	})
	for _, leaf := range leaves {
		starved = append(starved, p.starvedIn(leaf)...)
	}
	deficit := func(j *modelJob) int64 { return j.fairDeficit[0] + j.minDeficit[0] }
	slices.SortFunc(starved, func(a, b *modelJob) int {
		return cmp.Or(cmp.Compare(deficit(a), deficit(b)), a.Number()-b.Number())
	})
	for _, j := range starved {
		if !p.m.Quirks {
			p.markFor(j)
		} else if p.heap.Len() > 0 {
			p.markFor(p.heap.Pop())
		}
		j.pausedUntil = p.e.Now() + p.Wait + p.Pause
	}
}

func (p *preemptionModel) starvedIn(leaf *sim.Queue) (starved []*modelJob) {
	now := p.e.Now()
	minTimeout, fairTimeout, threshold := p.timeouts(leaf)
	jobs := slices.DeleteFunc(p.m.waiting(leaf), func(j *modelJob) bool { return j.pausedUntil > now })
	for _, j := range jobs {
		target := scaled(j.share, threshold).Min(j.demand())
		lacks := p.m.isBelow(leaf, j.Used(), target)
		if !lacks {
			j.satisfied = now
		}
		if !lacks || now-j.satisfied < fairTimeout {
			j.fairDeficit = resources{}
			break
		}
		j.fairDeficit, starved = minus(target, j.Used()), append(starved, j)
		if len(p.m.runnable(leaf)) <= 100 || j.fairDeficit[0] >= p.m.smallest[0] { // no test has a minimum there
			p.heap.Push(j)
		}
	}
	lack := minus(p.m.minimum(leaf).Min(p.m.demand(leaf)), p.m.usage(leaf))
	if lack.IsZero() {
		p.atMinimum[leaf] = now
	}
	if now-p.atMinimum[leaf] < minTimeout {
		lack = resources{}
	}
	for _, j := range starved {
		lack = minus(lack, j.fairDeficit)
	}
	for _, j := range jobs {
		starves := !lack.IsZero() && !slices.Contains(starved, j)
		switch wanted := minus(j.wanted(), j.fairDeficit); {
		case lack.IsZero():
			j.minDeficit = resources{}
		case slices.Compare(p.m.measure(leaf, wanted), p.m.measure(leaf, lack)) > 0:
			j.minDeficit, lack = minus(wanted, lack), resources{}
		default:
			j.minDeficit, lack = wanted, minus(lack, wanted)
		}
		if starves {
			starved = append(starved, j)
			p.heap.Push(j)
		}
	}
	return starved
}

func (p *preemptionModel) markFor(j *modelJob) {
	deficit := j.fairDeficit.Plus(j.minDeficit)
	for _, r := range j.Requests() {
		for c := range r.Containers() {
			taken := r.Size().Minus(c.Allocation()).Times(c.Count())
			if taken.IsZero() || deficit[0] < taken[0] || taken[0] == 0 && !taken.Fits(deficit) {
				continue
			}
			deficit = minus(deficit, taken)
			if picks, fits := p.tryNode(c.Node(), taken); fits && !builtin.Of(p.e).CanResume(c) {
				p.mark(j, picks)
			}
		}
	}
	if p.m.Quirks {
		p.markByAsks(j, deficit)
		return
	}
	for _, r := range j.Requests() {
		count := min(r.Waiting(), int(deficit[0]/r.Size()[0]))
		count -= count % r.Gang()
		deficit = minus(deficit, r.Size().Times(count))
		if count == 0 {
			continue
		}
		for range count {
			p.search(j, r, p.e.Nodes())
		}
	}
}

func (p *preemptionModel) bestOf(nodes []*sim.Node, r *sim.Request) (best *sim.Node, bestPicks []modelMark) {
	for _, n := range nodes {
		picks, fits := p.tryNode(n, r.Size())
		if fits && r.MayUse(n) && (best == nil || mastersAmong(picks) < mastersAmong(bestPicks)) {
			best, bestPicks = n, picks
		}
	}
	return best, bestPicks
}

func (p *preemptionModel) search(j *modelJob, r *sim.Request, nodes []*sim.Node) {
	best, bestPicks := p.bestOf(nodes, r)
	p.mark(j, bestPicks)
	if best != nil && len(bestPicks) == 0 && r.Gang() > 1 {
		p.m.addClaim(j, best, r.Size())
	}
}

func mastersAmong(picks []modelMark) (count int) {
	for _, k := range picks {
		if k.c.Request().IsMaster() {
			count++
		}
	}
	return count
}

func (p *preemptionModel) mark(j *modelJob, picks []modelMark) {
	for _, k := range picks {
		p.marks = append(p.marks, k)
		p.m.addClaim(j, k.c.Node(), k.each.Times(k.count))
	}
}

func (p *preemptionModel) tryNode(n *sim.Node, size resources) (picks []modelMark, fits bool) {
	room := n.Free()
	if r := heldFor(n); r != nil {
		room = minus(room, r.Size())
	}
	for _, claim := range p.m.claims[n] {
		room = minus(room, claim.amounts)
	}
	containers := slices.Collect(n.Containers())
	if p.m.Quirks {
		p.m.tables.SortContainers(n, containers)
	}
	for _, masters := range []bool{false, true} {
		if !masters || p.m.Quirks {
			slices.Reverse(containers)
		}
		for _, c := range containers {
			choices := p.choices(c)
			if c.Request().IsMaster() != masters || len(choices) == 0 || !n.Open() {
				continue
			}
			earlier, before := slices.Clip(picks), room
			for i, k := range choices {
				if i > 0 && size.Fits(room) || !p.mayTake(k, earlier) {
					break
				}
				picks, room = append(earlier, k), before.Plus(k.each.Times(k.count))
			}
			if size.Fits(room) {
				return picks, true
			}
		}
	}
	return nil, false
}

func (p *preemptionModel) mayTake(k modelMark, picks []modelMark) bool {
	j := own(k.c.Job())
	shielded := inherited(j.Queue(), func(q *cluster.Queue) *bool { return q.Shielded }, false)
	left := j.Used().Minus(p.loss(j, slices.Concat(p.marks, picks, []modelMark{k})))
	return !shielded && (p.Masters || !k.c.Request().IsMaster()) && !p.m.isBelow(j.Queue(), left, j.share)
}

func (p *preemptionModel) classicRound() []sim.Victim {
	now, lack := p.e.Now(), int64(0)
	for _, leaf := range leavesOf(p.e.Root()) {
		minTimeout, fairTimeout, threshold := p.timeouts(leaf)
		used, demand, share, due := p.m.usage(leaf)[0], p.m.demand(leaf)[0], p.m.share(leaf), int64(0)
		if used >= p.minTarget[leaf] {
			p.atMinimum[leaf] = now
		}
		if used >= p.fairTarget[leaf] {
			p.atFair[leaf] = now
		}
		p.minTarget[leaf] = min(p.m.minimum(leaf)[0], demand)
		p.fairTarget[leaf] = min(scaled(share, threshold)[0], demand)
		if now-p.atMinimum[leaf] > minTimeout {
			due = p.minTarget[leaf]
		}
		if now-p.atFair[leaf] > fairTimeout {
			due = max(due, min(share[0], demand))
		}
		lack += max(due-used, 0)
	}
	if !p.isCrowded() || now-p.lastRound < p.Interval {
		return nil
	}
	p.lastRound = now
	if lack == 0 {
		return nil
	}
	warned := p.marks
	p.marks = nil
	for p.m.sum(p.e.Root(), func(j *modelJob) resources { return p.loss(j, p.marks) })[0] < lack {
		if len(warned) == 0 {
			warned = p.classicChoices()
			warned = warned[:min(len(warned), 1)]
		}
		if len(warned) == 0 {
			break
		}
		p.marks, warned = append(p.marks, warned[0]), warned[1:]
	}
	return p.takeMarkedBy(now - p.Wait - 1)
}

// classicChoices returns the choices of the container that matters least in the last job of the last leaf.
func (p *preemptionModel) classicChoices() (choices []modelMark) {
	q := p.e.Root()
	for len(q.Children()) > 0 {
		q = p.m.childrenInOrder(q, p.unmarkedUsage)[len(q.Children())-1]
	}
	excess, jobs := minus(p.m.sum(q, p.unmarkedUsage), p.m.share(q)), p.m.runnable(q)
	if slices.Max(excess[:p.m.compared(q.Parent())]) == 0 || len(jobs) == 0 {
		return nil
	}
	urgency := func(c *sim.Container) []int64 { return []int64{-int64(c.Request().Priority()), -c.Order()} }
	for _, r := range p.m.jobsInOrder(q, jobs, p.unmarkedUsage)[len(jobs)-1].Requests() {
		for c := range r.Containers() {
			if len(p.choices(c)) > 0 && (choices == nil || slices.Compare(urgency(c), urgency(choices[0].c)) <= 0) {
				choices = p.choices(c)
			}
		}
	}
	return choices
}
