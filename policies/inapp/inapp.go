// Package inapp is preemption inside an application, by the rules of Apache Tez 0.10
// (YarnTaskSchedulerService.preemptIfNeeded). A job whose later stages fill its share while an earlier task waits kills
// some of its own tasks.
//
// Containers are not reused here, so there are no idle ones to release first. Tez gives any container that it gets to
// its most important task, whereas a container here is granted to a stage. So if a kill has not helped, the job also
// stops asking for its less important stages until the urgent one has started a task.
package inapp

import (
	"math"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/policies/order"
	"github.com/planstep/planstep/sim"
)

// Options are the policy's keys in a scenario.
type Options struct {
	Percent    float64      `default:"10" min:"0" max:"100" doc:"of the waiting tasks, or of the candidates if those are fewer, how many are killed at once, rounded up; 0 is none"`
	Heartbeats int          `default:"3" min:"1" doc:"heartbeats in a row that must call for it before tasks are killed"`
	MaxWait    cluster.Time `default:"60s" doc:"after this long a waiting task no longer trusts the headroom"`
	Interval   cluster.Time `default:"1s" min:"1ms" doc:"between a job's heartbeats; it is rounded up to whole steps"`

	VictimOrder order.Setting[*sim.Container] `doc:"which tasks of the least important stage are killed first: an order of victims or a formula (default: the newest)"`
}

type policy struct {
	sim.BasePreemption
	builtin.AllowsSeries
	Options
	engine  builtin.Engine
	order   *order.Order[*sim.Container] // nil for the newest first
	apps    map[*sim.Job]*app            // the jobs with several stages
	due     []*app                       // for the next heartbeat: those that changed, and those with candidates
	victims []sim.Victim
	killed  int

	polled    []*app // the jobs with opportunistic stages, of which no hook tells
	insisting []*app // the jobs that withhold their less important stages after this step's kills
}

// New returns the policy for one run.
func New(options Options) (sim.Preemption, error) {
	chosen, err := order.Victims.Build(options.VictimOrder, "app_preemption.victim_order")
	return &policy{Options: options, order: chosen, apps: map[*sim.Job]*app{}}, err
}

func (p *policy) Start(e *sim.Engine) error {
	p.engine, p.Interval = builtin.Of(e), p.Interval.Up(e.Step())
	return nil
}

func (p *policy) JobEntered(j *sim.Job) {
	stages := p.engine.Stages(j)
	if len(stages) < 2 || p.Percent == 0 {
		return
	}
	a := &app{job: j, ranks: map[*sim.Request]rank{}}
	p.apps[j] = a
	for i := range stages {
		if r := &stages[i]; r.Opportunistic() {
			a.opportunistic = append(a.opportunistic, r)
		}
	}
	if len(a.opportunistic) > 0 {
		p.polled = append(p.polled, a)
	}
}

func (p *policy) JobLeft(j *sim.Job) { delete(p.apps, j) }

func (p *policy) Asked(r *sim.Request, _ int) { p.note(r) }

func (p *policy) Started(c *sim.Container) {
	a := p.note(c.Request())
	if a != nil && a.killedFor == c.Request() {
		a.killedFor = nil
	}
}

func (p *policy) Ended(c *sim.Container, _ sim.Outcome) { p.note(c.Request()) }

// note has a job look at a stage that has changed, at its next heartbeat. It returns the job, or nil if that never
// kills.
func (p *policy) note(r *sim.Request) *app {
	a := p.apps[r.Job()]
	if a == nil || r.IsMaster() {
		return nil
	}
	a.include(r)
	if !a.due {
		a.due = true
		p.due = append(p.due, a)
	}
	return a
}

// poll stands in for the hooks that opportunistic stages lack.
func (p *policy) poll() {
	p.polled = slices.DeleteFunc(p.polled, func(a *app) bool { return p.apps[a.job] != a })
	for _, a := range p.polled {
		for _, r := range a.opportunistic {
			if r.Waiting()+r.Running() > 0 {
				a.include(r)
			}
		}
		if urgent, candidates := a.contenders(); urgent != a.urgent || candidates != nil {
			p.note(a.opportunistic[0])
		}
	}
}

func (p *policy) Wake() cluster.Time {
	p.poll()
	if len(p.due) == 0 {
		return cluster.Never
	}
	return (p.engine.Now() + 1).Up(p.Interval)
}

func (p *policy) Victims() []sim.Victim {
	p.victims = p.victims[:0]
	if p.engine.Now()%p.Interval == 0 {
		p.poll()
		slices.SortFunc(p.due, func(a, b *app) int { return a.job.Number() - b.job.Number() })
		for _, a := range p.due {
			a.due = p.apps[a.job] == a
			if a.due {
				p.beat(a)
				a.due = a.contested // the next heartbeat matters even if nothing changes
			}
		}
		p.due = slices.DeleteFunc(p.due, func(a *app) bool { return !a.due })
	}
	return p.victims
}

// beat is a job's heartbeat.
func (p *policy) beat(a *app) {
	urgent, candidates := a.contenders()
	overdue := p.timeWait(a, urgent, candidates != nil)
	if !a.contested || !overdue && urgent.Size()[cluster.Memory]*int64(urgent.Gang()) <= p.headroom(urgent) {
		a.beats = 0
		return
	}
	a.beats++
	if a.beats < p.Heartbeats {
		return
	}
	a.beats = 0
	p.kill(candidates, int(math.Ceil(float64(min(urgent.Waiting(), candidates.Running()))*p.Percent/100)))
	if a.killedFor == urgent || urgent.Opportunistic() { // the scheduler does not see that the latter waits
		p.insisting = append(p.insisting, a)
	}
	a.killedFor = urgent
}

// timeWait notes what a heartbeat has found, and reports whether the urgent stage has waited longer than max_wait.
// Without candidates the clock restarts whenever it passes that.
func (p *policy) timeWait(a *app, urgent *sim.Request, contested bool) (overdue bool) {
	now := p.engine.Now()
	if urgent != a.urgent {
		a.urgent, a.since = urgent, now
	} else if !a.contested { // make up for the heartbeats that were left out
		period := p.MaxWait.Down(p.Interval) + p.Interval
		a.since += (now - p.Interval - a.since).Down(period)
	}
	overdue, a.contested = now-a.since > p.MaxWait, contested
	if overdue && !contested {
		a.since = now
	}
	return overdue
}

// Review keeps the room that was freed from going back to less important stages.
func (p *policy) Review() {
	for _, a := range p.insisting {
		for _, r := range slices.Clone(a.live) {
			if a.compare(a.urgent, r) < 0 {
				p.engine.Withhold(r, a.urgent)
			}
		}
	}
	p.insisting = p.insisting[:0]
}

// headroom returns the memory that the scheduler says a request's job could have, or else what is free where it may
// run.
func (p *policy) headroom(r *sim.Request) (memory int64) {
	if scheduler, tells := sim.As[sim.HeadroomReporter](p.engine.Scheduler()); tells {
		return scheduler.Headroom(r.Job())[cluster.Memory]
	}
	for _, partition := range r.Partitions() {
		memory += partition.Free()[cluster.Memory]
	}
	return memory
}

// kill names the most recently granted tasks of a stage, or the first in the chosen order.
func (p *policy) kill(r *sim.Request, count int) {
	p.killed += count
	tasks := r.ContainersBackward()
	if p.order != nil {
		sorted := slices.Collect(tasks)
		p.order.Sort(sorted)
		tasks = slices.Values(sorted)
	}
	for c := range tasks {
		if count <= 0 {
			break
		}
		p.victims = append(p.victims, sim.Victim{Container: c, Count: min(count, c.Count()), ByOwner: true})
		count -= c.Count()
	}
}

func (p *policy) Figures() map[string]float64 {
	return map[string]float64{"app_preemption.containers": float64(p.killed)}
}
