package capacity

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
)

// A safeUseCache holds a use up to which a user of weight 1 or more is within their limit whatever the others do, so
// that the limit need not be worked out. A change of the share's guarantee invalidates it.
type safeUseCache struct{ use resources }

func (s *safeUseCache) covers(c *calc.Calculator, used *resources) bool { return c.Fits(used, &s.use) }

func (s *safeUseCache) reset(l *userLimit) {
	sh := l.share
	switch percent := int64(sh.queue.minUserPercent.value); {
	case !l.hasOneScale():
		s.use = none
	case percent == 100: // the limit grows with what the leaf uses, up to most
		s.use = l.most
	default:
		least := sh.tree.calc.Each(sh.guaranteeOrUnit, func(amount int64) int64 {
			return amount/100*percent + amount%100*percent/100
		})
		s.use = least.Min(l.most)
	}
}

// hasOneScale reports whether the limit is applied on the scale on which it is worked out. Otherwise no bound holds.
func (l *userLimit) hasOneScale() bool {
	t := l.share.tree
	return !t.Quirks || !t.calc.Dominant || len(t.partitions) == 1
}

// isSurelyWithin reports whether some use is known to be within a user's limit.
func (l *userLimit) isSurelyWithin(u *user, used *resources) bool {
	sh := l.share
	if u.weight.value < 1 {
		return false
	}
	return l.safe.covers(&sh.tree.calc, used) ||
		sh.queue.minUserPercent.value == 100 && l.hasOneScale() && !sh.useScale().Below(&l.most, used)
}

// countSurelyWithin returns how many more containers of a size are known to leave a user within their limit.
func (l *userLimit) countSurelyWithin(u *user, size *resources) int {
	c, used := &l.share.tree.calc, &u.parts[l.share.partition.id].used
	if u.weight.value < 1 || !l.safe.covers(c, used) {
		return 0
	}
	return c.Count(size, new(l.safe.use.Minus(*used)))
}

// resetCaches invalidates all that depends on the share's guarantee or on the partition's total.
func (l *userLimit) resetCaches() {
	l.safe.reset(l)
	for _, u := range l.share.queue.users.all {
		l.ratios.invalidate(&u.parts[l.share.partition.id])
		u.merged.invalidate()
	}
}

// A ratioSumCache holds the sum of the largest shares of a partition that a leaf's users have. A user's entry is
// invalidated when their use or the partition's total changes.
type ratioSumCache struct {
	total int64
	stale []*userPart
}

// A ratioEntry is a user's part in that sum.
type ratioEntry struct {
	value int64
	stale bool
}

// ratioOne makes float32 ratios whole numbers, whose sums are exact in any order.
const ratioOne = 1 << 52

func (s *ratioSumCache) invalidate(part *userPart) {
	if !part.ratio.stale {
		part.ratio.stale = true
		s.stale = append(s.stale, part)
	}
}

func (s *ratioSumCache) sum(c *calc.Calculator, partition *resources) float64 {
	for _, part := range s.stale {
		value := c.Ceil(min(c.Ratio(&part.used, partition), 2) * ratioOne) // above 1 only while nodes are leaving
		s.total += value - part.ratio.value
		part.ratio = ratioEntry{value: value}
	}
	s.stale = s.stale[:0]
	return float64(s.total) / ratioOne
}

// A smallestMasterCache holds the least of each type that a master has ever asked for in a leaf, so that an admission
// pass can end as soon as even that would not fit. It only falls, and nothing invalidates it.
type smallestMasterCache struct{ size resources }

func newSmallestMasterCache() smallestMasterCache { return smallestMasterCache{cluster.Unlimited()} }

func (s *smallestMasterCache) add(size resources) { s.size = s.size.Min(size) }

func (s *smallestMasterCache) rulesOutAll(m *masterLimit, limit *resources) bool {
	return m.count > 0 && !m.share.tree.calc.Fits(new(m.admitted.Plus(s.size)), limit)
}

// A demandCache holds what all users of a leaf ask for, and a bound on what any one does. While that leaves nobody near
// a limit, the demand needs no sum over the users. Each request raises the bound, and each such sum makes it exact.
type demandCache struct{ asked, mostByOne resources }

// add books a change in one type, after which the user concerned asks for so much.
func (d *demandCache) add(t int, change, byUser int64) {
	d.asked[t] += change
	if change > 0 {
		d.mostByOne[t] = max(d.mostByOne[t], byUser)
	}
}

// isUncut reports whether no user limit cuts what is asked for.
func (d *demandCache) isUncut(sh *share) bool {
	return !sh.queue.limitsUsers && sh.tree.calc.Fits(new(d.mostByOne.Plus(sh.used)), &sh.maximum)
}
