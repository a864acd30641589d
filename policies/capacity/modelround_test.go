package capacity_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/fixpoint"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/sim"
)

// A modelPreemption is a naive fix-point preemption for a [model]. It runs every round in full, over every queue.
// It has neither the classic form nor the passes for held nodes and within leaves, which use no cache of their own.
type modelPreemption struct {
	sim.BasePreemption
	m       *model
	options fixpoint.Options
	warned  map[*sim.Container]cluster.Time
	delay   cluster.Time // that the real policy tells the reservation system
}

func (p *modelPreemption) ReclaimDelay() (cluster.Time, string) { return p.delay, "" }

func (p *modelPreemption) Ended(c *sim.Container, _ sim.Outcome) { delete(p.warned, c) }

type modelRound struct {
	*model
	options fixpoint.Options
	claims  map[*modelShare]*modelClaim
	budget  vector
	victims []modelVictim
	drops   []*sim.Hold
}

type modelClaim struct{ demand, net, loose, untouchable, ideal, take vector }

type modelVictim struct {
	c             *sim.Container
	hold          *sim.Hold
	leaf          *modelShare
	yield, wanted vector
	wait          cluster.Time
}

func (p *modelPreemption) Victims() (acted []sim.Victim) {
	m, now := p.m, p.m.e.Now()
	if now%p.options.Interval != 0 || len(m.jobs) == 0 {
		return nil
	}
	m.followNodes()
	m.takeCalls(true)
	m.recount()
	r := &modelRound{model: m, options: p.options, claims: map[*modelShare]*modelClaim{}}
	r.choose()
	for _, h := range r.drops {
		m.e.Drop(h)
	}
	m.recount()
	for _, v := range r.victims {
		switch date, warned := p.warned[v.c]; {
		case v.c == nil:
		case !warned:
			p.warned[v.c] = now
		case date+v.wait <= now:
			acted = append(acted, sim.Victim{Container: v.c, Wanted: v.wanted})
			delete(p.warned, v.c)
			sh := m.share(v.leaf.q, v.leaf.p)
			for ; !m.quirks && sh.parent != nil && !m.fits(sh.used, sh.guarantee); sh = sh.parent {
				m.preempted[queueIn{sh.q, sh.p}] = true
			}
		}
	}
	for c, date := range p.warned {
		if date+2*p.options.Wait < now {
			delete(p.warned, c)
		}
	}
	return acted
}

func shielded(q *sim.Queue) bool {
	return *inherited(q, func(q *cluster.Queue) *bool { return q.Shielded }, new(false))
}

func leavesOf(q *sim.Queue) (leaves []*sim.Queue) {
	if len(q.Children()) == 0 {
		return []*sim.Queue{q}
	}
	for _, child := range q.Children() {
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

func (r *modelRound) choose() {
	exposed, short, pastMaximum := false, false, false
	for _, q := range leavesOf(r.e.Root()) {
		if !shielded(q) {
			r.served(r.share(q, 0))
		}
		for p := range r.totals {
			sh := r.share(q, p)
			exposed = exposed || r.isExposed(sh)
			short = short || sh.wants && !r.fits(sh.guarantee, sh.used.Minus(sh.reserved))
			pastMaximum = pastMaximum || r.passesMaximum(sh, zero)
		}
	}
	if !exposed || !short && !pastMaximum && !r.quirks && !r.options.Balance && !r.e.Action().Suspends() {
		return
	}
	for p := range r.totals {
		r.findClaim(r.share(r.e.Root(), p))
	}
	r.budget = r.scale(math.Trunc, r.total, r.f(r.options.Budget))
	r.pass(r.options.Gross, false, r.options.Wait)
	if r.options.Balance {
		r.pass(false, true, cmp.Or(r.options.BalanceWait, r.options.Wait))
	}
}

func (r *modelRound) isExposed(sh *modelShare) bool {
	return !shielded(sh.q) && !r.fits(sh.used, sh.guarantee) &&
		r.less(r.base(sh.p), r.scale(math.Trunc, sh.guarantee, 1+r.options.DeadZone), sh.used)
}

func (r *modelRound) findClaim(sh *modelShare) *modelClaim {
	c, total := &modelClaim{}, r.totals[sh.p]
	extra := func(sh *modelShare) vector { return r.max(total, sh.used.Minus(sh.guarantee), zero) }
	r.claims[sh] = c
	if len(sh.q.Children()) == 0 {
		c.demand, c.net = r.demand(sh)
		c.loose = extra(sh).Times(btoi(!shielded(sh.q)))
	}
	for _, child := range r.children(sh) {
		below := r.findClaim(child)
		c.demand, c.net = c.demand.Plus(below.demand), c.net.Plus(below.net)
		if child.wants || child.used != zero {
			c.loose = c.loose.Plus(r.min(total, below.loose, extra(child)))
		}
	}
	if r.less(total, c.loose, extra(sh)) {
		c.untouchable = extra(sh).Minus(c.loose)
	}
	return c
}

// demand is nothing for a leaf that asks only for gangs that its guarantee has no room for.
func (r *modelRound) demand(sh *modelShare) (demand, net vector) {
	asked, uncovered, couldStart := map[string]vector{}, map[string]vector{}, false
	for _, j := range sh.jobs {
		var suspended vector
		for _, request := range j.Requests() {
			for c := range request.Containers() {
				if c.Node().Partition().ID() == sh.p {
					suspended = suspended.Plus(request.Size().Minus(c.Allocation()).Times(c.Count()))
				}
			}
		}
		asked[j.User()] = asked[j.User()].Plus(j.askedFor[sh.p]).Plus(suspended)
		unheld := j.askedFor[sh.p].Minus(j.reserved[sh.p]).Max(zero)
		uncovered[j.User()] = uncovered[j.User()].Plus(unheld).Plus(suspended)
		couldStart = couldStart || suspended != zero
		if first := j.FirstWaiting(); j.admitted && slices.ContainsFunc(j.Requests(), sh.serves) {
			withGang := sh.used.Plus(first.Size().Times(first.Gang()))
			couldStart = couldStart || first.Gang() == 1 || r.fits(withGang, sh.guarantee)
		}
	}
	for user := range asked {
		room := r.userLimit(sh, user, zero).Minus(sh.users[user]).Max(zero).Times(btoi(couldStart))
		demand, net = demand.Plus(asked[user].Min(room)), net.Plus(uncovered[user].Min(room))
	}
	return demand, net
}

func (r *modelRound) pass(gross, pastGuarantee bool, wait cluster.Time) {
	for p, total := range r.totals {
		root := r.share(r.e.Root(), p)
		r.claims[root].ideal = total
		r.divide(root, gross, pastGuarantee)
	}
	for _, v := range r.victims {
		if c := r.claims[v.leaf]; r.less(r.totals[v.leaf.p], v.yield, c.take) {
			c.take = c.take.Minus(v.yield)
		}
	}
	leaves := leavesOf(r.e.Root())
	if r.quirks {
		leaves = hashorder.Leaves(r.e.Root(), func(*sim.Queue) bool { return true })
	}
	for _, q := range leaves {
		if !shielded(q) {
			r.takeFrom(q, wait)
		}
	}
}

func (r *modelRound) divide(parent *modelShare, gross, pastGuarantee bool) {
	base := r.claims[parent].ideal
	d := modelDivision{r, base, base, gross, pastGuarantee}
	var with, without []*modelShare
	for _, sh := range r.children(parent) {
		if r.less(base, zero, sh.guarantee) {
			with = append(with, sh)
		} else {
			without = append(without, sh)
		}
	}
	afterFirst := d.fixpoint(with, true)
	if r.quirks {
		d.left = afterFirst
	}
	if r.less(base, zero, d.left) {
		d.fixpoint(without, false)
	}
	var over vector
	for _, sh := range r.children(parent) {
		if ideal := r.claims[sh].ideal; r.less(base, ideal, sh.used) {
			over = over.Plus(sh.used).Minus(ideal)
		}
	}
	if !r.quirks {
		base = r.totals[parent.p]
	}
	factor := 1.0
	if r.less(base, r.budget, over) {
		factor = r.div(base, r.budget, over)
	}
	for _, sh := range r.children(parent) {
		c := r.claims[sh]
		if len(sh.q.Children()) > 0 {
			r.divide(sh, gross, pastGuarantee)
			continue
		}
		c.take = zero
		keep := r.max(base, r.min(base, sh.used.Plus(c.demand), sh.guarantee), c.ideal)
		if r.isExposed(sh) && r.less(base, keep, sh.used) {
			c.take = r.scale(math.Trunc, sh.used.Minus(keep), factor)
		}
		if !gross && r.hasTake(sh) {
			c.take = r.round(c.take, r.options.Damping)
		}
		r.noteSpareRoom(sh, d.left)
	}
}

// noteSpareRoom lets a leaf resume without delay from when room is to spare until it is above its ideal.
func (r *modelRound) noteSpareRoom(sh *modelShare, spare vector) {
	if key := (queueIn{sh.q, sh.p}); sh.wants || sh.used != zero {
		isSpare := func(t int) bool { return t >= r.types || spare[t] > 0 || r.totals[sh.p][t] == 0 }
		r.resumesFast[key] = (r.resumesFast[key] || isSpare(cluster.Memory) && isSpare(cluster.Vcores)) &&
			!r.less(r.base(sh.p), r.claims[sh].ideal, sh.used)
	}
}

type modelDivision struct {
	*modelRound
	base, left           vector
	gross, pastGuarantee bool
}

func (d *modelDivision) wanted(sh *modelShare) vector {
	c := d.claims[sh]
	if d.gross {
		return sh.used.Plus(c.demand).Minus(c.ideal)
	}
	return sh.used.Plus(c.net).Minus(c.ideal)
}

func (d *modelDivision) fixpoint(queues []*modelShare, guaranteed bool) (afterFirst vector) {
	var active []*modelShare
	for _, sh := range queues {
		c := d.claims[sh]
		c.ideal = sh.used
		if d.less(d.base, sh.guarantee, sh.used) {
			c.ideal = sh.guarantee.Min(sh.used).Plus(c.untouchable)
		}
		d.left = d.left.Minus(c.ideal)
		if d.less(d.base, c.ideal, sh.used.Plus(c.demand)) {
			active = append(active, sh)
		}
	}
	slices.SortStableFunc(active, func(a, b *modelShare) int {
		return d.tables.TieBreak(a.q, a.used[cluster.Memory]) - d.tables.TieBreak(b.q, b.used[cluster.Memory])
	})
	if action := d.e.Action(); guaranteed && !d.quirks && action.Suspends() && action.SuspendStep > 0 {
		d.giveGuarantees(active)
	}
	rank := func(sh *modelShare) float64 {
		if !guaranteed {
			return math.Inf(1)
		}
		return d.div(d.base, d.claims[sh].ideal, sh.guarantee)
	}
	compare := func(a, b *modelShare) int { return compareLoads(a, b, rank(a), rank(b)) }
	afterFirst = d.left
	for offers := 0; len(active) > 0 && d.less(d.base, zero, d.left); {
		start, all, lowest := d.left, slices.Clone(active), slices.MinFunc(active, compare)
		isHigher := func(sh *modelShare) bool { return compare(sh, lowest) != 0 }
		for _, sh := range slices.DeleteFunc(slices.Clone(all), isHigher) {
			got := d.accepted(sh, d.offerTo(sh, all, start, guaranteed).Min(d.left))
			d.claims[sh].ideal = d.claims[sh].ideal.Plus(got)
			offers++
			if offers == 1 {
				afterFirst = d.left.Minus(got)
			}
			d.left = d.left.Minus(got).Max(zero)
			if !d.less(d.base, zero, got) {
				active = slices.DeleteFunc(active, func(other *modelShare) bool { return other == sh })
			}
		}
	}
	return afterFirst
}

func (d *modelDivision) giveGuarantees(active []*modelShare) {
	owed := func(sh *modelShare) vector {
		return d.wanted(sh).Min(sh.guarantee.Min(d.maximumOf(sh)).Minus(d.claims[sh].ideal)).Max(zero)
	}
	var all vector
	for _, sh := range active {
		all = all.Plus(owed(sh))
	}
	if d.fits(all, d.left.Max(zero)) {
		d.left = d.left.Minus(all)
		for _, sh := range active {
			d.claims[sh].ideal = d.claims[sh].ideal.Plus(owed(sh))
		}
	}
}

func (d *modelDivision) offerTo(sh *modelShare, active []*modelShare, start vector, guaranteed bool) vector {
	return d.perType(func(t int) int64 {
		sum, fractions, anyZero := int64(0), 0.0, false
		for _, other := range active {
			sum += other.guarantee[t]
			fractions += other.fraction
			anyZero = anyZero || other.guarantee[t] == 0
		}
		w := d.quo(float64(sh.guarantee[t]), float64(sum))
		if !guaranteed || sum == 0 {
			w = d.quo(1, float64(len(active)))
		} else if anyZero {
			w = d.quo(sh.fraction, fractions)
		}
		if d.quirks && !d.dominant {
			return d.scale(nearest, start, w)[t]
		}
		return d.scale(math.Ceil, start, w)[t]
	})
}

func (d *modelDivision) accepted(sh *modelShare, offer vector) vector {
	ideal, bounded := d.claims[sh].ideal, len(sh.q.Children()) == 0 && !d.pastGuarantee
	if !d.quirks {
		got := offer.Min(d.wanted(sh)).Min(d.maximumOf(sh).Minus(ideal))
		if bounded {
			got = got.Min(sh.used.Max(sh.guarantee).Minus(ideal))
		}
		return got.Max(zero)
	}
	got := d.maximumOf(sh).Minus(ideal).Max(zero).Min(d.min(d.base, offer, d.wanted(sh)))
	if bounded {
		got = d.min(d.base, got, d.max(d.base, d.max(d.base, sh.used, sh.guarantee).Minus(ideal), zero))
	}
	return got.Max(zero).Min(offer)
}

func (r *modelRound) hasTake(sh *modelShare) bool {
	return r.less(r.base(sh.p), zero, r.claims[sh].take)
}

func (r *modelRound) takeFrom(q *sim.Queue, wait cluster.Time) {
	jobs, suspends := r.served(r.share(q, 0)), r.e.Action().Suspends()
	if suspends {
		slices.SortFunc(jobs, func(a, b *modelJob) int { return a.Number() - b.Number() })
	}
	r.takeBorrowed(jobs, wait)
	var masters []*sim.Container
	for _, j := range slices.Backward(jobs) {
		var holds []*sim.Hold
		var tasks []*sim.Container
		for _, request := range j.Requests() {
			holds = append(holds, request.Holds()...)
			if request.IsMaster() {
				masters = slices.AppendSeq(masters, request.Containers())
			} else {
				tasks = slices.AppendSeq(tasks, request.Containers())
			}
		}
		slices.SortFunc(holds, func(a, b *sim.Hold) int { return cmp.Compare(b.Order(), a.Order()) })
		if r.quirks {
			holds = r.tables.Holds(j.Job)
		}
		for _, h := range holds {
			r.tryHold(q, h)
		}
		slices.SortStableFunc(tasks, r.compareTasks)
		for _, c := range slices.Backward(tasks) {
			r.tryContainer(c, wait)
		}
	}
	allowed := r.scale(math.Trunc, r.share(q, 0).guarantee, r.masterFraction(q))
	for _, c := range masters {
		var left vector
		for _, other := range masters {
			left = left.Plus(other.Allocation().Times(btoi(!r.isVictim(other))))
		}
		if !suspends && r.less(r.total, allowed, left) {
			r.tryContainer(c, wait)
		}
	}
}

// compareTasks puts last those that are taken first.
func (r *modelRound) compareTasks(a, b *sim.Container) int {
	x, y := a.Request(), b.Request()
	first := cmp.Or(x.Priority()-y.Priority(), x.Index()-y.Index())
	if r.e.Action().Suspends() {
		first = btoi(r.less(r.total, b.Allocation(), a.Allocation())) - btoi(r.less(r.total, a.Allocation(), b.Allocation()))
	}
	return cmp.Or(first, cmp.Compare(a.Order(), b.Order()))
}

func (r *modelRound) tryHold(q *sim.Queue, h *sim.Hold) {
	for p := range r.totals {
		if r.hasTake(r.share(q, p)) && !slices.Contains(r.drops, h) {
			r.drops = append(r.drops, h)
		}
	}
	if !slices.ContainsFunc(r.victims, func(v modelVictim) bool { return v.hold == h }) {
		r.try(modelVictim{hold: h, leaf: r.share(q, h.Node().Partition().ID()), yield: h.Request().Size()})
	}
}

func (r *modelRound) gang(c *sim.Container) *modelGang {
	if c == nil || r.e.Suspends(c) {
		return nil
	}
	return r.gangs[c]
}

func (r *modelRound) isVictim(c *sim.Container) bool {
	return slices.ContainsFunc(r.victims, func(v modelVictim) bool {
		return v.c == c || r.gang(c) != nil && r.gang(v.c) == r.gang(c)
	})
}

func (r *modelRound) tryContainer(c *sim.Container, wait cluster.Time) {
	v := modelVictim{c: c, leaf: r.share(c.Job().Queue(), c.Node().Partition().ID()), wait: wait}
	if action := r.e.Action(); action.Suspends() && action.SuspendStep > 0 {
		v.wanted = cluster.Unlimited()
		for t := range r.types {
			v.wanted[t] = (max(r.claims[v.leaf].take[t], 0) + int64(c.Count()) - 1) / int64(c.Count())
		}
	}
	v.yield = r.e.YieldOf(c, v.wanted).Times(c.Count())
	if gang := r.gang(c); gang != nil {
		v.yield = c.Allocation().Times(gang.size)
	}
	if r.hasTake(v.leaf) && c.Running() && !r.isVictim(c) {
		r.try(v)
	}
}

func (r *modelRound) try(v modelVictim) {
	c := r.claims[v.leaf]
	helps := r.less(r.base(v.leaf.p), c.take.Minus(v.yield).Max(zero), c.take.Max(zero))
	if r.options.Conservative {
		helps = true
		for t := range r.types {
			helps = helps && (c.take[t] > 0 || !r.quirks && r.total[t] == 0)
		}
	}
	if helps && r.hasTake(v.leaf) && v.yield != zero && r.fits(v.yield, r.budget) {
		c.take, r.budget = c.take.Minus(v.yield), r.budget.Minus(v.yield)
		r.victims = append(r.victims, v)
	}
}
