package capacity

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// A queue is the scheduler's view of a [sim.Queue].
type queue struct {
	*sim.Queue
	children    []*queue
	due         []*app // the jobs whose figure is out of date
	limitsUsers bool   // at all; Hadoop works a limit out even where no setting asks for one
	byFigure    bool   // its jobs are in a fair order
	byPriority  bool   // its children's priorities count

	shares []share // by partition
	parent *queue
	settings

	planned  bool // a leaf that a reservation system has made, whose guarantee is its entitlement
	entitled resources

	// Of a leaf.
	jobs      int
	admitted  heartbeat.Ordered[*app] // in the order of serving
	lastLimit resources               // under quirks, the limit that it was last handed, from which Hadoop takes the master limit
	roster
	groups waitGroups
}

// A setting is a value with the reason that names the key it came from.
type setting struct {
	value  float64
	reason *sim.Reason
}

// settings are a queue's own or inherited.
type settings struct {
	minUserPercent, userLimitFactor, masterLimit setting
	weights                                      map[string]setting
	jobOrder, queueOrder                         string
	labels                                       []string
	defaultLabel                                 string
	stopped, shielded, shieldedWithin            bool
}

// A share is a queue in one partition. What each turn reads comes first.
type share struct {
	queue     *queue
	parent    *share
	partition *partition
	wanting   int  // requests with a count, and suspended containers
	holds     int  // nodes held
	open      bool // the queue may use the partition
	queueOrder

	used, reserved resources // used includes what is reserved, the sizes of the requests for which nodes are held
	limit, kept    resources // in the latest turn: what its parent allowed it, and what its children kept from each other
	maximum        resources
	leafShare

	guarantee             resources
	fraction, maxFraction float64
	capacity, maxCapacity *cluster.Share
	stated                resources // the capacity, if it is amounts
	atMaximum             *sim.Reason
	claim
}

// A leafShare is what only a leaf has in a partition.
type leafShare struct {
	asking lineup // the admitted jobs with a count
	userTotals
	admissions
	holders     []*app    // the jobs with holds
	suspended   resources // what its suspended containers want back
	resumesFast bool
	blockedIn   int // the latest step in which its first request did not fit its headroom
	turns       *turnReasons
}

func queueOf(q *sim.Queue) *queue { return q.Tag.(*queue) }

func (q *queue) isLeaf() bool { return len(q.children) == 0 }

// declared returns the queue whose keys a scenario could change: for a planned leaf, the reservable one.
func (q *queue) declared() *queue {
	if q.planned {
		return q.parent
	}
	return q
}

// children returns the shares of a queue's children in the same partition, in order of declaration.
func (sh *share) children() []*share {
	children := make([]*share, len(sh.queue.children))
	for i, child := range sh.queue.children {
		children[i] = &child.shares[sh.partition.id]
	}
	return children
}

// leaves visits the leaves below q depth first, in order of declaration.
func (q *queue) leaves(visit func(*queue)) {
	if q.isLeaf() && q.parent != nil {
		visit(q)
	}
	for _, child := range q.children {
		child.leaves(visit)
	}
}

// addQueue mirrors a queue and those below it.
func (s *Scheduler) addQueue(source *sim.Queue, parent *queue) *queue {
	q := &queue{Queue: source, parent: parent, shares: make([]share, len(s.partitions))}
	source.Tag, q.users = q, map[string]*user{}
	if parent == nil {
		q.settings = s.topSettings()
	} else {
		q.settings, parent.children = parent.settings, append(parent.children, q)
		q.planned = parent.Spec().Reservable
	}
	s.readSettings(q)
	s.shields = s.shields || q.shielded
	q.limitsUsers = s.Quirks || q.minUserPercent.value < 100 || q.userLimitFactor.value >= 0 || len(q.weights) > 0
	q.byFigure, q.byPriority = q.jobOrder != "fifo", q.queueOrder == "priority"
	if q.byFigure {
		s.byFigure = append(s.byFigure, q)
	}
	q.admitted.Before = q.jobOrderFunc()
	for i := range q.shares {
		s.addShare(q, &s.partitions[i])
	}
	s.engine.SetDefaultLabel(source, q.defaultLabel)
	for _, child := range source.Children() {
		s.addQueue(child, q)
	}
	return q
}

func (s *Scheduler) topSettings() settings {
	return settings{
		minUserPercent:  s.newSetting(s.MinUserPercent, sim.UserLimit, nil, "min_user_percent"),
		userLimitFactor: s.newSetting(s.UserLimitFactor, sim.UserLimit, nil, "user_limit_factor"),
		masterLimit:     s.newSetting(s.MasterLimit, sim.MasterLimit, nil, "master_limit"),
		jobOrder:        "fifo", queueOrder: "utilization", labels: []string{"*"},
	}
}

// newSetting makes a setting of a queue or, with nil, of the scheduler.
func (s *Scheduler) newSetting(value float64, cause sim.Cause, q *queue, key string) setting {
	reason := &sim.Reason{Cause: cause, Setting: "scheduler." + key, Value: strconv.FormatFloat(value, 'f', -1, 64)}
	if q != nil {
		reason.Setting = q.Setting(key)
	}
	return setting{s.f(value), reason}
}

// readSettings lays a queue's own settings over those that it has inherited.
func (s *Scheduler) readSettings(q *queue) {
	spec := q.Spec()
	s.override(&q.minUserPercent, spec.MinUserPercent, q, "min_user_percent")
	s.override(&q.userLimitFactor, spec.UserLimitFactor, q, "user_limit_factor")
	s.override(&q.masterLimit, spec.MasterLimit, q, "master_limit")
	weights := make(map[string]setting, len(q.weights)+len(spec.UserWeights))
	for name, weight := range q.weights {
		s.override(&weight, nil, q, "")
		weights[name] = weight
	}
	for name, value := range spec.UserWeights {
		weight := s.newSetting(value, sim.UserLimit, q, "user_weights."+name)
		weight.reason.Queue, weights[name] = q.Path(), weight
	}
	q.weights = weights
	q.jobOrder, q.queueOrder = cmp.Or(spec.JobOrder, q.jobOrder), cmp.Or(spec.QueueOrder, q.queueOrder)
	q.stopped = q.stopped || spec.Stopped
	q.shielded, q.shieldedWithin = *cmp.Or(spec.Shielded, &q.shielded), *cmp.Or(spec.ShieldedWithin, &q.shieldedWithin)
	if spec.Labels != nil {
		q.labels = spec.Labels
	}
	if spec.DefaultLabel != nil {
		q.defaultLabel = *spec.DefaultLabel
	} else if q.parent != nil && !q.hasLabelsOf(q.parent) {
		q.defaultLabel = ""
	}
}

// override gives a queue its own value of a setting if it has one, and in any case a reason of its own.
func (s *Scheduler) override(inherited *setting, own *float64, q *queue, key string) {
	if q.planned {
		return
	}
	if own != nil {
		*inherited = s.newSetting(*own, inherited.reason.Cause, q, key)
	}
	inherited.reason = new(*inherited.reason)
	inherited.reason.Queue = q.Path()
}

func (q *queue) mayUse(label string) bool {
	return label == "" || slices.Contains(q.labels, "*") || slices.Contains(q.labels, label)
}

func (q *queue) hasLabelsOf(other *queue) bool {
	return !slices.ContainsFunc(other.labels, func(label string) bool { return !q.mayUse(label) })
}

func (s *Scheduler) addShare(q *queue, p *partition) {
	sh, spec, prefix := &q.shares[p.ID()], q.Spec(), ""
	*sh = share{queue: q, partition: p, open: q.mayUse(p.Label()), capacity: spec.Capacity, maxCapacity: spec.MaxCapacity}
	sh.masterLimit, sh.leastMaster = q.masterLimit, cluster.Unlimited()
	sh.order.Before, sh.asking, sh.waiting = servedBefore, newLineup(q.admitted.Before), newLineup(firstCome)
	if q.parent == nil {
		return
	}
	sh.parent = &q.parent.shares[p.ID()]
	sh.open = sh.open && sh.parent.open
	if label := p.Label(); label != "" && !q.planned {
		prefix = s.readLabelShare(sh, label)
	}
	if !sh.open {
		sh.capacity = &nothing
	}
	if isAmount(sh.capacity) {
		sh.stated, _ = s.amounts(sh.capacity, none, none) // checked later
	}
	if sh.maxCapacity != nil {
		s.capped = append(s.capped, sh)
		sh.atMaximum = &sim.Reason{Cause: sim.QueueMaximum, Queue: q.Path(), Setting: q.Setting(prefix + "max_capacity")}
	}
	if q.planned {
		sh.masterLimit = sh.parent.masterLimit
	}
}

var nothing = cluster.Share{Ratio: &cluster.Ratio{}}

// readLabelShare returns the start of the key of the share's maximum. Under quirks a queue that is silent on a label has none
// of its nodes. Otherwise it has the same part as of the unlabelled ones or, beside siblings that state theirs, of the rest.
func (s *Scheduler) readLabelShare(sh *share, label string) (prefix string) {
	q, prefix := sh.queue, "partitions."+label+"."
	own, stated := q.Spec().Partitions[label]
	s.override(&sh.masterLimit, own.MasterLimit, q, prefix+"master_limit")
	switch {
	case s.Quirks && !stated:
		sh.capacity, sh.maxCapacity = &nothing, &nothing
	case s.Quirks:
		sh.capacity, sh.maxCapacity = cmp.Or(own.Capacity, &nothing), own.MaxCapacity
	default:
		if isAmount(sh.capacity) || slices.ContainsFunc(q.parent.Spec().Queues, func(sibling cluster.Queue) bool {
			return sibling.Partitions[label].Capacity != nil
		}) {
			sh.capacity = own.Capacity
		}
		if own.MaxCapacity == nil {
			return ""
		}
		sh.maxCapacity = own.MaxCapacity
	}
	return prefix
}
