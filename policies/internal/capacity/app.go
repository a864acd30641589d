package capacity

import (
	"slices"

	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/sim"
)

// An app is one attempt of a job.
type app struct {
	*sim.Job
	leaf          *queue
	user          *user
	state         state
	isDue         bool
	counts, holds int       // requests with a count, and nodes held
	requests      []request // in the order of serving
	skip          int       // none of requests[:skip] has a count

	priority, number int
	figure           float64 // its place in a fair order
	askingIn         int     // the user's spell in which it became asking, or 0
	parts            []appPart
	speaksAt         int // its place among its user's speakers, from 1; or 0
	waitingLine      *line

	onePart [1]appPart
}

type state uint8

const (
	held     state = iota // by a limit on running jobs
	waiting               // for admission
	admitted              // only these are served
	gone
)

// An appPart is a job in one partition.
type appPart struct {
	counts   int
	reserved resources
	line     *line
}

// A request is the scheduler's view of a [sim.Request].
type request struct {
	*sim.Request
	*shape
	app     *app
	home    int  // the partition to which a master, and the demand of a request that may use several, is charged
	counted bool // it has a count, and the accounts know
	prefers bool // some places
	fresh   bool // no step has seen it since it asked
	index   int  // in its job's requests

	missed, renewals heartbeat.Counter
	eagerness        float64
	eagerAt          int         // the count of node changes for which that holds
	triedIn, resetIn int         // the latest steps in which missed rose and was reset
	delayed          *sim.Reason // why it was turned away for its locality, in the step triedIn
}

func appOf(j *sim.Job) *app             { return j.Tag.(*app) }
func requestOf(r *sim.Request) *request { return r.Tag.(*request) }

func (s *Scheduler) newApp(j *sim.Job) *app {
	a := &app{Job: j, leaf: queueOf(j.Queue()), priority: s.priorityOf(j), number: j.Number()}
	if j.Tag, a.parts = a, a.onePart[:]; len(s.partitions) > 1 {
		a.parts = make([]appPart, len(s.partitions))
	}
	a.requests = make([]request, len(j.Requests()))
	for i, r := range j.Requests() {
		_, racks := r.PlaceCounts()
		a.requests[i] = request{Request: r, app: a, index: i, shape: s.shapeOf(r), home: s.homeOf(r, a.leaf), prefers: racks > 0 || r.Strict()}
		r.Tag = &a.requests[i]
		s.lowerGrain(&a.requests[i].size)
	}
	return a
}

// homeOf returns the first partition that the leaf may use and whose nodes suit the request, or -1 if it may use none.
func (s *Scheduler) homeOf(r *sim.Request, leaf *queue) (home int) {
	home = -1
	for _, p := range r.Partitions() {
		switch {
		case !leaf.shares[p.ID()].open:
		case len(r.Partitions()) == 1 || s.suits(r, p):
			return p.ID()
		case home < 0:
			home = p.ID()
		}
	}
	return home
}

// serves reports whether a request of the share's leaf may run in its partition.
func (sh *share) serves(r *request) bool {
	return sh.open && (r.home == sh.partition.id || slices.Contains(r.Partitions(), sh.partition.Partition))
}

// chargeHold books a node that is held, or with -1 one that is no longer.
func (s *Scheduler) chargeHold(a *app, h *sim.Hold, n int) {
	partition, size := h.Node().Partition().ID(), &requestOf(h.Request()).size
	part, leaf := &a.parts[partition], &a.leaf.shares[partition]
	if part.reserved.IsZero() {
		leaf.holders = append(leaf.holders, a)
	}
	a.holds += n
	s.charge(a.user, leaf, size, n)
	a.user.parts[partition].reserved.Add(size, n)
	for sh := leaf; sh != nil; sh = sh.parent {
		sh.reserved.Add(size, n)
		sh.holds += n
	}
	if part.reserved.Add(size, n); part.reserved.IsZero() {
		i := slices.Index(leaf.holders, a)
		leaf.holders = slices.Delete(leaf.holders, i, i+1)
	}
}

// chargeContainers books containers that start, or with -1 end. Unless whole is set they may be suspended.
func (s *Scheduler) chargeContainers(r *request, c *sim.Container, sign int, whole bool) {
	leaf, room, n := &r.app.leaf.shares[s.partitionOf(c.Node()).id], &r.size, sign*c.Count()
	if !whole {
		room = new(c.Held())
		s.chargeSuspension(r.app, leaf, r.size.Minus(*room), n)
	}
	s.charge(r.app.user, leaf, room, n)
}

// chargeSuspension books n containers that want some room back.
func (s *Scheduler) chargeSuspension(a *app, leaf *share, taken resources, n int) {
	if !taken.IsZero() {
		s.suspended += n
		leaf.want(n)
		leaf.suspended.Add(&taken, n)
		s.ask(a.user, leaf, &taken, n)
	}
}

func (sh *share) want(n int) {
	for ; sh != nil; sh = sh.parent {
		sh.wanting += n
		sh.touch()
	}
}

// askedChanged follows a change of n in a request's count.
func (s *Scheduler) askedChanged(r *request, n int) {
	a := r.app
	if a.state == admitted {
		s.ask(a.user, &a.leaf.shares[r.home], &r.size, n)
	}
	if counted := r.Waiting() > 0; counted != r.counted {
		s.countRequest(r, counted)
		if counted {
			a.beginAsking()
		} else if a.counts == 0 {
			a.endAsking()
		}
	} else if n < 0 && s.mark == nil && r.Gang() == 1 {
		return // one more of many: the job keeps its line
	}
	s.lineUp(a)
}

// countRequest books a request as having a count, or as having none. Hadoop offers nodes even to a leaf whose jobs all wait for
// admission, which sets its last limit; without quirks that is of no use.
func (s *Scheduler) countRequest(r *request, counted bool) {
	a, n := r.app, 2*count(counted)-1
	r.counted, a.skip = counted, min(a.skip, r.index)
	a.counts += n
	for _, p := range r.Partitions() {
		if sh := &a.leaf.shares[p.ID()]; sh.open {
			if a.parts[p.ID()].counts += n; s.Quirks || a.state == admitted {
				sh.want(n)
			}
		}
	}
}

// chargeRequests puts all that a job asks for into the accounts, or with -1 takes it out.
func (s *Scheduler) chargeRequests(a *app, sign int) {
	for i := range a.requests {
		if r := &a.requests[i]; r.Waiting() > 0 && r.counted != (sign > 0) {
			if s.countRequest(r, sign > 0); a.state == admitted {
				s.ask(a.user, &a.leaf.shares[r.home], &r.size, sign*r.Waiting())
			}
		}
	}
}

// chargeAll does so for all that it has too.
func (s *Scheduler) chargeAll(a *app, sign int) {
	s.chargeRequests(a, sign)
	for _, r := range a.Requests() {
		for c := range r.Containers() {
			s.chargeContainers(requestOf(r), c, sign, false)
		}
		for _, h := range r.Holds() {
			s.chargeHold(a, h, sign)
		}
	}
}
