package capacity

import (
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/sorted"
	"github.com/planstep/planstep/policies/capacity/internal/calc"
	"github.com/planstep/planstep/policies/capacity/internal/rank"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

type resources = cluster.Resources

var none resources

// A tree is the queues over the partitions, with the few facts that every rule reads.
type tree struct {
	Options
	engine builtin.Engine
	calc   calc.Calculator
	width  int // the cluster's types, whether or not the calculator looks at them
	guard  *heartbeat.Guard
	tables *hashorder.Tables // nil without quirks
	orders heartbeat.Orders  // of the options

	root       *queue
	partitions []partition
	total      resources // of the nodes that are up, as of the latest refresh
	stale      bool      // nodes have joined or left since
	smallest   resources // a node with less room than this is full

	wanted      sorted.List[*partition] // those in which some leaf wants anything
	capped      []*share                // those that state a maximum
	fairQueues  []*queue                // those whose jobs are in a fair order
	servedLast  []*share                // in this step, since they have been preempted
	callers     []*app                  // under quirks, those whose masters have yet to hear of an end
	finishes    []finish                // likewise, those that the drifting sums have yet to take
	anyShielded bool
	anyShared   bool // some label is
	lending     bool // the turn at hand offers a shared node to requests without a label
	showsJobs   bool // to a function of the user's
	shapes      shapeCache

	makesQueues bool // some parent does, on demand
	upkeep      upkeep
	deferred    []*queue // whose children have yet to follow them
	queues      int      // that there are
	queuesEver  int

	jobs      int
	suspended int // containers
	step      int // counts the steps
	changes   int // rises with every change of the accounts, the jobs or the nodes
}

// A partition is the nodes with one label.
type partition struct {
	*sim.Partition
	id    int
	total resources // as of the latest refresh
	root  *share

	workingIn int // the latest step in which a task was seen at work
	log       partitionLog
}

// A queue is the scheduler's view of a [sim.Queue] (Hadoop: AbstractCSQueue).
type queue struct {
	*sim.Queue
	tree     *tree
	parent   *queue
	children []*queue // but for idle ones that have been made on demand
	shares   []share  // by partition
	number   int      // in order of making
	settings
	onDemand

	announced, followed int       // how often it has been shared out, and its parent when it last followed that
	spare               resources // of the unlabelled nodes, when it was last shared out

	// Of a leaf.
	order     jobOrder
	users     users
	admitsIn  []int // the partitions in which masters have waited since the last admission pass, in order
	jobs      int
	lastLimit resources // under quirks, the limit that it was last handed, from which Hadoop takes the master limit
	groups    waitGroups
	planned   bool // a reservation system has made it, and its guarantee is its entitlement
	entitled  resources
}

// A share is a queue in one partition. What each turn reads comes first.
type share struct {
	tree       *tree
	queue      *queue
	parent     *share
	partition  *partition
	wanting    int  // requests with a count, and suspended containers
	holds      int  // nodes held
	accessible bool // the queue may use the partition
	servedLast bool
	rank       rank.Rank // among its siblings
	childOrder childOrderCache
	place      orderEntry // in its parent's childOrder

	used, reserved resources // used includes what is reserved, the sizes of the requests for which nodes are held
	limit, blocked resources // in the latest turn: what its parent allowed it, and what its children kept from others
	maximum        resources
	leafShare

	guarantee             resources
	guaranteeOrUnit       resources // the larger of the two
	fraction, maxFraction float64   // of the partition
	capacity, maxCapacity *cluster.Share
	stated                resources // the capacity, if it is amounts
	atMaximum             *sim.Reason
	below                 *siblings // nil for a leaf
	hasRation             bool
}

// A leafShare is what only a leaf has in a partition.
type leafShare struct {
	asking    waitlist // the admitted jobs with a count
	noRoom    noRoomCache
	userLimit userLimit
	demand    demandCache
	masters   masterLimit

	holders     []*app    // the jobs with holds, in the order in which they came to have any
	suspended   resources // what its suspended containers want back
	resumesFast bool      // they need not pass up any chance
	log         leafLog
}

func newTree(options Options) tree {
	calculator := calc.Calculator{Dominant: options.Calculator == "dominant", Types: 1}
	calculator.Single = options.Quirks
	return tree{Options: options, calc: calculator, stale: true}
}

// build mirrors the engine's partitions and queues.
func (t *tree) build(e builtin.Engine) {
	t.engine, t.width = e, len(e.Cluster().Types)
	t.calc.Unit = e.Cluster().Min.Min(e.MaxAllocation()) // requests too are cut to the largest node
	if t.calc.Dominant {
		t.calc.Types = t.width
	}
	t.guard = heartbeat.NewGuard(e.Engine, t.GuardOptions)
	if t.Quirks {
		t.tables = hashorder.NewTables(e)
	}
	for _, p := range e.Partitions() {
		t.partitions = append(t.partitions, partition{Partition: p, id: p.ID()})
		t.anyShared = t.anyShared || p.Shared()
	}
	t.wanted.Before = func(a, b *partition) bool { return a.id < b.id }
	t.upkeep.tree = t
	t.root = t.addQueue(e.Root(), nil)
	for i := range t.partitions {
		t.partitions[i].root = &t.root.shares[i]
	}
}

// addQueue mirrors a queue and those below it. During a run, their guarantees must be worked out next.
func (t *tree) addQueue(source *sim.Queue, parent *queue) *queue {
	q := t.newQueue(source, parent, onDemand{})
	q.list()
	for _, child := range source.Children() {
		t.addQueue(child, q)
	}
	return q
}

// newQueue mirrors one queue, which is not yet listed among its parent's children.
func (t *tree) newQueue(source *sim.Queue, parent *queue, origin onDemand) *queue {
	q := &queue{Queue: source, tree: t, parent: parent, shares: make([]share, len(t.partitions)),
		number: t.queuesEver, onDemand: origin}
	source.Tag = q
	t.queues++
	t.queuesEver++
	switch {
	case parent == nil:
	case parent.Spec().Reservable:
		q.planned, q.followed = true, parent.announced
	default:
		q.followed = -1
		q.joinPeers()
	}
	q.readSettings()
	t.anyShielded = t.anyShielded || q.shielded
	t.makesQueues = t.makesQueues || source.Spec().OnDemand != nil
	q.order = newJobOrder(q.jobOrderName, q.orders.Jobs)
	q.users = newUsers(q)
	for i := range q.shares {
		t.addShare(q, &t.partitions[i])
	}
	t.engine.SetDefaultLabel(source, q.defaultLabel)
	return q
}

func (t *tree) addShare(q *queue, p *partition) {
	sh := &q.shares[p.id]
	*sh = share{tree: t, queue: q, partition: p, accessible: q.mayUse(p.Label()), childOrder: newChildOrderCache()}
	sh.asking = heartbeat.NewWaitlist[groupKey](q.order.admitted.Before)
	sh.userLimit = userLimit{share: sh}
	sh.masters = newMasterLimit(sh)
	if q.parent == nil {
		return
	}
	sh.parent = &q.parent.shares[p.id]
	sh.accessible = sh.accessible && sh.parent.accessible
	sh.readSettings()
}

// removeLeaf forgets a leaf that has no jobs and states no maximum.
func (t *tree) removeLeaf(q *queue) {
	t.queues--
	i := q.placeAmongSiblings()
	q.parent.children = slices.Delete(q.parent.children, i, i+1)
	t.fairQueues = slices.DeleteFunc(t.fairQueues, func(other *queue) bool { return other == q })
	for i := range q.shares {
		q.shares[i].parent.childOrder.update()
	}
}

// placeAmongSiblings returns where a queue is in its parent's children, or would be.
func (q *queue) placeAmongSiblings() int {
	i, _ := slices.BinarySearchFunc(q.parent.children, q, func(a, b *queue) int { return a.number - b.number })
	return i
}

func (t *tree) partitionOf(n *sim.Node) *partition {
	if len(t.partitions) == 1 {
		return &t.partitions[0]
	}
	return &t.partitions[n.Partition().ID()]
}

// onCluster is the scale on which limits are compared.
func (t *tree) onCluster() calc.Scale { return t.calc.On(&t.total) }

// working reports whether room will come free in a partition without anybody's doing. The answer yes stands until the
// next step, so that causes of waiting do not change with a task's end.
func (t *tree) working(p *partition) bool {
	if p.Working() {
		p.workingIn = t.step
	}
	return p.workingIn == t.step
}

func queueOf(q *sim.Queue) *queue { return q.Tag.(*queue) }

func (q *queue) isLeaf() bool { return len(q.children) == 0 && q.Spec().OnDemand == nil }

// declared returns the queue whose keys a scenario could change: for a planned leaf, the reservable one.
func (q *queue) declared() *queue {
	if q.planned {
		return q.parent
	}
	return q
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

// children returns the shares of a queue's children in the same partition, in order of declaration.
func (sh *share) children() []*share {
	children := make([]*share, len(sh.queue.children))
	for i, child := range sh.queue.children {
		children[i] = &child.shares[sh.partition.id]
	}
	return children
}

// onPartition is the scale on which guarantees and loads are worked out.
func (sh *share) onPartition() calc.Scale { return sh.tree.calc.On(&sh.partition.total) }

// useScale is the scale on which use is compared with a user limit or an ideal share. Hadoop works those out on the
// partition, but applies them on the cluster.
func (sh *share) useScale() calc.Scale {
	if sh.tree.Quirks {
		return sh.tree.onCluster()
	}
	return sh.onPartition()
}
