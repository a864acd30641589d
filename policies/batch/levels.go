package batch

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// levels is Tiresias' discretized least attained service. A job starts on level 0 and goes down a level each time that
// its service reaches a limit. It needs no run times.
type levels struct {
	limits  []cluster.Time // of each level but the last
	promote float64
	byWidth bool    // service is time x GPUs, and not just time
	typ     int     // of those
	scale   float64 // the rate of service of one
	moved   []*standing

	timers minheap.Heap[cluster.Time, *standing] // by nextLevel; outdated where that has changed since
}

// An attainment is what a job has had since it arrived or was last promoted, as of some pass.
type attainment struct {
	level       int
	running     bool
	rate        float64 // of service, while it runs; a whole number, so that sums are exact
	service     float64
	ran, waited cluster.Time // waiting counts once it has run
}

func newLevels(options PreemptiveOptions, byWidth bool) (*levels, error) {
	l := &levels{limits: options.Limits, promote: options.Promote, byWidth: byWidth}
	if len(l.limits) == 0 {
		l.limits = []cluster.Time{3250 * cluster.Second, 7200 * cluster.Second}
	}
	var last cluster.Time
	for _, limit := range l.limits {
		if limit <= last {
			return nil, fault.Key("limits", "the limit %g is not above %g; give a rising list, as in [3250, 7200]",
				limit.Seconds(), last.Seconds())
		}
		last = limit
	}
	return l, nil
}

func (l *levels) start(e *sim.Engine) {
	l.typ, l.scale = order.ServiceType(e), 1
	if l.byWidth {
		l.scale = float64(e.Cluster().Types[l.typ].Scale())
	}
}

// levelKey puts the jobs that run ahead within their level, so that those of one level do not preempt each other.
func levelKey(level int, running bool) float64 {
	if running {
		return float64(level)
	}
	return float64(level) + 0.5
}

// change counts the time since the last pass, and moves the jobs that change their level to the back.
func (l *levels) change(now cluster.Time, o *standings) {
	for l.nextTimer() <= now {
		s := l.timers.Pop()
		s.nextLevel = cluster.Never
		o.watch(s)
	}
	l.moved = l.moved[:0]
	for _, s := range o.inOrder() {
		s.countUntil(now)
		switch a := &s.attainment; {
		case l.untilDemotion(a) <= 0:
			a.level++
		case l.untilPromotion(a) <= 0:
			*a = attainment{}
		default:
			continue
		}
		l.moved = append(l.moved, s)
	}
	slices.SortFunc(l.moved, func(a, b *standing) int { return a.job.Number() - b.job.Number() })
	for _, s := range l.moved {
		o.toBack(s, levelKey(s.level, false))
	}
}

func (s *standing) countUntil(now cluster.Time) {
	elapsed := now - s.counted
	s.counted = now
	switch {
	case s.running:
		s.ran += elapsed
		s.service += float64(s.rate * float64(elapsed))
	case s.ran > 0:
		s.waited += elapsed
	}
}

// nextTimer returns when the next job is to change its level, or Never.
func (l *levels) nextTimer() cluster.Time {
	for ; len(l.timers) > 0; l.timers.Pop() {
		if first := &l.timers[0]; first.Item.nextLevel == first.Key {
			return first.Key
		}
	}
	return cluster.Never
}

// untilDemotion returns how long a job must go on running to reach the limit of its level, or Never.
func (l *levels) untilDemotion(a *attainment) cluster.Time {
	if !a.running || a.level == len(l.limits) || a.rate == 0 {
		return cluster.Never
	}
	return cluster.RoundTime(math.Ceil((float64(float64(l.limits[a.level])*l.scale) - a.service) / a.rate))
}

// untilPromotion returns how long a job must go on waiting to return to level 0, or Never.
func (l *levels) untilPromotion(a *attainment) cluster.Time {
	if a.running || a.level == 0 || l.promote == 0 {
		return cluster.Never
	}
	return cluster.RoundTime(math.Ceil(l.promote*float64(a.ran))) - a.waited
}

// settle ends a pass by noting which jobs run, and when each is to change its level.
func (l *levels) settle(now cluster.Time, o *standings) {
	watched := o.inOrder()
	for _, s := range watched {
		s.countUntil(now) // it may have been parked
		used := usedByTasks(s.job)
		s.running, s.rate = !used.IsZero(), 1
		if l.byWidth {
			s.rate = float64(used[l.typ])
		}
		s.newKey = levelKey(s.level, s.running)
		until := l.untilDemotion(&s.attainment)
		if wait := l.untilPromotion(&s.attainment); wait > 0 { // one that is due already waits for the next pass
			until = min(until, wait)
		}
		l.setTimer(s, min(now+until, cluster.Never))
	}
	o.reorder(watched)
}

func (l *levels) setTimer(s *standing, at cluster.Time) {
	if at != s.nextLevel && at < cluster.Never {
		l.timers.Push(at, 0, s)
	}
	s.nextLevel = at
}
