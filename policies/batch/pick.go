package batch

import (
	"cmp"
	"slices"
	"sort"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// PickOptions are those of the scheduler pick.
type PickOptions struct {
	Order    order.Setting[*sim.Job] `default:"arrival" doc:"which job is picked next: a name such as shortest, or a formula whose lowest value comes first"`
	Backfill bool                    `doc:"while the pick waits, start the jobs that are expected to end before it could start"`
	MasterOptions
}

// A Chooser returns the place in the queue of the request to serve next. It is asked for every pick, even of one
// request. It may reorder the queue, which keeps that order; new requests join at the back. Fits tells whether a
// request has room, as far as the scheduler has heard of the events of this instant. A chooser must keep no request.
type Chooser func(queue []*sim.Request, fits func(*sim.Request) bool) int

var choosers = map[string]func() Chooser{}

// RegisterChooser gives the option order of pick a name for the choosers that build makes, one for each run. No
// scenario may be in use meanwhile.
func RegisterChooser(name string, build func() Chooser) { choosers[name] = build }

// picker is the loop of RLScheduler (Zhang et al., SC 2020): it picks one request, and stays with it until that has
// started. It takes an instant's events one by one, submissions first, and only while it has nothing to start.
type picker struct {
	scheduler
	choose   Chooser
	hasRoom  func(*sim.Request) bool // fits, bound once
	backfill bool
	queue    []*sim.Request
	sorted   int            // so many at the front of the queue are in the order of keys that never change
	shuffled bool           // the queue may not be in order of submission
	tooLarge []*sim.Request // for the nodes that are up
	picked   *sim.Request
	picks    int

	shadow     shadow
	shadowTime cluster.Time // the pick's; Never until it is needed
}

// Pick returns the scheduler that picks the first job in an order, and stays with it until it has started.
func Pick(options PickOptions) (sim.Scheduler, error) {
	if build := choosers[options.Order.String()]; build != nil {
		return pickBy(build(), options), nil
	}
	p := newPicker(options)
	by, err := order.Jobs.Build(options.Order, "scheduler.order", "arrival")
	p.showsJobs = by.MayKeepJobs()
	p.choose = func([]*sim.Request, func(*sim.Request) bool) int {
		p.sort(by)
		return 0
	}
	return p, err
}

// pickBy is [Pick] with a function in place of the order.
func pickBy(choose Chooser, options PickOptions) sim.Scheduler {
	p := newPicker(options)
	p.choose = func(queue []*sim.Request, fits func(*sim.Request) bool) int {
		p.shuffled = true
		return choose(queue, fits)
	}
	return p
}

func newPicker(options PickOptions) *picker {
	p := &picker{backfill: options.Backfill}
	p.method, p.masters.share, p.usesEstimates = p, options.MaxMasterShare, options.Backfill
	p.perEvent, p.endsInTurn = true, true
	p.hasRoom, p.shadow.scheduler = p.fits, &p.scheduler
	return p
}

func (p *picker) Start(e *sim.Engine) error {
	p.keepsEnds = !p.backfill || !e.HasEstimator() // RLScheduler corrects no limit that a job outlives
	return p.scheduler.Start(e)
}

func (p *picker) submit(e *entry, perEvent bool) {
	switch r := e.request; {
	case r.Waiting() == 0:
		p.remove(r)
	case !e.queued:
		e.queued = true
		p.enqueue(r)
	}
	if perEvent {
		p.advance()
	}
}

func (p *picker) complete(completion, bool) { p.advance() }

func (p *picker) act(bool) {
	before := len(p.queue)
	p.tooLarge = slices.DeleteFunc(p.tooLarge, func(r *sim.Request) bool {
		fits := p.engine.CouldFit(r)
		if fits {
			p.enqueue(r)
		}
		return fits
	})
	// A node that starts to drain is no news, but may leave the pick too large for the rest.
	if p.passDue || len(p.queue) > before || p.picked != nil && !p.engine.CouldFit(p.picked) {
		p.advance()
	}
}

// advance picks and starts requests until one must wait.
func (p *picker) advance() {
	for len(p.queue) > 0 {
		if p.picked == nil {
			p.picked, p.shadowTime = p.queue[p.choose(p.queue, p.hasRoom)], cluster.Never
			p.picks++
		}
		r := p.picked
		if !p.engine.CouldFit(r) {
			p.dequeue(r)
			p.tooLarge = append(p.tooLarge, r)
			continue
		}
		started := p.start(r)
		if !started {
			p.fillGaps()
			return
		}
		p.shadowTime = cluster.Never // for the tasks that it has left
	}
}

// start grants a request what fits, and reports whether that is anything.
func (p *picker) start(r *sim.Request) bool {
	started := p.fits(r) && p.fill(r)
	if started && r.Waiting() == 0 {
		p.remove(r)
	}
	return started
}

// fillGaps starts other requests, by submission, while the pick waits.
func (p *picker) fillGaps() {
	stuck := p.onlyIdleIn(p.picked.Partitions())
	if !p.backfill && !stuck {
		return
	}
	window := cluster.Never
	if !stuck {
		if p.shadowTime == cluster.Never {
			p.shadowTime = p.findShadowTime()
		}
		window = p.shadowTime - p.engine.Now()
	}
	if p.shuffled {
		slices.SortStableFunc(p.queue, bySubmit)
		p.sorted, p.shuffled = 0, false
	}
	for i := 0; i < len(p.queue); i++ {
		if r := p.queue[i]; r != p.picked && r.Tag.(*entry).estimate < window {
			started := p.start(r)
			if started && r.Waiting() == 0 {
				i--
			}
		}
	}
}

func bySubmit(a, b *sim.Request) int { return cmp.Compare(a.Job().Submit(), b.Job().Submit()) }

// findShadowTime returns the first expected end at which the pick would fit.
func (p *picker) findShadowTime() cluster.Time {
	p.shadow.begin(p.picked)
	at := p.engine.Now() + p.shadow.window()
	if p.shadow.alike || p.unreleased.IsZero() {
		return at
	}
	// The nodes show as free what the ends that have not been taken still use, so the totals must have room too.
	room := p.releasedRoom(p.picked)
	for r := range p.running.all {
		if p.picked.CountIn(room) >= p.picked.Gang() {
			break
		}
		room = room.Plus(r.request.Size().Times(r.count))
		at = max(at, r.end)
	}
	return at
}

func (p *picker) enqueue(r *sim.Request) {
	p.shuffled = p.shuffled || len(p.queue) > 0 && bySubmit(r, p.queue[len(p.queue)-1]) < 0
	p.queue = append(p.queue, r)
}

func (p *picker) remove(r *sim.Request) {
	r.Tag.(*entry).queued = false
	p.tooLarge = slices.DeleteFunc(p.tooLarge, func(other *sim.Request) bool { return other == r })
	p.dequeue(r)
}

func (p *picker) dequeue(r *sim.Request) {
	if p.picked == r {
		p.picked = nil
	}
	i := slices.Index(p.queue, r)
	switch {
	case i < 0:
		return
	case i == 0:
		p.queue = p.queue[1:]
	default:
		p.queue = slices.Delete(p.queue, i, i+1)
	}
	if i < p.sorted {
		p.sorted--
	}
}

// sort puts the queue in an order, stably. Keys that never change are worked out once.
func (p *picker) sort(by *order.Order[*sim.Job]) {
	if by == nil || len(p.queue) < 2 {
		return
	}
	p.shuffled = true
	if by.Reads(order.Time | order.Use) {
		p.sorted = 0
	}
	rest := p.queue[p.sorted:]
	p.jobs = p.jobs[:0]
	for _, r := range rest {
		p.jobs = append(p.jobs, r.Job())
	}
	for i, key := range by.Keys(p.jobs) {
		rest[i].Tag.(*entry).key = key
	}
	byKey := func(a, b *sim.Request) int { return cmp.Compare(a.Tag.(*entry).key, b.Tag.(*entry).key) }
	if p.sorted == 0 {
		slices.SortStableFunc(p.queue, byKey)
		p.sorted = len(p.queue)
	}
	for ; p.sorted < len(p.queue); p.sorted++ {
		r := p.queue[p.sorted]
		at := sort.Search(p.sorted, func(i int) bool { return byKey(p.queue[i], r) > 0 })
		copy(p.queue[at+1:], p.queue[at:p.sorted])
		p.queue[at] = r
	}
}

func (p *picker) Passed(*sim.Request) *sim.Reason {
	if p.picked != nil && !p.engine.HasRoom(p.picked) {
		return othersTurn
	}
	return nil
}

func (p *picker) Figures() map[string]float64 {
	return map[string]float64{"pick.picks": float64(p.picks)}
}
