// Package builtin gives Planstep's own policies the calls of the engine that package sim keeps from other modules.
// A call belongs here unless the author of a policy needs it.
package builtin

import (
	"context"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/simapi"
	"github.com/planstep/planstep/sim"
	"github.com/planstep/planstep/workload"
)

// An Engine is a run in progress with all its calls.
type Engine struct {
	*sim.Engine
	Internals
}

// Of returns the engine that a policy's Start was given, with all its calls.
func Of(e *sim.Engine) Engine { return Engine{e, e.Internal(simapi.Key{})} }

// AllowsSeries is embedded by a scheduler or a preemption policy that keeps no container from [sim.Policy.Started], and
// finds its victims by listing those of requests and nodes. That lets [Internals.GrantSeries] save time.
type AllowsSeries struct{}

// AllowSeries makes the promise.
func (AllowsSeries) AllowSeries(simapi.Key) {}

// Internals are the calls that only built-in policies make.
type Internals interface {
	// Context returns that of the run, for a policy that waits on something outside it.
	Context() context.Context
	// Scheduler returns the run's scheduler, for the policies that work beside one.
	Scheduler() sim.Scheduler
	// Preemptions returns the run's preemption policies.
	Preemptions() []sim.Preemption
	// Recorder returns the run's recorder, for a policy that has records of its own.
	Recorder() sim.Recorder
	// PlacerChosen reports whether the placer is another than the default.
	PlacerChosen() bool
	// Seed returns that of the run, for a policy that needs the number itself and not a stream of draws.
	Seed() uint64

	// GrantSeries does what count grants of one container each would, but stops before a gang. Where they are alike, the
	// hooks Started and Ended may show them as one group; the tables, and whoever lists them, have each by itself.
	GrantSeries(r *sim.Request, n *sim.Node, count int) (granted int)

	// NodeChanges returns a number that rises whenever a node opens or closes. Unlike the hooks NodeUp and NodeDown it
	// shows a drain.
	NodeChanges() int
	// MaxAllocation returns the largest valid request: per type, the configured maximum or else the most on any node
	// that is up or still to come.
	MaxAllocation() cluster.Resources
	// CountUnheld is like [sim.Engine.CountFitting] on the nodes that are not held, for this request or another.
	CountUnheld(r *sim.Request, enough int) int
	// NextWithRoom returns the first open node after the given one, or with nil the very first, that has some amounts
	// free, whatever its label, slots and holds.
	NextWithRoom(need *cluster.Resources, after *sim.Node) *sim.Node
	// DeviceType returns the resource type that comes in devices, such as GPUs, or -1.
	DeviceType() int
	// CountOnDevices returns how many containers of a request that needs devices those of a node would take without
	// some containers. Each victim must state its count.
	CountOnDevices(r *sim.Request, n *sim.Node, without []sim.Victim) int

	// TypicalJobs returns jobs like those of the run, for a policy that is meant to know the workload's make-up.
	TypicalJobs() workload.Source
	// LoggedStart returns when a job really started, and whether its log tells.
	LoggedStart(j *sim.Job) (cluster.Time, bool)
	// Reduces reports whether a stage is a reduce stage in MapReduce's terms.
	Reduces(r *sim.Request) bool
	// Stages returns all of a job's stages by index, the opportunistic ones too. Use the elements by their addresses.
	Stages(j *sim.Job) []sim.Request
	// Withhold has a job take back its request for a stage, and ask again only after another of its stages, which must
	// be waiting, has been granted a container or, if it is opportunistic, has finished.
	Withhold(r, until *sim.Request)
	// SetUnseen makes [sim.Request.Unseen] true until the next Schedule has run, for a request that waits already but
	// that the scheduler could not serve so far, such as one whose job has just been admitted.
	SetUnseen(r *sim.Request)

	// Queue returns the queue with a dotted path, which may start with "root.", or nil.
	Queue(path string) *sim.Queue
	// CountQueuesNamed returns how many queues have a name as the last part of their path.
	CountQueuesNamed(name string) int
	// AddQueue makes a queue below a parent that has no jobs of its own.
	AddQueue(parent *sim.Queue, spec cluster.Queue) *sim.Queue
	// RemoveQueue removes a leaf that was added during the run and has no jobs.
	RemoveQueue(q *sim.Queue)
	// SetGuarantee records what a leaf is entitled to, over all partitions. It binds nobody.
	SetGuarantee(q *sim.Queue, guarantee cluster.Resources)
	// SetDefaultLabel sets the label of the requests in a leaf that name none.
	SetDefaultLabel(q *sim.Queue, label string)
	// Move takes a job with its containers and requests to another leaf.
	Move(j *sim.Job, to *sim.Queue)

	// Epoch returns when the run starts, counted from 1970; 0 unless its trace has dates.
	Epoch() cluster.Time
	// ExpectWork tells that a job is known to wait until a time, so that the time until then is no stall.
	ExpectWork(at cluster.Time)
	// Screening reports whether jobs are only shown to Route and Refuse, and none is run.
	Screening() bool
	// LoggedState returns how a job really ended, or nothing.
	LoggedState(j *sim.Job) string
	// HasGangs reports whether a stage's tasks start in gangs, even if the next has been cut down to one task.
	HasGangs(r *sim.Request) bool
	// IsService reports whether a stage has a lifetime.
	IsService(r *sim.Request) bool
	// Enlarge allocates more to one of a group of containers that has just been granted, until it ends. Its work takes
	// as long as before, and [sim.Container.Allocation] does not change.
	Enlarge(c *sim.Container, extra cluster.Resources)
	// CutOff ends a stage's running tasks now, as finished at their time limit. Tasks with no more than grace to go were
	// nearly done.
	CutOff(r *sim.Request, grace cluster.Time)

	// Suspends reports whether a container stays on its node if it becomes a victim. Otherwise it ends, with its gang:
	// so do masters, and containers that have a device, even if the action is to suspend.
	Suspends(c *sim.Container) bool
	// ResumeStep returns what each container of a suspended group would get back next.
	ResumeStep(c *sim.Container) cluster.Resources
	// CanResume reports whether c is suspended and its node has room for the next step. A draining node lets it resume.
	CanResume(c *sim.Container) bool
	// Resume gives a suspended container one step of its allocation back.
	Resume(c *sim.Container)
}
