package sim

import "github.com/planstep/planstep/cluster"

// An Action says what the engine does to a victim. It is the same for every preemption policy.
type Action struct {
	Kind           ActionKind   `key:"action" default:"kill" oneof:"kill,checkpoint,suspend" doc:"kill loses a task's work; checkpoint keeps it for the rerun; suspend takes the allocation and leaves the task in place"`
	CheckpointCost cluster.Time `doc:"checkpoint: what saving and restoring add to the rerun"`
	SuspendStep    int          `min:"0" doc:"suspend: vcores taken or given back at a time, with their part of the memory; 0 is the whole container"`
	ResumeDelay    int          `min:"0" doc:"suspend: offers of its node that a container passes up before it resumes"`
	SwapRate       float64      `min:"0" doc:"suspend: MiB a second at which memory is swapped out and in while the task stands still; 0 takes no time"`
}

// An ActionKind is a way to take a container back. Its value is its name in scenarios.
type ActionKind string

// The kinds of action.
const (
	Kill       ActionKind = "kill"       // the task starts again from nothing
	Checkpoint ActionKind = "checkpoint" // the task starts again with the work that it had done
	Suspend    ActionKind = "suspend"    // the task stays on its node, with less or nothing allocated
)

// Suspends reports whether victims are suspended.
func (a Action) Suspends() bool { return a.Kind == Suspend }

// Action returns what happens to victims in this run.
func (e *Engine) Action() Action { return e.cfg.Action }

// A Victim is a container that is to give up its allocation.
type Victim struct {
	Container *Container
	Count     int               // how many of the group; 0 is all
	Wanted    cluster.Resources // under suspension in steps, the most to take from each; zero is no bound
	ByOwner   bool              // the job itself kills it, whatever the action, and the outcome is Killed
}

// Preempt acts on victims. Only then do the jobs that lost their masters start again, and the others ask again. It is
// for a scheduler that takes room back by itself; a [Preemption] returns its victims instead.
func (e *Engine) Preempt(victims []Victim) {
	if len(victims) == 0 {
		return
	}
	e.checkTurn(nil, "preempts containers")
	for _, v := range victims {
		if c := v.Container; c == nil || c.request == nil || c.ended || v.Count < 0 || v.Count > c.Count() {
			e.abortOnDecision(nil, "names a victim that does not run, or more containers than its group has")
		}
	}
	for _, v := range victims {
		c := v.Container
		if c.ended { // with its gang
			continue
		}
		if v.Count > 0 && v.Count < c.Count() {
			c = c.split(v.Count)
		}
		switch action := e.cfg.Action; {
		case v.ByOwner:
			c.cut(Killed, false)
		case c.request.IsMaster():
			c.cut(Preempted, false)
		case c.isSuspendable():
			c.suspend(v.Wanted)
		default:
			c.cut(Preempted, action.Kind == Checkpoint || action.Suspends())
		}
	}
	e.restartJobs()
	e.settle()
}
