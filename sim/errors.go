package sim

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/planstep/planstep/cluster"
)

// A DecisionError reports a policy that broke one of the engine's rules.
type DecisionError struct {
	Policy string
	Job    string // the id; empty if the decision concerns no job
	Time   cluster.Time
	Rule   string // what was decided, and why it cannot be
}

func (e *DecisionError) Error() string {
	if e.Job == "" {
		return fmt.Sprintf("%s at %v: %s", e.Policy, e.Time, e.Rule)
	}
	return fmt.Sprintf("%s at %v, job %q: %s", e.Policy, e.Time, e.Job, e.Rule)
}

// abort carries an error up to Run through the calls of a policy.
type abort struct{ err error }

// Abort ends the run with an error. It does not return.
func (e *Engine) Abort(err error) { panic(abort{err}) }

// abortOnDecision ends the run over a decision of the policy whose turn it is. The job may be nil.
func (e *Engine) abortOnDecision(j *Job, format string, args ...any) {
	e.abortOnAnswer(e.deciding, j, format, args...)
}

// abortOnAnswer is the same for a policy that the engine has asked, such as the placer.
func (e *Engine) abortOnAnswer(p Policy, j *Job, format string, args ...any) {
	err := &DecisionError{Policy: nameOf(p), Time: e.now, Rule: fmt.Sprintf(format, args...)}
	if j != nil {
		err.Job = j.ID()
	}
	e.Abort(err)
}

// nameOf returns what messages call a policy, which may be nil.
func nameOf(p Policy) string {
	if p == nil {
		return "a policy"
	}
	return cmp.Or(p.base().name, fmt.Sprintf("%T", p))
}

// checkTurn refuses a decision that comes from a notification between steps.
func (e *Engine) checkTurn(j *Job, decision string) {
	if e.deciding == nil {
		e.abortOnDecision(j, "%s outside its turn in a step", decision)
	}
}

// recoverInto turns an abort into its error, and a broken invariant into one that tells how to reproduce it.
func (e *Engine) recoverInto(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abort:
		*err = cause.err
	default:
		*err = fmt.Errorf("internal error at %v with seed %d: %v\n%s", e.now, e.cfg.Seed, cause, debug.Stack())
	}
}
