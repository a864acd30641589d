package preemption

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/fair"
)

// settings are those of one queue.
type settings struct {
	minTimeout, fairTimeout  cluster.Time
	threshold                float64
	shielded                 bool // nothing is taken from it
	losesMasters             bool
	timeoutKey, thresholdKey string // where fairTimeout and threshold come from
}

// settingsOf returns a queue's own settings, and for the rest those of its parent or else the options (Hadoop:
// FSQueue.updatePreemptionVariables).
func settingsOf(q *fair.Queue, o *Options) settings {
	s := settings{
		minTimeout:  cluster.Time(o.MinShareTimeout),
		fairTimeout: cluster.Time(o.FairShareTimeout), timeoutKey: "preemption.fair_share_timeout",
		threshold: float64(o.FairShareThreshold), thresholdKey: "preemption.fair_share_threshold",
	}
	if q.Above() != nil {
		s = settingsOf(q.Above(), o)
	}
	spec := q.Spec()
	if spec.MinShareTimeout != nil {
		s.minTimeout = *spec.MinShareTimeout
	}
	if spec.FairShareTimeout != nil {
		s.fairTimeout, s.timeoutKey = *spec.FairShareTimeout, q.Setting("fair_share_timeout")
	}
	if spec.FairShareThreshold != nil {
		s.threshold, s.thresholdKey = float64(*spec.FairShareThreshold), q.Setting("fair_share_threshold")
	}
	if spec.Shielded != nil {
		s.shielded = *spec.Shielded
	}
	s.losesMasters = o.Masters
	if own, named := o.MastersIn[q.Path()]; named {
		s.losesMasters = own
	}
	return s
}

// warnOfUnknownLeaves tells of the names in masters_in that may be misspelt.
func (c *runContext) warnOfUnknownLeaves() {
	leaves, _ := c.view.Leaves()
	for _, name := range slices.Sorted(maps.Keys(c.options.MastersIn)) {
		if !slices.ContainsFunc(leaves, func(q *fair.Queue) bool { return q.Path() == name }) {
			c.engine.Warn("preemption.masters_in names %q, which is not the path of a declared leaf; "+
				"it has no effect unless such a leaf is made on demand", name)
		}
	}
}

// planTimeout returns the longest fair-share timeout of the reservable queues. doubt names the settings that keep
// preemption from winning all of an entitlement back.
func (c *runContext) planTimeout() (longest cluster.Time, doubt string) {
	var doubts []string
	for _, q := range reservableIn(c.view.Root()) {
		s := settingsOf(q, &c.options)
		if s.threshold < 1 {
			doubts = append(doubts, fmt.Sprintf("%s is %v, not 1", s.thresholdKey, float32(s.threshold)))
		}
		if s.fairTimeout == cluster.Never {
			doubts = append(doubts, s.timeoutKey+" is never")
		} else {
			longest = max(longest, s.fairTimeout)
		}
	}
	return longest, strings.Join(slices.Compact(doubts), ", and ")
}

func reservableIn(q *fair.Queue) (found []*fair.Queue) {
	if q.Spec().Reservable {
		return []*fair.Queue{q}
	}
	for _, child := range q.Below() {
		found = append(found, reservableIn(child)...)
	}
	return found
}
