package batch

import (
	"math"
	"math/bits"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// A gapCache spares a compression most of its searches in one column of a partition that is one bin.
//
// Each booking was as early as it could be in the previous compression, or has been made since. So it can leap over
// others only into a gap that a release has opened or lengthened since then. The cache holds those releases, and the
// gaps around them. A gap may have shrunk since it was measured, but none grows without another release.
type gapCache struct {
	releases []release // since the previous compression began
	previous int       // so many of them came before the present one
	classes  []gapClass
}

// A release is an interval that has gained room.
type release struct {
	from, to cluster.Time
	before   int64 // the least that was free in it until then
	most     int64 // no more is free anywhere in it, unless a later release tells so
	cursor   int   // the column's
}

// A gapClass is the gaps that may hold amounts with one number of bits.
type gapClass struct {
	measured int   // so many of the releases are
	searched int   // the steps of the searches that were made instead of measuring the others
	gaps     []gap // by start, without those that are no longer than an earlier one
}

type gap struct{ start, length cluster.Time }

// reset has the next compression look at all gaps.
func (g *gapCache) reset() {
	g.releases, g.previous = append(g.releases[:0], release{to: cluster.Never, most: math.MaxInt64}), 0
}

// beginCompression drops the releases that every booking has seen. The gaps around the others are to be measured anew,
// since most have been filled.
func (c *calendar) beginCompression() {
	for i := range c.partitions {
		p := &c.partitions[i]
		for k := range p.gaps {
			p.bins[0].columns[k].forget(c.engine.Now())
			p.gaps[k].dropSeen()
		}
	}
}

func (g *gapCache) dropSeen() {
	g.releases = slices.Delete(g.releases, 0, g.previous)
	g.previous = len(g.releases)
	for i := range g.classes {
		g.classes[i] = gapClass{gaps: g.classes[i].gaps[:0]}
	}
}

// first returns the start of the earliest gap that may hold an amount for a duration, or Never. The caller
// could search instead, in so many steps. Until such searches have cost as much as measuring would, it returns 0.
func (g *gapCache) first(c *column, need int64, duration cluster.Time, steps int) cluster.Time {
	n := bits.Len64(uint64(need))
	for len(g.classes) <= n {
		g.classes = append(g.classes, gapClass{})
	}
	class, least := &g.classes[n], int64(1)<<(n-1)
	class.searched += min(steps, len(c.segments))
	if class.searched < len(g.releases)-class.measured {
		return 0
	}
	for class.searched = 0; class.measured < len(g.releases); class.measured++ {
		r := &g.releases[class.measured]
		if need := max(least, r.before+1); need <= min(r.most, 2*least-1) {
			class.measure(c, r, need)
		}
	}
	for _, gap := range class.gaps {
		if gap.length >= duration {
			return gap.start
		}
	}
	return cluster.Never
}

// measure adds the gaps for an amount that overlap a release.
func (class *gapClass) measure(c *column, r *release, need int64) {
	c.cursor = r.cursor
	segments, i := c.segments, c.at(r.from)
	r.cursor, r.most = c.offset+i, 0
	for k := i; segments[k].start < r.to; k++ {
		r.most = max(r.most, segments[k].free)
	}
	for ; r.most >= need && segments[i].start < r.to; i++ {
		if segments[i].free < need {
			continue
		}
		first := i
		for first > 0 && segments[first-1].free >= need {
			first--
		}
		for segments[i+1].free >= need {
			i++
		}
		class.add(gap{segments[first].start, segments[i+1].start - segments[first].start})
	}
}

func (class *gapClass) add(added gap) {
	gaps := class.gaps
	i := len(gaps)
	for i > 0 && gaps[i-1].start > added.start {
		i--
	}
	if i > 0 && gaps[i-1].length >= added.length {
		return
	}
	end := i
	for end < len(gaps) && gaps[end].length <= added.length {
		end++
	}
	class.gaps = slices.Replace(gaps, i, end, added)
}

// firstGap is first for all columns: any of them may be the one that has gained the room.
func (p *partition) firstGap(d *demand, steps int) cluster.Time {
	start := cluster.Never
	for k := range p.gaps {
		if c := &p.bins[0].columns[k]; d.each[c.typ] > 0 {
			start = min(start, p.gaps[k].first(c, d.each[c.typ]*int64(d.count), d.duration, steps))
		}
	}
	return start
}
