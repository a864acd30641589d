package batch

import (
	"math"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// PreemptiveOptions are those of the scheduler preemptive.
type PreemptiveOptions struct {
	Order   order.Setting[*sim.Job] `default:"las" doc:"who runs: las (Tiresias' levels, by GPU-seconds), las-time (by seconds), srtf, srsf, fcfs (nobody is preempted), another name, or a formula whose lowest value comes first"`
	Limits  []cluster.Time          `doc:"las and las-time: the service at which a job leaves each level, rising (default: 3250, 7200)"`
	Promote float64                 `min:"0" max:"1e6" doc:"las and las-time: a job returns to the first level once it has waited so many times as long as it has run; 0 is never"`
	MasterOptions
}

func (o *PreemptiveOptions) warnIfForLevels(e *sim.Engine) {
	if len(o.Limits) > 0 || o.Promote > 0 {
		e.Warn("scheduler.limits and scheduler.promote are ignored: they are for the orders las and las-time")
	}
}

// preemptive runs the jobs that come first in an order, and takes their room from those that come later. On a pool of
// GPUs it follows the simulator of Tiresias (Gu et al., NSDI 2019).
type preemptive struct {
	scheduler
	by        *order.Order[*sim.Job] // nil under levels
	levels    *levels                // nil under another order
	options   PreemptiveOptions
	standings standings
	parks     bool // the key of a job that only waits stays as it is
	selection selection
	timer     cluster.Time
	nodesSeen int // the engine's count of node changes
}

// Preemptive returns the scheduler that preempts jobs for those that come before them in an order.
func Preemptive(options PreemptiveOptions) (_ sim.Scheduler, err error) {
	p := &preemptive{options: options, timer: cluster.Never}
	p.method, p.masters.share = p, options.MaxMasterShare
	switch name := strings.ToLower(options.Order.String()); name {
	case "fcfs":
		s := &neverPreempts{options: options}
		return s, s.init(Options{MasterOptions: options.MasterOptions}, s, false)
	case "las", "las-time":
		p.levels, err = newLevels(options, name == "las")
		p.parks = true
	default:
		p.by, err = order.Jobs.Build(options.Order, "scheduler.order", "las", "las-time", "fcfs")
		p.showsJobs = p.by.MayKeepJobs()
		p.parks = p.by != nil && steadyWhileWaiting(p.by, name)
	}
	return p, err
}

// steadyWhileWaiting reports whether it is certain that time changes the keys of running jobs alone.
func steadyWhileWaiting(by *order.Order[*sim.Job], name string) bool {
	return !by.MayKeepJobs() && (!by.Reads(order.Time) || name == "srtf" || name == "srsf" ||
		by.UsesOnly("submit", "deadline", "estimate", "prediction", "priority", "tasks", "memory", "vcores", "gpu",
			"attained", "attained_memory", "attained_vcores", "attained_gpu",
			"remaining", "remaining_memory", "remaining_vcores", "remaining_gpu"))
}

func (*preemptive) Rules() simapi.Rules { return simapi.Rules{Resumes: true, Preempts: true} }

func (p *preemptive) Start(e *sim.Engine) error {
	if p.levels != nil {
		p.levels.start(e)
	} else {
		p.options.warnIfForLevels(e)
	}
	p.standings.start(e)
	p.selection.start(e, &p.standings)
	return p.scheduler.Start(e)
}

func (p *preemptive) JobEntered(j *sim.Job) {
	p.scheduler.JobEntered(j)
	if len(j.Requests()) == 0 { // all its stages are opportunistic
		return
	}
	p.selection.notice(j)
	key := math.Inf(1) // until the next pass
	if p.levels != nil {
		key = levelKey(0, false)
	}
	p.standings.add(j, key)
}

func (p *preemptive) JobLeft(j *sim.Job) {
	if requests := j.Requests(); len(requests) > 0 {
		p.standings.remove(standingOf(requests[0]))
	}
	p.scheduler.JobLeft(j)
}

func (p *preemptive) Asked(r *sim.Request, n int) {
	p.standings.watch(standingOf(r))
	p.scheduler.Asked(r, n)
}

func (p *preemptive) Started(c *sim.Container) {
	p.standings.watch(standingOf(c.Request()))
	p.scheduler.Started(c)
}

func (p *preemptive) Resized(c *sim.Container, _ cluster.Resources) {
	p.standings.watch(standingOf(c.Request()))
}

func (p *preemptive) Ended(c *sim.Container, outcome sim.Outcome) {
	p.standings.watch(standingOf(c.Request()))
	p.scheduler.Ended(c, outcome)
}

func (p *preemptive) submit(e *entry, _ bool) { p.standings.watch(e.standing) }

func (*preemptive) complete(completion, bool) {}

func (p *preemptive) act(bool) {
	changes := builtin.Of(p.engine).NodeChanges()
	due := p.hasNews(false) || changes != p.nodesSeen
	p.nodesSeen = changes
	for due || p.timer <= p.engine.Now() {
		p.pass()
		due = false
	}
}

func (p *preemptive) Wake() cluster.Time { return p.timer }

func (p *preemptive) pass() {
	if p.levels != nil {
		p.levels.change(p.engine.Now(), &p.standings)
	} else if p.by != nil {
		p.askForKeys()
	}
	if p.parks {
		p.standings.park()
	}
	p.selection.run()
	if p.levels != nil {
		p.levels.settle(p.engine.Now(), &p.standings)
		p.timer = p.levels.nextTimer()
	}
	p.standings.leaveRunning()
}

func (p *preemptive) askForKeys() {
	p.jobs = p.jobs[:0]
	for _, s := range p.standings.active {
		p.jobs = append(p.jobs, s.job)
	}
	for i, key := range p.by.Keys(p.jobs) {
		p.standings.active[i].newKey = key
	}
	p.standings.reorder(p.standings.active)
}

const preemptionsFigure = "preemptive.preemptions"

func (p *preemptive) Figures() map[string]float64 {
	return map[string]float64{preemptionsFigure: float64(p.selection.preemptions)}
}

// neverPreempts is fcfs as the baseline among the orders of preemptive.
type neverPreempts struct {
	strict
	options PreemptiveOptions
}

func (s *neverPreempts) Start(e *sim.Engine) error {
	s.options.warnIfForLevels(e)
	return s.strict.Start(e)
}

func (*neverPreempts) Figures() map[string]float64 { return map[string]float64{preemptionsFigure: 0} }
