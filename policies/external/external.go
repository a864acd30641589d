// Package external leaves decisions to another program: one that the scheduler external starts, or the [Caller] of
// `simulate serve`.
package external

import (
	"cmp"
	"fmt"
	"math"
	"os/exec"
	"time"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/policies/internal/builtin"
	"github.com/planstep/planstep/sim"
)

// Options are those of the scheduler external. The program is not among them, since a scenario may come from a
// stranger.
type Options struct {
	Timeout cluster.Time      `default:"30s" min:"1ms" doc:"how long, in real time, the program may take over one answer, and to end after the run"`
	Options map[string]string `doc:"passed to the program as they are"`
}

// FigurePrefix stands before the names of a program's own figures, so that none can replace a metric.
const FigurePrefix = "policy."

// A peer is the program that decides.
type peer interface {
	// exchange sends a message and reads the reply.
	exchange(message, reply any) error
	// close ends the conversation. The error tells if the program did not end well.
	close() error
}

type scheduler struct {
	options  Options
	words    []string // the program to start,
	caller   *Caller  // or else the one that has the function
	function string

	peer   peer // from the first step on
	wishes helloReply
	wake   cluster.Time
	mirror
}

// A CommandSetter is a scheduler that runs a program, which the command line names and no scenario can.
type CommandSetter interface {
	// SetCommand names the program and its arguments. No shell runs it.
	SetCommand(words []string)
}

var _ CommandSetter = (*scheduler)(nil)

// New returns the scheduler. It needs SetCommand before it starts.
func New(options Options) (sim.Scheduler, error) { return &scheduler{options: options}, nil }

func (s *scheduler) SetCommand(words []string) { s.words = words }

func (s *scheduler) checkProgram() error {
	if len(s.words) == 0 {
		return fault.Key("scheduler",
			"external needs a program, which only the command line can name; add --external 'PROGRAM ARGS'")
	}
	if _, err := exec.LookPath(s.words[0]); err != nil {
		return fault.At(fault.Place{File: "--external"},
			"%v; name a program that can be run, as in 'python3 policy.py'", err)
	}
	return nil
}

func (s *scheduler) Start(e *sim.Engine) error {
	if s.caller == nil {
		if err := s.checkProgram(); err != nil {
			return err
		}
	}
	if e.Action().Suspends() {
		return fault.Key("preemption.action",
			"the %s cannot follow suspended containers; use kill or checkpoint", s.name())
	}
	s.wake = cluster.Never
	s.watch(e)
	return nil
}

func (s *scheduler) name() string { return "scheduler " + cmp.Or(s.function, "external") }

// Figures asks the program for its own. It also ends the program of a run that is complete, while the run can still
// warn.
func (s *scheduler) Figures() map[string]float64 {
	var reply lastReply
	if s.wishes.Last {
		message := s.news()
		message.Last = true
		s.exchange(message, &reply)
	}
	if err := s.endProgram(); err != nil {
		s.engine.Warn("the external program %v", err)
	}
	figures := map[string]float64{}
	for name, value := range reply.Figures {
		figures[FigurePrefix+name] = *cmp.Or(value, new(math.NaN()))
	}
	return figures
}

// Close ends the program of a run that has failed.
func (s *scheduler) Close() error {
	_ = s.endProgram() // the run's own error is the one to tell
	return nil
}

func (s *scheduler) endProgram() error {
	p := s.peer
	if p == nil {
		return nil
	}
	s.peer = nil
	return p.close()
}

func (s *scheduler) Wake() cluster.Time {
	if s.changed {
		return s.engine.Now()
	}
	return s.wake
}

// fail ends the run over the program's conduct. The job may be nil.
func (s *scheduler) fail(j *sim.Job, format string, args ...any) {
	err := &sim.DecisionError{Policy: s.name(), Time: s.engine.Now(), Rule: fmt.Sprintf(format, args...)}
	if j != nil {
		err.Job = j.ID()
	}
	s.engine.Abort(err)
}

func (s *scheduler) exchange(message, reply any) {
	if err := s.peer.exchange(message, reply); err != nil {
		s.fail(nil, "%v", err)
	}
}

func (s *scheduler) connect() peer {
	if s.caller != nil {
		return callerInRun{s.caller, s.engine}
	}
	timeout := time.Duration(s.options.Timeout) * time.Millisecond
	started, err := startProcess(builtin.Of(s.engine).Context(), s.words, timeout)
	if err != nil {
		s.fail(nil, "%v", err)
	}
	return started
}

func (s *scheduler) greet() {
	e := s.engine
	message := hello{Protocol: protocol, Step: int64(e.Step()), Seed: e.Rand("external").Uint32(),
		Options: s.options.Options, Execution: describeExecution(e.Execution()),
		Placer: builtin.Of(e).PlacerChosen(), Function: s.function}
	for _, t := range e.Cluster().Types {
		message.Resources = append(message.Resources, t.Column())
		if t.Devices {
			message.Devices = append(message.Devices, t.Column())
		}
	}
	for _, n := range e.Nodes() {
		message.Nodes = append(message.Nodes,
			nodeInfo{n.ID(), n.Name(), n.Rack().Name(), n.Partition().Label(), s.amounts(n.Capacity()), n.Group().Speed})
	}
	s.exchange(&message, &s.wishes)
	if s.wishes.Protocol != protocol {
		s.fail(nil, `the program speaks protocol %d; it must answer the first message with {"protocol": %d}`,
			s.wishes.Protocol, protocol)
	}
}

func (s *scheduler) Schedule() {
	if s.peer == nil {
		s.peer = s.connect()
		s.greet()
	}
	s.noteNodes()
	due := s.wake <= s.engine.Now() || s.changed && (!s.wishes.OnlyWithRoom || s.hasRoom())
	s.changed = false
	if !due {
		return
	}
	var reply decisions
	s.exchange(s.news(), &reply)
	s.clearNews()
	s.wake = cluster.Never
	s.apply(&reply)
	for reply.Place != nil || reply.Room != nil {
		answer := s.answer(&reply)
		reply = decisions{}
		s.exchange(answer, &reply)
		s.apply(&reply)
	}
}

// describeExecution returns nil for a run without such settings.
func describeExecution(x *sim.Execution) *execution {
	if *x == (sim.Execution{}) {
		return nil
	}
	described := &execution{
		LaunchDelay:  int64(x.LaunchDelay),
		SlowdownRack: x.Slowdown.At(sim.RackLocal), SlowdownAny: x.Slowdown.At(sim.Anywhere),
		SpreadNodes: max(x.Spread.Nodes, 1), SpreadRacks: max(x.Spread.Racks, 1),
	}
	if failures := x.TaskFailures; failures != nil {
		described.FailureProbability, described.Attempts = failures.Probability, failures.Attempts
	}
	return described
}
