package batch

import (
	"math"
	"slices"

	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// A selection decides what runs under the scheduler preemptive. It goes through the jobs in order as if the nodes were
// empty but for masters. What runs goes on if it still fits where it is, and what waits is given room if there is any,
// at the cost of the jobs that come last. Nothing is preempted before all is decided, so no job stops just to start
// again.
//
// Running containers are listed from the end of the order, and only as far as room is needed. The others stay.
type selection struct {
	engine      builtin.Engine
	standings   *standings
	preemptions int  // of jobs
	hasShares   bool // some request is for a part of a device

	asks       []turn           // of the watched jobs' waiting requests, in order
	asked      int              // so many of those are over
	latest     turn             // the latest request to have had its turn; zero before the first
	listedJobs int              // so many of the last active jobs have had their containers listed
	undecided  []turn           // of listed containers, the last in the order first
	containers []*sim.Container // of those turns, likewise
	nodes      []nodeRoom       // by id
	touched    []*sim.Node      // those for which that is not zero
	tooLarge   map[int]int      // by shape: the least gang for which no room is left
	evicted    map[*sim.Container]bool
	roomy      []*sim.Node // scratch

	victims []sim.Victim
	resumed []*sim.Container
	starts  []start
}

// A start is room for waiting tasks.
type start struct {
	request *sim.Request
	spots   []sim.Spot
}

func (s *selection) start(e *sim.Engine, standings *standings) {
	s.standings = standings
	s.engine, s.tooLarge, s.evicted = builtin.Of(e), map[int]int{}, map[*sim.Container]bool{}
	s.nodes = make([]nodeRoom, len(e.Nodes()))
}

// notice is shown each job that enters.
func (s *selection) notice(j *sim.Job) {
	if typ := s.engine.DeviceType(); typ >= 0 {
		whole := s.engine.Cluster().Types[typ].Scale()
		for _, r := range j.Requests() {
			s.hasShares = s.hasShares || r.Need()[typ]%whole != 0
		}
	}
}

// run makes the decisions of a pass. A victim may find room on other nodes, and the placer may leave other room than
// was foreseen, so it goes on until nothing more starts.
func (s *selection) run() {
	for again := true; again; again = s.commit() {
		s.round()
	}
}

// round gives every job its turns.
func (s *selection) round() {
	s.begin()
	s.standings.backlog.scan(s, math.MaxInt)
	for ; s.asked < len(s.asks); s.asked++ {
		s.giveRoom(s.asks[s.asked])
	}
	for len(s.undecided) > 0 {
		s.decideNext()
	}
}

func (s *selection) begin() {
	s.asks, s.asked, s.latest, s.listedJobs = s.asks[:0], 0, turn{}, 0
	s.victims, s.resumed, s.starts = s.victims[:0], s.resumed[:0], s.starts[:0]
	s.resetNodes()
	clear(s.tooLarge)
	clear(s.evicted)
	watched := s.standings.inOrder()
	s.listAsks(watched, false)
	s.listAsks(watched, true)
	for _, each := range slices.Backward(watched) {
		s.listContainers(each, true)
	}
	if slices.ContainsFunc(watched, func(each *standing) bool { return !each.job.Suspended().IsZero() }) {
		s.listMore(math.MaxInt) // what is suspended may resume anywhere in the order
	}
}

// decideNext gives the first of the listed containers their turn.
func (s *selection) decideNext() {
	last := len(s.undecided) - 1
	left := len(s.containers) - s.undecided[last].containers
	group := s.containers[left:]
	s.undecided, s.containers = s.undecided[:last], s.containers[:left]
	slices.Reverse(group)
	s.keepOrPreempt(group)
}

// serve gives a parked job its turn, after the watched ones that come before it.
func (s *selection) serve(e *entry) (gotRoom bool) {
	own := turn{standing: e.standing, request: e.request}
	for ; s.asked < len(s.asks) && own.after(&s.asks[s.asked]); s.asked++ {
		s.giveRoom(s.asks[s.asked])
	}
	waiting, starts := e.request.Waiting(), len(s.starts)
	s.giveRoom(own)
	if e.request.Waiting() == waiting && len(s.starts) == starts {
		return false
	}
	s.standings.watch(e.standing)
	return true
}

func (s *selection) eligible(b *bucket) *bucketNode {
	if s.isTooLarge(b.shape, b.gang) {
		return nil
	}
	return b.first
}

func (s *selection) mayServe(least *bounds) bool {
	if s.isTooLarge(least.shape, least.gang) {
		return false
	}
	return s.nextToList() != nil || s.engine.NextWithRoom(&least.need, nil) != nil ||
		slices.ContainsFunc(s.touched, func(n *sim.Node) bool { return s.mayHold(n, &least.need) })
}

func (s *selection) isTooLarge(shape, gang int) bool {
	least, known := s.tooLarge[shape]
	return known && gang >= least
}

// keepOrPreempt decides on a gang, or on a group of containers that can go one by one.
func (s *selection) keepOrPreempt(group []*sim.Container) {
	if !slices.ContainsFunc(group, s.inDoubt) {
		for _, c := range group {
			s.roomOf(c.Node()).undecided.Add(new(c.Allocation()), -c.Count())
		}
		return
	}
	first, r := group[0], group[0].Request()
	fits := true
	for _, c := range group {
		s.roomOf(c.Node()).undecided.Add(new(c.Allocation()), -c.Count())
		s.roomOf(c.Node()).gained.Add(new(c.Allocation()), c.Count())
		fits = fits && !s.evicted[c] && r.CountIn(s.left(c.Node())) >= c.Count()
		s.giveOut(r, c.Node(), c.Count())
	}
	for _, c := range group {
		suspended, count := c.Allocation() != r.Size(), c.Count()
		if fits {
			if suspended {
				s.resumed = append(s.resumed, c)
			}
			continue
		}
		s.giveOut(r, c.Node(), -count)
		if first.Gang().Size() == 1 && !suspended && !s.evicted[c] {
			kept := r.CountIn(s.left(c.Node()))
			s.giveOut(r, c.Node(), kept)
			count -= kept
		}
		if !c.Allocation().IsZero() {
			s.victims = append(s.victims, sim.Victim{Container: c, Count: count})
		}
	}
}

// inDoubt is false for a container that has all its allocation on a node from which none must go.
func (s *selection) inDoubt(c *sim.Container) bool {
	var signs int64
	for _, amount := range s.spare(c.Node()) {
		signs |= amount
	}
	return signs < 0 || c.Allocation() != c.Request().Size() || len(s.evicted) > 0
}

// giveRoom finds room for as many of a request's waiting tasks as the turns so far have left some for.
func (s *selection) giveRoom(t turn) {
	r := t.request
	if s.isTooLarge(r.Shape(), r.Gang()) {
		return
	}
	s.latest = t
	for len(s.undecided) > 0 && !s.undecided[len(s.undecided)-1].after(&t) {
		s.decideNext()
	}
	if len(s.victims)+len(s.resumed)+len(s.starts) == 0 { // what is free is nobody's
		s.engine.Fill(r, math.MaxInt)
	}
	if r.Waiting() == 0 {
		return
	}
	count := s.countLeft(r)
	for count < r.Waiting() && s.nextToList() != nil {
		s.listMore(len(s.containers))
		count = s.countLeft(r)
	}
	count = min(count, r.Waiting())
	if count < r.Waiting() {
		count -= count % r.Gang()
	}
	if count > 0 {
		s.starts = append(s.starts, start{r, s.chooseNodes(r, count)})
	} else if !r.Strict() {
		s.tooLarge[r.Shape()] = r.Gang()
	}
}
