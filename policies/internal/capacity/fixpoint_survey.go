package capacity

// A claim is what a round of preemption works out for a share.
type claim struct {
	demand, net resources // what it could still use; net leaves out what is reserved for that
	loose       resources // the part of its use beyond the guarantee that can be taken
	untouchable resources // and the part that cannot
	ideal       resources
	excess      resources
	take        resources // what is still to be taken from a leaf
	firstTake   resources // that, before the latest pass chose any victim
	exposed     bool      // it is a leaf from which something may be taken, or has one below it
	activeIn    int       // the latest round in which it wanted more than it started with
	busy        []*share  // the children that use or want anything
}

// survey refreshes the leaves' figures and, if the round could take anything, finds each share's demand.
func (f *Fixpoint) survey() (worthwhile bool) {
	f.leaves, f.active = f.leaves[:0], f.active[:0]
	f.s.root.leaves(func(q *queue) {
		if q.jobs == 0 {
			return
		}
		if f.leaves = append(f.leaves, q); !q.shielded {
			f.s.updateFigures(q)
		}
		for i := range q.shares {
			worthwhile = worthwhile || f.isExposed(&q.shares[i])
			q.shares[i].take, q.shares[i].firstTake = none, none
		}
	})
	if !f.Within && (!worthwhile || f.allAreContent()) {
		return false
	}
	for i := range f.partitions() {
		f.surveyShare(f.s.partitions[i].root)
	}
	return true
}

// allAreContent reports whether no leaf lacks any of its guarantee and no queue is past its maximum. Hadoop goes on even then, and
// its rounding may cost a container.
func (f *Fixpoint) allAreContent() bool {
	if f.s.Quirks || f.classic() || f.Balance || f.suspends {
		return false
	}
	for _, q := range f.leaves {
		for i := range q.shares {
			sh := &q.shares[i]
			if sh.wanting > 0 && !f.fits(&sh.guarantee, new(sh.used.Minus(sh.reserved))) || f.s.pastMaximum(sh, &none) != nil {
				return false
			}
		}
	}
	return true
}

// partitions returns those that a round settles.
func (f *Fixpoint) partitions() []partition {
	if f.classic() {
		return f.s.partitions[:1]
	}
	return f.s.partitions
}

func (f *Fixpoint) isExposed(leaf *share) bool {
	return !leaf.queue.shielded && f.onCluster(leaf).less(f.truncTimes(leaf.guarantee, 1+f.DeadZone), leaf.used)
}

// onCluster is the scale on which a leaf's take is judged: in Hadoop the cluster's, and otherwise its partition's.
func (f *Fixpoint) onCluster(sh *share) scale { return f.s.overScale(sh) }

func (f *Fixpoint) surveyShare(sh *share) {
	sh.claim = claim{busy: sh.busy[:0]}
	total := f.on(&sh.partition.total)
	extra := f.extra(sh)
	if sh.queue.isLeaf() {
		f.findDemand(sh)
		if sh.exposed = f.isExposed(sh); !sh.queue.shielded {
			sh.loose = extra
		}
	}
	for _, q := range sh.queue.children {
		child := &q.shares[sh.partition.ID()]
		if child.wanting == 0 && child.used.IsZero() {
			continue
		}
		f.surveyShare(child)
		sh.busy, sh.exposed = append(sh.busy, child), sh.exposed || child.exposed
		sh.demand.Add(&child.demand, 1)
		sh.net.Add(&child.net, 1)
		if q.isLeaf() || !f.classic() {
			sh.loose = sh.loose.Plus(total.min(child.loose, f.extra(child)))
		}
	}
	if total.less(sh.loose, extra) {
		sh.untouchable = extra.Minus(sh.loose)
	}
}

// extra returns what a share uses beyond its guarantee.
func (f *Fixpoint) extra(sh *share) resources {
	total, extra := f.on(&sh.partition.total), sh.used.Minus(sh.guarantee)
	if total.less(extra, none) || f.classic() && !total.less(sh.guarantee, sh.used) {
		return none
	}
	return extra
}

// findDemand sums what a leaf's admitted jobs ask for, as far as their users' limits allow.
func (f *Fixpoint) findDemand(sh *share) {
	if f.asksOnlyForLargeGangs(sh) {
		return
	}
	partition := sh.partition.ID()
	for _, u := range sh.queue.present {
		part := &u.parts[partition]
		if part.asked.IsZero() {
			continue
		}
		room, net := pos(f.s.userLimit(sh, u).Minus(part.used)), part.asked
		for i := 0; !part.reserved.IsZero() && i < len(sh.holders); i++ {
			if a := sh.holders[i]; a.user == u {
				net = net.Minus(a.asked(partition).Min(a.parts[partition].reserved))
			}
		}
		sh.demand, sh.net = sh.demand.Plus(part.asked.Min(room)), sh.net.Plus(net.Min(room))
	}
}

// asksOnlyForLargeGangs reports whether nothing that a leaf asks for could start in the room that preemption would win it.
func (f *Fixpoint) asksOnlyForLargeGangs(sh *share) bool {
	room := sh.guarantee.Minus(sh.used)
	for _, in := range sh.asking.lines.Items() {
		if r := in.first.FirstWaiting(); r.Gang() == 1 || f.fits(new(r.Size().Times(r.Gang())), &room) {
			return false
		}
	}
	return sh.asking.lines.Len() > 0 && sh.suspended.IsZero()
}

// asked returns what a job still asks for in a partition.
func (a *app) asked(partition int) (asked resources) {
	for _, source := range a.Requests() {
		if r := requestOf(source); r.home == partition {
			asked.Add(&r.size, r.Waiting())
		}
	}
	return asked
}
