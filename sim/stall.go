package sim

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/cluster"
)

// stallWatch ends a run that can make no more progress. Progress is an arrival, or work on a task, unless its job has
// been cut short many times since it last finished more tasks than ever before.
type stallWatch struct {
	engine       *Engine
	lastProgress cluster.Time
	lastExpected cluster.Time // see expect
	nextCheck    cluster.Time
}

// manyCuts is how often a job must have been cut short without progress before its work counts for nothing.
const manyCuts = 20

func (w *stallWatch) noteProgress() { w.lastProgress = w.engine.now }

// expect tells of something that is known to happen at a time, so that the time until then is no stall.
func (w *stallWatch) expect(at cluster.Time) { w.lastExpected = max(w.lastExpected, at) }

func (w *stallWatch) noteWork(j *Job) {
	if !j.oftenCut() {
		w.noteProgress()
	}
}

func (w *stallWatch) noteJobProgress(j *Job) {
	w.noteProgress()
	if j.ledger.cuts != nil {
		j.ledger.cuts.sinceProgress = 0
	}
}

// check says why the run should end now and not go on to the next instant, if it should.
func (w *stallWatch) check(next cluster.Time) string {
	e := w.engine
	if next >= cluster.Never {
		return "stuck"
	}
	quietSince := max(w.lastProgress, w.lastExpected, e.horizon())
	if e.upcoming != nil || e.now < max(quietSince+e.cfg.StallLimit, w.nextCheck) {
		return ""
	}
	w.nextCheck = e.now + e.cfg.StallLimit/16
	longRepair := func(n *Node) bool { return n.life.present && !n.up && n.life.since <= quietSince+e.cfg.StallLimit }
	if slices.ContainsFunc(e.fleet.nodes, longRepair) {
		return ""
	}
	for _, t := range e.timers.events.Heap {
		if t.Item.isCurrent() && t.Item.set <= e.now-e.cfg.StallLimit { // a long delay that has outlived the cuts
			return ""
		}
	}
	for j := e.jobs.first; j != nil; j = j.next {
		startedBy := e.now
		if j.oftenCut() { // only a task that has outlived the cuts counts
			startedBy -= e.cfg.StallLimit
		}
		if j.working(startedBy) {
			return ""
		}
	}
	return fmt.Sprintf("no progress for %v (stall_limit)", e.cfg.StallLimit)
}

func (j *Job) oftenCut() bool { return j.ledger.cuts != nil && j.ledger.cuts.sinceProgress >= manyCuts }

// working reports whether a task of the job that had started by a time is on its way to an end.
func (j *Job) working(startedBy cluster.Time) bool {
	for i := range j.requests {
		for c := range j.requests[i].containers.all() {
			if c.end() < cluster.Never && c.start <= startedBy && !c.isThrashing() {
				return true
			}
		}
	}
	return j.pool != nil && j.pool.working(startedBy)
}

// isThrashing reports whether a container has been suspended and resumed faster than it swaps, so that it stands still
// for longer than it takes to swap all of it out and in.
func (c *Container) isThrashing() bool {
	r, t := c.request, c.timing
	return t != nil && t.since > c.start &&
		t.workFrom > r.engine.now+r.launchDelay()+t.overhead+2*r.engine.swapTime(r.shape.size)
}

// describeStuck adds to the reason for the run's end what kept this job from finishing.
func (j *Job) describeStuck(stopped string) string {
	if j.oftenCut() {
		return fmt.Sprintf("%s: its work was preempted or lost, and restarted, %d times", stopped,
			j.ledger.cuts.sinceProgress)
	}
	for i := range j.requests {
		if slices.ContainsFunc(slices.Collect(j.requests[i].containers.all()), (*Container).isThrashing) {
			return stopped + ": its containers are suspended and resumed faster than they swap (preemption.swap_rate)"
		}
	}
	if !j.Suspended().IsZero() {
		return stopped + ": its suspended containers never get their room back"
	}
	r := j.waiting.request
	if j.waiting.class == nil {
		return stopped
	}
	cause := j.waiting.class.reason().Cause
	j.engine.waits.leave(j) // which completes its waits
	waits := j.waiting.waits()
	if (cause == PlanStep || cause == Heartbeat) && len(waits) > 0 { // those pass, and explain no stall
		cause = waits[0].Reason.Cause
	}
	if deadlock := j.describeDeadlock(r, cause); deadlock != "" {
		return stopped + ": " + deadlock
	}
	if r == nil {
		return fmt.Sprintf("%s: it waits with the cause %s", stopped, cause)
	}
	return fmt.Sprintf("%s: %s waits for %s with the cause %s", stopped, r.describe(), j.engine.types.Format(r.shape.size),
		cause)
}

// describeDeadlock says so if idle containers of a job wait for tasks that get no room. Those are the tasks of its
// first waiting request, which has the given cause and may be nil, or else opportunistic ones.
func (j *Job) describeDeadlock(starved *Request, cause Cause) string {
	if starved == nil || starved.Blocked() {
		cause = NodeQueue
		starved = j.firstStage(func(r *Request) bool {
			return r.opportunistic && r.waiting > 0 && !r.Blocked() && j.engine.CouldFit(r)
		})
	}
	idle := j.firstStage(func(r *Request) bool { return r.running > 0 && r.Blocked() })
	if idle == nil || starved == nil {
		return ""
	}
	return fmt.Sprintf("deadlock, as %s holds room while it waits for earlier tasks, and %s gets none (%s); "+
		"preemption inside the application would free some", idle.describe(), starved.describe(), cause)
}

func (j *Job) firstStage(matches func(*Request) bool) *Request {
	for i := range j.stages() {
		if r := &j.requests[i]; matches(r) {
			return r
		}
	}
	return nil
}
