package capacity

import (
	"slices"
	"sort"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/hashorder"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// An app is one attempt of a job (Hadoop: FiCaSchedulerApp).
type app struct {
	*sim.Job
	leaf          *queue
	user          *user
	state         state
	keyIsDue      bool
	willCall      bool // it is among the tree's callers
	containers    hashorder.Counter
	counts, holds int       // requests with a count, and nodes held
	requests      []request // in the order of serving
	skip          int       // none of requests[:skip] has a count
	parts         []appPart // for the partitions that its requests may use, in order

	priority, number int
	fairKey          float64      // its place in a fair order
	askingIn         int          // its user's generation when it became asking, or 0
	lastStart        cluster.Time // of the task that has finished last, for the drifting sum
	admissionGroup   *jobGroup    // while it waits for admission
	mergedAt         int          // its place in its user's mergedGroupCache, from 1; or 0

	onePart [1]appPart // spares most jobs an allocation
}

// An appPart is a job in one partition.
type appPart struct {
	partition int
	counts    int
	reserved  resources
	group     *jobGroup // in its leaf's waitlist, while it is admitted and has a count
}

// A request is the scheduler's view of a [sim.Request].
type request struct {
	*sim.Request
	*shape
	app     *app
	index   int  // in its job's requests
	home    int  // the partition to which a master, and the demand of a request that may use several, is charged
	counted bool // it has a count, and the accounts know
	prefers bool // some places
	borrows bool // it has no label, and may use the nodes of shared ones
	offers  int  // to such a request, since the last proposal of an unlabelled node
	grants  grantOrderCache

	renewals     heartbeat.Counter // heartbeats in which one of its holds stayed unmet
	wantedNoMore bool              // when it was last tried on a node; see failedTurnCache
	smallness    smallnessCache
	delay        delay
}

func appOf(j *sim.Job) *app             { return j.Tag.(*app) }
func requestOf(r *sim.Request) *request { return r.Tag.(*request) }

func newApp(j *sim.Job) *app {
	leaf := queueOf(j.Queue())
	a := &app{Job: j, leaf: leaf, state: absent, priority: leaf.tree.priorityOf(j), number: j.Number()}
	if j.Attempt() > 0 {
		a.takeOverAsking(appOf(j))
	}
	j.Tag = a
	a.parts = a.onePart[:]
	if len(leaf.shares) > 1 {
		a.parts = partsOf(j)
	}
	a.requests = make([]request, len(j.Requests()))
	for i, r := range j.Requests() {
		a.requests[i] = request{Request: r, shape: leaf.tree.shapes.of(r), app: a, index: i, home: leaf.homeOf(r),
			prefers: r.Prefers() || r.Strict(), borrows: r.Borrows()}
		r.Tag = &a.requests[i]
	}
	return a
}

func partsOf(j *sim.Job) (parts []appPart) {
	for _, r := range j.Requests() {
		for _, p := range r.Partitions() {
			if i, found := findPart(parts, p.ID()); !found {
				parts = slices.Insert(parts, i, appPart{partition: p.ID()})
			}
		}
	}
	return parts
}

func findPart(parts []appPart, partition int) (i int, found bool) {
	i = sort.Search(len(parts), func(i int) bool { return parts[i].partition >= partition })
	return i, i < len(parts) && parts[i].partition == partition
}

// noPart is any job in a partition that it cannot use. It is only ever read.
var noPart appPart

// in returns the job's part in a partition.
func (a *app) in(partition int) *appPart {
	if partition < len(a.parts) && a.parts[partition].partition == partition {
		return &a.parts[partition]
	}
	if i, found := findPart(a.parts, partition); found {
		return &a.parts[i]
	}
	return &noPart
}

// shareOn returns the job's leaf in the partition of a node.
func (a *app) shareOn(n *sim.Node) *share {
	if shares := a.leaf.shares; len(shares) == 1 {
		return &shares[0]
	}
	return &a.leaf.shares[n.Partition().ID()]
}

// counted returns the job's requests from the first that has a count, which there must be.
func (a *app) counted() []request {
	for !a.requests[a.skip].counted {
		a.skip++
	}
	return a.requests[a.skip:]
}

// homeShare returns the job's leaf in the request's home.
func (r *request) homeShare() *share { return &r.app.leaf.shares[r.home] }

// homeOf returns the first partition that the leaf may use and whose nodes suit a request, or else the first that it
// may use, or -1. That of a request that may borrow is the unlabelled one.
func (q *queue) homeOf(r *sim.Request) (home int) {
	home = -1
	for _, p := range r.Partitions() {
		switch {
		case !q.shares[p.ID()].accessible:
		case len(r.Partitions()) == 1 || r.Borrows() || q.tree.suits(r, p):
			return p.ID()
		case home < 0:
			home = p.ID()
		}
	}
	return home
}

// serves reports whether a request of the share's leaf may run in its partition, borrowing aside.
func (sh *share) serves(r *request) bool {
	return sh.accessible &&
		(r.home == sh.partition.id || !r.borrows && slices.Contains(r.Partitions(), sh.partition.Partition))
}
