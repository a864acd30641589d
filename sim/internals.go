package sim

import (
	"context"
	"errors"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/workload"
)

// internals has the calls that only built-in policies make. Their contracts are in policies/internal/builtin.
type internals struct{ *Engine }

// Internal is for Planstep's own policies, which alone can name its parameter.
//
//nolint:revive // the result's type is unexported so that its methods stay out of the documentation
func (e *Engine) Internal(simapi.Key) internals { return internals{e} }

func (e internals) Context() context.Context { return e.ctx }

func (e internals) Scheduler() Scheduler { return e.cfg.Scheduler }

func (internals) LoggedStart(j *Job) (cluster.Time, bool) { return j.spec.LoggedStart() }

func (e internals) ExpectWork(at cluster.Time) { e.stall.expect(at) }

func (e internals) Seed() uint64 { return e.cfg.Seed }

func (e internals) TypicalJobs() workload.Source {
	if e.cfg.Typical == nil {
		e.Abort(errors.New("sim: a policy needs Config.Typical, which is not set"))
	}
	return e.cfg.Typical()
}

func (e internals) NodeChanges() int { return e.fleet.version }

func (e internals) PlacerChosen() bool { return e.cfg.PlacerChosen }

func (e internals) MaxAllocation() cluster.Resources { return e.fleet.largest }

func (e internals) Preemptions() []Preemption { return e.cfg.Preemptions }

func (e internals) Recorder() Recorder { return e.cfg.Recorder }

func (e internals) Queue(path string) *Queue { return e.queues.at(path) }

func (e internals) CountQueuesNamed(name string) int { return len(e.queues.byName[name]) }

func (internals) Reduces(r *Request) bool { return r.stage.Reduces() }

func (internals) Stages(j *Job) []Request { return j.stages() }

func (e internals) Epoch() cluster.Time { return e.cfg.Epoch }

func (e internals) Screening() bool { return e.cfg.Screen }

func (internals) LoggedState(j *Job) string { return j.spec.Logged.State }

func (internals) HasGangs(r *Request) bool { return r.gang > 1 }

func (internals) IsService(r *Request) bool { return r.service != nil }

func (e internals) DeviceType() int { return e.fleet.deviceType }
